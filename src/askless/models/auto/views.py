"""The ways in which the default model looks at a row. All are learned from the pool, and cost no labels."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from askless.models.auto.clusters import Clusters
from askless.models.auto.graph import Graph
from askless.models.auto.scaling import Scaling
from askless.numerics.distances import single

POOL_ROWS = 3000
_WAVES = 4


class Views(NamedTuple):
    """The same rows six times, as float32.

    Attributes:
        standard: Standard scores.
        tempered: The mean of standard score and standardised rank, which tames tails and keeps gaps in sight.
        curves: Standard scores, and cosines of the ranks: a linear model of these is a smooth curve for each column.
        clusters: Memberships of the pool's clusters.
        local: Standard scores under the metric of the pool's neighbourhoods.
        graph: Coordinates in the pool's graph.
    """

    standard: np.ndarray
    tempered: np.ndarray
    curves: np.ndarray
    clusters: np.ndarray
    local: np.ndarray
    graph: np.ndarray


class Viewer:
    """Turns rows into `Views`.

    Attributes:
        groups: For each feature, the user's column that it came from, numbered from 0.
        variances: For each view, the pool's variance in each of its features.
    """

    def __init__(self, pool: np.ndarray, groups: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._scaling = Scaling(pool, groups)
        standard = self._scaling.standard(pool)
        self._clusters = Clusters(standard, self._scaling.flags, rng)
        self._graph = Graph(standard, rng)
        self.groups = self._scaling.groups
        self.variances = Views(*(view.var(axis=0) for view in self.view(pool[:: -(-len(pool) // 1000)])))

    def view(self, rows: np.ndarray) -> Views:
        standard = self._scaling.standard(rows)
        ranks = self._scaling.ranks(standard)
        tempered = standard.copy()
        tempered[:, self._scaling.numbers] = standard[:, self._scaling.numbers] / 2 + (ranks - 0.5) * 3**0.5
        waves = [np.cos(ranks * (k * np.pi)) * (1.2 / k) for k in range(1, _WAVES + 1)]
        curves = single(np.hstack([standard, *waves]))
        return Views(standard, tempered, curves, self._clusters.memberships(standard), *self._graph.place(standard))


def viewer_of(pool: np.ndarray, groups: np.ndarray, seed: int) -> Viewer:
    """The viewer of a sample of the pool. A study refits on the same pool every round, so the last ones are kept."""
    if len(pool) > POOL_ROWS:
        pool = pool[np.random.default_rng(seed).choice(len(pool), POOL_ROWS, replace=False)]
    return _remembered(pool.tobytes(), tuple(groups.tolist()), seed)


@lru_cache(maxsize=2)
def _remembered(pool: bytes, groups: tuple[int, ...], seed: int) -> Viewer:
    return Viewer(np.frombuffer(pool).reshape(-1, len(groups)).copy(), np.array(groups), seed)
