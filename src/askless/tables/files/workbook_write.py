"""Writing a workbook in which text stays text and numbers keep every digit."""

from __future__ import annotations

import datetime
import io
import math
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from askless.errors import AsklessError
from askless.tables.cells import cell_text, is_gap, is_number
from askless.tables.pictures.picture import Picture, UnusablePicture

# Excel's own limits.
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
_MAX_DECIMALS = 30
_MAX_LIST_CHARACTERS = 255

# Column widths in characters, chosen by eye from the first rows.
_MIN_WIDTH = 10
_MAX_WIDTH = 60
_MEASURED_ROWS = 100

# Thumbnails, chosen by eye so that four rows fit on a screen.
_THUMBNAIL_PIXELS = 180
_THUMBNAIL_COLUMN = 27  # characters, which is a little wider
_THUMBNAIL_DETAIL = 3  # Times as many pixels are stored, for a reader who zooms in.
_TEXT_PIXELS = 26  # below a thumbnail, for the cell's text
_WITH_CELL = 1  # XlsxWriter's code for "move and size with cells"

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?P<fraction>\.[0-9]+)?")


def write_xlsx(
    blocks: Iterable[pd.DataFrame],
    path: Path,
    choices: Mapping[Any, Sequence[Any]],
    numbers: Collection[Hashable],
    sheets: Mapping[str, pd.DataFrame],
    pictures: Mapping[Any, Sequence[Picture | None]],
) -> None:
    """Write the blocks to the first sheet. `write_table` describes the other arguments."""
    try:
        with (
            TemporaryDirectory() as scratch,
            Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
        ):
            _Sheet(book, pictures=pictures).write_table(blocks, choices, numbers)
            for name, frame in sheets.items():
                _Sheet(book, name).write_table([frame], choices={}, numbers=())
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError that it wraps, which `replacing` explains.


