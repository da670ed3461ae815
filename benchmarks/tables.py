"""Reading, encoding and writing tables, beside pandas and scikit-learn:  python benchmarks/tables.py [ROWS ...]

askless also finds the header and tells each column's kind and spelling, which makes it the slower on small files.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measure import seconds, show
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from askless.features import TableEncoder
from askless.tables import write_table

Job = Callable[[], object]
PEER_WRITES_UP_TO = 100_000  # beyond this, pandas takes longer to write than everything else here together


def generated(rows: int) -> pd.DataFrame:
    """Sixteen columns of numbers, one of them with gaps, and four categories of five levels."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(100, 30, (rows, 16)).round(4)).add_prefix("number ")
    frame.iloc[::10, 0] = np.nan
    levels = pd.Series(["north", "south", "east", "west", "centre"])
    return frame.assign(**{f"category {n}": levels.array.take(rng.integers(5, size=rows)) for n in range(4)})


def peer() -> ColumnTransformer:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("numbers", numbers, make_column_selector(dtype_include="number"))], remainder=levels)


def jobs(rows: int, path: Path) -> dict[str, tuple[Job, Job | None]]:
    frame = generated(rows)
    ours = TableEncoder().fit(frame)
    theirs = peer().fit(frame[:2000])
    return {
        "write CSV": (
            lambda: write_table(frame, path),
            (lambda: frame.to_csv(path, index=False)) if rows <= PEER_WRITES_UP_TO else None,
        ),
        "CSV to features": (
            lambda: TableEncoder().fit_transform(path),
            lambda: peer().fit_transform(pd.read_csv(path)),
        ),
        "encode a frame, once fitted": (lambda: ours.transform(frame), lambda: theirs.transform(frame)),
    }


def measure(rows: int, path: Path) -> list[dict[str, object]]:
    results = []
    repeats = 9 if rows < 10_000 else 1
    for name, (ours, theirs) in jobs(rows, path).items():
        time = seconds(ours, repeats, warm_up=repeats > 1)
        result: dict[str, object] = {"job": name, "rows": f"{rows:,}", "askless, s": time}
        if theirs:
            other = seconds(theirs, repeats, warm_up=repeats > 1)
            result |= {"peer, s": other, "times as fast": other / time}
        results.append(result)
    return results


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        sizes = [int(word) for word in sys.argv[1:]] or [2_000, 100_000, 1_000_000]
        results = [result for rows in sizes for result in measure(rows, Path(folder) / "table.csv")]
    show(sorted(results, key=lambda result: str(result["job"])))
