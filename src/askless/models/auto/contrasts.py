"""Features of pairs of columns: how far a row departs from what two related numbers usually do together."""

from __future__ import annotations

import numpy as np

# Chosen with benchmarks/paired.py, on the tables that it tunes on.
_LEAST_CORRELATION = 0.4
_DEVIATION = 0.8  # Of a contrast, against about 1 for a number.
_COPY_CORRELATION = 0.995  # From here on, two numbers differ by little but rounding. Set by hand.
# Bounds on the work, set by hand.
_MOST_NUMBERS = 1000  # Pairs are sought among the first so many.
_MOST_CONTRASTS = 32


class Contrasts:
    """Each number less its most correlated partner in the pool, or plus it where the two run opposite ways.

    A class often depends on such a gap, as on a loan against a price. It is small beside either number, so trees
    and distances on the numbers alone hardly see it.

    Args:
        pool: Standardised rows.
        numbers: Which features are numbers.

    Attributes:
        pairs: 2 by m, the two features of each contrast.
    """

    def __init__(self, pool: np.ndarray, numbers: np.ndarray) -> None:
        features = np.flatnonzero(numbers & (np.ptp(pool, axis=0) > 0))[:_MOST_NUMBERS]
        places, correlations = _closest_pairs(pool[:, features])
        self.pairs = features[places]
        self._signs = np.sign(correlations).astype(np.float32)
        self._scales = _DEVIATION / self._gaps(pool).std(axis=0)

    def of(self, rows: np.ndarray) -> np.ndarray:
        """n by m."""
        return self._gaps(rows) * self._scales

    def _gaps(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, self.pairs[0]] - self._signs * rows[:, self.pairs[1]]


def _closest_pairs(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """2 by m columns that are worth a contrast, the most correlated first, and their correlations."""
    if numbers.shape[1] < 2:
        return np.empty((2, 0), np.intp), np.empty(0)
    matrix = np.corrcoef(numbers.T)
    np.fill_diagonal(matrix, 0)
    each_with_partner = np.stack([np.arange(len(matrix)), np.abs(matrix).argmax(axis=1)])
    pairs = np.unique(np.sort(each_with_partner, axis=0), axis=1)
    correlations = matrix[pairs[0], pairs[1]]
    strengths = np.abs(correlations)
    worthwhile = np.flatnonzero((strengths > _LEAST_CORRELATION) & (strengths < _COPY_CORRELATION))
    kept = worthwhile[np.argsort(-strengths[worthwhile], kind="stable")][:_MOST_CONTRASTS]
    return pairs[:, kept], correlations[kept]
