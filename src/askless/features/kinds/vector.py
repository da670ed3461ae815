"""Ready-made embeddings: a column whose cells are lists of numbers of one length, or a column for each dimension."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column
from askless.tables.cells import GAPS, is_gap, matches, texts
from askless.tables.table import Table

_FEWEST_COLUMNS = 32
_SPELLED = r"^\s*\[\s*([-+.\de]+[\s,]+){7}"  # in text, a shorter list such as [0, 10] is more likely a category


def is_nested(cells: pd.Series) -> bool:
    """Whether cells are lists, records or bytes, or long lists of numbers in brackets."""
    untyped = cells.dtype == object or isinstance(cells.dtype, pd.ArrowDtype)
    if untyped and any(isinstance(cell, list | dict | np.ndarray | bytes) for cell in cells):
        return True
    first = cells.dropna().iloc[:20]
    return cells.dtype.kind == "O" and 2 * matches(texts(first), _SPELLED).sum() > len(first)


def vector_lengths(cells: pd.Series) -> pd.Series:
    """How many cells list each count of numbers, commonest first. A cell that lists anything else counts as 0."""
    return pd.Series([len(vector) for vector in map(_vector, cells) if vector is not None]).value_counts()


def read_vectors(table: Table, name: Hashable, length: int) -> np.ndarray:
    """Rows by numbers, with NaN throughout for a gap."""
    vectors = np.full((len(table), length), np.nan)
    for position, vector in enumerate(map(_vector, table.cells[name])):
        if vector is None:
            continue
        if len(vector) != length or not length:
            raise AsklessError(
                f"The column {name!r} should list {length or 'the same count of'} numbers in each cell, but does not "
                f"in {table.place(position)}. Give every row a whole vector from the same model, or ignore the column."
            )
        vectors[position] = vector
    return vectors


def spread_vectors(found: Sequence[tuple[Column, Any]]) -> Iterator[list[int]]:
    """The positions of columns, such as e1 to e384, whose rows all have one length, as measurements never do."""
    families: dict[str, list[int]] = {}
    for position, (column, _) in enumerate(found):
        if column.kind == "number":
            families.setdefault(re.sub(r"\d+", "", str(column.name)), []).append(position)
    for family in (family for family in families.values() if len(family) >= _FEWEST_COLUMNS):
        rows = np.array([found[position][1][:1000] for position in family]).T
        rows = rows[(np.abs(rows) < 1e100).all(axis=1)]
        lengths = np.linalg.norm(rows, axis=1)
        # Rows that differ little from each other have much the same length too.
        if len(rows) > 2 and lengths.std() < 0.05 * np.sqrt(rows.var(axis=0).mean()):
            yield family


def _vector(cell: Any) -> np.ndarray | None:
    """None for a gap, and no numbers for what is no list of them."""
    if isinstance(cell, str):
        cell = [] if cell.strip().lower() in GAPS else cell.strip().strip("[]").replace(",", " ").split()
    try:
        vector = np.array([] if is_gap(cell) else cell, float)
    except (TypeError, ValueError):
        return np.empty(0)
    return np.empty(0) if vector.ndim != 1 else vector if vector.size else None
