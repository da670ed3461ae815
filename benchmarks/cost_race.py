"""The cost race: on each table of two classes, missing the rarer one costs 5. Mean cost of a decision at 300 labels."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.peers import flags
from race.protocol import BATCH, BUDGET, split
from race.running import averaged, parser, seeds_of, summarised
from scipy.stats import gmean

from askless import Costs, Study

MISS = 5
PEERS = ("margin+forest", "random+forest", "random+logistic")


def trial(table: Path, seed: int) -> list[float]:
    """The cost of askless, and of each peer."""
    pool, hidden, test, truth = split(table, seed)
    common, rare = pd.Series([*hidden, *truth]).value_counts().index
    study = Study.create(None, pool, classes=[common, rare], costs=Costs.miss({rare: MISS}), seed=seed)
    study.run(lambda rows: hidden[rows.index], BUDGET, BATCH)
    flagged = [study.predict(test)["label"].to_numpy() == rare]
    flagged += [flags(peer, table, seed, rare, 1 / (1 + MISS)) for peer in PEERS]
    return [np.where(truth == rare, MISS * ~some, some).mean() for some in flagged]


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=3).parse_args()
    tables = [table for table in arguments.tables if pd.read_csv(table)["label"].nunique() == 2]
    costs = pd.DataFrame(averaged(trial, tables, seeds_of(arguments)), ["askless", *PEERS]).T
    ratios = pd.DataFrame({f"÷ {peer}": costs["askless"] / costs[peer] for peer in PEERS})
    show(summarised(costs[["askless"]].join(ratios), dict.fromkeys(["askless", *ratios], gmean)))
