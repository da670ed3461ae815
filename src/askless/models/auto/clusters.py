"""Which clusters of the pool a row belongs to, at several sizes of cluster."""

from __future__ import annotations

import numpy as np

from askless.numerics.arrays import normalise
from askless.numerics.distances import project, single, squared_distances

_SIZES = (2, 3, 4, 6, 9, 14, 20)
_STEPS = 15
_FLOOR = 0.1  # The least variance of a cluster, as a share of the pool's.


class Clusters:
    """Gaussian mixtures with diagonal covariance, fitted by EM without labels.

    The inner product of two rows' memberships is the chance that they share a cluster. Where the classes are
    clusters, that kernel needs about one label for each.
    """

    def __init__(self, pool: np.ndarray, flags: np.ndarray, rng: np.random.Generator) -> None:
        terms, variances = _terms(pool), pool.var(axis=0) + 1e-3
        self._mixtures = []
        for size in _SIZES:
            seeds = pool[rng.choice(len(pool), min(size, len(pool)), replace=False)]
            members = _memberships(squared_distances(seeds, pool) * (-4 / variances.sum()))
            for _ in range(_STEPS):
                mixture = _maximise(members @ terms, variances, flags)
                members = _memberships(mixture @ terms.T)
            self._mixtures.append(mixture)

    def memberships(self, rows: np.ndarray) -> np.ndarray:
        """Rows by clusters. No row is longer than 1."""
        terms = _terms(rows)
        members = np.vstack([_memberships(project(mixture, terms).astype(float)) for mixture in self._mixtures])
        return single(members.T / np.sqrt(len(self._mixtures)))


def _terms(rows: np.ndarray) -> np.ndarray:
    """(x, x², 1): a log density is linear in these, and their sums are the statistics that EM needs."""
    return np.hstack([rows, rows * rows, np.ones((len(rows), 1), np.float32)])


def _memberships(scores: np.ndarray) -> np.ndarray:
    # Without a floor, far clusters give subnormal numbers, which are a hundred times slower.
    return normalise(np.maximum(scores - scores.max(axis=0), -30))


def _maximise(sums: np.ndarray, variances: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """Each cluster's log density, as weights on `_terms`."""
    counts = sums[:, -1:] + 1e-3
    means, squares = np.hsplit(sums[:, :-1] / counts, 2)
    spreads = (1 - _FLOOR) * np.maximum(squares - means**2, 0) + _FLOOR * variances
    spreads[:, flags] = variances[flags] / 2 + 0.25  # A flag's own variance would make each value a cluster.
    offsets = np.log(counts) - (means**2 / spreads + np.log(spreads)).sum(axis=1, keepdims=True) / 2
    return single(np.hstack([means / spreads, -0.5 / spreads, offsets]))
