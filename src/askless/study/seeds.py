"""Every random choice of a study, as a function of its seed and its history. A restart therefore changes none."""

from __future__ import annotations

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """Each use of chance has its own stream. The numbers are part of the seed, so they never change."""

    SAMPLE = 1
    QUESTIONS = 2
    AUDIT = 3
    CALLS = 4
    OVERLAP = 5
    AGREEMENT = 6


def generator(seed: int, purpose: Purpose, turn: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, purpose, turn])


def sample_except(rows: int, taken: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A sorted, uniform sample of the positions below `rows` that are not in the sorted `taken`; all, if they are few.

    Its cost depends on the size of the sample and not on `rows`.
    """
    free = rows - len(taken)
    ranks = np.arange(free) if free <= size else np.sort(rng.choice(free, size, replace=False, shuffle=False))
    # A free row's position is its rank plus the number of taken rows before it.
    return ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right")