class _ExactFloat(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


class _Sheet:
    """A new sheet of a workbook."""

    def __init__(
        self, book: Workbook, name: str | None = None, pictures: Mapping[Any, Sequence[Picture | None]] | None = None
    ) -> None:
        self._book = book
        self._pictures = pictures or {}
        self._sheet = book.add_worksheet(name)
        self._formats: dict[str, Any] = {}

    def write_table(
        self, blocks: Iterable[pd.DataFrame], choices: Mapping[Any, Sequence[Any]], numbers: Collection[Hashable]
    ) -> None:
        names = []
        row = 0
        for block in blocks:
            if row == 0:
                names = block.columns.tolist()
                self._write_header(block, choices)
                row = 1
            if row + len(block) > _MAX_ROWS or len(names) > _MAX_COLUMNS:
                raise _too_large(f"{_MAX_ROWS - 1:,} rows and {_MAX_COLUMNS:,} columns")
            numeric = [name in numbers for name in names]
            for cells in block.itertuples(index=False, name=None):
                for name, pictures in self._pictures.items():
                    self._add_thumbnail(row, names.index(name), pictures[row - 1])
                for column, cell in enumerate(cells):
                    self._write_cell(row, column, cell, numeric[column])
                row += 1
        for name, entries in choices.items():
            self._add_drop_down(names.index(name), row - 1, [cell_text(entry) for entry in entries])

    def _write_header(self, block: pd.DataFrame, choices: Collection[Hashable]) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_row(0, None, self._book.add_format({"bold": True}))
        for column, (name, cells) in enumerate(block.head(_MEASURED_ROWS).items()):
            longest = max(len(cell_text(cell)) for cell in (name, *cells))
            width = min(max(longest + 2, _MIN_WIDTH), _MAX_WIDTH)
            if name in self._pictures:
                width = max(width, _THUMBNAIL_COLUMN)
            # In a column formatted as text, a typed label such as 007 or +1 stays as it was typed.
            as_text = self._format("@") if name in choices else None
            self._sheet.set_column(column, column, width, as_text)
            self._write_text(0, column, str(name))

    def _write_cell(self, row: int, column: int, cell: Any, numeric: bool) -> None:
        if isinstance(cell, str):
            pattern = _number_format(cell) if numeric else None
            if pattern:
                self._sheet.write_number(row, column, float(cell), self._format(pattern))
            else:
                self._write_text(row, column, cell)
        elif is_gap(cell):
            return
        elif isinstance(cell, bool | np.bool_):
            self._sheet.write_boolean(row, column, bool(cell))
        elif is_number(cell) and _fits_as_number(cell):
            self._sheet.write_number(row, column, _ExactFloat(cell))
        elif pattern := _date_format(cell):
            self._sheet.write_datetime(row, column, cell, self._format(pattern))
        else:
            self._write_text(row, column, cell_text(cell))

    def _add_thumbnail(self, row: int, column: int, picture: Picture | None) -> None:
        """The picture lies within its cell, and so goes with its row when the sheet is sorted or filtered."""
        if picture is None:
            return
        try:
            jpeg = picture.as_jpeg(_THUMBNAIL_PIXELS * _THUMBNAIL_DETAIL)
        except UnusablePicture:  # The study names such files. A comment here would come back as a person's note.
            return
        scale = _THUMBNAIL_PIXELS / max(jpeg.size)
        self._sheet.set_row_pixels(row, _THUMBNAIL_PIXELS + _TEXT_PIXELS)
        placing = {
            "x_scale": scale,
            "y_scale": scale,
            "x_offset": 2,
            "y_offset": 2,
            "object_position": _WITH_CELL,
        }
        self._sheet.insert_image(row, column, "picture.jpg", {"image_data": io.BytesIO(jpeg.data), **placing})

    def _add_drop_down(self, column: int, last_row: int, entries: list[str]) -> None:
        """Entries that cannot be written into the rule itself go on a hidden sheet."""
        source: list[str] | str = entries
        too_long = len(",".join(entries)) > _MAX_LIST_CHARACTERS
        if too_long or any(re.search(r'[,"]|^[=+\-@0]', entry) for entry in entries):
            name = f"choices{column + 1}"
            hidden = _Sheet(self._book, name)
            hidden._sheet.hide()
            for row, entry in enumerate(entries):
                hidden._write_text(row, 0, entry)
            source = f"={name}!$A$1:$A${len(entries)}"
        rule = {"validate": "list", "source": source, "error_type": "warning"}
        self._sheet.data_validation(1, column, max(last_row, 1), column, rule)

    def _write_text(self, row: int, column: int, text: str) -> None:
        length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2  # Excel counts an emoji as two.
        if length > _MAX_CHARACTERS:
            raise _too_large(f"{_MAX_CHARACTERS:,} characters in a cell, and row {row} has one of {length:,}")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML.
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text)

    def _format(self, pattern: str) -> Any:
        if pattern not in self._formats:
            self._formats[pattern] = self._book.add_format({"num_format": pattern})
        return self._formats[pattern]


def _fits_as_number(number: Any) -> bool:
    if isinstance(number, float | np.floating):
        return math.isfinite(number)
    return len(Decimal(str(number)).as_tuple().digits) <= _MAX_DIGITS and math.isfinite(number)


def _number_format(text: str) -> str | None:
    """The format in which a number shows just the digits of `text`, or None if there is none."""
    plain = _PLAIN_NUMBER.fullmatch(text)
    if not plain or len(text) >= _MAX_DECIMALS:
        return None
    significant = text.strip("-").replace(".", "").lstrip("0")
    if len(significant) > _MAX_DIGITS:
        return None
    return "0" + re.sub(r"\d", "0", plain["fraction"] or "")


def _date_format(cell: Any) -> str | None:
    """None for what a workbook cannot hold as a date: a zone, a time finer than milliseconds, or before March 1900."""
    if not isinstance(cell, datetime.date | datetime.time) or getattr(cell, "tzinfo", None):
        return None
    if getattr(cell, "microsecond", 0) % 1000 or getattr(cell, "nanosecond", 0):
        return None
    if isinstance(cell, datetime.time):
        return "hh:mm:ss"
    if (cell.year, cell.month) < (1900, 3):
        return None
    return "yyyy-mm-dd hh:mm:ss" if " " in cell_text(cell) else "yyyy-mm-dd"


def _too_large(limit: str) -> AsklessError:
    return AsklessError(f"A workbook holds at most {limit}. Write .csv or .parquet.")
