"""Do doubts find flipped labels as well as cleanlab?  python benchmarks/doubts.py TABLES_DIR

5% of the labels are flipped, and 300 are chosen at random or asked for. cleanlab judges the same rows, by a forest in
five folds.
"""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from measure import show
from race.running import parser, recorded, with_mean
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from askless.simulation.replay import replay

LABELS = 300
FLIPPED = 0.05
# A study of random labels needs only one batch.
CHOSEN = {"random": {"strategy": "random", "batch": LABELS}, "asked": {"batch": 30}}


def cleanlab_doubts(rows: pd.DataFrame, labels: np.ndarray, seed: int) -> np.ndarray:
    warnings.filterwarnings("ignore", "The least populated class")
    features, codes = pd.get_dummies(rows), np.unique(labels, return_inverse=True)[1]
    held_out = cross_val_predict(RandomForestClassifier(random_state=seed), features, codes, method="predict_proba")
    return -get_label_quality_scores(codes, held_out)


def trial(pool: pd.DataFrame, labels: np.ndarray, seed: int) -> list[dict[str, float]]:
    """Average precision for the flipped labels. Those that `doubts` does not list are tied in last place."""
    rng, (classes, codes) = np.random.default_rng(seed), np.unique(labels, return_inverse=True)
    flipped = rng.random(len(pool)) < FLIPPED
    given = classes[(codes + flipped * rng.integers(1, len(classes), len(pool))) % len(classes)]
    record = {}
    for chosen, options in CHOSEN.items():
        *_, (study, _, _) = replay(pool, given, budget=LABELS, seed=seed, **options)
        rows, listed = study.labels().index, study.doubts().index
        ours = pd.Series(np.arange(len(listed), 0, -1), listed).reindex(rows, fill_value=0)
        theirs = cleanlab_doubts(pool.iloc[rows], given[rows], seed)
        record[f"{chosen}: askless"] = average_precision_score(flipped[rows], ours)
        record[f"{chosen}: cleanlab"] = average_precision_score(flipped[rows], theirs)
    return [record]


if __name__ == "__main__":
    show(with_mean(recorded(trial, parser(__doc__, seeds=2).parse_args()).drop(columns="seed").groupby("table").mean()))
