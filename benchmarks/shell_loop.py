"""The whole job through the command line: start, then ask and tell until 150 labels, then predict.

    python benchmarks/shell_loop.py TABLES/credit.csv --miss bad=5

The table's `label` column is removed, and answers the questions. The decisions on the other rows are scored beside
the rules that give every row one class. The exit status is 1 unless they cost less than each of those.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from measure import show


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def run_loop(table: pd.DataFrame, truth: pd.Series, options: list[str], labels: int, batch: int) -> pd.DataFrame:
    """The decisions, with every step a process of its own."""
    with TemporaryDirectory() as folder:

        def askless(*words: str) -> None:
            subprocess.run([sys.executable, "-m", "askless", *words], cwd=folder, check=True)

        table.to_csv(Path(folder, "table.csv"), index=False)
        askless("start", "table.csv", "--classes", ",".join(truth.unique()), *options)
        for told in range(0, labels, batch):
            askless("ask", "table.study", "-n", str(min(batch, labels - told)), "-o", "questions.csv")
            questions = read(Path(folder, "questions.csv"))
            questions["label"] = truth.iloc[questions["row"].astype(int) - 1].to_numpy()
            questions.to_csv(Path(folder, "questions.csv"), index=False)
            askless("tell", "table.study", "questions.csv")
        askless("predict", "table.study", "-o", "decisions.csv")
        return read(Path(folder, "decisions.csv"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--miss", metavar="CLASS=COST", action="append", default=[])
    parser.add_argument("--labels", type=int, default=150)
    parser.add_argument("--batch", type=int, default=10)
    parser.add_argument("--seed", default="0")
    given = parser.parse_args()

    table = read(given.table)
    truth = table.pop("label")
    options = ["--seed", given.seed, *(f"--miss={miss}" for miss in given.miss)]
    start = time.perf_counter()
    decisions = run_loop(table, truth, options, given.labels, given.batch)
    elapsed = time.perf_counter() - start

    rest = decisions["source"] == "predicted"
    misses = {name: float(cost) for name, _, cost in (miss.rpartition("=") for miss in given.miss)}
    stakes = truth[rest].map(misses).fillna(1)
    rules = {"askless": decisions["label"][rest]} | {f"every row {name}": name for name in truth.unique()}
    wrong = {rule: truth[rest] != decided for rule, decided in rules.items()}
    costs = {rule: (stakes * wrong[rule]).mean() for rule in rules}
    print(f"{given.table.name}: {(~rest).sum()} labels, {rest.sum():,} other rows, {elapsed:.0f} s\n")
    show([{"decisions": rule, "cost per row": costs[rule], "error": f"{wrong[rule].mean():.1%}"} for rule in rules])
    sys.exit(0 if costs.pop("askless") < min(costs.values()) else 1)


if __name__ == "__main__":
    main()
