"""Reading a workbook: checking its size, choosing its sheet, and keeping each cell's type."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from askless import limits
from askless.errors import AsklessError
from askless.tables.files.archives import ZIP_SIGNATURE
from askless.tables.files.frames import typed_column
from askless.tables.files.layout import MARGIN_ROWS, find_table
from askless.tables.files.sheet_marks import Cell, SheetMarks, has_xml_sheets, sheet_marks
from askless.tables.table import Reading, Table, name_key
from askless.wording import counted, listing, some_numbers, suggestion

WORKBOOK_SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_DOMINANCE = 5  # A sheet with over this many times the cells of any other is the table. Set by judgement.


class Sheet(NamedTuple):
    """Every cell of a sheet from A1 on, and its marks."""

    grid: Table
    marks: SheetMarks


def read_workbook(data: bytes, source: str, reading: Reading, wanted: set[str]) -> Table:
    grid, marks = read_sheet(data, source, reading, wanted)
    table = _table_with_merges(grid, marks.merges, wanted) if marks.merges else find_table(grid, wanted)[0]
    unsaved = np.flatnonzero(np.isin(table.row_numbers - 1, marks.unsaved_rows))
    if len(unsaved):
        raise AsklessError(
            f"A formula in {table.place(unsaved[0])} has no saved value, since the program that wrote it cannot "
            "calculate. Open the file in a spreadsheet, recalculate and save it."
        )
    notes = [*grid.notes, *table.notes]
    hidden = np.intersect1d(table.row_numbers, np.array(marks.hidden_rows, int) + 1)
    if len(hidden):
        notes.append(
            f"{source} has {counted(len(hidden), 'hidden row')}, read like the others: {some_numbers(hidden)}. "
            "To leave them out, copy the visible rows to a new sheet."
        )
    cells = pd.DataFrame({name: _typed_column(cells.tolist()) for name, cells in table.cells.items()})
    return replace(table, cells=cells, notes=tuple(notes))


def read_sheet(data: bytes, source: str, reading: Reading, wanted: set[str]) -> Sheet:
    """The sheet that holds the table."""
    try:
        if data.startswith(ZIP_SIGNATURE):
            _check_unpacked_size(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = _visible_sheets(book) if reading.sheet is None else [_find_sheet(book, reading.sheet, source)]
        grids = {name: _grid(book, name, source, reading) for name in names}
        grids = {name: grid for name, grid in grids.items() if len(grid) and pd.notna(grid.cells.to_numpy()).any()}
        if not grids:
            raise AsklessError(f"There is nothing in {source}. Give a workbook with a table, or another --sheet.")
        name = _choose_sheet(grids, source, wanted) if len(grids) > 1 else next(iter(grids))
        marks = _marks(data, book, name, len(grids[name]))
    except (CalamineError, zipfile.BadZipFile, ParseError, KeyError, NotImplementedError, RuntimeError) as error:
        raise AsklessError(
            f"Cannot read {source} as a workbook ({error}). "
            "Save it again as .xlsx, with no password and no stray cells far from the table."
        ) from None
    notes = (f"Read the sheet {name!r} of {source}. --sheet chooses another.",) if len(grids) > 1 else ()
    return Sheet(replace(grids[name], notes=notes), marks)


def _marks(data: bytes, book: CalamineWorkbook, name: str, height: int) -> SheetMarks:
    if data.startswith(ZIP_SIGNATURE):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if has_xml_sheets(archive):
                return sheet_marks(archive, name, height)
    return SheetMarks(book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges)


def _table_with_merges(grid: Table, merges: Sequence[tuple[Cell, Cell]], wanted: set[str]) -> Table:
    """The table, in which a merged value fills its cells. A title that was spread sideways would pass for a header."""
    cells = grid.cells.to_numpy(copy=True)
    inside = [(first, last) for first, last in merges if first[0] < cells.shape[0] and first[1] < cells.shape[1]]
    for (top, left), (bottom, _) in inside:
        cells[top : bottom + 1, left] = cells[top, left]
    table, _ = find_table(replace(grid, cells=pd.DataFrame(cells, dtype=object)), wanted)

    rows = set((table.row_numbers - 1).tolist())
    for (top, left), (bottom, right) in inside:
        is_heading = left == 0 and right >= cells.shape[1] - 1  # Of a section, across the whole table.
        if top in rows and not is_heading:
            cells[top : bottom + 1, left : right + 1] = cells[top, left]
    if any(first[1] < last[1] and first[0] in rows for first, last in inside):
        table, _ = find_table(replace(grid, cells=pd.DataFrame(cells, dtype=object)), wanted)
    filled = sum(first[0] in rows for first, _ in inside)
    note = f"In {counted(filled, 'merged range')} of {grid.title}, every cell was given the range's value."
    return replace(table, notes=(*table.notes, note)) if filled else table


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
    return typed_column(cells)
