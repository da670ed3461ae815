"""What the races share: their command line, running a trial on all cores, and the summary lines of a table."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from race.protocol import HELD_OUT


def parser(description: str | None, seeds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", type=Path, help="a folder of CSV files, each with a column `label`")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--first-seed", type=int, default=0)
    return parser


def seeds_of(arguments: argparse.Namespace) -> range:
    return range(arguments.first_seed, arguments.first_seed + arguments.seeds)


def averaged(trial: Callable[[Path, int], object], tables: Sequence[Path], seeds: range) -> dict[str, np.ndarray]:
    """For each table's name, the mean of trial(table, seed) over the seeds."""
    results = Parallel(-1)(delayed(trial)(table, seed) for table in tables for seed in seeds)
    by_table = np.split(np.array(results, float), len(tables))
    return {table.stem: runs.mean(axis=0) for table, runs in zip(tables, by_table, strict=True)}


def geometric_mean(values: pd.Series | Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def summarised(by_table: pd.DataFrame, summaries: dict[str, Callable[[pd.Series], float]]) -> list[dict[str, object]]:
    """Lines for `show`: the tables tuned on, those held out, and each column's summary over each group and over all."""
    held_out, lines = by_table.index.isin(HELD_OUT), []
    for name, group in {"tuned on": by_table[~held_out], "held out": by_table[held_out], "all": by_table}.items():
        if name != "all":
            lines += group.reset_index(names="table").to_dict("records")
        if len(group):
            lines.append(
                {"table": f"**{name}**"} | {key: float(summary(group[key])) for key, summary in summaries.items()}
            )
    return lines
