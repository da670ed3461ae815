"""How our loops are compiled."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import event

from askless.numerics.compiled_ahead import announce_compiling
from askless.numerics.compiled_cache import CheckedCache

Result = TypeVar("Result")

# Reordering sums lets loops vectorise. Full `fastmath` would also assume that no value is NaN or infinite.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


class _Notice(event.Listener):
    """Says once why the user waits. Numba sends this event only for a function that it did not find on disk."""

    def on_start(self, compiling: event.Event) -> None:
        # The user's own functions come here too, and one made by `exec` has no module.
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("askless."):
            announce_compiling()

    def on_end(self, compiled: event.Event) -> None: ...


event.register("numba:compile", _Notice())


def compiled(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a serial function that releases the GIL, and keep it on disk.

    `on_cores` runs such functions side by side. Numba's thread pool is not safe in a process that has threads or forks.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable. The code is the same, compiled once per process.
        dispatcher._cache = CheckedCache(function, _OPTIONS)  # As `cache=True` does with Numba's own class.
    return dispatcher
