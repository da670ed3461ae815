"""From cells to values: each column matched by name, and read as its kind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.errors import AsklessError
from askless.features.ambiguity import AmbiguousError, Speller
from askless.features.column import Column
from askless.features.kinds.vector import read_vectors
from askless.tables.cells import TEXT, cell_text, matches, spelled_gaps, texts
from askless.tables.parsing.dates import as_datetimes
from askless.tables.table import Table
from askless.wording import listing

PADDED = r"^\s*0\d+\s*$"  # a code such as 007, whose zeros a number would lose
_FEW_STRAYS = 5


def read_values(table: Table, columns: Sequence[Column], note: Callable[[str], None] | None = None) -> pd.DataFrame:
    """The used columns under their stored names: numbers as float64, dates as datetime64, vectors as arrays.

    A stray word among numbers or dates counts as a gap, and `note` is told of it.
    """
    frame = {}
    for column, values in column_values(table, columns, note):
        if isinstance(values, pa.Array):
            frame[column.name] = pd.array(values, dtype=TEXT)
        elif column.kind == "vector":
            frame[column.name] = list(values)
        else:
            frame[column.name] = as_datetimes(values) if column.kind == "date" else values
    return pd.DataFrame(frame, index=table.cells.index)


def column_values(
    table: Table, columns: Sequence[Column], note: Callable[[str], None] | None = None
) -> list[tuple[Column, np.ndarray | pa.Array]]:
    """Each used column with its numbers, its dates in seconds, its vectors or its texts."""
    matched = _match(table, columns)
    speller = Speller(table, {name: column for column, name in matched})
    found: list[tuple[Column, np.ndarray | pa.Array]] = []
    for column, name in matched:
        if column.kind in ("category", "text"):
            found.append((column, texts(table.cells[name])))
            continue
        if column.kind == "vector":
            found.append((column, read_vectors(table, name, column.length)))
            continue
        values, _ = speller.read(name, column)
        if np.isnan(values).any() and len(positions := strays(table.cells[name], values)):
            words = texts(table.cells[name].iloc[positions])
            example = f"{words[0].as_py()[:40]!r} in {table.place(positions[0])}"
            if np.isnan(values).all() and len(words.unique()) >= column.strays + _FEW_STRAYS:
                raise AsklessError(
                    f"The column {name!r} should hold {column.kind}s, but has none: see {example}. "
                    "Check that the names stand above the right columns, or give another --kind."
                )
            if note:
                note(f"Cells of {name!r} that are no {column.kind} count as gaps: {len(words):,}, such as {example}.")
        found.append((column, values))
    return found


def strays(cells: pd.Series, values: np.ndarray) -> np.ndarray:
    """The positions of cells that could not be read, though they are not gaps."""
    unread = np.flatnonzero(np.isnan(values) & pd.notna(cells.array))
    return unread[~spelled_gaps(texts(cells.iloc[unread]))] if len(unread) else unread


def read_numbers(table: Table, name: Hashable) -> np.ndarray:
    """A column in which every cell must be a number."""
    values, _ = Speller(table).read(name, Column(name, "number"))
    if np.isnan(values).any():
        position = int(np.isnan(values).argmax())
        cell = cell_text(table.cells[name].iloc[position])
        raise AsklessError(f"The column {name!r} has {cell!r} in {table.place(position)}. Give a number there.")
    return values


def typed(table: Table) -> pd.DataFrame:
    """The cells, with a text file's columns of numbers as numbers. Codes such as 007 stay text."""
    if table.reading.delimiter is None:
        return table.cells
    frame, speller = table.cells.copy(deep=False), Speller(table)
    for name, cells in table.cells.items():
        words = texts(cells)
        if not matches(words.drop_null()[:1000], r"\d").any() or matches(words, rf"{PADDED}|^\s*-?\d{{16,}}\s*$").any():
            continue
        with suppress(AmbiguousError):  # such a column is refused when it is used, and until then stays as written
            values, spelling = speller.read(name, Column(name, "number"))
            if not len(strays(cells, values)):
                integers = (np.abs(values) < 2**53).all() and not (values % 1).any()
                frame[name] = (
                    values.astype(np.int64) if integers and not (spelling and _has_fraction(words)) else values
                )
    return frame


def _has_fraction(words: pa.Array) -> bool:
    return bool(matches(words, r"[.,](\d{1,2}|\d{4,})(\D|$)").any())


def _match(table: Table, columns: Sequence[Column]) -> list[tuple[Column, Hashable]]:
    """Each used column with its name in this table. A table with no names of its own may be matched by position."""
    used = [column for column in columns if column.used]
    names = [table.get(column.name) for column in used]
    if None not in names:
        return list(zip(used, names, strict=True))
    if not table.named and len(table.names) == len(columns):
        return [(column, name) for column, name in zip(columns, table.names, strict=True) if column.used]
    missing = [column.name for column, name in zip(used, names, strict=True) if name is None]
    has = f"It has {listing(table.names)}" if table.named else f"It has {len(table.names)} columns, with no names"
    raise AsklessError(
        f"The column{'s' * (len(missing) > 1)} {listing(missing)} cannot be found in {table.title}. {has}. "
        "Give a table with every column that is used."
    )
