"""Is the winner's corrected error right, and does noise have a winner?  python benchmarks/compare.py TABLES_DIR"""

from __future__ import annotations

import numpy as np
import pandas as pd
from measure import show
from race.running import parser, recorded

import askless
from askless.selection.luck import MOST_LUCK

ROWS = 60
TEST_ROWS = 500
MODELS = ["neighbors", "gaussian", "kernel", "logistic"]


def trial(pool: pd.DataFrame, labels: np.ndarray, seed: int) -> list[dict[str, object]]:
    records = []
    for kind, given in {"real": labels, "shuffled": np.random.default_rng(seed).permutation(labels)}.items():
        test = pool[-TEST_ROWS:], given[-TEST_ROWS:]
        ranking = askless.compare_models(pool[:ROWS], given[:ROWS], MODELS, test=test, seed=seed)
        records.append(
            {
                "labels": kind,
                "winner's leave-one-out error, %": 100 * ranking["error"].iloc[0],
                "corrected, %": 100 * ranking.attrs["corrected_error"],
                "on test rows, %": 100 * ranking["test_error"].iloc[0],
                "runs with a clear winner, %": 100 * (ranking.attrs["luck"] <= MOST_LUCK),
            }
        )
    return records


if __name__ == "__main__":
    runs = recorded(trial, parser(__doc__, seeds=3).parse_args()).drop(columns=["table", "seed"])
    show(runs.groupby("labels").mean().reset_index().to_dict("records"))
