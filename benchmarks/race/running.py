"""What the benchmarks on real tables share: their command line, running a trial on all cores, and summary lines."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from race.protocol import HELD_OUT, KEPT_OUT, ORDINARY, split
from race.recording import Recording, Trial

Line = dict[str, Any]
Recorder = Callable[[pd.DataFrame, np.ndarray, int], list[Line]]


def parser(description: str | None, seeds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", action=_TablesIn, help="CSV files with a column `label`, or folders")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--first-seed", type=int, default=0)
    return parser


def race_options(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    """Adds those of a race against recorded peers."""
    parser.add_argument("--run-peers", action="store_true", help="where they are not recorded, and record them")
    parser.add_argument("--curves", type=Path, help="a JSON file that keeps askless's runs. Those in it are not rerun")
    return parser


def peer_curves(
    recording: Recording, trial: Trial, tables: Sequence[Path], arguments: argparse.Namespace
) -> dict[str, dict[str, np.ndarray]]:
    """For each table's name, the peers' mean curves. It exits if some are not recorded and may not be run."""
    seeds = seeds_of(arguments)
    unknown = sorted({table.name for table, _ in recording.missing(tables, seeds)})
    if unknown and not arguments.run_peers:
        raise SystemExit(
            f"The peers are not recorded with seeds {seeds[0]} to {seeds[-1]} on the data in {', '.join(unknown)}. "
            "Add --run-peers, which needs the dependency group `peers` and takes up to a minute for each run."
        )
    recording.complete(trial, tables, seeds)
    return {table.stem: recording.mean(table, seeds) for table in tables}


def seeds_of(arguments: argparse.Namespace) -> range:
    return range(arguments.first_seed, arguments.first_seed + arguments.seeds)


def on_all_cores(trial: Callable[[Path, int], Any], tables: Sequence[Path], seeds: range) -> list[Any]:
    """trial(table, seed), for each table in turn and each of its seeds."""
    return Parallel(-1)(delayed(trial)(table, seed) for table in tables for seed in seeds)


def averaged(trial: Callable[[Path, int], object], tables: Sequence[Path], seeds: range) -> dict[str, np.ndarray]:
    """For each table's name, the mean of trial(table, seed) over the seeds."""
    by_table = np.split(np.array(on_all_cores(trial, tables, seeds), float), len(tables))
    return {table.stem: runs.mean(axis=0) for table, runs in zip(tables, by_table, strict=True)}


def recorded(trial: Recorder, arguments: argparse.Namespace) -> pd.DataFrame:
    """The records of trial(pool, labels, seed) on every table's pool, each with its `table` and `seed`."""

    def run(table: Path, seed: int) -> pd.DataFrame:
        pool, labels, _, _ = split(table, seed)
        return pd.DataFrame(trial(pool, labels, seed)).assign(table=table.stem, seed=seed)

    return pd.concat(on_all_cores(run, arguments.tables, seeds_of(arguments)))


def with_mean(by_table: pd.DataFrame, heading: str = "table") -> list[Line]:
    """Lines for `show`: each table, and then their mean."""
    return pd.concat([by_table, by_table.mean().to_frame("all").T]).reset_index(names=heading).to_dict("records")


def race_groups(by_table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ordinary = by_table[by_table.index.isin(ORDINARY)]
    return {
        "ordinary": ordinary,
        "ordinary, kept out": ordinary[ordinary.index.isin(KEPT_OUT)],
        "classic": by_table.drop(ordinary.index),
        "never tuned on": by_table[by_table.index.isin(HELD_OUT)],
    }


def summarised(
    by_table: pd.DataFrame,
    summaries: dict[str, Callable[[pd.Series], float]],
    groups: dict[str, pd.DataFrame] | None = None,
) -> list[Line]:
    """Lines for `show`: each table, and then each column's summary over each group and over all.

    By default the groups are the tables open to tuning and those held out.
    """
    held_out = by_table.index.isin(HELD_OUT)
    groups = groups or {"open to tuning": by_table[~held_out], "held out": by_table[held_out]}
    lines = by_table.reset_index(names="table").to_dict("records")
    for name, group in (groups | {"all": by_table}).items():
        if len(group):
            figures = {key: float(summary(group[key])) for key, summary in summaries.items()}
            lines.append({"table": f"**{name}** ({len(group)})"} | figures)
    return lines


class _TablesIn(argparse.Action):
    """Turns each folder into the CSV files in it."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, paths: Any, *_: Any) -> None:
        namespace.tables = []
        for path in map(Path, paths):
            found = [path] if path.is_file() else sorted(path.glob("*.csv"))
            if not found:
                parser.error(f"there is no CSV file at {path}")
            namespace.tables += found
        names = pd.Index([table.stem for table in namespace.tables])
        if names.has_duplicates:
            parser.error(f"two tables are called {names[names.duplicated()][0]}, and results go by name. Rename one")
