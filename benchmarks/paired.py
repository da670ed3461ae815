"""Does a change save labels? Two versions of askless run the label race on the same tables, splits and seeds.

    PYTHONPATH=BEFORE/src python benchmarks/paired.py TABLES --curves before.json
    python benchmarks/paired.py TABLES --against before.json [--curves after.json] [--same-questions]

BEFORE is a checkout of any commit. A change is the mean log ratio of the two errors from 20 labels on, in percent, and
its standard error is over the seeds. Half a point is added to each error, so that a table near 0 does not outweigh the
rest. Tune on the lines "open" alone, and with seeds other than 0 to 9, which the published figures use.

`--same-questions` is the quick measure for a change to the model: the new version is told the rows that the old one
asked for, and is scored at seven sizes. That takes a fifth of the time and leaves out the luck of the questions. It
leans a little toward the old version, since each question was chosen for that one's model.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from race.protocol import BATCH, COUNTS, HELD_OUT, KEPT_OUT, ORDINARY, saving, split
from race.recording import Recording
from race.running import parser, seeds_of

from askless import Study

SIZES = np.array([20, 30, 50, 80, 120, 200, 300])
ERROR_OFFSET = 0.005


def trial(table: Path, seed: int) -> dict[str, list[float]]:
    """The test error after each batch, and the rows that were asked for."""
    pool, hidden, test, truth = split(table, seed)
    study = Study.create(None, pool, classes=sorted({*hidden, *truth}), seed=seed)
    errors, asked = [], []
    for _ in COUNTS:
        rows = study.ask(BATCH).index
        study.tell(pd.Series(hidden[rows], rows))
        asked += rows.tolist()
        errors.append(error_of(study, test, truth))
    return {"askless": errors, "asked": asked}


def errors_when_told(table: Path, seed: int, asked: np.ndarray) -> list[float]:
    """The test error at each of SIZES."""
    pool, hidden, test, truth = split(table, seed)
    study = Study.create(None, pool, classes=sorted({*hidden, *truth}), seed=seed)
    errors = []
    for rows in np.split(asked.astype(int), SIZES)[:-1]:
        study.tell(pd.Series(hidden[rows], rows))
        errors.append(error_of(study, test, truth))
    return errors


def error_of(study: Study, test: pd.DataFrame, truth: np.ndarray) -> float:
    return float(np.mean(study.predict(test)["label"].to_numpy() != truth))


def runs_in(recording: Recording, name: str, table: Path, seeds: range) -> np.ndarray:
    """One row for each seed."""
    return np.array([recording.mean(table, range(seed, seed + 1))[name] for seed in seeds])


def change_in_error(after: np.ndarray, before: np.ndarray) -> dict[str, float]:
    """From errors that are seeds by sizes."""
    by_seed = 100 * np.log((after + ERROR_OFFSET) / (before + ERROR_OFFSET)).mean(axis=1)
    return {"error, % more": by_seed.mean(), "standard error": by_seed.std(ddof=1) / np.sqrt(len(by_seed))}


def compared(table: Path, seeds: range, after: Recording | None, before: Recording) -> dict[str, float]:
    """Without a recording `after`, this version is told the questions of `before`."""
    old = runs_in(before, "askless", table, seeds)
    if after is None:
        questions = zip(seeds, runs_in(before, "asked", table, seeds), strict=True)
        new = Parallel(-1)(delayed(errors_when_told)(table, seed, asked) for seed, asked in questions)
        return change_in_error(np.array(new), old[:, np.isin(COUNTS, SIZES)])
    new = runs_in(after, "askless", table, seeds)
    counted = np.greater_equal(COUNTS, SIZES[0])
    labels = 100 * (1 / saving(new.mean(axis=0), old.mean(axis=0)) - 1)
    return change_in_error(new[:, counted], old[:, counted]) | {"labels, % more": labels}


def summary(group: pd.DataFrame) -> dict[str, float]:
    figures = {
        "error, % more": group["error, % more"].mean(),
        "standard error": np.linalg.norm(group["standard error"]) / len(group),
    }
    if "labels, % more" in group:
        figures["labels, % more"] = 100 * np.expm1(np.log1p(group["labels, % more"] / 100).mean())
    return figures


def report(by_table: pd.DataFrame) -> None:
    from measure import show  # An old version may lack what this imports, and is only recorded.

    is_ordinary = by_table.index.isin(ORDINARY)
    is_open = ~by_table.index.isin([*KEPT_OUT, *HELD_OUT])
    groups = {
        "ordinary, open": is_ordinary & is_open,
        "ordinary, kept out": is_ordinary & ~is_open,
        "ordinary": is_ordinary,
        "classic, open": ~is_ordinary & is_open,
        "classic": ~is_ordinary,
    }
    lines = by_table.round(2).reset_index(names="table").to_dict("records")
    summaries = {name: summary(by_table[chosen]) for name, chosen in groups.items() if chosen.any()}
    show([*lines, *({"table": f"**{name}**"} | figures for name, figures in summaries.items())])


if __name__ == "__main__":
    options = parser(__doc__, seeds=10)
    options.add_argument("--curves", type=Path, help="a JSON file that keeps this version's runs")
    options.add_argument("--against", type=Path, help="such a file of another version")
    options.add_argument("--same-questions", action="store_true")
    arguments = options.parse_args()
    tables, seeds = arguments.tables, seeds_of(arguments)
    before = Recording(arguments.against)
    if not arguments.against and (arguments.same_questions or not arguments.curves):
        options.error("give --against, or --curves alone to record this version")
    if arguments.against and (missing := before.missing(tables, seeds)):
        options.error(f"{arguments.against} lacks {len(missing)} of these runs")

    after = None if arguments.same_questions else Recording(arguments.curves)
    if after is not None:
        after.complete(trial, tables, seeds)
    if arguments.against:
        report(pd.DataFrame({table.stem: compared(table, seeds, after, before) for table in tables}).T)
