"""Time and peak memory of a whole study, as the classes or the columns grow. The tables are generated.

Each size runs in a process of its own. Its peak memory includes Python, the imports and the table. Its time does not.
"""

from __future__ import annotations

import json
import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd
from measure import once, show

from askless import Study
from askless.report import study_report

CLASSES = (10, 100, 1_000)
COLUMNS = (200, 2_000, 20_000)


def told_study(table: pd.DataFrame, labels: pd.Series, count: int) -> Study:
    study = Study.create(None, table, classes=sorted(set(labels)))
    study.tell(labels[:count])
    return study


def play_round(study: Study, labels: pd.Series) -> None:
    study.tell(labels[study.ask(10).index])


def over_classes(classes: int, rows: int = 15_000, told: int = 3_000) -> dict[str, float]:
    """Each class is a cloud in 20 columns."""
    rng = np.random.default_rng(0)
    labels = pd.Series(np.arange(rows) % classes)
    centres = rng.normal(size=(classes, 20))
    table = pd.DataFrame(rng.normal(centres[labels], 0.6)).add_prefix("x")
    study = told_study(table, labels, told)
    return {
        "round, s": once(lambda: play_round(study, labels)),
        "predict, s": once(study.predict),
        "status, s": once(study.status),
        "report, s": once(lambda: study_report(study)),
    }


def over_columns(kind: str, columns: int, rows: int = 1_000, told: int = 100) -> dict[str, float]:
    """Five columns decide between two classes. A category has three levels."""
    numbers = np.random.default_rng(0).normal(size=(rows, columns))
    labels = pd.Series(numbers[:, :5].sum(axis=1) > 0)
    cells = numbers if kind == "numbers" else np.array(["a", "b", "c"], object)[np.digitize(numbers, [-0.5, 0.5])]
    table = pd.DataFrame(cells).add_prefix("x")
    del numbers, cells
    start = time.perf_counter()
    study = told_study(table, labels, told)
    times = {
        "create, s": time.perf_counter() - start,
        "round, s": once(lambda: play_round(study, labels)),
        "predict, s": once(study.predict),
    }
    return times | {"all, s": sum(times.values())}


def measure_here(kind: str, size: int) -> dict[str, float]:
    """A small study goes first, which loads the code."""
    if kind == "classes":
        over_classes(5, rows=300, told=50)
        times = over_classes(size)
    else:
        over_columns(kind, 10)
        times = over_columns(kind, size)
    return times | {"peak MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def measure_apart(kind: str, size: int) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, __file__, kind, str(size)]))


def main() -> None:
    measure_apart("numbers", 10)  # compiles the kernels, if that is still to do
    show([{"classes": f"{size:,}"} | measure_apart("classes", size) for size in CLASSES])
    for kind in ("numbers", "categories"):
        lines = []
        for size in COLUMNS:
            figures = measure_apart(kind, size)
            growth = figures["all, s"] / lines[-1]["all, s"] if lines else ""
            lines.append({f"columns of {kind}": f"{size:,}", **figures, "times as long": growth})
        show(lines)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        print(json.dumps(measure_here(sys.argv[1], int(sys.argv[2]))))
