"""Our own numerical code beside the library call that could replace it, on one thread, at the sizes of a study.

A study learns its views from 3,000 rows of the pool, fits on a few hundred labels, and scores 5,000 rows in a round.

Two lines show little or no gain. The eigensolver stays because `eigsh` found only 16 of 60 leading eigenvectors on a
graph in 100 pieces. One vote of the neighbours is slower than scikit-learn's, but a study follows them by rounds.
"""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from measure import show
from scipy.sparse.linalg import eigsh
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from threadpoolctl import threadpool_limits

from askless.models import NeighborsClassifier
from askless.models.auto import clusters, graph, scaling
from askless.models.auto.members import forest
from askless.models.auto.views import POOL_ROWS
from askless.numerics.distances import as_float32, kernel_scale, matern_sums, nearest, squared_distances
from askless.numerics.eigen import leading_eigenpairs
from askless.numerics.rows import row_blocks

COLUMNS = 20
LABELS = 200
SCORED_ROWS = 5000
REPEATS = 5


@dataclass(frozen=True)
class Contest:
    job: str
    ours: Callable[[], object]
    library: str
    theirs: Callable[[], object]


def cpu_milliseconds(job: Callable[[], object]) -> float:
    """The least processor time of a few calls, after one that loads or compiles its code."""
    job()
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def forest_contest(rows: np.ndarray, codes: np.ndarray) -> Contest:
    labelled = rows[:LABELS]
    tries = forest.features_to_try(COLUMNS)
    model = ExtraTreesClassifier(
        forest.TREES, max_features=tries, bootstrap=True, max_samples=forest.BAG_SHARE, oob_score=True, random_state=0
    )
    return Contest(
        "Forest: fit, out-of-bag scores, and score",
        lambda: forest.Forest(labelled, codes, 2, forest.TREES, np.arange(COLUMNS), seed=0).scores(rows),
        "`ExtraTreesClassifier`",
        lambda: model.fit(labelled, codes).predict_proba(rows),
    )


def mixture_contest(rows: np.ndarray) -> Contest:
    pool = rows[:POOL_ROWS]
    no_flags = np.zeros(COLUMNS, bool)

    def theirs() -> None:
        for components in clusters.COMPONENT_COUNTS:
            mixture = GaussianMixture(
                components,
                covariance_type="diag",
                tol=0,
                reg_covar=0.1,
                max_iter=clusters.EM_STEPS,
                init_params="random_from_data",
                random_state=0,
            )
            mixture.fit(pool).predict_proba(rows)

    return Contest(
        "Mixture EM: fit seven, and score",
        lambda: clusters.Clusters(pool, no_flags, np.random.default_rng(0)).memberships(rows),
        "`GaussianMixture`",
        theirs,
    )


def eigen_contest(rows: np.ndarray, columns: int) -> Contest:
    """ARPACK gets a loose tolerance, since ours is an estimate too."""
    pool = as_float32(rows[:POOL_ROWS, :columns])
    adjacency, _ = graph.normalised_adjacency(*graph.links(pool, pool))
    start = np.random.default_rng(0).standard_normal(len(pool), dtype=np.float32)
    return Contest(
        f"Eigenvectors of the graph of {columns} columns",
        lambda: leading_eigenpairs(adjacency, graph.EIGENVECTORS, np.random.default_rng(0)),
        "`eigsh`, to 1%",
        lambda: eigsh(adjacency, graph.EIGENVECTORS, which="LA", v0=start, tol=0.01),
    )


def exp_contest(rows: np.ndarray) -> Contest:
    """NumPy works in place, in blocks that fit in the cache. Its matrix products round a row by its company."""
    scaled = rows * kernel_scale(rows.var(axis=0))
    centres = scaled[:LABELS]
    weights = np.ones((2, LABELS), np.float32)

    def theirs() -> None:
        for block in row_blocks(len(scaled), 256):
            kernel = squared_distances(scaled[block], centres)
            np.sqrt(kernel, out=kernel)
            exponentials = np.exp(kernel)
            kernel += 1
            kernel /= exponentials
            np.matmul(kernel, weights.T)

    return Contest("`exp`: the Matérn kernel's scores", lambda: matern_sums(scaled, centres, weights), "NumPy", theirs)


def interp_contest(rows: np.ndarray) -> Contest:
    quantiles, ranks = scaling.quantile_ranks(rows[:POOL_ROWS])
    return Contest(
        "`interp`: each column's ranks",
        lambda: scaling.interpolate(rows, quantiles, ranks),
        "`np.interp`",
        lambda: [np.interp(*column) for column in zip(rows.T, quantiles, ranks, strict=True)],
    )


def graph_neighbours_contest(rows: np.ndarray) -> Contest:
    pool = rows[:POOL_ROWS]
    return Contest(
        "Neighbours: each row's 3 nearest in the pool",
        lambda: nearest(rows, pool, 3),
        "`NearestNeighbors`",
        lambda: NearestNeighbors(n_neighbors=3).fit(pool).kneighbors(rows),
    )


def neighbours_contest(rows: np.ndarray, codes: np.ndarray) -> Contest:
    doubles = rows.astype(float)
    return Contest(
        "Neighbours: fit, and a vote of 7",
        lambda: NeighborsClassifier(7).fit(doubles[:LABELS], codes).predict_proba(doubles),
        "`KNeighborsClassifier`",
        lambda: KNeighborsClassifier(7).fit(doubles[:LABELS], codes).predict_proba(doubles),
    )


def tracking_contest(rows: np.ndarray, codes: np.ndarray) -> Contest:
    """A study with the neighbours model follows the pool's votes label by label, where a library has to refit."""
    doubles = rows.astype(float)
    counts = range(10, LABELS + 1, 10)

    def ours() -> None:
        tracker = NeighborsClassifier(7).track(doubles, 2)
        for count in counts:
            tracker.update(np.arange(count), codes[:count])

    def theirs() -> None:
        for count in counts:
            KNeighborsClassifier(7).fit(doubles[:count], codes[:count]).predict_proba(doubles)

    return Contest("Neighbours: the votes after each of 20 rounds", ours, "`KNeighborsClassifier`", theirs)


def contests() -> list[Contest]:
    table, labels = make_classification(SCORED_ROWS, COLUMNS, n_informative=8, random_state=0)
    rows = scaling.Scaling(table, np.arange(COLUMNS)).standard(table)
    codes = labels[:LABELS]
    return [
        forest_contest(rows, codes),
        mixture_contest(rows),
        eigen_contest(rows, COLUMNS),
        eigen_contest(rows, 2),
        exp_contest(rows),
        interp_contest(rows),
        graph_neighbours_contest(rows),
        neighbours_contest(rows, codes),
        tracking_contest(rows, codes),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # EM stops after a set number of steps, as ours does.
    lines = []
    with threadpool_limits(1):
        for contest in contests():
            ours = cpu_milliseconds(contest.ours)
            theirs = cpu_milliseconds(contest.theirs)
            lines.append(
                {
                    "Job": contest.job,
                    "askless, ms": ours,
                    "Library": contest.library,
                    "Its ms": theirs,
                    "Ratio": theirs / ours,
                }
            )
    show(lines)
