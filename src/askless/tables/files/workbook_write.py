"""Writing a workbook in which text stays text and numbers keep every digit."""

from __future__ import annotations

import datetime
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
from xlsxwriter.worksheet import Worksheet

from askless.errors import AsklessError
from askless.tables.cells import cell_text, is_gap, is_number

_ROWS, _COLUMNS, _CHARACTERS, _DIGITS = 1_048_576, 16_384, 32_767, 15  # Excel's own limits
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?")


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_xlsx(
    blocks: Iterable[pd.DataFrame], path: Path, choices: Mapping[Any, Sequence[Any]], numbers: Collection[Hashable]
) -> None:
    try:
        with (
            TemporaryDirectory() as scratch,
            Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
        ):
            sheet, names, row = _Sheet(book, book.add_worksheet()), [], 0
            for block in blocks:
                if row == 0:
                    names = block.columns.tolist()
                    sheet.write_header(block, choices)
                    row = 1
                if row + len(block) > _ROWS or len(names) > _COLUMNS:
                    raise _too_large(f"{_ROWS - 1:,} rows and {_COLUMNS:,} columns")
                numeric = [name in numbers for name in names]
                for cells in block.itertuples(index=False, name=None):
                    for column, cell in enumerate(cells):
                        sheet.write(row, column, cell, numeric[column])
                    row += 1
            for name, entries in choices.items():
                sheet.offer(names.index(name), row - 1, [cell_text(entry) for entry in entries])
    except FileCreateError as error:
        raise error.args[0] from None


class _Sheet:
    def __init__(self, book: Workbook, sheet: Worksheet) -> None:
        self.book, self.sheet = book, sheet
        self.formats: dict[str, Any] = {}

    def write_header(self, block: pd.DataFrame, choices: Collection[Hashable]) -> None:
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_row(0, None, self.book.add_format({"bold": True}))
        for column, (name, cells) in enumerate(block.head(100).items()):
            width = max(len(cell_text(cell)) for cell in (name, *cells, "........"))
            # In a column formatted as text, a typed label such as 007 or +1 stays as it was typed.
            self.sheet.set_column(column, column, min(width + 2, 60), self._format("@") if name in choices else None)
            self._write_text(0, column, str(name))

    def write(self, row: int, column: int, cell: Any, numeric: bool) -> None:
        if isinstance(cell, str):
            plain = _PLAIN_NUMBER.fullmatch(cell) if numeric else None
            if plain and len(cell.strip("-").replace(".", "").lstrip("0")) <= _DIGITS and len(cell) < 30:
                decimals = "0" + re.sub(r"\d", "0", plain[1] or "")
                self.sheet.write_number(row, column, float(cell), self._format(decimals))
            else:
                self._write_text(row, column, cell)
        elif is_gap(cell):
            return
        elif isinstance(cell, bool | np.bool_):
            self.sheet.write_boolean(row, column, bool(cell))
        elif is_number(cell) and _fits(cell):
            self.sheet.write_number(row, column, _Exact(cell))
        elif pattern := _date_format(cell):
            self.sheet.write_datetime(row, column, cell, self._format(pattern))
        else:
            self._write_text(row, column, cell_text(cell))

    def offer(self, column: int, last_row: int, entries: list[str]) -> None:
        """A drop-down list. Entries that cannot be written into the rule itself go on a hidden sheet."""
        source: list[str] | str = entries
        if len(",".join(entries)) > 255 or any(re.search(r'[,"]|^[=+\-@0]', entry) for entry in entries):
            hidden = _Sheet(self.book, self.book.add_worksheet(f"choices{column + 1}"))
            hidden.sheet.hide()
            for row, entry in enumerate(entries):
                hidden._write_text(row, 0, entry)
            source = f"={hidden.sheet.name}!$A$1:$A${len(entries)}"
        rule = {"validate": "list", "source": source, "error_type": "warning"}
        self.sheet.data_validation(1, column, max(last_row, 1), column, rule)

    def _write_text(self, row: int, column: int, text: str) -> None:
        if len(text) > _CHARACTERS:
            raise _too_large(f"{_CHARACTERS:,} characters in a cell, and row {row} has one of {len(text):,}")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(row, column, text)

    def _format(self, pattern: str) -> Any:
        if pattern not in self.formats:
            self.formats[pattern] = self.book.add_format({"num_format": pattern})
        return self.formats[pattern]


def _fits(number: Any) -> bool:
    if isinstance(number, float | np.floating):
        return math.isfinite(number)
    return len(Decimal(str(number)).as_tuple().digits) <= _DIGITS and math.isfinite(number)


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
