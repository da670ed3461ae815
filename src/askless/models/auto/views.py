"""The ways in which the default model looks at a row. All are learned from the pool, and cost no labels."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from askless.models.auto.clusters import Clusters
from askless.models.auto.contrasts import Contrasts
from askless.models.auto.graph import Graph
from askless.models.auto.priors import mix_of
from askless.models.auto.scaling import Scaling
from askless.numerics.recent import Recent
from askless.numerics.rows import strided_sample

# Set by hand with the default model, and no sweep is recorded.
POOL_ROWS = 3000  # The views are learned from at most this many rows.
_VARIANCE_ROWS = 1000  # Their variances are measured on at most this many.
_HALF_PERIODS = (2, 3, 4)  # Of the cosines of a number's ranks. One half-period would be nearly the number itself.
_COSINE_AMPLITUDE = 1.2  # Divided by the half-periods, so that curves are smooth.

_viewers: Recent[Viewer] = Recent(2)  # A study refits on the same pool in every round.


class Views(NamedTuple):
    """The same rows four times, as float32.

    Attributes:
        standard: Standard scores.
        tempered: The mean of standard score and standardised rank, which tames tails and keeps gaps in sight. The
            `Contrasts` of those follow the features.
        curves: The tempered features, and then bends, which are cosines of the ranks. A linear model of these is a
            smooth curve for each column.
        clusters: Memberships of the pool's clusters.
    """

    standard: np.ndarray
    tempered: np.ndarray
    curves: np.ndarray
    clusters: np.ndarray


class Viewer:
    """Turns rows into `Views`.

    Attributes:
        graph: Of the pool's standard scores.
        mix: How far its columns are a mix of numbers and categories, from 0 to 1.
        tempered_groups, curve_groups: For each feature of that view, the user's column that it came from, numbered
            from 0. A contrast counts as a column.
        is_bend: Which features of `curves` are cosines.
        tickets: The tempered features, each as often as a tree should draw it. A column of m features is drawn
            √m times as often as a column of one, so that a category of many levels does not crowd out the rest.
        variances: For each view, the pool's variance in each of its features.
    """

    def __init__(self, pool: np.ndarray, feature_groups: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._scaling = Scaling(pool, feature_groups)
        standard = self._scaling.standard(pool)
        self._clusters = Clusters(standard, self._scaling.flags, rng)
        self.graph = Graph(standard, rng)
        self._contrasts = Contrasts(self._tempered(standard, self._scaling.ranks(standard)), self._scaling.numbers)

        groups = self._scaling.feature_groups
        self.mix = mix_of(groups, self._scaling.flags)
        self.tempered_groups = np.append(groups, groups.max() + 1 + np.arange(self._contrasts.pairs.shape[1]))
        self.curve_groups = np.append(groups, np.tile(groups[self._scaling.numbers], len(_HALF_PERIODS)))
        self.is_bend = np.arange(len(self.curve_groups)) >= len(groups)
        sizes = np.bincount(self.tempered_groups)[self.tempered_groups]
        self.tickets = np.repeat(np.arange(len(sizes)), np.sqrt(sizes.max() / sizes).round().astype(np.intp))
        sample = self.view(strided_sample(pool, _VARIANCE_ROWS))
        self.variances = Views(*(view.var(axis=0) for view in sample))

    def view(self, rows: np.ndarray) -> Views:
        """Every view of these rows."""
        standard = self._scaling.standard(rows)
        ranks = self._scaling.ranks(standard)
        tempered = self._tempered(standard, ranks)
        bends = [np.cos(ranks * (k * np.pi)) * (_COSINE_AMPLITUDE / k) for k in _HALF_PERIODS]
        clusters = self._clusters.memberships(standard)
        return Views(standard, _joined(tempered, self._contrasts.of(tempered)), _joined(tempered, *bends), clusters)

    def by_feature(self, importance: np.ndarray) -> np.ndarray:
        """From a share for each tempered feature to one for each feature. A contrast's is split between its two."""
        of_features, of_contrasts = np.split(importance, [len(self._scaling.flags)])
        halves = np.tile(of_contrasts / 2, 2)
        return of_features + np.bincount(self._contrasts.pairs.ravel(), halves, len(of_features))

    def _tempered(self, standard: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        numbers = self._scaling.numbers
        tempered = standard.copy()
        tempered[:, numbers] = standard[:, numbers] / 2 + (ranks - 0.5) * 3**0.5  # Ranks have the variance 1/12.
        return tempered


def _joined(*parts: np.ndarray) -> np.ndarray:
    """Side by side, in C order."""
    joined = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), np.float32)
    return np.concatenate(parts, axis=1, out=joined)


def viewer_of(pool: np.ndarray, feature_groups: np.ndarray, seed: int) -> Viewer:
    """The viewer of a sample of the pool."""
    if len(pool) > POOL_ROWS:
        pool = pool[np.random.default_rng(seed).choice(len(pool), POOL_ROWS, replace=False)]
    rows = np.ascontiguousarray(pool)
    key = sha256(rows.data).digest(), tuple(feature_groups.tolist()), seed
    return _viewers.get(key, lambda: Viewer(rows, feature_groups, seed))
