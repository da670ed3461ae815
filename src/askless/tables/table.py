"""A table as the user gave it, and finding its columns by name."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.tables.pictures.files import PictureFiles
from askless.wording import listing, suggestion

DECIMALS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy", "ymd")
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Reading:
    """How to read a file that is ambiguous. Whatever is left as None is worked out from the file.

    Attributes:
        sheet: A workbook's sheet, by name or by number from 1; or a file in an archive, by name.
        header: The line that holds the column names, from 1; 0 if there is none.
        delimiter: The character between cells, or "tab" or "space".
        decimal: "point" if 1.234 is a little over one, "comma" if it is over a thousand.
        dates: The order of day, month and year in 01/02/03: "dmy", "mdy" or "ymd".
        encoding: A text file's encoding, such as "windows-1252" or "shift-jis".
    """

    sheet: str | int | None = None
    header: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for option, value, choices in (("decimal", self.decimal, DECIMALS), ("dates", self.dates, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise AsklessError(f"--{option} cannot be {value!r}. {suggestion(value, choices)}")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise AsklessError(f"--header cannot be {self.header!r}. Give a line number, or 0 for no header.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise AsklessError(
                    f"There is no encoding {self.encoding!r}. Give --encoding a name such as utf-8 or windows-1252."
                ) from None
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or delimiter in '"\r\n':
                raise AsklessError(f"--delimiter cannot be {self.delimiter!r}. Give one character, tab or space.")
            object.__setattr__(self, "delimiter", delimiter)


@dataclass(frozen=True, eq=False)
class Table:
    """The user's cells, unchanged, and where each row came from.

    Attributes:
        cells: From a text file, every cell is text or missing. The index is a pandas frame's own, or else positions.
        source: The file's name; None for a table that was given in memory.
        lines: Each row's line in a text file, or its row in a sheet.
        named: False if the column names are ours, because the source had none.
        reading: The user's options, and the delimiter that a text file was found to have.
        notes: What the user should be told about how the file was read.
        files: Where the pictures are, if any cells name some.
        types: The Arrow type in the source of each column that pandas holds as objects, such as a decimal.
        holds_references: Whether it was just read from files of references.
    """

    cells: pd.DataFrame
    source: str | None = None
    lines: np.ndarray | None = None
    named: bool = True
    reading: Reading = field(default_factory=Reading)
    notes: tuple[str, ...] = ()
    files: PictureFiles = field(default_factory=PictureFiles)
    types: Mapping[Hashable, pa.DataType] = field(default_factory=dict)
    holds_references: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def names(self) -> list[Hashable]:
        return self.cells.columns.tolist()

    @property
    def title(self) -> str:
        """What a message calls this table."""
        return self.source or "the table"

    @property
    def row_numbers(self) -> np.ndarray:
        """Each row's line or row in its source, from 1."""
        return np.arange(1, len(self) + 1) if self.lines is None else self.lines

    def place(self, position: int) -> str:
        """Where the user will find a row: `line 6 of loans.csv`."""
        number = position + 1 if self.lines is None else self.lines[position]
        noun = "line" if self.reading.delimiter else "row"
        return f"{noun} {number} of {self.title}"

    def get(self, name: Hashable) -> Hashable | None:
        """The column of that name, in any letter case and spacing, or None."""
        matches = self._by_key.get(name_key(name), [])
        exact = [match for match in matches if match == name]
        if len(matches) > 1 and not exact:
            raise AsklessError(f"{name!r} could be any of {listing(matches)} in {self.title}. Spell it exactly.")
        return next(iter(exact or matches), None)

    def find(self, column: Any) -> Hashable:
        """The column of that name or, failing that, of that number from 1."""
        name = self.get(column)
        if name is not None:
            return name
        names = self.names
        if not str(column).strip().isdecimal():
            raise AsklessError(f"There is no column {column!r} in {self.title}. {suggestion(column, names)}")
        if not 1 <= int(column) <= len(names):
            raise AsklessError(f"There is no column {column} in {self.title}. Give a number from 1 to {len(names)}.")
        return names[int(column) - 1]

    def take(self, positions: ArrayLike) -> Table:
        """Some of the rows, which still know their place."""
        rows = np.asarray(positions) if np.size(positions) else np.empty(0, int)
        consecutive = len(rows) > 1 and rows.dtype.kind == "i" and rows[0] >= 0 and (np.diff(rows) == 1).all()
        chosen = slice(rows[0], rows[-1] + 1) if consecutive else rows  # a slice copies no cell
        return replace(self, cells=self.cells.iloc[chosen], lines=self.row_numbers[rows])

    def drop(self, names: Iterable[Hashable]) -> Table:
        return replace(self, cells=self.cells.drop(columns=list(names)))

    @cached_property
    def _by_key(self) -> dict[str, list[Hashable]]:
        names: dict[str, list[Hashable]] = {}
        for name in self.names:
            names.setdefault(name_key(name), []).append(name)
        return names


def name_key(name: object) -> str:
    """What is left of a name once letter case, spacing and the encoding of accents are set aside."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).translate(_INVISIBLE).casefold().split())


def distinct_names(names: Sequence[Hashable]) -> list[Hashable]:
    """The names, with a number after every one that repeats, so that the bare name can never pick the wrong one."""
    counts = Counter(names)
    last_number: Counter[Hashable] = Counter()
    distinct = []
    for name in names:
        unique = name
        while counts[name] > 1 and unique in counts:
            last_number[name] += 1
            unique = f"{name} ({last_number[name]})"
        distinct.append(unique)
    return distinct
