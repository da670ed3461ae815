"""Five waits, each beside its yardstick in the same run.

    python benchmarks/waiting.py TABLES/credit.csv
    python benchmarks/waiting.py --rounds

With --rounds, it times only a round, at several sizes. A round is telling ten labels and asking ten questions.
Its peer is scikit-activeml's margin+forest, which is given as large a fresh sample of the pool as askless looks at.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from unittest import mock

import numpy as np
import pandas as pd
from measure import once, seconds, show
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from timings import ASKLESS, Case, compile_source, fill_in, run, start_up_times

from askless import Study
from askless.numerics.compiled_ahead import SWITCH
from askless.study.loop.view import VIEW_ROWS

LABELS = 200
SIZES = ((3_000, LABELS), (100_000, LABELS), (1_000_000, LABELS), (20_000, 5_000))
REPEATS = 7
ANSWERING_SECONDS = 20  # For the first ten questions.
JOBS = (1, -1)  # On a small job, one thread can beat scikit-learn's pool of them. A peer gets its better time.

Result = TypeVar("Result")


def in_new_folder(job: Callable[..., Result], *arguments: object) -> Result:
    with TemporaryDirectory() as folder, chdir(folder):
        return job(*arguments)


def round_times(rows: int, labels: int) -> tuple[float, float]:
    """Ours, in a study on disk, and the peer's. Each is the median of rounds that lie on either side of `labels`."""
    X, y = make_classification(rows, 20, n_informative=8, random_state=0)
    rng = np.random.default_rng(0)
    with Study.create("round.study", X, classes=[0, 1]) as study:
        study.tell(pd.Series(y[: labels - 5 * REPEATS]))
        asked = [study.ask(10).index]

        def our_round() -> None:
            study.tell(pd.Series(y[asked[-1]], asked[-1]))
            asked.append(study.ask(10).index)

        ours = seconds(our_round, REPEATS)
        labelled = study.labels().index.to_numpy()[:labels]
    free = np.setdiff1d(np.arange(rows), labelled)

    def their_round(jobs: int) -> None:
        sample = rng.choice(free, min(VIEW_ROWS, len(free)), replace=False)
        known = np.concatenate([y[labelled], np.full(len(sample), np.nan)])
        forest = SklearnClassifier(RandomForestClassifier(n_jobs=jobs), classes=[0, 1])
        UncertaintySampling("margin_sampling").query(X[np.append(labelled, sample)], known, forest, batch_size=10)

    return ours, min(seconds(lambda jobs=jobs: their_round(jobs), REPEATS) for jobs in JOBS)


def predict_times(labels: int) -> tuple[float, float]:
    """Each side fits on the labels, and then encodes and decides a frame of 100,000 rows."""
    case = Case(100_000, labels)
    times = []
    with Study.create(None, case.pool, label="risk") as study:
        for row in case.table.index[-4:]:
            study.tell(case.truth[[row]])
            times.append(once(lambda: study.predict(case.table)))
    return statistics.median(times[1:]), min(seconds(lambda jobs=jobs: case.forest(jobs), 3) for jobs in JOBS)


@contextmanager
def nothing_compiled(ahead: bool) -> Iterator[None]:
    with mock.patch.dict(os.environ, {"NUMBA_CACHE_DIR": str(Path("cache").absolute()), SWITCH: str(int(ahead))}):
        yield


def first_job(case: Case, name: str, pause: float) -> float:
    """The time waited in the shell, from a table without labels to its second questions."""

    def askless(line: str) -> float:
        return run([*ASKLESS, *line.split()]).seconds

    case.table.to_csv(f"{name}.csv", index=False)
    waited = askless(f"start {name}.csv --classes bad,good") + askless(f"ask {name}.study -o {name}.xlsx")
    time.sleep(pause)
    fill_in(f"{name}.xlsx", case)
    return waited + askless(f"tell {name}.study {name}.xlsx") + askless(f"ask {name}.study")


def compile_time(ahead: bool) -> float:
    """How much longer the first job after an install waits than the second."""
    case = Case(5_000, 0)
    with nothing_compiled(ahead):
        return first_job(case, "first", ANSWERING_SECONDS if ahead else 0) - first_job(case, "second", 0)


def compare_time(table: Path) -> float:
    command = [*ASKLESS, "compare", str(table), "--label", "label"]
    run(command)  # It may compile.
    return run(command).cpu_seconds


def waits(credit: Path) -> Iterator[tuple[str, float, float | str, float | str, str]]:
    times = in_new_folder(lambda: start_up_times(Case(5_000, LABELS - 10), REPEATS))
    ask, imports = times["ask"], times["imports"]
    yield "`askless ask`, over the import of pandas and scikit-learn", ask, imports, ask / imports, "0.8 of the time"
    hidden = f"Compiling on first use, if the first answers take {ANSWERING_SECONDS} s"
    yield hidden, in_new_folder(compile_time, True), "", "", "10 s, or hidden"
    yield "The same, with nothing done in the background", in_new_folder(compile_time, False), "", "", ""
    for labels in (LABELS, 1_000):
        ours, forest = in_new_folder(predict_times, labels)
        job = f"`predict` on 100,000 rows with {labels:,} labels, against a forest"
        yield job, ours, forest, forest / ours, "2 times as fast"
    yield f"`compare` on {credit.stem}, in CPU time", compare_time(credit), "", "", "7 s"
    ours, peer = in_new_folder(round_times, 100_000, LABELS)
    yield "A round, against margin+forest on as large a sample", ours, peer, peer / ours, "3 times as fast"


def rounds() -> Iterator[dict[str, object]]:
    for rows, labels in SIZES:
        ours, peer = in_new_folder(round_times, rows, labels)
        figures = {"askless, ms": 1000 * ours, "peer, ms": 1000 * peer, "times as fast": peer / ours}
        yield {"rows": f"{rows:,}", "labels": f"{labels:,}", **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("credit", type=Path, nargs="?", help="a table with the column `label`")
    choice.add_argument("--rounds", action="store_true")
    given = parser.parse_args()
    os.environ[SWITCH] = "0"
    compile_source()
    if given.rounds:
        show(list(rounds()))
    else:
        columns = "Job", "askless, s", "Yardstick, s", "Ratio", "Target"
        show([dict(zip(columns, line, strict=True)) for line in waits(given.credit.absolute())])


if __name__ == "__main__":
    main()
