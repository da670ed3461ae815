"""Settling what 1.234 and 01/02/2024 mean, or saying that the table does not tell."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import reduce

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column
from askless.tables.cells import cell_text, matches, texts
from askless.tables.parsing.dates import as_datetimes, date_readings, is_dotted
from askless.tables.parsing.numbers import number_readings
from askless.tables.parsing.units import without_unit
from askless.tables.table import Table

Readings = dict[str, np.ndarray]
_WITNESS_ROWS = 2_000  # how far other columns are searched for a cell that shows the file's spelling


class AmbiguousError(AsklessError):
    """A cell has two meanings, and nothing in its table says which."""


class Speller:
    """Reads a table's numbers and dates.

    A cell that has one meaning is read by itself. For the others the first of these decides: the user's option,
    the rest of the column, the table's other columns, the spelling that a study stored, the custom of the format.
    """

    def __init__(self, table: Table, stored: Mapping[Hashable, Column] | None = None) -> None:
        self.table, self._stored = table, stored or {}
        self._shown: dict[str, dict[Hashable, str]] = {}

    def read(self, name: Hashable, column: Column) -> tuple[np.ndarray, str | None]:
        """The cells under `name` as the column's kind, NaN where unreadable, and the spelling that they have."""
        option = self.table.reading.decimal if column.kind == "number" else self.table.reading.dates
        cells = without_unit(self.table.cells[name], column.unit)
        readings = _readings(cells, column.kind, option or (column.spelling if column.kind == "date" else None))
        if len(readings) == 1:
            ((only, values),) = readings.items()
            return values, only or option
        values = any_reading(readings)
        fitting = _fitting(readings)
        doubtful = _doubtful([readings[spelling] for spelling in fitting or readings])
        if option or len(fitting) == 1:
            spelling = option or fitting[0]
        elif not doubtful.any():
            return (readings[fitting[0]] if fitting else values), None
        elif fitting and (settled := self._from_context(cells, column, fitting)):
            spelling = settled
        else:
            raise self._ambiguous(name, column.kind, readings, int(doubtful.argmax()))
        return np.where(np.isnan(readings[spelling]), values, readings[spelling]), spelling

    def _from_context(self, cells: pd.Series, column: Column, fitting: list[str]) -> str | None:
        dotted = column.kind == "date" and is_dotted(cells)
        if dotted and "dmy" in fitting and not column.dotted:
            return "dmy"
        if shown := self._witnesses(column) & set(fitting):
            return shown.pop() if len(shown) == 1 else None
        if column.kind == "date":
            return column.spelling if column.spelling in fitting else None
        delimiter = self.table.reading.delimiter
        # A file with another delimiter comes from another program, which may well have the other decimal mark.
        if column.spelling and delimiter in (None, column.delimiter):
            return column.spelling
        if delimiter in (",", " ") and column.spelling != "comma":
            return "point"
        # 1.234 alone is a plain number, but beside 950 it may be a count with its thousands marked.
        if delimiter != ";" and column.spelling != "comma" and not matches(texts(cells), r",|^\D*[1-9]\d+\D*$").any():
            return "point"
        return None

    def _witnesses(self, column: Column) -> set[str]:
        """The spellings that other columns show. Against a stored one, only a column whose own has changed counts."""
        if column.kind not in self._shown:
            self._shown[column.kind] = {}
            for name, cells in self.table.cells.head(_WITNESS_ROWS).items():
                readings = _readings(cells, column.kind, None)
                fitting = _fitting(readings)
                if len(fitting) == 1 and 2 * np.isfinite(readings[fitting[0]]).sum() > cells.count():
                    self._shown[column.kind][name] = fitting[0]
        shown = self._shown[column.kind]
        if column.spelling is None:
            return set(shown.values())
        alike = {name: other.spelling for name, other in self._stored.items() if other.kind == column.kind}
        return {spelling for name, spelling in shown.items() if alike.get(name, spelling) != spelling}

    def _ambiguous(self, name: Hashable, kind: str, readings: Readings, position: int) -> AmbiguousError:
        meanings = []
        for spelling, values in readings.items():
            if not np.isnan(value := values[position]):
                meaning = cell_text(value) if kind == "number" else as_datetimes(value).astype("datetime64[D]")
                meanings.append(f"--{'decimal' if kind == 'number' else 'dates'} {spelling} if it is {meaning}")
        return AmbiguousError(
            f"{self.table.cells[name].iloc[position]!r} in the column {name!r}, {self.table.place(position)}, is "
            f"ambiguous, and the other cells do not settle it. Give {', or '.join(meanings)}."
        )


def any_reading(readings: Readings) -> np.ndarray:
    """Each cell under the first spelling that can read it."""
    return reduce(lambda first, other: np.where(np.isnan(first), other, first), readings.values())


def _readings(cells: pd.Series, kind: str, spelling: str | None) -> Readings:
    return number_readings(cells, spelling) if kind == "number" else date_readings(cells, spelling)


def _fitting(readings: Readings) -> list[str]:
    """The spellings that read every cell which can be read at all."""
    readable = ~np.isnan(any_reading(readings))
    return [spelling for spelling, values in readings.items() if not np.isnan(values[readable]).any()]


def _doubtful(readings: list[np.ndarray]) -> np.ndarray:
    return np.fmin.reduce(readings) < np.fmax.reduce(readings)
