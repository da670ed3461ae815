"""Columns of dates and times, as seconds since 1970."""

from __future__ import annotations

import datetime
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from askless.features.column import Column
from askless.features.kinds.number import NumberEncoder
from askless.features.kinds.spelled import SpelledColumn, left_out_if_uniform
from askless.features.sample import ColumnSample
from askless.features.source import Source
from askless.progress import Progress
from askless.tables.cells import GLANCE_CELLS, matches, spelled_gaps, texts
from askless.tables.parsing.ambiguity import DateSpeller
from askless.tables.parsing.date_formats import EPOCH
from askless.tables.parsing.dates import (
    DAY,
    FIRST_YEAR,
    SERIAL_EPOCH,
    as_datetimes,
    date_readings,
    first_year_of,
    is_dotted,
    stored_dates,
)
from askless.tables.parsing.readings import any_reading

_CYCLES = {"year": 365.2425 * DAY, "week": 7 * DAY, "day": DAY}
_DATE_SHAPE = (
    r"\d[-/.:年] ?\d+[-/.:月]|\d[-/:]\d\d|[^\d\s]{3}\W{1,2}\d\d|"
    r"^\d\d[A-Za-z]{3}\d\d|^(19|20)\d{6}([T _]\d{6}|$)|\d ?[AaPp][Mm]$"
)
_SERIAL_SHAPE = r"^\s*\d{5}([.,]\d+)?\s*$"
_COMPACT_DATES = (1900_01_01, 2099_12_31)

# A serial, which is a spreadsheet's count of days, looks like any other number. The weaker the other signs of a date,
# the narrower the range in which all the values must lie. The ranges were set by judgement.
_ANY_SERIALS = (10_000, 80_000)  # From 1927 to 2119.
_RECENT_SERIALS = tuple((datetime.date(year, 1, 1) - SERIAL_EPOCH).days for year in (1990, 2040))
_DATE_WORDS = {"date", "datetime", "timestamp", "dob", "birthday", "birthdate", "born", "datum", "fecha"}
_EVENT_WORDS = {
    *("at", "on", "since", "until", "when", "day", "start", "end", "due", "deadline", "expiry", "expires"),
    *("opened", "closed", "created", "updated", "modified", "started", "ended", "completed", "resolved", "cancelled"),
    *("joined", "hired", "registered", "signed", "submitted", "issued", "published", "reported", "seen"),
    *("ordered", "shipped", "delivered", "admitted", "discharged"),
}
_DURATION_WORDS = {"duration", "elapsed", "length", "lap", "pace", "wait", "spent", "taken", "runtime", "dauer"}
_MIN_WORKING_DAYS = 50  # So many other numbers all miss the weekends less than once in ten million times: (5/7)⁵⁰.


@dataclass(frozen=True)
class DateColumn(SpelledColumn):
    """Dates and times, in any spelling.

    Attributes:
        dotted: Whether the order of day and month was seen in dates with points.
        first_year: The first of the hundred years that two digits can mean.
    """

    kind: str = "date"
    dotted: bool = False
    first_year: int = FIRST_YEAR

    speller_class: ClassVar = DateSpeller

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        seconds = _seconds(sample)
        if seconds is None or _are_durations(sample, seconds):
            return None
        return left_out_if_uniform(sample.name, seconds) or cls(sample.name)

    def described(self, sample: ColumnSample, source: Source) -> Column:
        seconds, order = self._parse(self.name, source)
        column = replace(self, first_year=first_year_of(sample.cells, order))
        if order is not None:
            column = replace(column, spelling=order, dotted=is_dotted(sample.cells))
        return column._with_gaps_noted(source.table, seconds)

    def _parse(self, name: Hashable, source: Source) -> tuple[np.ndarray, str | None]:
        return self._speller(source).read(name, self.dotted, self.first_year, self.notations)

    def for_frame(self, values: np.ndarray) -> np.ndarray:
        return as_datetimes(values)

    def encoder(self, values: np.ndarray, seed: int, progress: Progress) -> DateEncoder:
        return DateEncoder(values)

    def _own_json(self) -> dict[str, Any]:
        return super()._own_json() | {"dotted": self.dotted, "first_year": self.first_year}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        first_year = stored.get("first_year", FIRST_YEAR)  # Studies of format 1 have none.
        return super()._own_fields(stored) | {"dotted": stored["dotted"], "first_year": first_year}


