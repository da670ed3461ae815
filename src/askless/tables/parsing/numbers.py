"""Numbers as people spell them: decimal commas, groups of thousands, currency, per cent, accountants' brackets."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.cells import GAPS, distinct_texts, is_number, matches, texts

_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the one that groups thousands
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|kr\.?|zł|Kč|Fr\.)"
_TIDYING = (
    (r"[\pZ\s]+", " "),
    (r"[−–]", "-"),
    (r'^="(.*)"$', r"\1"),  # how some exports keep a spreadsheet from touching a number
    (rf"^([-+(]?) ?{_CURRENCY} ?", r"\1"),
    (rf" ?{_CURRENCY}(\)?)$", r"\1"),
    (r"^\( ?(.*?) ?\)$", r"-\1"),
    (r"^(\d.*\d|\d)-$", r"-\1"),
    (r" ?%$", "e-2"),
    (r"^([+-]) ", r"\1"),
    (r"^\+", ""),
)
_POSSIBLE = r"^\D{0,8}[\d０-９][^A-Za-z]*(\D{0,5}|[eE][+-]?\d+%?)$|^[+-]?[Ii][Nn][Ff]"  # spares words the tidying
_COMMON_GAPS = pa.array({spell(gap) for gap in GAPS for spell in (str, str.upper, str.title)}, pa.large_string())
_GLANCE = 200  # cells that are looked at before a whole column is tried


def stored_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as float64 if its type is numeric, with a duration in seconds."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if column.dtype.kind not in "biuf":
        return None
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy(float)
    return column.to_numpy(float, na_value=np.nan)


def number_readings(column: pd.Series, decimal: str | None = None) -> dict[str, np.ndarray]:
    """The column's numbers under each decimal mark, with NaN for a cell that is no number under it.

    Where the cells show their mark, and `decimal` does not contradict it, there may be just one entry.
    Where the mark does not matter, its key is "".
    """
    if (numbers := stored_numbers(column)) is not None:
        return {"": numbers}
    if column.dtype == object and (stored := np.fromiter(map(is_number, column), bool, len(column))).any():
        readings = spelled_numbers(texts(column.mask(stored)))
        numbers = column.where(stored).to_numpy(float, na_value=np.nan)
        return {mark: np.where(stored, numbers, spelled) for mark, spelled in readings.items()}
    cells = texts(column)
    plain = plain_numbers(cells)
    return plain if plain and (not decimal or plain.keys() & {"", decimal}) else spelled_numbers(cells)


def plain_numbers(cells: pa.Array) -> dict[str, np.ndarray] | None:
    """The fast way, for a column of bare numbers whose first cells show their decimal mark. None for any other."""
    glance = cells[:_GLANCE]
    for name, (mark, group) in _MARKS.items():
        if matches(glance, rf"^-?(\d*\{mark}(\d{{1,2}}|\d{{4,}})(e|E|$)|(0|\d{{4,}})\{mark}\d+$)").any():
            if mark == "," and pc.any(pc.match_substring(cells, group)).as_py():
                return None
            numbers = _cast(cells if mark == "." else pc.replace_substring(cells, mark, "."), pa.float64())
            return None if numbers is None else {name: numbers}
    if matches(glance, "^0[xX]").any():  # Arrow would read these as hexadecimal
        return None
    numbers = _cast(cells, pa.int64())
    return None if numbers is None else {"": numbers}


def spelled_numbers(cells: pa.Array) -> dict[str, np.ndarray]:
    """The general way: each distinct text is tidied, and read under both marks."""
    codes, words = distinct_texts(cells)
    words = pc.utf8_trim_whitespace(words)
    possible = matches(words, _POSSIBLE)
    if not possible.any():
        return {name: np.full(len(cells), np.nan) for name in _MARKS}
    words = pc.if_else(possible, words, "")
    untidy = matches(words, r"[^\d.,\-]|-$")
    tidied = words.filter(untidy)
    if (wide := matches(tidied, "[０-９]")).any():
        tidied = pc.if_else(wide, pc.utf8_normalize(tidied, "NFKC"), tidied)
    for pattern, replacement in _TIDYING if len(tidied) else ():
        tidied = pc.replace_substring_regex(tidied, pattern, replacement)
    words = pc.replace_with_mask(words, pa.array(untidy), tidied)
    readings = {}
    for name, (mark, group) in _MARKS.items():
        between = f"[{group} '’]"
        in_threes = rf"[1-9]\d{{0,2}}({between}\d{{3}})+"
        grouped = rf"{in_threes}|[1-9]\d?(,\d\d)+,\d{{3}}" if group == "," else in_threes  # India groups in twos
        valid = matches(words, rf"(?i)^-?(((\d+|{grouped})(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?|inf|infinity)$")
        bare = pc.replace_substring(pc.replace_substring_regex(words.filter(valid), between, ""), mark, ".")
        numbers = np.full(len(words), np.nan)
        numbers[valid] = bare.cast(pa.float64()).to_numpy()
        readings[name] = numbers[codes]
    return readings


def _cast(cells: pa.Array, to: pa.DataType) -> np.ndarray | None:
    if pc.any(gaps := pc.is_in(cells, _COMMON_GAPS)).as_py():
        cells = pc.if_else(gaps, None, cells)
    try:
        cells[:_GLANCE].cast(to)  # Arrow is slow to fail on a whole column
        return cells.cast(to).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
