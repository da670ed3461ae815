"""Curves that are kept in a file, so that a slow contestant runs only once."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from race.protocol import COUNTS, split_positions

Trial = Callable[[Path, int], Mapping[str, Sequence[float]]]  # for a table and a seed, each contestant's curve
DECIMALS = 5  # One test row is 0.0005 of the error.


class Recording:
    """Each entry has the contestants' curves on one table, for one seed or as their mean over a range of seeds.

    Its key has a digest of the table's text, of the rows that each seed puts in the pool and in the test, of the
    numbers of labels and of the `settings`. So other data, seeds or rules find no entry. The key cannot tell that a
    contestant has changed: delete the file then. Without a `path`, nothing is kept.
    """

    def __init__(self, path: Path | None, settings: str = "") -> None:
        self.path = path
        self.settings = settings
        self.entries = json.loads(path.read_text()) if path and path.exists() else {}

    def key(self, table: Path, seeds: Sequence[int]) -> str:
        data, rows = _digest_and_rows(table)
        splits = [[part.tolist() for part in split_positions(rows, seed)] for seed in seeds]
        digest = hashlib.sha256(json.dumps([data, splits, COUNTS.tolist(), self.settings]).encode())
        return f"{table.stem}, seeds {' '.join(map(str, seeds))}, {digest.hexdigest()[:16]}"

    def missing(self, tables: Sequence[Path], seeds: range) -> list[tuple[Path, int]]:
        """The runs that it lacks."""
        without_mean = [table for table in tables if self.key(table, seeds) not in self.entries]
        runs = [(table, seed) for table in without_mean for seed in seeds]
        return [(table, seed) for table, seed in runs if self.key(table, [seed]) not in self.entries]

    def complete(self, trial: Trial, tables: Sequence[Path], seeds: range) -> None:
        """Make the missing runs on all cores. Each is saved as it ends, so an interrupted race can go on."""
        runs = self.missing(tables, seeds)
        if reused := len(tables) * len(seeds) - len(runs):
            print(f"{reused} runs are read from {self.path}, and {len(runs)} are left.", file=sys.stderr)
        results = Parallel(-1, return_as="generator")(delayed(trial)(*run) for run in runs)
        for (table, seed), curves in zip(runs, results, strict=True):
            self.entries[self.key(table, [seed])] = {
                contestant: np.round(curve, DECIMALS).tolist() for contestant, curve in curves.items()
            }
            self.save()

    def mean(self, table: Path, seeds: range) -> dict[str, np.ndarray]:
        """Each contestant's curve, averaged over the seeds."""
        whole = self.entries.get(self.key(table, seeds))
        runs = [whole] if whole else [self.entries[self.key(table, [seed])] for seed in seeds]
        return {contestant: np.mean([run[contestant] for run in runs], axis=0) for contestant in runs[0]}

    def save(self) -> None:
        """One line for each entry."""
        if self.path:
            lines = [f"{json.dumps(key)}: {json.dumps(curves)}" for key, curves in sorted(self.entries.items())]
            self.path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


@cache
def _digest_and_rows(table: Path) -> tuple[str, int]:
    """The kind of line ending does not count."""
    text = table.read_text(encoding="utf-8")
    return hashlib.sha256(text.encode()).hexdigest(), len(pd.read_csv(table, usecols=["label"]))