class DateEncoder:
    """The time as a number, and its sine and cosine in each of the year, week and day that the pool goes round."""

    def __init__(self, seconds: np.ndarray) -> None:
        self._time = NumberEncoder(seconds)
        self._periods = []
        self.suffixes = list(self._time.suffixes)
        present = seconds[~np.isnan(seconds)]
        for name, period in _CYCLES.items():
            if present.size and np.ptp(present) >= period / 2 and np.ptp(present % period) > 0:
                self._periods.append(period)
                self.suffixes += [f" (sine of {name})", f" (cosine of {name})"]

    def write(self, seconds: np.ndarray, out: np.ndarray) -> None:
        feature = len(self._time.suffixes)
        self._time.write(seconds, out[:feature])
        for period in self._periods:
            angle = seconds % period * (2 * np.pi / period)
            out[feature] = np.nan_to_num(np.sin(angle))
            out[feature + 1] = np.nan_to_num(np.cos(angle))
            feature += 2


def _seconds(sample: ColumnSample) -> np.ndarray | None:
    """The cells as dates, if that is what they mostly are. Numbers can be: 20240325, or the serial 45376."""
    if sample.has_declared_codes:
        return None
    stored = stored_dates(sample.cells)
    if stored is not None:
        return stored
    if sample.numbers is not None:
        if _are_serials(sample.numbers, sample.name_words):
            return any_reading(date_readings(sample.cells))
        if not _all_within(sample.numbers, _COMPACT_DATES) and not _all_within(sample.numbers, _RECENT_SERIALS):
            return None
    return _spelled_seconds(sample) if _has_date_shapes(sample) else None


def _are_durations(sample: ColumnSample, seconds: np.ndarray) -> bool:
    """Whether cells such as 12:30 say how long something took, and not when it happened."""
    if sample.cells.dtype.kind != "O" or not matches(sample.some_texts, r"^\s*\d+:\d\d").any():
        return False
    short = matches(sample.texts, r"^\s*\d+:[0-5]\d([.,]\d+| ?h| ?hrs?)?\s*$")
    long = matches(sample.texts, r"^\s*\d+:[0-5]\d:[0-5]\d([.,]\d+)?\s*$")
    if (~np.isnan(seconds) & ~short & ~long).any():
        return False
    is_no_time_of_day = np.isnan(seconds) & (short | long) & ~matches(sample.texts, r"^\s*24:00(:00)?\s*$")
    # A timer shows hours only when there are some, and a clock always does.
    is_timer = short.sum() > long.sum() > 0 and not matches(sample.texts.filter(long), r"^\s*(0|\d\d):").any()
    return bool(is_no_time_of_day.any() or is_timer or _DURATION_WORDS.intersection(sample.name_words))


def _spelled_seconds(sample: ColumnSample) -> np.ndarray | None:
    """Beside spelled dates, recent serials are dates too: a spreadsheet converts only the cells that it understands."""
    glance = _glance(sample)
    is_long = len(sample.cells) > 10 * GLANCE_CELLS  # Worth the time of trying a few cells first.
    if is_long and not spelled_gaps(texts(glance)).all() and np.isnan(any_reading(date_readings(glance))).all():
        return None
    seconds = any_reading(date_readings(sample.cells)).copy()
    serials = matches(sample.texts, _SERIAL_SHAPE)
    if np.isnan(seconds[~serials]).all():
        return None
    if not _all_within(seconds[serials] / DAY + (EPOCH - SERIAL_EPOCH).days, _RECENT_SERIALS):
        seconds[serials] = np.nan
    return seconds if sample.is_mostly_read(seconds) else None


def _are_serials(numbers: np.ndarray, name_words: list[str]) -> bool:
    if not _all_within(numbers, _ANY_SERIALS):
        return False
    if _DATE_WORDS.intersection(name_words):
        return True
    if not _all_within(numbers, _RECENT_SERIALS):
        return False
    return name_words[-1] in _EVENT_WORDS or _are_working_days(numbers)


def _are_working_days(serials: np.ndarray) -> bool:
    days = np.unique(np.floor(serials[~np.isnan(serials)]))
    weekdays = (days + SERIAL_EPOCH.weekday()) % 7
    return len(days) >= _MIN_WORKING_DAYS and set(weekdays) == {0, 1, 2, 3, 4}


def _all_within(numbers: np.ndarray, bounds: tuple[int, ...]) -> bool:
    """Whether no number lies outside the bounds. A gap does not."""
    low, high = bounds
    return not ((numbers < low) | (numbers > high)).any()


def _glance(sample: ColumnSample) -> pd.Series:
    return sample.cells.dropna().iloc[:GLANCE_CELLS]


def _has_date_shapes(sample: ColumnSample) -> bool:
    """Whether the first cells are worth reading as dates. Serials count neither for nor against."""
    glance = texts(_glance(sample))
    others = ~spelled_gaps(glance) & ~matches(glance, _SERIAL_SHAPE)
    return bool(matches(glance, _DATE_SHAPE).sum() > others.sum() / 2)
