"""Dates and times as people spell them, read as seconds since 1970. A time with a zone becomes UTC."""

from __future__ import annotations

import datetime
import math
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import distinct_texts, matches, texts
from askless.tables.table import DATE_ORDERS

DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1)
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_MONTHS = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|de|at)\b")
_WITH_TIME = (
    r"(?i)^(?:(?P<day>.*?)[T\pZ,]+)??(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\pZ?(?:(?P<half>[ap])\.?m\.?)?\pZ?(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$"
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


def date_readings(column: pd.Series, order: str | None = None, *, serials: bool = True) -> dict[str, np.ndarray]:
    """The column's seconds under each order of day, month and year, with NaN for a cell that is no date under it.

    A year of two digits is taken to come first only before a dash, or if that is the `order` expected.
    With `serials`, a number of five digits is a spreadsheet's count of days.
    """
    if (seconds := stored_dates(column)) is not None:
        return {"": seconds}
    cells = texts(column)
    return iso_dates(cells) or spelled_dates(cells, order, serials)


def is_dotted(column: pd.Series) -> bool:
    """Whether the column has dates such as 01.02.2003, in which by custom the day comes first."""
    return bool(matches(texts(column), r"^\s*\d\d?\. ?\d\d?\.").any())


def iso_dates(cells: pa.Array) -> dict[str, np.ndarray] | None:
    """The fast way, for a column in the international form with no zone. None for any other."""
    try:
        cells[:200].cast(pa.timestamp("us"))  # Arrow is slow to fail on a whole column
        return {"": _seconds(cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False))}
    except pa.ArrowInvalid:
        return None


def spelled_dates(cells: pa.Array, order: str | None, serials: bool) -> dict[str, np.ndarray]:
    """The general way. Times are split off by column, which leaves few distinct days to read one by one."""
    codes, words = distinct_texts(cells)
    words = pc.utf8_trim_whitespace(words)
    parts = pc.extract_regex(words, _WITH_TIME)
    timed = parts.is_valid()
    days = pc.if_else(timed, pc.replace_substring_regex(parts.field("day"), "^$", str(_EPOCH)), words)
    day_codes, days = distinct_texts(days)
    counts = np.array([_days(day, order, serials) for day in days.to_pylist()]).reshape(-1, len(DATE_ORDERS))
    seconds = counts[day_codes] * DAY + _clock(parts)[:, None]
    return {name: seconds[codes, index] for index, name in enumerate(DATE_ORDERS)}


def _seconds(moments: np.ndarray) -> np.ndarray:
    return (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _clock(parts: pa.StructArray) -> np.ndarray:
    def number(name: str) -> np.ndarray:
        digits = pc.utf8_lpad(pc.replace_substring(parts.field(name), ",", "."), 1, "0")
        return digits.cast(pa.float64()).fill_null(0).to_numpy()

    half = parts.field("half")
    hour = np.where(matches(half, "."), number("hour") % 12 + 12 * matches(half, "[pP]"), number("hour"))
    zone = np.where(matches(parts.field("sign"), "-"), -1, 1) * (number("hours") * 60 + number("minutes"))
    return (hour * 60 + number("minute") - zone) * 60 + number("second")


def _days(text: str, order: str | None, serials: bool) -> list[float]:
    """Days since 1970 under each of DATE_ORDERS."""
    if serials and re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return [float(text.replace(",", ".")) + (_EXCEL_EPOCH - _EPOCH).days] * len(DATE_ORDERS)
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text[:60].casefold())
    fields = re.findall(r"\d+|[^\W\d]+|[^\s,./\-]", _FILLER.sub(" ", re.sub("[年月日]", "-", text)))
    if (certain := _certain_fields(fields)) is not None:
        return [_count(*certain)] * len(DATE_ORDERS)
    if not re.fullmatch(r"\d\d?([./-]) ?\d\d?\1 ?(\d\d|\d{4})", text):
        return [math.nan] * len(DATE_ORDERS)
    first, second, third = fields
    if "." in text and len(third) == 2 and len(first + second) < 4 and not order:  # as likely a version number
        return [math.nan] * len(DATE_ORDERS)
    dmy, mdy, ymd = _count(third, second, first), _count(third, first, second), _count(first, second, third)
    if "-" not in text and order != "ymd" and not (math.isnan(dmy) and math.isnan(mdy)):
        ymd = math.nan
    return [dmy, mdy, ymd]


def _certain_fields(fields: list[str]) -> tuple[str, str, str] | None:
    """Year, month and day, where a month's name or a leading year leaves no doubt."""
    months = [str(_MONTH_NUMBERS[field]) for field in fields if field in _MONTH_NUMBERS]
    numbers = [field for field in fields if field.isdecimal()]
    if len(months) + len(numbers) != len(fields) or not numbers:
        return None
    year_first = len(numbers[0]) == 4
    if len(months) == 1 and len(numbers) == 2:
        year, day = numbers if year_first else numbers[::-1]
        return year, months[0], day
    if len(months) == 1 and len(numbers) == 1 and year_first:
        return numbers[0], months[0], "1"
    if not months and len(numbers) == 3 and year_first:
        return numbers[0], numbers[1], numbers[2]
    if not months and sorted(map(len, numbers)) == [2, 4]:
        year, month = numbers if year_first else numbers[::-1]
        return (year, month, "1") if year[:2] in ("19", "20") else None
    return None


def _count(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return math.nan
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX reads two digits
    try:
        return (datetime.date(century + int(year), int(month), int(day)) - _EPOCH).days
    except ValueError:
        return math.nan
