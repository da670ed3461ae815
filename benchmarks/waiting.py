"""Waiting time: telling ten labels and getting the next ten questions, beside scikit-activeml's margin+forest."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import seconds, show
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from askless import Study

SIZES = ((3_000, 200), (100_000, 200), (1_000_000, 200), (20_000, 5_000))
ROUNDS = 7


def ours(X: np.ndarray, y: np.ndarray, labels: int, path: Path) -> float:
    """The median of rounds that lie on either side of `labels`, in a study on disk."""
    study = Study.create(path, X, classes=[0, 1])
    study.tell(pd.Series(y[: labels - 5 * ROUNDS]))
    asked = [study.ask(10).index]

    def round() -> None:
        study.tell(pd.Series(y[asked[-1]], asked[-1]))
        asked.append(study.ask(10).index)

    return seconds(round, ROUNDS)


def theirs(X: np.ndarray, y: np.ndarray, labels: int, jobs: int) -> float:
    known = np.where(np.arange(len(y)) < labels, y, np.nan)
    forest = SklearnClassifier(RandomForestClassifier(n_jobs=jobs), classes=[0, 1])
    return seconds(lambda: UncertaintySampling("margin_sampling").query(X, known, forest, batch_size=10), 3)


if __name__ == "__main__":
    lines = []
    for rows, labels in SIZES:
        X, y = make_classification(rows, 20, n_informative=8, random_state=0)
        with tempfile.TemporaryDirectory() as folder:
            askless = ours(X, y, labels, Path(folder, "waiting.study"))
        # On a small job, one thread can beat scikit-learn's pool of them. The peer gets its better time.
        peer = min(theirs(X, y, labels, jobs) for jobs in ((-1, 1) if rows < 100_000 else (-1,)))
        lines.append(
            {"rows": f"{rows:,}", "labels": f"{labels:,}", "askless, ms": 1000 * askless, "peer, ms": 1000 * peer}
            | {"times faster": peer / askless}
        )
    show(lines)
