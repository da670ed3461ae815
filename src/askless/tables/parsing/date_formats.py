"""The formats in which a day may be written. To read another, add it to FORMATS."""

from __future__ import annotations

import datetime
import math
import re
from functools import cache

from askless.tables.table import DATE_ORDERS

EPOCH = datetime.date(1970, 1, 1)

# Formats that have one meaning. A space stands for any spaces, commas, points, slashes and dashes; beside MONTH there
# may be none. CCYY is a year from 1900 to 2099, for formats in which other numbers are likely to be codes.
FORMATS = (
    "YYYY M D",
    "CCYYMMDD",
    "CCYY MM",
    "MM CCYY",
    "D MONTH YYYY",
    "D MONTH YY",
    "MONTH D YYYY",
    "MONTH D YY",
    "YYYY MONTH D",
    "MONTH YYYY",
    "YYYY MONTH",
)
# The format that has a meaning for each of DATE_ORDERS: 01/02/03, 1.2.2003, 01-02-03.
_AMBIGUOUS_FORMAT = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})")

_MONTH_NAMES = (  # In English, German, French and Spanish. The first three or four letters will do.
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
    name[:length]: str(number)
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # Juin or juillet.
}
_SEPARATOR = r"[\s,./\-年月日]"
_FIELDS = {
    " MONTH ": rf"{_SEPARATOR}*(?P<month>[^\W\d年月日]+){_SEPARATOR}*",
    "YYYY": r"(?P<year>\d{4})",
    "CCYY": r"(?P<year>(?:19|20)\d\d)",
    "YY": r"(?P<year>\d\d)",
    "MM": r"(?P<month>\d\d)",
    "DD": r"(?P<day>\d\d)",
    "M": r"(?P<month>\d\d?)",
    "D": r"(?P<day>\d\d?)",
    " ": f"{_SEPARATOR}+",
}
# Weekdays, the th of 25th, and the words in `25 de marzo` and `25th of March at`.
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|de|at)\b")
_OUTER_SEPARATORS = re.compile(f"^{_SEPARATOR}+|{_SEPARATOR}+$")
_MAX_LENGTH = 60  # Longer than any date in these formats.
_NO_DATE = (math.nan,) * len(DATE_ORDERS)


def _compiled(date_format: str) -> re.Pattern[str]:
    padded = re.sub(" ?MONTH ?", " MONTH ", date_format)
    return re.compile(re.sub("|".join(_FIELDS), lambda field: _FIELDS[field[0]], padded))


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compiled on first use, since most commands read no date."""
    return [_compiled(date_format) for date_format in FORMATS]


def days_since_epoch(text: str, order: str | None, first_year: int) -> tuple[float, ...]:
    """The day that a text means under each of DATE_ORDERS, with NaN where it means none."""
    if len(text) > _MAX_LENGTH:
        return _NO_DATE
    if ambiguous := _AMBIGUOUS_FORMAT.fullmatch(text):
        return _ambiguous_days(ambiguous, order, first_year)
    bare = _OUTER_SEPARATORS.sub("", _FILLER.sub(" ", text.casefold()))
    for pattern in _patterns():
        if match := pattern.fullmatch(bare):
            fields = match.groupdict()
            month = _MONTH_NUMBERS.get(fields["month"], fields["month"])
            return (_day(fields["year"], month, fields.get("day", "1"), first_year),) * len(DATE_ORDERS)
    return _NO_DATE


def _ambiguous_days(match: re.Match[str], order: str | None, first_year: int) -> tuple[float, ...]:
    first, separator, second, third = match.groups()
    like_a_version = separator == "." and len(third) == 2 and len(first + second) < 4  # 1.2.10
    if like_a_version and not order:
        return _NO_DATE
    dmy = _day(third, second, first, first_year)
    mdy = _day(third, first, second, first_year)
    # A year of two digits seldom comes first, except before a dash.
    year_may_lead = separator == "-" or order == "ymd" or (math.isnan(dmy) and math.isnan(mdy))
    fits_year_first = len(first) == 2 and len(third) == 2
    ymd = _day(first, second, third, first_year) if year_may_lead and fits_year_first else math.nan
    return dmy, mdy, ymd


def _day(year: str, month: str, day: str, first_year: int) -> float:
    full_year = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
    try:
        return (datetime.date(full_year, int(month), int(day)) - EPOCH).days
    except ValueError:  # There is no such day, or no month of that name.
        return math.nan
