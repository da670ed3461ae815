"""Keeping the latest results of slow work."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Recent(Generic[Result]):
    """The `size` results that were used last. Unlike `lru_cache`, it keeps a key and not the arguments of the work.

    Threads may share it. Two that miss the same key at once both do the work.
    """

    def __init__(self, size: int) -> None:
        self._results_of: Callable[[Hashable], list[Result]] = lru_cache(size)(lambda key: [])

    def get(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """The result that is kept under `key`, or else that of `work`."""
        results = self._results_of(key)
        if not results:
            results.append(work())
        return results[0]
