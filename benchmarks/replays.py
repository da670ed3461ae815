"""What the benchmarks of audits, advice and doubts share: the race's pools, and running each on all cores."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from race.protocol import split

Trial = Callable[[pd.DataFrame, np.ndarray, int], list[dict[str, Any]]]


def on_every_table(trial: Trial, seeds: int) -> pd.DataFrame:
    """The records of trial(pool, labels, seed), for each table in the folder that the command names."""

    def run(table: Path, seed: int) -> pd.DataFrame:
        pool, labels, _, _ = split(table, seed)
        return pd.DataFrame(trial(pool, labels, seed)).assign(table=table.stem, seed=seed)

    tables = sorted(Path(sys.argv[1]).glob("*.csv"))
    return pd.concat(Parallel(-1)(delayed(run)(table, seed) for table in tables for seed in range(seeds)))


def with_mean(by_table: pd.DataFrame, heading: str = "table") -> list[dict[str, Any]]:
    """Lines for `show`: each table, and then their mean."""
    return pd.concat([by_table, by_table.mean().to_frame("all").T]).reset_index(names=heading).to_dict("records")
