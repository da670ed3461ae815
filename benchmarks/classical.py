"""The classical methods against today's libraries, side by side.

    python benchmarks/classical.py [querying] [leave-one-out] [forward] [fit] [--whole]

It needs the `peers` dependency group. With no part named it runs them all. askless always does the whole job. Where a
peer would take minutes, it does an evenly spread twentieth of its queries or folds, and its time is scaled up, unless
--whole is given. Times of this size vary by a third from run to run.

A query is a least-confident choice by 7 neighbours, for which every contestant scores the whole pool. askless's 200 go
through `Study.run`, and creating the study counts. The loop shown is the fastest of a k-d tree and FAISS. Forward
selection scores by leave-one-out, as its peer does, with `shuffles=0`: measuring luck repeats the search up to 39
times. In `fit`, each model has 10 columns and predicts the rows that it was fitted on.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import once, seconds, show
from scipy.spatial import KDTree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import ThreadpoolController

import askless
from askless.models import (
    GaussianClassifier,
    LogisticClassifier,
    NeighborsClassifier,
)
from askless.tables import TwoGaussians

Row = dict[str, object]
START = 8
QUERIES = 200
K = 7
EVERY = 1 if "--whole" in sys.argv else 20  # A slow peer does one query, or one fold, in this many.
PAIRS = {
    "neighbours": (NeighborsClassifier(K), KNeighborsClassifier(K)),
    "Gaussian": (GaussianClassifier(), QuadraticDiscriminantAnalysis()),
    "shared Gaussian": (GaussianClassifier(covariance="shared"), LinearDiscriminantAnalysis()),
    "logistic": (LogisticClassifier(), LogisticRegression()),
    "quadratic logistic": (LogisticClassifier(degree=2), make_pipeline(PolynomialFeatures(), LogisticRegression())),
}


def sample(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Two Gaussians that overlap as much in any number of columns as they do in two."""
    return TwoGaussians(columns, offset=np.sqrt(2 / columns)).sample(rows, balanced=True)


def steady(job: Callable[[], object]) -> float:
    """The median of as many runs as fit in a tenth of a second, and at least 3. A job of over a second runs once."""
    time.sleep(0.12)  # The job before may have left BLAS threads spinning, which can slow this one tenfold.
    first = once(job)
    return first if first > 1 else seconds(job, repeats=int(np.clip(0.1 / first, 3, 51)), warm_up=False)


def row(job: str, peer: str, ours: float, theirs: float, target: int | None) -> Row:
    times = {"askless, ms": 1000 * ours, "Against": peer, "Its ms": 1000 * theirs}
    return {"Job": job, **times, "Ratio": theirs / ours, "Target": target or ""}


def ask_askless(X: np.ndarray, y: np.ndarray, path: Path | None = None) -> np.ndarray:
    """The positions of the labelled rows, in order. Creating the study is part of the job."""
    options = {"model": NeighborsClassifier(K), "strategy": "least-confident", "encoder": None}
    with askless.Study.create(path, X, classes=[0, 1], **options) as study:
        study.tell(dict(enumerate(y[:START])))
        assert study.run(lambda rows: y[rows.index], budget=QUERIES, batch=1) == QUERIES
        return study.labels().index.to_numpy()


def peer_queries(X: np.ndarray, y: np.ndarray) -> dict[str, Callable[[np.ndarray], object]]:
    """How each peer picks the next row, given the labelled positions. None keeps anything between queries."""
    import faiss
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    rng = np.random.default_rng(0)
    single = X.astype(np.float32)
    signs = 2.0 * y - 1
    model = SklearnClassifier(KNeighborsClassifier(K), classes=[0, 1], random_state=0)
    strategy = UncertaintySampling(method="least_confident", random_state=0)

    def activeml(labelled: np.ndarray) -> object:
        known = np.full(len(y), np.nan)
        known[labelled] = y[labelled]
        return strategy.query(X, known, model)

    def least_confident(labelled: np.ndarray, neighbours: np.ndarray) -> object:
        confidence = np.abs(signs[labelled][neighbours] @ np.ones(K))
        confidence[labelled] = np.inf
        return rng.choice(np.flatnonzero(confidence == confidence.min()))

    pools = ThreadpoolController()

    def faiss_loop(threads: int | None, labelled: np.ndarray) -> object:
        with pools.limit(limits=threads):
            return least_confident(labelled, faiss.knn(single, single[labelled], K)[1])

    return {
        "scikit-activeml": activeml,
        "FAISS loop": partial(faiss_loop, None),
        "FAISS loop, one thread": partial(faiss_loop, 1),  # Its own threads and those of its BLAS can fight.
        "k-d tree loop": lambda labelled: least_confident(labelled, KDTree(X[labelled]).query(X, K, workers=-1)[1]),
    }


