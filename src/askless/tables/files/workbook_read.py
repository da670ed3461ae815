"""Reading a workbook: checking its size, choosing its sheet, and keeping each cell's type."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
import zlib
from collections import Counter
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import TEXT
from askless.tables.files.layout import MARGIN_ROWS, find_table
from askless.tables.table import Reading, Table, name_key
from askless.wording import listing, suggestion

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_SHARED_USE = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d{1,9})<')
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_DOMINANT = 5  # a sheet with this many times the cells of any other is the table; the others are notes


def read_workbook(data: bytes, source: str, reading: Reading, wanted: set[str]) -> Table:
    reading = replace(reading, delimiter=None)
    try:
        if data.startswith(WORKBOOK_SIGNATURES[0]):
            _check_size(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = _visible_sheets(book) if reading.sheet is None else [_find_sheet(book, reading.sheet, source)]
        grids = {name: _grid(book, name, source, reading) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise AsklessError(
            f"Cannot read {source} as a workbook ({error}). Save it again as .xlsx, with no password."
        ) from None
    grids = {name: grid for name, grid in grids.items() if grid.cells.notna().to_numpy().any()}
    if not grids:
        raise AsklessError(f"There is nothing in {source}. Give a workbook with a table, or another --sheet.")
    sheet = _choose(grids, source, wanted) if len(grids) > 1 else next(iter(grids))
    table, _ = find_table(grids[sheet], wanted)
    chosen = [f"Read the sheet {sheet!r} of {source}. --sheet chooses another."] if len(grids) > 1 else []
    cells = pd.DataFrame({name: _narrow(cells.tolist()) for name, cells in table.cells.items()})
    return replace(table, cells=cells, notes=(*chosen, *table.notes))


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    shown = [sheet for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    return [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]


def _find_sheet(book: CalamineWorkbook, sheet: str | int, source: str) -> str:
    known = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    known |= {name_key(name): name for name in book.sheet_names} if isinstance(sheet, str) else {}
    if name_key(sheet) not in known:
        raise AsklessError(f"There is no sheet {sheet!r} in {source}. {suggestion(sheet, book.sheet_names)}")
    return known[name_key(sheet)]


def _grid(book: CalamineWorkbook, name: str, source: str, reading: Reading) -> Table:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(rows[0]) if rows else 0)
    cells[cells == ""] = None
    return Table(pd.DataFrame(cells, dtype=object), source, np.arange(1, len(rows) + 1), reading=reading)


def _choose(grids: dict[str, Table], source: str, wanted: set[str]) -> str:
    """The sheet with most of the expected names in a row and, among those, by far the most cells."""
    heads = {name: _top_rows(grid) for name, grid in grids.items()}
    known = {name: max((len(wanted & row) for row in rows), default=0) for name, rows in heads.items()}
    sizes = {name: grids[name].cells.count().sum() for name in grids if known[name] == max(known.values())}
    best = max(sizes, key=sizes.__getitem__)
    # However short, a sheet that shares a full row with the largest, such as its header, is more of the same table.
    full = [row for row in heads[best] if len(row) == max(map(len, heads[best]))]
    rivals = [
        name for name in sizes if _DOMINANT * sizes[name] >= sizes[best] or any(row in full for row in heads[name])
    ]
    if len(rivals) > 1:
        raise AsklessError(f"{source} has tables on the sheets {listing(rivals)}. Choose one with --sheet.")
    return best


def _top_rows(grid: Table) -> list[set[str]]:
    rows = grid.cells.dropna(how="all").head(MARGIN_ROWS).to_numpy()
    return [{name_key(cell) for cell in row if cell is not None} for row in rows]


def _narrow(cells: list[Any]) -> pd.Series:
    """The column under its own type, if it has just one. A workbook stores 7 as 7.0."""
    cells = [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell for cell in cells]
    types, gaps = set(map(type, cells)) - {type(None)}, None in cells
    if types <= {str}:
        return pd.Series(cells, dtype=TEXT)
    if types == {int}:
        return pd.Series(cells, dtype="Int64" if gaps else "int64")
    if types == {bool}:
        return pd.Series(cells, dtype="boolean" if gaps else "bool")
    if types <= {int, float}:
        return pd.Series(cells, dtype=float)
    if types <= {datetime.date, datetime.datetime}:
        return pd.Series(np.array(cells, "datetime64[us]"))
    return pd.Series(cells, dtype=object)


def _check_size(data: bytes, source: str) -> None:
    """A small file can ask for all the memory there is: by compression, a far cell, or one long text in every cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        _check_bytes(size, source)
        shared = b"".join(archive.read(part) for part in archive.namelist() if part.endswith("sharedStrings.xml"))
        lengths = np.diff([0, *(end.end() for end in _SHARED_END.finditer(shared))])
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                with archive.open(part) as sheet:
                    rows, columns, uses = _survey(sheet)
                if rows * columns > limits.WORKBOOK_CELLS:
                    raise AsklessError(
                        f"A sheet of {source} spans {rows:,} rows by {columns:,} columns, and the limit is "
                        f"{limits.WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
                    )
                size += sum(int(lengths[text]) * count for text, count in uses.items() if text < len(lengths))
        _check_bytes(size, source)


def _check_bytes(size: int, source: str) -> None:
    if size > limits.WORKBOOK_BYTES:
        raise AsklessError(
            f"{source} unpacks to {size / 2**20:,.0f} MiB, and the limit for a workbook is "
            f"{limits.WORKBOOK_BYTES // 2**20:,} MiB. Save the table as CSV or Parquet."
        )


def _survey(sheet: IO[bytes]) -> tuple[int, int, Counter[int]]:
    """A sheet's last filled row and column, and how often it uses each shared text."""
    rows, columns, uses, text = 0, 0, Counter[int](), b""
    while block := sheet.read(2**22):
        text = text[-200:] + block  # a tag may lie across two blocks
        uses.update(map(int, _SHARED_USE.findall(text)))
        if found := _FILLED_CELL.findall(text):
            letters, numbers = map(set, zip(*found, strict=True))
            rows = max(rows, *map(int, numbers))
            for name in letters:
                columns = max(columns, sum((letter - 64) * 26**power for power, letter in enumerate(name[::-1])))
    return rows, columns, uses
