"""Settling what 1.234 and 01/02/2024 mean, or saying that the table does not tell.

A cell that has one meaning is read by itself. For the others the first of these decides: the user's option, the rest of
the column, the table's other columns, the spelling that a study stored, the custom of the format.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, partial, reduce

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.tables.cells import cell_text, matches, texts
from askless.tables.parsing.dates import FIRST_YEAR, as_datetimes, date_readings, is_dotted
from askless.tables.parsing.numbers import number_readings
from askless.tables.parsing.quantities import quantity_readings
from askless.tables.parsing.readings import Readings, any_reading, filled_from, fitting_spellings
from askless.tables.parsing.units import without_unit
from askless.tables.table import Table

_WITNESS_ROWS = 2_000  # How far other columns are searched for the file's spelling. A round figure, not tuned.


class AmbiguousError(AsklessError):
    """A cell has two meanings, and nothing in its table says which."""


class Speller(ABC):
    """Chooses the spelling of a table's columns. `stored` has the spelling that a study saw in each, if it saw one."""

    option_name: str  # The field of `Reading`, and the option, by which the user says it.

    def __init__(self, table: Table, stored: Mapping[Hashable, str | None] | None = None) -> None:
        self._table = table
        self._stored = stored or {}
        self._option: str | None = getattr(table.reading, self.option_name)

    @abstractmethod
    def _readings(self, cells: pd.Series) -> Readings:
        """The readings of a column of which nothing is known."""

    @abstractmethod
    def _meaning(self, value: float) -> str:
        """A value, written so that it can mean only one thing."""

    def _settle(
        self, name: Hashable, readings: Readings, from_context: Callable[[list[str]], str | None]
    ) -> tuple[np.ndarray, str | None]:
        """A column's values and spelling. `from_context` chooses among spellings that its cells leave open."""
        if len(readings) == 1:
            ((spelling, values),) = readings.items()
            return values, spelling or self._option
        fitting = fitting_spellings(readings)
        candidates = [readings[spelling] for spelling in fitting or readings]
        ambiguous = np.fmin.reduce(candidates) < np.fmax.reduce(candidates)
        chosen = self._option
        if chosen is None and len(fitting) == 1:
            chosen = fitting[0]
        if chosen is None and not ambiguous.any():
            return reduce(filled_from, candidates), None
        if chosen is None and fitting:
            chosen = from_context(fitting)
        if chosen is None:
            raise self._refusal(name, readings, int(ambiguous.argmax()))
        return filled_from(readings[chosen], any_reading(readings)), chosen

    def _witnessed(self, name: Hashable) -> set[str]:
        """The spellings that other columns show. Against a stored one, only a column whose own has changed counts."""
        if self._stored.get(name) is None:
            return set(self._shown.values())
        return {spelling for other, spelling in self._shown.items() if self._stored.get(other, spelling) != spelling}

    @cached_property
    def _shown(self) -> dict[Hashable, str]:
        """The spelling of each column whose cells allow just one, and are mostly readable under it."""
        shown = {}
        for name, cells in self._table.cells.head(_WITNESS_ROWS).items():
            readings = self._readings(cells)
            fitting = fitting_spellings(readings)
            if len(fitting) == 1 and np.isfinite(readings[fitting[0]]).sum() > cells.count() / 2:
                shown[name] = fitting[0]
        return shown

    def _refusal(self, name: Hashable, readings: Readings, position: int) -> AmbiguousError:
        remedies = [
            f"--{self.option_name} {spelling} if it is {self._meaning(values[position])}"
            for spelling, values in readings.items()
            if not np.isnan(values[position])
        ]
        return AmbiguousError(
            f"{self._table.cells[name].iloc[position]!r} in the column {name!r}, {self._table.place(position)}, is "
            f"ambiguous, and the other cells do not settle it. Give {', or '.join(remedies)}."
        )


class NumberSpeller(Speller):
    """Reads a table's numbers."""

    option_name = "decimal"

    def read(
        self, name: Hashable, unit: str = "", delimiter: str | None = None, notations: bool = False
    ) -> tuple[np.ndarray, str | None]:
        """A column's numbers, NaN where unreadable, and its decimal mark if it has one.

        Args:
            unit: What may follow each number.
            delimiter: The delimiter of the file in which the stored decimal mark was seen.
            notations: Whether to read bounds, multipliers, durations and other units too.
        """
        cells = self._table.cells[name]
        if notations:
            readings = quantity_readings(cells, unit, self._option)
        else:
            cells = without_unit(cells, unit)
            readings = number_readings(cells, self._option)
        return self._settle(name, readings, partial(self._from_context, name, cells, delimiter))

    def _from_context(
        self, name: Hashable, cells: pd.Series, stored_delimiter: str | None, fitting: list[str]
    ) -> str | None:
        witnessed = self._witnessed(name).intersection(fitting)
        if witnessed:
            return _only(witnessed)
        stored = self._stored.get(name)
        delimiter = self._table.reading.delimiter
        # A file with another delimiter comes from another program, which may well have the other decimal mark.
        if stored and delimiter in (None, stored_delimiter):
            return stored
        if stored == "comma" or delimiter == ";":
            return None
        if delimiter in (",", " "):
            return "point"
        # 1.234 alone is a plain number, but beside 950 it may be a count with its thousands marked.
        has_comma_or_count = matches(texts(cells), r",|^\D*[1-9]\d+\D*$").any()
        return None if has_comma_or_count else "point"

    def _readings(self, cells: pd.Series) -> Readings:
        return number_readings(cells)

    def _meaning(self, value: float) -> str:
        return cell_text(value)


class DateSpeller(Speller):
    """Reads a table's dates."""

    option_name = "dates"

    def read(
        self, name: Hashable, dotted: bool = False, first_year: int = FIRST_YEAR, notations: bool = False
    ) -> tuple[np.ndarray, str | None]:
        """A column's seconds since 1970, NaN where unreadable, and its order of day, month and year if it has one.

        Args:
            dotted: Whether the stored order was seen in dates with points, and so overrules their custom.
            first_year: The first of the hundred years that two digits can mean.
            notations: Whether to read zones by name, and the rarer forms of a time.
        """
        order = self._option or self._stored.get(name)
        readings = date_readings(self._table.cells[name], order, first_year=first_year, notations=notations)
        return self._settle(name, readings, partial(self._from_context, name, dotted))

    def _from_context(self, name: Hashable, stored_dotted: bool, fitting: list[str]) -> str | None:
        if "dmy" in fitting and not stored_dotted and is_dotted(self._table.cells[name]):
            return "dmy"
        witnessed = self._witnessed(name).intersection(fitting)
        if witnessed:
            return _only(witnessed)
        stored = self._stored.get(name)
        return stored if stored in fitting else None

    def _readings(self, cells: pd.Series) -> Readings:
        return date_readings(cells)

    def _meaning(self, value: float) -> str:
        return str(as_datetimes(np.asarray(value)).astype("datetime64[D]"))


def _only(spellings: set[str]) -> str | None:
    """The spelling on which the witnesses agree, if they do."""
    return next(iter(spellings)) if len(spellings) == 1 else None
