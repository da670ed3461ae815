"""The ways in which the default model looks at a row. All are learned from the pool, and cost no labels."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from askless.models.auto.clusters import Clusters
from askless.models.auto.graph import Graph
from askless.models.auto.scaling import Scaling
from askless.numerics.recent import Recent
from askless.numerics.rows import strided_sample

# Set by hand with the default model, and no sweep is recorded.
POOL_ROWS = 3000  # The views are learned from at most this many rows.
_VARIANCE_ROWS = 1000  # Their variances are measured on at most this many.
_COSINES = 4  # The k-th has k half-periods over a number's ranks.
_COSINE_AMPLITUDE = 1.2  # Of the first. The k-th has 1/k of it, so that curves are smooth.

# A study refits on the same pool in every round, and scores the same blocks of rows. Placing those among the clusters
# and in the graph is most of the cost of a prediction.
_viewers: Recent[Viewer] = Recent(2)
_places: Recent[tuple[np.ndarray, np.ndarray, np.ndarray]] = Recent(16)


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
        feature_groups: For each feature, the user's column that it came from, numbered from 0.
        variances: For each view, the pool's variance in each of its features.
    """

    def __init__(self, pool: np.ndarray, feature_groups: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._scaling = Scaling(pool, feature_groups)
        standard = self._scaling.standard(pool)
        self._clusters = Clusters(standard, self._scaling.flags, rng)
        self._graph = Graph(standard, rng)
        self.feature_groups = self._scaling.feature_groups
        sample = self.view(strided_sample(pool, _VARIANCE_ROWS))
        self.variances = Views(*(view.var(axis=0) for view in sample))

    def view(self, rows: np.ndarray) -> Views:
        """Every view of these rows."""
        standard = self._scaling.standard(rows)
        ranks = self._scaling.ranks(standard)
        numbers = self._scaling.numbers
        tempered = standard.copy()
        tempered[:, numbers] = standard[:, numbers] / 2 + (ranks - 0.5) * 3**0.5  # Ranks have the variance 1/12.
        curves = np.empty((len(rows), standard.shape[1] + _COSINES * ranks.shape[1]), np.float32)
        curves[:, : standard.shape[1]] = standard
        for k, cosines in enumerate(np.hsplit(curves[:, standard.shape[1] :], _COSINES), 1):
            np.multiply(np.cos(ranks * (k * np.pi)), _COSINE_AMPLITUDE / k, out=cosines)
        clusters, local, graph = _places.get((self, sha256(standard.data).digest()), lambda: self._place(standard))
        return Views(standard, tempered, curves, clusters, local, graph)

    def _place(self, standard: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._clusters.memberships(standard), *self._graph.place(standard)


def viewer_of(pool: np.ndarray, feature_groups: np.ndarray, seed: int) -> Viewer:
    """The viewer of a sample of the pool."""
    if len(pool) > POOL_ROWS:
        pool = pool[np.random.default_rng(seed).choice(len(pool), POOL_ROWS, replace=False)]
    rows = np.ascontiguousarray(pool)
    key = sha256(rows.data).digest(), tuple(feature_groups.tolist()), seed
    return _viewers.get(key, lambda: Viewer(rows, feature_groups, seed))
