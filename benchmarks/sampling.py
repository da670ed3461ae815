"""What it costs in labels to choose the questions from a fresh sample of a large pool, and not from all of it."""

from __future__ import annotations

import argparse
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from measure import show
from sklearn.datasets import make_classification

from askless import Study
from askless.study.loop import view

POOL, TEST, LABELS = 40_000, 40_000, 200
SHARES = (0.5, 0.01, 0.0025)


def error(share: float, seed: int, view: int) -> float:
    """The test error at `LABELS`, from a start with one row of each class."""
    X, y = make_classification(
        POOL + TEST, 12, n_informative=6, weights=[1 - share], flip_y=0, class_sep=1.5, random_state=seed
    )
    study = Study.create(None, X[:POOL], classes=[0, 1], seed=seed)
    study.tell({int(np.argmax(y == label)): label for label in (0, 1)})
    with patch("askless.study.loop.view.VIEW_ROWS", view):
        study.run(lambda rows: y[rows.index], LABELS - 2)
    return float(np.mean(study.predict(X[POOL:])["label"] != y[POOL:]))


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--seeds", type=int, default=6)
    seeds, lines = range(options.parse_args().seeds), []
    for share in SHARES:
        sampled, whole = (
            np.array(Parallel(-1)(delayed(error)(share, seed, view) for seed in seeds))
            for view in (view.VIEW_ROWS, POOL)
        )
        gaps = 100 * (sampled - whole)
        lines.append(
            {
                "smaller class": f"{share:.2%}",
                "error, sampled": f"{sampled.mean():.3%}",
                "error, whole pool": f"{whole.mean():.3%}",
            }
            | {"difference, points": f"{gaps.mean():+.3f} ± {gaps.std(ddof=1) / len(gaps) ** 0.5:.3f}"}
        )
    show(lines)
