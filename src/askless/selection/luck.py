"""How likely a good score is by luck, when it is the best of many."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from scipy.special import bdtr

from askless.errors import AsklessError

Result = TypeVar("Result")

MOST_LUCK = 0.05  # The conventional level: a choice that luck would match more often than this is no choice.
FEWEST_SHUFFLES = 19  # With fewer, no shuffle test can get down to that level.


def luck(rows: int, error: float, candidates: int = 1) -> float:
    """The probability that the best of d irrelevant columns, kept or flipped, has a training error under ε.

    One does with p = 2 P(Binomial(n, ½) < εn), and the best of d with 1 - (1 - p)ᵈ. This holds for fair ±1 columns
    only: anywhere else, use `shuffle_test`. For "at most m mistakes", give the error (m + ½) / n.

    >>> round(luck(rows=20, error=0.2, candidates=269), 3)
    0.5
    """
    if rows < 1 or candidates < 1 or not 0 <= error <= 1:
        raise AsklessError(
            f"Give 1 or more rows and candidates, and an error from 0 to 1, not {rows}, {candidates} and {error}."
        )
    mistakes = math.ceil(round(error * rows, 9)) - 1  # 0.1 * 30 is a little over 3 in floating point.
    if mistakes < 0:
        return 0.0
    luck_of_one = 2 * float(bdtr(mistakes, rows, 0.5))
    if luck_of_one >= 1:
        return 1.0
    return -math.expm1(candidates * math.log1p(-luck_of_one))


def candidates_for_luck(rows: int, error: float, chance: float = 0.5) -> int | float:
    """The fewest irrelevant ±1 columns among which one scores under ε with this chance: ⌈ln(1 - chance) / ln(1 - p)⌉.

    It is infinite where no number would do, or none that a float can hold.

    >>> candidates_for_luck(rows=30, error=0.1)
    798564
    """
    if not 0 < chance < 1:
        raise AsklessError(f"The chance is {chance}. Give a number between 0 and 1.")
    luck_of_one = luck(rows, error)
    if luck_of_one < 1e-300:
        return math.inf
    if luck_of_one >= chance:
        return 1
    return math.ceil(math.log1p(-chance) / math.log1p(-luck_of_one))


@dataclass(frozen=True)
class Shuffles(Generic[Result]):
    """What a search found on shuffled labels.

    Attributes:
        luck: The probability of a score as high as the real one, if the labels had nothing to do with the rows.
        results: The search's result for each shuffle that was tried.
    """

    luck: float
    results: list[Result]


def shuffle_test(
    search: Callable[[np.ndarray], Result],
    labels: np.ndarray,
    observed: float,
    rng: np.random.Generator,
    *,
    shuffles: int = 99,
    enough: int = 10,
    score: Callable[[Any], float] = float,
) -> Shuffles[Result]:
    """Permute the labels and rerun the whole search, to see how often it scores `observed` or higher.

    Once `enough` shuffles have, the answer is plainly "often", and the test ends early with a p-value that is still
    valid (Besag and Clifford, 1991). `score` reads the score from a result.
    """
    results = []
    matched = 0
    for _ in range(shuffles):
        result = search(rng.permutation(labels))
        results.append(result)
        value = score(result)
        if value >= observed or math.isclose(value, observed, abs_tol=1e-12):
            matched += 1
        if matched == enough:
            return Shuffles(matched / len(results), results)
    return Shuffles((matched + 1) / (shuffles + 1), results)
