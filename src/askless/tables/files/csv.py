"""Reading CSV and its relatives, with every cell kept as text and every row's line known."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.errors import AsklessError
from askless.tables.cells import TEXT, matches, texts, unescape_formulas
from askless.tables.files.delimiter import find_delimiter
from askless.tables.files.layout import find_table
from askless.tables.files.quotes import has_bare_quotes, quote_cells
from askless.tables.files.records import split_records
from askless.tables.table import Reading, Table
from askless.wording import counted, some_numbers


def read_delimited(text: str, source: str, reading: Reading, wanted: set[str]) -> Table:
    if reading.delimiter in (None, "\t") and has_bare_quotes(text):
        text = quote_cells(text)
    delimiter = reading.delimiter or find_delimiter(text, source)
    records = split_records(text, delimiter, source)
    cells = pd.DataFrame({number: _text_column(cells) for number, cells in enumerate(records.columns)}, copy=False)
    grid = Table(cells, source, records.lines, reading=replace(reading, delimiter=delimiter))
    table, header = find_table(grid, wanted)
    short_rows = _check_widths(grid, records.widths, table, header)
    return replace(table, notes=(*table.notes, _short_rows_note(table, short_rows))) if len(short_rows) else table


def unescaped(table: Table) -> Table:
    """A text file's table without the apostrophes that `write_table` put before formulas."""
    columns = {name: _text_column(unescape_formulas(texts(cells))) for name, cells in table.cells.items()}
    names = unescape_formulas(pa.array(table.names)).to_pylist()
    return replace(table, cells=pd.DataFrame(columns).set_axis(names, axis=1))


def _text_column(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    """The cells for pandas, with an empty one as a gap."""
    empty = pc.equal(pc.binary_length(cells), 0)
    if pc.any(empty).as_py():
        cells = pc.if_else(empty, None, cells)
    return pd.array(cells, dtype=TEXT)


def _check_widths(grid: Table, grid_widths: np.ndarray, table: Table, header: int | None) -> np.ndarray:
    """Refuse a row whose cells may stand in the wrong columns. Returns the short rows that were let through."""
    rows = np.searchsorted(grid.row_numbers, table.row_numbers)
    widths = grid_widths[rows]
    expected = np.bincount(widths).argmax() if header is None else grid_widths[header]
    if (widths == expected).all():
        return rows[:0]

    # Either the header or the rows may end in a delimiter.
    filled = grid.cells.notna().to_numpy()
    named_width = expected if header is None else np.flatnonzero(filled[header])[-1] + 1
    rows_agree = (widths == widths[0]).all()
    if rows_agree and widths[0] >= named_width and not filled[rows, named_width:].any():
        return rows[:0]

    # Some programs leave off the empty cells at the end of every row.
    short = widths < expected
    none_ends_empty = filled[rows, widths - 1].all()
    if (widths <= expected).all() and short.sum() > 1 and none_ends_empty and _words_are_aligned(table, short):
        return np.flatnonzero(short)

    position = int((widths != expected).argmax())
    verb = "is" if widths[position] == 1 else "are"
    others = "most rows have" if header is None else "the header has"
    remedy = "Complete the row" if short[position] else "Put quotes around a cell that holds the delimiter"
    raise AsklessError(
        f"There {verb} {counted(widths[position], 'cell')} in {table.place(position)}, where {others} {expected}. "
        f"{remedy}, or give the right --delimiter or --header."
    )


def _short_rows_note(table: Table, short_rows: np.ndarray) -> str:
    return (
        f"Lines {some_numbers(table.row_numbers[short_rows])} of {table.title} have too few cells. Their last cells "
        "were taken to be empty: check that no earlier cell is missing."
    )


def _words_are_aligned(table: Table, short: np.ndarray) -> bool:
    """Whether the short rows have words only in columns where full rows have them too."""
    for _, cells in table.cells.items():
        words = matches(texts(cells), r"^\PN*\pL\PN*$")
        if words[short].any() and not words[~short].any() and cells[~short].count():
            return False
    return True
