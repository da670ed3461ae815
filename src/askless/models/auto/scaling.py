"""Features on a common scale, learned from the pool."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled
from askless.numerics.distances import single

_KNOTS = 32
_FARTHEST = 8  # standard deviations
_EMBEDDING = 12  # More numbers than this from one column are an embedding, whose lengths and angles mean something.


class Scaling:
    """Standard scores and ranks, such that a difference in any one of the user's columns counts about the same.

    Attributes:
        groups: For each feature, the column that it came from, numbered from 0.
        flags: Which features are 0 or 1.
        numbers: Which features are numbers in their own right: neither flags nor part of an embedding.
    """

    def __init__(self, pool: np.ndarray, groups: np.ndarray) -> None:
        self.groups = groups = np.unique(groups, return_inverse=True)[1]
        self.flags = ((pool == 0) | (pool == 1)).all(axis=0)
        sizes = np.bincount(groups, ~self.flags)[groups]
        embedded = ~self.flags & (sizes > _EMBEDDING)
        self.numbers = ~self.flags & ~embedded

        self._unit = np.abs(pool).max(axis=0).clip(min=1e-300)  # so that no square overflows or vanishes
        self._unit[self.flags] = 1
        self._centre, spread = (pool / self._unit).mean(axis=0), (pool / self._unit).std(axis=0)
        # An embedding keeps its shape, and has in all the variance of √size numbers.
        variance = np.bincount(groups[embedded], (spread * self._unit)[embedded] ** 2, groups.max() + 1)[groups]
        spread[embedded] = np.sqrt(variance[embedded] / np.sqrt(sizes[embedded])) / self._unit[embedded]
        # Standardising would blow a rare flag up. Two categories differ in two flags, and a yes from a no in one.
        spread[self.flags] = np.where(np.bincount(groups)[groups] == 1, 0.6, 0.85)[self.flags]
        self._stretch = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-14)

        ordered = np.sort(self.standard(pool)[:, self.numbers].T)
        self._knots = single(ordered[:, np.linspace(0, len(pool) - 1, _KNOTS + 1).astype(int)])
        middles = [
            np.searchsorted(c, k) + np.searchsorted(c, k, "right") for c, k in zip(ordered, self._knots, strict=True)
        ]
        self._ranks = single(np.reshape(middles, self._knots.shape) / (2 * len(pool)))

    def standard(self, rows: np.ndarray) -> np.ndarray:
        """Centred and scaled, as float32."""
        return _standard(np.ascontiguousarray(rows), self._unit, self._centre, self._stretch)

    def ranks(self, standard: np.ndarray) -> np.ndarray:
        """For each of `numbers`, the share of the pool that is smaller, counting ties as half."""
        return _interpolate(single(standard[:, self.numbers]), self._knots, self._ranks)


@compiled
def _standard(rows: np.ndarray, unit: np.ndarray, centre: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    standard = np.empty(rows.shape, np.float32)
    for i in range(len(rows)):
        for j in range(len(unit)):
            inside = min(max(rows[i, j] / unit[j], -1e100), 1e100)
            standard[i, j] = min(max((inside - centre[j]) * stretch[j], -_FARTHEST), _FARTHEST)
    return standard


@compiled
def _interpolate(rows: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """`np.interp` for each column, as a sum of ramps, which needs no search."""
    slopes = np.float32(1) / np.maximum(knots[:, 1:] - knots[:, :-1], np.float32(1e-20))
    rises, found = heights[:, 1:] - heights[:, :-1], np.empty_like(rows)
    for i in range(len(rows)):
        for j in range(len(knots)):
            total = heights[j, 0]
            for k in range(rises.shape[1]):
                total += rises[j, k] * min(max((rows[i, j] - knots[j, k]) * slopes[j, k], np.float32(0)), np.float32(1))
            found[i, j] = total
    return found
