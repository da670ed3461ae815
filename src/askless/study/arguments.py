"""Checks of the plain arguments that several calls share."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from askless.errors import AsklessError


def as_list(names: Any) -> list[Any]:
    """One name or id, or several. Text is never taken apart into letters."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str | bytes) else [names]


def check_count(count: Any, what: str, least: int = 1) -> None:
    if not isinstance(count, Integral) or count < least:
        raise AsklessError(f"The number of {what} is {count!r}. Give a whole number, {least} or more.")
