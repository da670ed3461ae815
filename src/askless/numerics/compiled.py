"""How kernels are compiled and spread over cores."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import config, event
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Reordering sums lets loops vectorise. Full `fastmath` would also assume that no value is NaN or infinite.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


class _Notice(event.Listener):
    """Says once why the user waits. Numba sends this event only for a kernel that it did not find on disk."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        # The user's own kernels come here too, and one made by `exec` has no module.
        if not self.said and (compiling.data["dispatcher"].py_func.__module__ or "").startswith("askless."):
            self.said = True
            logging.getLogger("askless").warning(
                "Compiling numerical code for this machine, which can take half a minute. It is kept for later runs."
            )

    def on_end(self, compiled: event.Event) -> None: ...


event.register("numba:compile", _Notice())


def compiled(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a serial kernel that releases the GIL, and keep it on disk.

    `on_cores` runs such kernels side by side. Numba's thread pool is not safe in a process that has threads or forks.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder is writable. The kernel is the same, compiled once per process.
        return numba.njit(**_OPTIONS)(function)


def cores() -> int:
    """How many threads to use. `OMP_NUM_THREADS` caps it, as joblib and Dask set it in their workers."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdigit() and int(limit) > 0 else config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def on_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order, on as many threads as help."""
    items = list(items)
    threads = min(cores(), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as executor:
        return list(executor.map(function, items))


def serial_blas() -> AbstractContextManager[object]:
    """Keep BLAS on the calling thread. On matrices of a few hundred rows, its own threads cost more than they save."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
