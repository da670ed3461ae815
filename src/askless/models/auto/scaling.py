"""Features on a common scale, learned from the pool."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled
from askless.numerics.distances import as_float32

# Set by hand with the default model, and no sweep is recorded.
QUANTILES = 32  # Ranks are interpolated over this many intervals.
_LARGEST_SCORE = 8.0  # Standard scores are clipped here.
_EMBEDDING_SIZE = 12  # More numbers than this from one column are an embedding, whose angles mean something.
# What stands for a flag's standard deviation, whose own would blow a rare flag up. A yes differs from a no in one
# flag, and two categories differ in two, so the second is larger. Both were chosen by paired runs.
_LONE_FLAG_DEVIATION = 0.6
_CATEGORY_FLAG_DEVIATION = 1.05


class Scaling:
    """Standard scores and ranks, such that a difference in any one of the user's columns counts about the same.

    Attributes:
        feature_groups: For each feature, the column that it came from, numbered from 0.
        flags: Which features are 0 or 1.
        numbers: Which features are numbers in their own right: neither flags nor part of an embedding.
    """

    def __init__(self, pool: np.ndarray, feature_groups: np.ndarray) -> None:
        self.feature_groups = np.unique(feature_groups, return_inverse=True)[1]
        self.flags = ((pool == 0) | (pool == 1)).all(axis=0)
        numbers_in_column = self._column_totals(~self.flags)
        embedded = ~self.flags & (numbers_in_column > _EMBEDDING_SIZE)
        self.numbers = ~self.flags & ~embedded

        # Features are first divided by their largest size, so that no square overflows or vanishes.
        self._unit = np.abs(pool).max(axis=0).clip(min=1e-300)
        self._unit[self.flags] = 1
        bounded = pool / self._unit
        self._centre = bounded.mean(axis=0)
        deviations = bounded.std(axis=0)

        # An embedding keeps its shape, and has in all the variance of √size numbers.
        variances = np.where(embedded, deviations * self._unit, 0) ** 2
        shared_variances = self._column_totals(variances)[embedded] / np.sqrt(numbers_in_column[embedded])
        deviations[embedded] = np.sqrt(shared_variances) / self._unit[embedded]
        alone = self._column_totals(np.ones(pool.shape[1])) == 1
        deviations[self.flags] = np.where(alone[self.flags], _LONE_FLAG_DEVIATION, _CATEGORY_FLAG_DEVIATION)
        self._scale = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 1e-14)
        self._quantiles, self._quantile_ranks = quantile_ranks(self.standard(pool)[:, self.numbers])

    def standard(self, rows: np.ndarray) -> np.ndarray:
        """The rows, centred and scaled, as float32."""
        standard = np.empty(rows.shape, np.float32)
        rows = np.ascontiguousarray(rows).view()
        rows.flags.writeable = False  # Some rows come read-only, and Numba would compile once for each sort.
        _standardise(rows, self._unit, self._centre, self._scale, standard)
        return standard

    def ranks(self, standard: np.ndarray) -> np.ndarray:
        """For each of `numbers`, the share of the pool that is smaller, counting ties as half."""
        return interpolate(as_float32(standard[:, self.numbers]), self._quantiles, self._quantile_ranks)

    def _column_totals(self, values: np.ndarray) -> np.ndarray:
        """For each feature, the sum of `values` over the features of its column."""
        return np.bincount(self.feature_groups, values)[self.feature_groups]


def quantile_ranks(pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each feature, a row of evenly spaced quantiles, and a row of their mid-ranks as shares of the pool."""
    ordered = np.sort(pool.T)
    quantiles = as_float32(ordered[:, np.linspace(0, len(pool) - 1, QUANTILES + 1).astype(int)])
    ranks = np.empty_like(quantiles)
    for feature, values in enumerate(ordered):
        below = np.searchsorted(values, quantiles[feature], "left")
        not_above = np.searchsorted(values, quantiles[feature], "right")
        ranks[feature] = (below + not_above) / (2 * len(pool))
    return quantiles, ranks


def interpolate(rows: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """`np.interp` for each column, as a sum of ramps, with no search. benchmarks/own_kernels.py times the two."""
    inverse_widths = 1 / np.maximum(np.diff(knots), 1e-20)
    interpolated = np.tile(heights[:, 0], (len(rows), 1))
    _add_ramps(rows, knots, inverse_widths, np.diff(heights), interpolated)
    return interpolated


@compiled
def _standardise(rows: np.ndarray, unit: np.ndarray, centre: np.ndarray, scale: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        for j in range(len(unit)):
            finite = min(max(rows[i, j] / unit[j], -1e100), 1e100)  # Infinity times a scale of 0 would be NaN.
            score = (finite - centre[j]) * scale[j]
            out[i, j] = min(max(score, -_LARGEST_SCORE), _LARGEST_SCORE)


@compiled
def _add_ramps(
    rows: np.ndarray, starts: np.ndarray, inverse_widths: np.ndarray, rises: np.ndarray, totals: np.ndarray
) -> None:
    for i in range(len(rows)):
        for j in range(len(starts)):
            total = totals[i, j]
            for k in range(rises.shape[1]):
                progress = (rows[i, j] - starts[j, k]) * inverse_widths[j, k]
                total += rises[j, k] * min(max(progress, np.float32(0)), np.float32(1))
            totals[i, j] = total
