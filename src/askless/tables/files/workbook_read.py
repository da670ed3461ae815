"""Reading a workbook: checking its size, choosing its sheet, and keeping each cell's type."""

from __future__ import annotations

import datetime
import io
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import TEXT
from askless.tables.files.layout import MARGIN_ROWS, find_table
from askless.tables.table import Reading, Table, name_key
from askless.wording import listing, suggestion

_ZIP_SIGNATURE = b"PK\x03\x04"
WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_DOMINANCE = 5  # A sheet with over this many times the cells of any other is the table. Set by judgement.


def read_workbook(data: bytes, source: str, reading: Reading, wanted: set[str]) -> Table:
    grid = read_sheet(data, source, reading, wanted)
    table, _ = find_table(grid, wanted)
    cells = pd.DataFrame({name: _typed_column(cells.tolist()) for name, cells in table.cells.items()})
    return replace(table, cells=cells, notes=(*grid.notes, *table.notes))


def read_sheet(data: bytes, source: str, reading: Reading, wanted: set[str]) -> Table:
    """Every cell, from A1 on, of the sheet that holds the table."""
    try:
        if data.startswith(_ZIP_SIGNATURE):
            _check_unpacked_size(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = _visible_sheets(book) if reading.sheet is None else [_find_sheet(book, reading.sheet, source)]
        grids = {name: _grid(book, name, source, reading) for name in names}
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise AsklessError(
            f"Cannot read {source} as a workbook ({error}). "
            "Save it again as .xlsx, with no password and no stray cells far from the table."
        ) from None
    grids = {name: grid for name, grid in grids.items() if grid.cells.notna().to_numpy().any()}
    if not grids:
        raise AsklessError(f"There is nothing in {source}. Give a workbook with a table, or another --sheet.")
    if len(grids) == 1:
        return next(iter(grids.values()))
    sheet = _choose_sheet(grids, source, wanted)
    return replace(grids[sheet], notes=(f"Read the sheet {sheet!r} of {source}. --sheet chooses another.",))


def _check_unpacked_size(data: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise AsklessError(
            f"{source} unpacks to {size / 2**20:,.0f} MiB, and the limit for a workbook is "
            f"{limits.WORKBOOK_BYTES // 2**20:,} MiB. Save the table as CSV or Parquet."
        )


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    shown = [sheet for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    return [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]


def _find_sheet(book: CalamineWorkbook, sheet: str | int, source: str) -> str:
    """The sheet of that name or, failing that, of that number from 1."""
    known = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    if isinstance(sheet, str):
        known |= {name_key(name): name for name in book.sheet_names}
    if name_key(sheet) not in known:
        raise AsklessError(f"There is no sheet {sheet!r} in {source}. {suggestion(sheet, book.sheet_names)}")
    return known[name_key(sheet)]


def _grid(book: CalamineWorkbook, name: str, source: str, reading: Reading) -> Table:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (-1, -1)
    height = last_row + 1
    width = last_column + 1
    if height * width > limits.WORKBOOK_CELLS:
        raise AsklessError(
            f"A sheet of {source} spans {height:,} rows by {width:,} columns, and the limit is "
            f"{limits.WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
        )
    cells = np.array(sheet.to_python(skip_empty_area=False), dtype=object).reshape(height, width)
    cells[cells == ""] = None
    return Table(pd.DataFrame(cells, dtype=object), source, np.arange(1, height + 1), reading=reading)


def _choose_sheet(grids: dict[str, Table], source: str, wanted: set[str]) -> str:
    """The sheet with most of the expected names in a row and, among those, by far the most cells."""
    top_rows = {name: _top_rows(grid) for name, grid in grids.items()}
    names_found = {name: max(len(wanted & row) for row in rows) for name, rows in top_rows.items()}
    most_found = max(names_found.values())
    sizes = {name: grid.cells.count().sum() for name, grid in grids.items() if names_found[name] == most_found}
    largest = max(sizes, key=sizes.__getitem__)
    # However short, a sheet that shares a full row with the largest, such as its header, is more of the same table.
    full_width = max(map(len, top_rows[largest]))
    full_rows = [row for row in top_rows[largest] if len(row) == full_width]
    tables = [
        name
        for name, size in sizes.items()
        if _DOMINANCE * size >= sizes[largest] or any(row in full_rows for row in top_rows[name])
    ]
    if len(tables) > 1:
        raise AsklessError(f"{source} has tables on the sheets {listing(tables)}. Choose one with --sheet.")
    return largest


def _top_rows(grid: Table) -> list[set[str]]:
    rows = grid.cells.dropna(how="all").head(MARGIN_ROWS).to_numpy()
    return [{name_key(cell) for cell in row if cell is not None} for row in rows]


def _typed_column(cells: list[Any]) -> pd.Series:
    """The column under its own type, if it has just one. A workbook stores 7 as 7.0."""
    cells = [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}
    has_gaps = None in cells
    if types <= {str}:
        return pd.Series(cells, dtype=TEXT)
    if types == {int}:
        return pd.Series(cells, dtype="Int64" if has_gaps else "int64")
    if types == {bool}:
        return pd.Series(cells, dtype="boolean" if has_gaps else "bool")
    if types <= {int, float}:
        return pd.Series(cells, dtype=float)
    if types <= {datetime.date, datetime.datetime}:
        return pd.Series(np.array(cells, "datetime64[us]"))
    return pd.Series(cells, dtype=object)
