"""Dates and times as people spell them, read as seconds since 1970. A time with a zone becomes UTC."""

from __future__ import annotations

import datetime
import re
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import GLANCE_CELLS, distinct_texts, matches, texts
from askless.tables.parsing.date_formats import EPOCH, days_since_epoch
from askless.tables.parsing.readings import ANY_SPELLING, Readings, any_reading
from askless.tables.parsing.time_notations import in_utc, split_region, with_usual_times
from askless.tables.table import DATE_ORDERS

DAY = 86_400
FIRST_YEAR = 1969  # Of the hundred that a year of two digits can mean, as in POSIX's strptime.
_FAR_FUTURE = 2050  # Only from this year on is a reading doubted. X.509 turns the century here too.
SERIAL_EPOCH = datetime.date(1899, 12, 30)  # A serial is a spreadsheet's count of days since this one.
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_SHORT_YEAR = r"^(\D|\d\d?\D)*\d\d?(\s+\d\d?:.*)?\D*$"  # No number before the time has more than two digits.
_DAY_AND_TIME = (
    r"(?i)^(?:(?P<day>.*?)[T\pZ,]+)??"
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\pZ?(?:(?P<half>[ap])\.?m\.?)?"
    r"\pZ?(?:Z|UTC|GMT)?(?:(?P<zone_sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$"
)


def stored_dates(column: pd.Series) -> np.ndarray | None:
    """The column's seconds if its type is a date."""
    if column.dtype.kind != "M":
        return None
    if not isinstance(column.dtype, np.dtype):
        column = pd.to_datetime(column, utc=True).dt.tz_localize(None)
    return _seconds(column.to_numpy())


def as_datetimes(seconds: np.ndarray) -> np.ndarray:
    return np.round(seconds * 1e6).astype("datetime64[us]")


def date_readings(
    column: pd.Series,
    order: str | None = None,
    *,
    serials: bool = True,
    first_year: int = FIRST_YEAR,
    notations: bool = True,
) -> Readings:
    """The column's seconds under each order of day, month and year.

    Args:
        order: The order that is expected. It admits dates that are otherwise too unlikely, such as 24/03/05 for 2024.
        serials: Whether a number of five digits is a spreadsheet's count of days.
        first_year: The first of the hundred years that two digits can mean.
        notations: Whether to read zones by name, and the rarer forms of a time.
    """
    seconds = stored_dates(column)
    if seconds is not None:
        return {ANY_SPELLING: seconds}
    cells = texts(column)
    readings = iso_dates(cells) or spelled_dates(cells, order, serials, first_year)
    unread = np.flatnonzero(np.isnan(any_reading(readings)))
    if not notations or ANY_SPELLING in readings or not len(unread):
        return readings
    written = cells.take(unread)
    local, regions = split_region(written)
    usual = with_usual_times(local)
    changed = pc.not_equal(usual, written).fill_null(False).to_numpy(zero_copy_only=False)
    if changed.any():
        for name, seconds in spelled_dates(usual.filter(changed), order, serials, first_year).items():
            readings[name][unread[changed]] = in_utc(seconds, list(compress(regions, changed)))
    return readings


def is_dotted(column: pd.Series) -> bool:
    """Whether the column has dates such as 01.02.2003, in which by custom the day comes first."""
    return bool(matches(texts(column), r"^\s*\d\d?\. ?\d\d?\.").any())


def first_year_of(column: pd.Series, order: str | None) -> int:
    """The first of the hundred years that best hold a column's years of two digits.

    From FIRST_YEAR, births in 45 to 99 would run from 1969 to 1999 and then from 2045 to 2068. So where the longest
    stretch with no date lies between the column's years, the hundred years begin in the middle of that stretch.
    """
    if column.dtype.kind != "O":
        return FIRST_YEAR
    cells = texts(column)
    short = cells.filter(matches(cells, _SHORT_YEAR))
    if not len(short):
        return FIRST_YEAR
    readings = spelled_dates(short, order, serials=False)
    seconds = readings[order] if order else any_reading(readings)
    moments = as_datetimes(seconds[~np.isnan(seconds)])
    years = np.unique(moments.astype("datetime64[Y]").astype(int)) + EPOCH.year
    if len(years) < 2 or years[-1] < _FAR_FUTURE:
        return FIRST_YEAR
    stretches = np.diff(years)
    longest = stretches.argmax()
    stretch_outside = 100 - np.ptp(years)
    if stretches[longest] <= stretch_outside:
        return FIRST_YEAR
    last_year = int(years[longest] + stretches[longest] // 2)
    return last_year - 99


def iso_dates(cells: pa.Array) -> Readings | None:
    """The fast way, for a column in the international form with no zone. None for any other."""
    try:
        cells[:GLANCE_CELLS].cast(pa.timestamp("us"))  # Arrow is slow to fail on a whole column.
        moments = cells.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return {ANY_SPELLING: _seconds(moments.to_numpy(zero_copy_only=False))}


def spelled_dates(cells: pa.Array, order: str | None, serials: bool, first_year: int = FIRST_YEAR) -> Readings:
    """The general way. Times are split off by column, which leaves few distinct days to read one by one."""

    def read_day(text: str) -> tuple[float, ...]:
        if serials and _SERIAL.fullmatch(text):
            return (float(text.replace(",", ".")) + (SERIAL_EPOCH - EPOCH).days,) * len(DATE_ORDERS)
        return days_since_epoch(text, order, first_year)

    cell_codes, words = distinct_texts(cells)
    words = pc.utf8_trim_whitespace(words)
    parts = pc.extract_regex(words, _DAY_AND_TIME)
    before_time = pc.replace_substring_regex(parts.field("day"), "^$", str(EPOCH))  # A time alone is on the first day.
    day_codes, day_texts = distinct_texts(pc.if_else(parts.is_valid(), before_time, words))
    days = np.array([read_day(text) for text in day_texts.to_pylist()]).reshape(-1, len(DATE_ORDERS))
    seconds = days[day_codes] * DAY + _seconds_of_day(parts)[:, None]
    return {name: seconds[cell_codes, index] for index, name in enumerate(DATE_ORDERS)}


def _seconds(moments: np.ndarray) -> np.ndarray:
    return (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _seconds_of_day(parts: pa.StructArray) -> np.ndarray:
    """Seconds from midnight in UTC, given the groups of _DAY_AND_TIME. A missing group counts as 0."""

    def number(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(pc.replace_substring(parts.field(name), ",", "."), 1, "0")
        return digits.cast(pa.float64()).fill_null(0).to_numpy()

    hour = number("hour")
    half = parts.field("half")
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "[pP]"), hour)
    zone_sign = np.where(matches(parts.field("zone_sign"), "-"), -1, 1)
    zone_minutes = zone_sign * (number("zone_hours") * 60 + number("zone_minutes"))
    return (hour * 60 + number("minute") - zone_minutes) * 60 + number("second")
