"""Which clusters of the pool a row belongs to, at several sizes of cluster."""

from __future__ import annotations

import numpy as np

from askless.numerics.distances import as_float32
from askless.numerics.tiles import Tiles

# Set by hand, unless a comment says otherwise. benchmarks/ablation.py measures the member as a whole.
COMPONENT_COUNTS = (2, 3, 4, 6, 9, 14, 20)  # One mixture of each.
EM_STEPS = 15
_VARIANCE_FLOOR = 0.06  # The least variance of a component, as a share of the pool's. Chosen by paired runs.
_INITIAL_SHARPNESS = 4  # How firmly a row starts out with its nearest seed.


class Clusters:
    """Gaussian mixtures with diagonal covariance, fitted by EM without labels.

    The inner product of two rows' memberships is the chance that they share a cluster. Where the classes are
    clusters, that kernel needs about one label for each. benchmarks/own_kernels.py times it beside scikit-learn's.
    """

    def __init__(self, pool: np.ndarray, flags: np.ndarray, rng: np.random.Generator) -> None:
        statistics = _sufficient_statistics(pool)
        pool_variances = pool.var(axis=0) + 1e-3
        # The mixtures' components are stacked, so that each step reads the pool once for all of them.
        seeds = [rng.choice(len(pool), min(components, len(pool)), replace=False) for components in COMPONENT_COUNTS]
        self._sizes = [len(of_mixture) for of_mixture in seeds]
        squares = Tiles(pool[np.concatenate(seeds)]).squared_distances(pool)
        log_densities = squares.T * (-_INITIAL_SHARPNESS / pool_variances.sum())
        for _ in range(EM_STEPS):
            components = _maximise(self._responsibilities(log_densities) @ statistics, pool_variances, flags)
            log_densities = components @ statistics.T
        self._components = Tiles(components)

    def memberships(self, rows: np.ndarray) -> np.ndarray:
        """Rows by the components of all the mixtures. No row is longer than 1."""
        log_densities = self._components.products(_sufficient_statistics(rows))
        responsibilities = self._responsibilities(as_float32(log_densities.T))
        responsibilities /= np.float32(len(self._sizes) ** 0.5)
        return as_float32(responsibilities.T)

    def _responsibilities(self, log_densities: np.ndarray) -> np.ndarray:
        """The E step, in place: components by rows, the probability that the row came from the component."""
        for mixture in np.split(log_densities, np.cumsum(self._sizes)[:-1]):
            # Without a floor, far components give subnormal numbers, which are a hundred times slower.
            mixture -= mixture.max(axis=0)
            np.maximum(mixture, -30, out=mixture)
            np.exp(mixture, out=mixture)
            mixture /= sum(mixture)  # One component after another, so that a row's sum is the same in any block.
        return log_densities


def _sufficient_statistics(rows: np.ndarray) -> np.ndarray:
    """(x, x², 1) for each row. A component's log density is linear in them."""
    return np.hstack([rows, rows * rows, np.ones((len(rows), 1), np.float32)])


def _maximise(sums: np.ndarray, pool_variances: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """The M step: each component's log density, as weights on the sufficient statistics, from their weighted sums."""
    counts = sums[:, -1:] + 1e-3
    means, mean_squares = np.hsplit(sums[:, :-1] / counts, 2)
    variances = (1 - _VARIANCE_FLOOR) * np.maximum(mean_squares - means**2, 0) + _VARIANCE_FLOOR * pool_variances
    variances[:, flags] = pool_variances[flags] / 2 + 0.25  # A flag's own variance would make each value a cluster.
    constants = np.log(counts) - (means**2 / variances + np.log(variances)).sum(axis=1, keepdims=True) / 2
    return as_float32(np.hstack([means / variances, -0.5 / variances, constants]))
