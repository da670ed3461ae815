"""Spreading work over cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """How many threads to use. `OMP_NUM_THREADS` caps it, as joblib and Dask set it in their workers."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdigit() and int(limit) > 0:
        return int(limit)
    from numba.core import config  # loads Numba, which `serial_blas` does not need

    return config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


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
