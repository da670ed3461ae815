"""Numbers as people spell them: decimal commas, groups of thousands, currency, per cent, accountants' brackets."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import GAPS, GLANCE_CELLS, distinct_texts, is_number, matches, texts
from askless.tables.parsing.readings import ANY_SPELLING, Readings

PADDED = r"^\s*0\d+\s*$"  # A code such as 007, whose zeros a number would lose.
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # The decimal mark, and the mark that groups thousands.
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|kr\.?|zł|Kč|Fr\.)"
_TIDYING = (  # Replacements, in order, that leave a sign, digits, marks and an exponent.
    (r"[\pZ\s]+", " "),
    (r"[−–]", "-"),
    (r'^="(.*)"$', r"\1"),  # How some exports keep a spreadsheet from touching a number.
    (rf"^([-+(]?) ?{_CURRENCY} ?", r"\1"),
    (rf" ?{_CURRENCY}(\)?)$", r"\1"),
    (r"^\( ?(.*?) ?\)$", r"-\1"),  # (2.5)
    (r"^(\d.*\d|\d)-$", r"-\1"),  # 2.5-
    (r" ?%$", "e-2"),
    (r"^([+-]) ", r"\1"),
    (r"^\+", ""),
)
# A quick test that every number passes, which spares most words the tidying.
_POSSIBLE = r"^\D{0,8}[\d０-９][^A-Za-z]*(\D{0,5}|[eE][+-]?\d+%?)$|^[+-]?[Ii][Nn][Ff]"
_COMMON_GAPS = pa.array({spell(gap) for gap in GAPS for spell in (str, str.upper, str.title)}, pa.large_string())


def stored_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as float64 if its type is numeric, with a duration in seconds."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if column.dtype.kind not in "biuf":
        return None
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy(float)
    return column.to_numpy(float, na_value=np.nan)


def number_readings(column: pd.Series, decimal: str | None = None) -> Readings:
    """The column's numbers under each decimal mark.

    Where the cells show their mark, and `decimal` does not contradict it, there may be just one entry.
    """
    numbers = stored_numbers(column)
    if numbers is not None:
        return {ANY_SPELLING: numbers}
    if column.dtype == object:  # A workbook's column may hold both numbers and text.
        stored = np.fromiter(map(is_number, column), bool, len(column))
        if stored.any():
            readings = spelled_numbers(texts(column.mask(stored)))
            numbers = column.where(stored).to_numpy(float, na_value=np.nan)
            return {mark: np.where(stored, numbers, spelled) for mark, spelled in readings.items()}
    cells = texts(column)
    plain = plain_numbers(cells)
    if plain and (not decimal or decimal in plain or ANY_SPELLING in plain):
        return plain
    return spelled_numbers(cells)


def plain_numbers(cells: pa.Array) -> Readings | None:
    """The fast way, for a column of bare numbers whose first cells show their decimal mark. None for any other."""
    glance = cells[:GLANCE_CELLS]
    for name, (mark, group) in _MARKS.items():
        # A mark cannot group thousands unless it has three digits after it, and from 1 to 999 before it.
        surely_decimal = rf"^-?(\d*\{mark}(\d{{1,2}}|\d{{4,}})(e|E|$)|(0|\d{{4,}})\{mark}\d+$)"
        if not matches(glance, surely_decimal).any():
            continue
        if mark == ",":
            if pc.any(pc.match_substring(cells, group)).as_py():
                return None
            cells = pc.replace_substring(cells, mark, ".")
        numbers = _cast(cells, pa.float64())
        return None if numbers is None else {name: numbers}
    if matches(glance, "^0[xX]").any():  # Arrow would read these as hexadecimal.
        return None
    numbers = _cast(cells, pa.int64())
    return None if numbers is None else {ANY_SPELLING: numbers}


def spelled_numbers(cells: pa.Array) -> Readings:
    """The general way: each distinct text is tidied, and read under both marks."""
    codes, words = distinct_texts(cells)
    words = pc.utf8_trim_whitespace(words)
    possible = matches(words, _POSSIBLE)
    if not possible.any():
        return {name: np.full(len(cells), np.nan) for name in _MARKS}
    words = _tidied(pc.if_else(possible, words, ""))
    return {name: _read(words, mark, group)[codes] for name, (mark, group) in _MARKS.items()}


def _tidied(words: pa.Array) -> pa.Array:
    untidy = matches(words, r"[^\d.,\-]|-$")
    if not untidy.any():
        return words
    tidied = words.filter(untidy)
    full_width = matches(tidied, "[０-９]")
    if full_width.any():
        tidied = pc.if_else(full_width, pc.utf8_normalize(tidied, "NFKC"), tidied)
    for pattern, replacement in _TIDYING:
        tidied = pc.replace_substring_regex(tidied, pattern, replacement)
    return pc.replace_with_mask(words, pa.array(untidy), tidied)


def _read(words: pa.Array, mark: str, group: str) -> np.ndarray:
    """Tidied texts as numbers, given the decimal mark and the mark that groups thousands."""
    between = f"[{group} '’]"
    grouped = rf"[1-9]\d{{0,2}}({between}\d{{3}})+"
    if group == ",":
        grouped += r"|[1-9]\d?(,\d\d)+,\d{3}"  # India groups in twos.
    valid = matches(words, rf"(?i)^-?(((\d+|{grouped})(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?|inf|infinity)$")
    ungrouped = pc.replace_substring_regex(words.filter(valid), between, "")
    numbers = np.full(len(words), np.nan)
    numbers[valid] = pc.replace_substring(ungrouped, mark, ".").cast(pa.float64()).to_numpy()
    return numbers


def _cast(cells: pa.Array, to: pa.DataType) -> np.ndarray | None:
    gaps = pc.is_in(cells, _COMMON_GAPS)
    if pc.any(gaps).as_py():
        cells = pc.if_else(gaps, None, cells)
    try:
        cells[:GLANCE_CELLS].cast(to)  # Arrow is slow to fail on a whole column.
        return cells.cast(to).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
