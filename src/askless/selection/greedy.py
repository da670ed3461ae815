"""Greedy search over sets, which pay for the number of sets that could have been chosen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

Items = tuple[Any, ...]


@dataclass(frozen=True)
class ScoredSet:
    """A set on the search's path, its score, and that score less the price of the set."""

    chosen: Items
    score: float
    net_score: float


def greedy_path(
    score: Callable[[Items], float],
    propose: Callable[[Items], Iterable[Items]],
    price: Callable[[Items], float],
    steps: int | None = None,
) -> list[ScoredSet]:
    """The sets that a forward search visits, starting with the empty one.

    Each step adds the best of the tuples that `propose` offers. The first is always taken, because one column can
    score below none and still lead to a set that scores above. The path ends when no step raises the net score, or,
    if `steps` is given, after exactly that many.
    """

    def scored(chosen: Items) -> ScoredSet:
        value = score(chosen)
        return ScoredSet(chosen, value, value - price(chosen))

    path = [scored(())]
    while steps is None or len(path) <= steps:
        current = path[-1]
        larger_sets = [scored(current.chosen + addition) for addition in propose(current.chosen)]
        if not larger_sets:
            break
        best = best_of(larger_sets)
        may_stop = steps is None and len(path) > 1
        if may_stop and best.net_score <= current.net_score + 1e-12:
            break
        path.append(best)
    return path


def best_of(sets: Iterable[ScoredSet]) -> ScoredSet:
    """The first set with the highest net score."""
    return max(sets, key=lambda scored: scored.net_score)


def log_sets(columns: int, size: int) -> float:
    """The price of choosing `size` columns: the log of the number of sets, no larger, that could have been chosen."""
    return math.log(sum(math.comb(columns, smaller) for smaller in range(size + 1)))
