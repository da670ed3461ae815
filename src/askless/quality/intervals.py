"""95% intervals from a weighted sample. They use the weights and the answers, and nothing that a model believes.

Each row's weight is multiplied by an exponential variable, as in the Bayesian bootstrap. That alone is too sure of
itself when mistakes are rare, so one more row joins in: as heavy as the heaviest, and as bad as possible half of the
time. With equal weights and 0/1 values, this is the mid-p Clopper-Pearson interval.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

DRAWS = 10_000
TAILS = (0.025, 0.975)


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def mean_interval(values: np.ndarray, weights: np.ndarray, seen: np.ndarray, most: float) -> tuple[float, float]:
    """Bounds on the mean over all rows, of a value that lies between 0 and `most`.

    Args:
        values: Of the sampled rows.
        weights: The share of all rows that each stands for. They sum to 1.
        seen: Each one's probability of being drawn. What has been seen is no longer uncertain.
        most: The largest value that a row could have.
    """
    scale = len(values) * weights * np.sqrt(1 - seen)
    levels, counts = np.unique(scale * values, return_counts=True)
    masses, extra, bad = _reweigh(counts)
    means = (masses @ levels + extra * bad * scale.max() * most) / (masses.sum(axis=1) + extra)
    low, high = weights @ values + np.quantile(means, TAILS) - np.mean(scale * values)
    known = weights * seen
    return float(max(low, known @ values)), float(min(high, most - known @ (most - values)))


def share_interval(hits: np.ndarray, weights: np.ndarray, heaviest: float, seen: float) -> tuple[float, float]:
    """Bounds on the share of hits within a group, from the sampled rows that turned out to belong to it.

    `heaviest` is the largest weight, and `seen` the least probability of being drawn, of any row that could belong.
    """
    levels, counts = np.unique(np.where(hits, weights, -weights), return_counts=True)
    masses, extra, hit = _reweigh(counts)
    shares = (masses @ np.maximum(levels, 0) + extra * hit * heaviest) / (masses @ np.abs(levels) + extra * heaviest)
    share = np.average(hits, weights=weights)
    low, high = share + (np.quantile(shares, TAILS) - share) * np.sqrt(1 - seen)
    return float(low), float(high)


def _reweigh(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each draw: the mass of each set of equal rows, that of the extra row, and which extreme that row takes."""
    rng = np.random.default_rng(0)  # the same answers must always give the same interval
    extra = rng.standard_exponential(DRAWS)
    return rng.standard_gamma(counts, (DRAWS, len(counts))), extra, np.arange(DRAWS) % 2