def querying() -> Iterator[Row]:
    for shape in [(10_000, 2), (100_000, 20)]:
        X, y = sample(*shape)
        job = f"{QUERIES} queries, {shape[0]:,} × {shape[1]}"
        order = ask_askless(X, y)
        ours = seconds(partial(ask_askless, X, y), warm_up=False)
        theirs = {}
        with tempfile.TemporaryDirectory() as folder:
            on_disk = once(partial(ask_askless, X, y, Path(folder, "pool.study")))
        for peer, query in peer_queries(X, y).items():
            query(order[:START])
            counts = range(START + EVERY // 2, START + QUERIES, EVERY)
            theirs[peer] = EVERY * sum(once(partial(query, order[:count])) for count in counts)
        loop = min(theirs.keys() - {"scikit-activeml"}, key=theirs.__getitem__)
        yield row(job, "scikit-activeml", ours, theirs["scikit-activeml"], 20)
        yield row(job, loop, ours, theirs[loop], 3)
        yield row(f"{job}, study on disk", "scikit-activeml", on_disk, theirs["scikit-activeml"], None)


def leave_one_out() -> Iterator[Row]:
    X, y = sample(500, 10)
    for name in ["neighbours", "Gaussian", "logistic", "quadratic logistic"]:
        model, peer = PAIRS[name]
        ours = seconds(partial(askless.leave_one_out, model, X, y), repeats=21)
        theirs = once(partial(cross_val_predict, peer, X, y, cv=LeaveOneOut(), method="predict_proba"))
        yield row(f"Leave-one-out, 500 × 10, {name}", "`cross_val_predict`", ours, theirs, 100)


def forward() -> Iterator[Row]:
    X, y = sample(200, 20)
    folds = list(LeaveOneOut().split(X))[::EVERY]
    options = {"score": "leave-one-out", "loss": "0/1", "size": 5, "shuffles": 0}
    for name in ["neighbours", "Gaussian", "logistic"]:
        model, peer = PAIRS[name]
        ours = seconds(partial(askless.forward_selection, model, X, y, **options))
        theirs = EVERY * once(partial(SequentialFeatureSelector(peer, n_features_to_select=5, cv=folds).fit, X, y))
        yield row(f"Forward selection, 5 of 20, 200 rows, {name}", "`SequentialFeatureSelector`", ours, theirs, 100)


def fit_and_predict() -> Iterator[Row]:
    for name, pair in PAIRS.items():
        for rows in [200, 100_000]:
            X, y = sample(rows, 10)
            new = X[:2000] if name == "neighbours" else X  # A search costs rows times rows.
            fits = [steady(partial(model.fit, X, y)) for model in pair]
            predictions = [steady(partial(model.predict_proba, new)) for model in pair]
            peer = type(pair[1][-1] if name == "quadratic logistic" else pair[1]).__name__
            yield {"Model": name, "Against": f"`{peer}`", "Rows": f"{rows:,}"} | {
                f"{job}{column}": value
                for job, (ours, theirs) in {"`fit`": fits, "`predict_proba`": predictions}.items()
                for column, value in {", ms": 1000 * ours, ", ratio": theirs / ours}.items()
            }


PARTS = {
    "querying": querying,
    "leave-one-out": leave_one_out,
    "forward": forward,
    "fit": fit_and_predict,
}

if __name__ == "__main__":
    for part in [word for word in sys.argv[1:] if word != "--whole"] or PARTS:
        show(list(PARTS[part]()))
