"""Does the advice wait for a rare class?  python benchmarks/screening.py SCREENING_DIR

The target: the 50 labels after the first "Stop" hold more than two rows of the rare class in at most 5% of runs. On
small reviews that takes labelling nearly every row. The last column is how often the advice's count of missed rows was
within three times the true one, with 1 added to both.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.running import on_all_cores, parser, seeds_of, with_mean

from askless import Study

BATCH = 25
AFTER = 50  # labels asked for after the first "Stop"
FEW = 2


def trial(table: Path, seed: int) -> dict[str, object]:
    """Label under default settings until the advice is to stop, and then see what the next labels hold."""
    pool = pd.read_csv(table)
    labels = pool.pop("label").astype(str)
    rare = labels.value_counts().index[-1]
    study = Study.create(None, pool, classes=sorted(set(labels)), seed=seed)
    close = []
    while not (advice := study.advice()).stop:
        if advice.gain is not None and rare in advice.missed:
            missed = np.sum((labels == rare) & (study.predict()["label"] != rare))
            close.append(1 / 3 <= (missed + 1) / (advice.missed[rare] + 1) <= 3)
        study.run(lambda rows: labels[rows.index], budget=BATCH, batch=BATCH)
    at_stop = study.labels()
    study.run(lambda rows: labels[rows.index], budget=AFTER, batch=BATCH)
    finds = np.sum(study.labels().iloc[len(at_stop) :] == rare)
    return {
        "table": table.stem,
        "rows labelled, %": 100 * len(at_stop) / len(pool),
        "rare class found, %": 100 * np.sum(at_stop == rare) / np.sum(labels == rare),
        f"finds in the next {AFTER}": finds,
        f"runs with over {FEW}, %": 100 * (finds > FEW),
        "missed rows within three times, %": 100 * np.mean(close) if close else np.nan,
    }


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=4).parse_args()
    runs = pd.DataFrame(on_all_cores(trial, arguments.tables, seeds_of(arguments)))
    show(with_mean(runs.groupby("table").mean(), "set"))
