"""Whether a row that comes back from a spreadsheet is still the row that went out."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import GAPS, cell_key, cell_text, texts
from askless.tables.parsing.dates import DAY, as_datetimes, date_readings
from askless.tables.parsing.numbers import number_readings, spelled_numbers

_LAST_DIGIT = re.compile(r"\d(?=[^\de]*(e[+-]?\d+)?\D*$)", re.IGNORECASE)


def same_cells(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """Which shown cells are the stored ones, as they are or as a spreadsheet may have saved them."""
    same = pc.equal(texts(shown).fill_null(""), texts(stored).fill_null("")).to_numpy(False).copy()
    for alike in (_equal_number, _same_text, _same_number, _same_date, _taken_for_a_date):
        rest = np.flatnonzero(~same)
        if len(rest):
            same[rest] = alike(shown.iloc[rest], stored.iloc[rest])
    return same


def _equal_number(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """Text such as 980.0 that a workbook holds as a number. It is the usual difference, so it has a quick test."""
    if shown.dtype.kind not in "iuf" or not isinstance(stored.dtype, pd.StringDtype):
        return np.zeros(len(shown), bool)
    numbers = pd.to_numeric(stored, errors="coerce")
    return shown.to_numpy(float, na_value=np.nan) == numbers.to_numpy(float, na_value=np.nan)


def _same_text(shown: pd.Series, stored: pd.Series) -> list[bool]:
    """Letter case, spacing and the word for a gap aside. Excel opens and saves a CSV file as Windows-1252."""

    def key(text: str) -> str:
        plain = cell_key(text.lstrip("'"))
        return "" if plain in GAPS else plain

    def spellings(text: str) -> tuple[str, ...]:
        saved = text.encode("cp1252", "replace")
        # A few accents in such a file do not tell it from Windows-1250, in which Genève reads Genčve.
        read_back = (saved.decode(encoding, "replace") for encoding in ("cp1252", "cp1250"))
        return text, text.encode().decode("cp1252", "replace"), *read_back

    pairs = zip(map(cell_text, shown), map(cell_text, stored), strict=True)
    return [key(seen) in map(key, spellings(kept)) for seen, kept in pairs]


def _same_number(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """Rounded to the digits that are shown, or to the 15 that a spreadsheet keeps."""
    words = [cell_text(cell) for cell in shown]
    # Changing the last digit by one gives its unit, whatever the spelling: 1.2E+05, 12,5% or $1,200.
    nudged = [_LAST_DIGIT.sub(lambda digit: str(int(digit[0]) ^ 1), word, count=1) for word in words]
    values = spelled_numbers(pa.array(words))
    neighbours = spelled_numbers(pa.array(nudged))
    same = np.zeros(len(shown), bool)
    with np.errstate(invalid="ignore"):
        for mark, value in values.items():
            half_unit = np.abs(value - neighbours[mark]) * 0.500001  # a hair over a half, for the error of floats
            for kept in number_readings(stored).values():
                same |= np.abs(value - kept) <= half_unit + 1e-14 * np.abs(kept)
    return same


def _same_date(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """In any order of day, month and year, perhaps without its seconds or its time."""
    same = np.zeros(len(shown), bool)
    for kept in date_readings(stored, serials=False).values():
        for seen in date_readings(shown).values():
            same |= np.abs(seen - kept) < 60
            same |= seen == kept // DAY * DAY
    return same


def _taken_for_a_date(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """A range or a fraction, such as 5-9, that a spreadsheet turned into 09-May."""
    pairs = [re.fullmatch(r"(\d{1,4}) ?[-/] ?(\d{1,4})", cell_text(cell).strip()) for cell in stored]
    same = np.zeros(len(shown), bool)
    for whole_date in ("{}", "{}-2000", "1-{}"):
        completed = pd.Series([whole_date.format(cell_text(cell)) for cell in shown])
        for seconds in date_readings(completed, serials=False).values():
            for row, (pair, day) in enumerate(zip(pairs, as_datetimes(seconds).tolist(), strict=True)):
                if pair and day:
                    first, second = map(int, pair.groups())
                    others = {day.day, day.year, day.year % 100}
                    same[row] |= (first == day.month and second in others) or (second == day.month and first in others)
    return same
