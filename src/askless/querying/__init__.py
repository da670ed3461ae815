"""Strategies: which rows to ask about next."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name

from askless.errors import AsklessError
from askless.querying.strategy import Round, Strategy
from askless.wording import suggestion

__all__ = ["STRATEGIES", "Round", "Strategy", "make_strategy"]

# Named, not imported, so that commands which ask nothing load no compiled code.
STRATEGIES = {
    "value": "askless.querying.value:Value",
    "least-confident": "askless.querying.least_confident:LeastConfident",
    "margin": "askless.querying.margin:Margin",
    "random": "askless.querying.random:Random",
}


def make_strategy(name: str) -> Strategy:
    """The built-in strategy of that name."""
    if name not in STRATEGIES:
        raise AsklessError(f"There is no strategy {name!r}. {suggestion(name, STRATEGIES)}")
    return _load(STRATEGIES[name])()


@cache
def _load(path: str) -> type[Strategy]:
    return resolve_name(path)
