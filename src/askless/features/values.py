"""From cells to values: each column matched by name, and read as its kind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column, Values
from askless.features.sample import stray_positions
from askless.features.source import Source
from askless.tables.cells import cell_text, matches, texts
from askless.tables.parsing.ambiguity import AmbiguousError, NumberSpeller
from askless.tables.parsing.numbers import PADDED
from askless.tables.table import Table
from askless.wording import listing

_LONG_INTEGER = r"^\s*-?\d{16,}\s*$"  # A float would lose its last digits.
_WRITTEN_FRACTION = r"[.,](\d{1,2}|\d{4,})(\D|$)"  # As in 2.0. Three digits may be thousands.
_SEARCHED_CELLS = 1_000  # For a digit, before a column is taken to hold no numbers. A round figure, not tuned.


def read_values(table: Table, columns: Sequence[Column], note: Callable[[str], None] | None = None) -> pd.DataFrame:
    """The used columns under their stored names: numbers as float64, dates as datetime64, vectors as arrays.

    A stray word among numbers or dates counts as a gap, and `note` is told of it.
    """
    frame = {column.name: column.for_frame(values) for column, values in column_values(table, columns, note)}
    return pd.DataFrame(frame, index=table.cells.index)


def column_values(
    table: Table, columns: Sequence[Column], note: Callable[[str], None] | None = None
) -> list[tuple[Column, Values]]:
    """Each used column, with its values as its kind reads them."""
    matched = _match(table, columns)
    source = Source(table, {name: column for column, name in matched}, note)
    return [(column, column.read(name, source)) for column, name in matched]


def read_numbers(table: Table, name: Hashable) -> np.ndarray:
    """A column in which every cell must be a number."""
    values, _ = NumberSpeller(table).read(name)
    if np.isnan(values).any():
        position = int(np.isnan(values).argmax())
        cell = cell_text(table.cells[name].iloc[position])
        raise AsklessError(f"The column {name!r} has {cell!r} in {table.place(position)}. Give a number there.")
    return values


def typed(table: Table) -> pd.DataFrame:
    """The cells, with a text file's columns of numbers as numbers. Codes such as 007 stay text."""
    if table.reading.delimiter is None:
        return table.cells
    frame = table.cells.copy(deep=False)
    speller = NumberSpeller(table)
    for name, cells in table.cells.items():
        numbers = _lossless_numbers(name, cells, speller)
        if numbers is not None:
            frame[name] = numbers
    return frame


def _lossless_numbers(name: Hashable, cells: pd.Series, speller: NumberSpeller) -> np.ndarray | None:
    """A text column as integers or floats, or None if that would lose or guess anything."""
    words = texts(cells)
    if not matches(words.drop_null()[:_SEARCHED_CELLS], r"\d").any():
        return None
    if matches(words, f"{PADDED}|{_LONG_INTEGER}").any():
        return None
    try:
        values, decimal = speller.read(name)
    except AmbiguousError:  # Such a column is refused when it is used, and until then stays as written.
        return None
    if len(stray_positions(cells, values)):
        return None
    all_whole = (np.abs(values) < 2**53).all() and not (values % 1).any()
    if not all_whole or (decimal and matches(words, _WRITTEN_FRACTION).any()):
        return values
    return values.astype(np.int64)


def _match(table: Table, columns: Sequence[Column]) -> list[tuple[Column, Hashable]]:
    """Each used column with its name in this table. A table with no names of its own may be matched by position."""
    used = [column for column in columns if column.used]
    names = [table.get(column.name) for column in used]
    if None not in names:
        return list(zip(used, names, strict=True))
    if not table.named and len(table.names) == len(columns):
        return [(column, name) for column, name in zip(columns, table.names, strict=True) if column.used]
    missing = [column.name for column, name in zip(used, names, strict=True) if name is None]
    noun = "column" if len(missing) == 1 else "columns"
    present = listing(table.names) if table.named else f"{len(table.names)} columns, with no names"
    raise AsklessError(
        f"The {noun} {listing(missing)} cannot be found in {table.title}. It has {present}. "
        "Give a table with every column that is used."
    )
