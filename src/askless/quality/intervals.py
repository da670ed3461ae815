"""95% intervals from a weighted sample. They use the weights and the answers, and nothing that a model believes.

Each row's weight is multiplied by an exponential variable, as in the Bayesian bootstrap. That alone is too sure of
itself when mistakes are rare, so one more row joins in: as heavy as the heaviest, and as bad as possible half of the
time. With equal weights and 0/1 values, this is the mid-p Clopper-Pearson interval.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

DRAWS = 10_000  # Of the bootstrap. At 60 rows, the tests find the bounds within 0.4 points of the exact ones.
TAILS = (0.025, 0.975)


class _Bootstrap(NamedTuple):
    """Random masses, a line for each draw.

    Attributes:
        masses: A column for each set of equal rows.
        extra_mass: The mass of the added row.
        extra_is_high: 1 where the added row takes the largest value, and 0 where it takes the smallest.
    """

    masses: np.ndarray
    extra_mass: np.ndarray
    extra_is_high: np.ndarray

    @classmethod
    def draw(cls, counts: np.ndarray) -> _Bootstrap:
        """Equal rows are drawn together, since a sum of `count` exponential variables is one gamma variable."""
        rng = np.random.default_rng(0)  # the same answers must always give the same interval
        extra_mass = rng.standard_exponential(DRAWS)
        masses = rng.standard_gamma(counts, (DRAWS, len(counts)))
        return cls(masses, extra_mass, np.arange(DRAWS) % 2)


def mean_interval(
    values: np.ndarray, weights: np.ndarray, seen: np.ndarray, most: float, tails: tuple[float, float] = TAILS
) -> tuple[float, float]:
    """Bounds on the mean over all rows, of a value that lies between 0 and `most`.

    Args:
        values: The value of each sampled row.
        weights: The share of all rows that each stands for. They sum to 1.
        seen: How much of that share is the row itself. What has been seen is no longer uncertain.
        most: The largest value that a row could have.
        tails: The quantiles that give the bounds.
    """
    scale = len(values) * weights * np.sqrt(1 - seen)
    levels, counts = np.unique(scale * values, return_counts=True)
    masses, extra_mass, extra_is_high = _Bootstrap.draw(counts)
    totals = masses @ levels + extra_mass * extra_is_high * scale.max() * most
    means = totals / (masses.sum(axis=1) + extra_mass)
    low, high = weights @ values + np.quantile(means, tails) - np.mean(scale * values)
    # Whatever the other rows hold, the sampled ones put the mean between these two.
    own_weights = weights * seen
    least_possible = own_weights @ values
    most_possible = most - own_weights @ (most - values)
    return float(max(low, least_possible)), float(min(high, most_possible))


def share_interval(hits: np.ndarray, weights: np.ndarray, heaviest: float, seen: float) -> tuple[float, float]:
    """Bounds on the share of hits within a group, from the sampled rows that turned out to belong to it.

    `heaviest` is the largest weight, and `seen` the least probability of being drawn, of any row that could belong.
    """
    # The sign keeps a hit apart from a miss of the same weight.
    signed_weights, counts = np.unique(np.where(hits, weights, -weights), return_counts=True)
    masses, extra_mass, extra_is_high = _Bootstrap.draw(counts)
    hit_totals = masses @ np.maximum(signed_weights, 0) + extra_mass * extra_is_high * heaviest
    totals = masses @ np.abs(signed_weights) + extra_mass * heaviest
    share = np.average(hits, weights=weights)
    low, high = share + (np.quantile(hit_totals / totals, TAILS) - share) * np.sqrt(1 - seen)
    return float(low), float(high)
