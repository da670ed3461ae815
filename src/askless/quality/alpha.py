"""Krippendorff's alpha for classes, and its interval.

Alpha is 1 less the ratio of the disagreement within rows to the disagreement that chance would give
(Krippendorff, Content Analysis, 2004, chapter 11).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_RESAMPLES = 2_000  # Enough to place the ends of a 95% interval to about a twentieth of a standard error.
_CONFIDENCE = 0.95


class Alpha(NamedTuple):
    value: float
    low: float
    high: float


def coincidences(counts: np.ndarray) -> np.ndarray:
    """K by K: the pairs of votes within rows, each vote counting once in all. Each row of `counts` has 2 or more."""
    weighted = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return weighted.T @ counts - np.diag(weighted.sum(axis=0))


def alpha(counts: np.ndarray, rng: np.random.Generator) -> Alpha | None:
    """From each row's votes for each class. None if all votes are for one class, where alpha is not defined.

    The interval is a Bayesian bootstrap of the rows (Rubin 1981). Half a row of agreement and half a row of
    disagreement are added, as in Jeffreys's interval, so that a few rows without a dispute do not prove an alpha of 1.
    """
    totals = counts.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return None
    patterns, times = np.unique(counts, axis=0, return_counts=True)
    value = float(_alphas(patterns, times[None])[0])

    first, second = np.eye(len(totals))[np.argsort(-totals, kind="stable")[:2]]
    patterns = np.vstack([patterns, first + second, 2 * first, 2 * second])
    weights = rng.gamma(np.append(times, [1 / 2, 1 / 4, 1 / 4]), size=(_RESAMPLES, len(patterns)))
    weights *= len(counts) / weights.sum(axis=1, keepdims=True)
    low, high = np.quantile(_alphas(patterns, weights), [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2])
    return Alpha(value, min(max(float(low), -1.0), value), max(float(high), value))


def _alphas(patterns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """An alpha for each row of `weights`, which says how often each pattern of votes counts."""
    sizes = patterns.sum(axis=1)
    observed = weights @ ((sizes**2 - (patterns**2).sum(axis=1)) / (sizes - 1))
    by_class = weights @ patterns
    total = by_class.sum(axis=1)
    return 1 - (total - 1) * observed / (total**2 - (by_class**2).sum(axis=1))
