"""A class that is 1% of a pool of 20,000 rows: how many labels it takes to find ten of it. Random takes about 1,000.

It runs on the tables of 5,000 rows or more. The target is a third of random's labels. No other library is in this race.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ablation import WITHOUT
from measure import show
from race.running import averaged, parser, seeds_of, summarised
from scipy.stats import gmean

from askless import Study

ROWS, SHARE, WANTED = 20_000, 0.01, 10
AT_RANDOM = WANTED * (ROWS + 1) / (SHARE * ROWS + 1)


def thinned(table: Path, seed: int) -> tuple[pd.DataFrame, np.ndarray, str]:
    """A pool, its labels, and the class that was thinned, which is the table's rarest.

    The thinned table is repeated to fill the pool, so the class is as rare among the distinct rows as among all.
    """
    frame, rng = pd.read_csv(table), np.random.default_rng(seed)
    labels = frame.pop("label").astype(str).to_numpy(dtype=object)
    rare = pd.Series(labels).value_counts().index[-1]
    others = np.flatnonzero(labels != rare)
    few = rng.choice(np.flatnonzero(labels == rare), round(len(others) * SHARE / (1 - SHARE)), replace=False)
    many = round(SHARE * ROWS)
    rows = rng.permutation([*np.resize(few, many), *np.resize(rng.permutation(others), ROWS - many)])
    return frame.iloc[rows].reset_index(drop=True), labels[rows], rare


def trial(table: Path, seed: int, **options: object) -> int:
    pool, hidden, rare = thinned(table, seed)
    study, answers = Study.create(None, pool, classes=sorted(set(hidden)), seed=seed, **options), []
    while answers.count(rare) < WANTED:
        rows = study.ask(10).index
        study.tell(pd.Series(hidden[rows], rows))
        answers += hidden[rows].tolist()
    return np.flatnonzero(np.array(answers) == rare)[WANTED - 1] + 1


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=3).parse_args()
    tables = [table for table in arguments.tables if len(pd.read_csv(table)) >= 5000]
    found = pd.Series(averaged(trial, tables, seeds_of(arguments))).to_frame("labels")
    found["share of random's"] = found["labels"] / AT_RANDOM
    blind = partial(trial, **WITHOUT["the search for unseen classes"])
    found["labels without the search"] = pd.Series(averaged(blind, tables, seeds_of(arguments)))
    show(summarised(found, dict.fromkeys(found, gmean)))
