"""Whether a row that comes back from a spreadsheet is still the row that went out."""

from __future__ import annotations

import hashlib
import re

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.tables.cells import GAPS, cell_key, cell_text, texts
from askless.tables.parsing.dates import DAY, as_datetimes, date_readings
from askless.tables.parsing.numbers import number_readings, spelled_numbers

# With no digit and no vowel, a spreadsheet cannot take a check for a number, a date or a word, and respell it.
_LETTERS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstx")
_LAST_DIGIT = re.compile(r"\d(?=[^\de]*(e[+-]?\d+)?\D*$)", re.IGNORECASE)


def row_checks(rows: pd.DataFrame) -> list[str]:
    """Eight letters for each row, from its id and its cells. Gaps are left out, as a later table may add columns."""
    keys = ("\0".join(filter(None, map(cell_key, row))) for row in rows.astype(object).itertuples(name=None))
    return [hashlib.blake2s(key.encode(), digest_size=4).hexdigest().translate(_LETTERS) for key in keys]


def same_cells(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """Which shown cells are the stored ones, as they are or as a spreadsheet may have saved them."""
    same = texts(shown).fill_null("").to_numpy(False) == texts(stored).fill_null("").to_numpy(False)
    for alike in (_same_text, _same_number, _same_date, _taken_for_a_date):
        if len(rest := np.flatnonzero(~same)):
            same[rest] = alike(shown.iloc[rest], stored.iloc[rest])
    return same


def _same_text(shown: pd.Series, stored: pd.Series) -> list[bool]:
    """Letter case, spacing and the word for a gap aside. Excel opens and saves a CSV file as Windows-1252."""

    def key(text: str) -> str:
        plain = cell_key(text.lstrip("'"))
        return "" if plain in GAPS else plain

    def spellings(text: str) -> tuple[str, ...]:
        return text, text.encode().decode("cp1252", "replace"), text.encode("cp1252", "replace").decode("cp1252")

    pairs = zip(map(cell_text, shown), map(cell_text, stored), strict=True)
    return [key(seen) in map(key, spellings(kept)) for seen, kept in pairs]


def _same_number(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """Rounded to the digits that are shown, or to the 15 that a spreadsheet keeps."""
    words = [cell_text(cell) for cell in shown]
    # Changing the last digit by one gives its unit, whatever the spelling: 1.2E+05, 12,5% or $1,200.
    nudged = [_LAST_DIGIT.sub(lambda digit: str(int(digit[0]) ^ 1), word, count=1) for word in words]
    values, neighbours = spelled_numbers(pa.array(words)), spelled_numbers(pa.array(nudged))
    same = np.zeros(len(shown), bool)
    with np.errstate(invalid="ignore"):
        for mark, value in values.items():
            for kept in number_readings(stored).values():
                same |= np.abs(value - kept) <= np.abs(value - neighbours[mark]) * 0.500001 + 1e-14 * np.abs(kept)
    return same


def _same_date(shown: pd.Series, stored: pd.Series) -> np.ndarray:
    """In any order of day, month and year, perhaps without its seconds or its time."""
    same = np.zeros(len(shown), bool)
    for kept in date_readings(stored, serials=False).values():
        for seen in date_readings(shown).values():
            same |= (np.abs(seen - kept) < 60) | (seen == kept // DAY * DAY)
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
