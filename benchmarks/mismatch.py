"""Which tables does predict refuse as unlike the study's?  python benchmarks/mismatch.py TABLES_DIR [TABLES_DIR ...]"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from race.protocol import split

from askless.features import describe_columns, read_values
from askless.study.pool.mismatch import PoolProfile, find_mismatches
from askless.study.pool.parts import Part
from askless.tables import Table

SEEDS = range(3)
POOL_SIZES = (40, 3000)
SAMPLE_SIZES = (1, 3, 5, 10, 30, 100, 2000)
CHANGED_COLUMNS = 4  # of each table


def changes(cells: pd.Series, kind: str) -> Iterator[tuple[str, pd.Series]]:
    yield "emptied", cells.where(np.zeros(len(cells), bool))
    if kind == "category":
        yield "renamed", cells.astype(str) + " (new)"
    if kind == "number" and cells.dtype.kind in "if":
        yield from {"times 100": cells * 100, "over 100": cells / 100, "times 2.2": cells * 2.2}.items()


def trials(table: Path, seed: int) -> Iterator[tuple[str, bool]]:
    """Each case that was tried, and whether it was refused."""
    pool, _, test, truth = split(table, seed)
    for size in POOL_SIZES:
        columns = [column for column in describe_columns(Table(pool[:size])) if column.used]
        usual = PoolProfile.of(columns, read_values(Table(pool[:size]), columns))
        cases = [(f"honest sample, pool of {size}", test[:rows]) for rows in SAMPLE_SIZES]
        cases.append((f"rows of one class, pool of {size}", test[truth == truth[0]]))
        if size == max(POOL_SIZES) and not seed:
            for column in columns[:CHANGED_COLUMNS]:
                changed = changes(test[column.name], column.kind)
                cases += [(name, test.assign(**{column.name: cells})) for name, cells in changed]
        for name, rows in cases:
            yield name, bool(find_mismatches(usual, Part(Table(rows), 0)))


if __name__ == "__main__":
    tables = sorted(table for folder in sys.argv[1:] for table in Path(folder).glob("*.csv"))
    results = pd.DataFrame([trial for table in tables for seed in SEEDS for trial in trials(table, seed)])
    print(results.groupby(0)[1].agg(tried="size", refused="sum").rename_axis("case").to_string())
