"""Numbers that are all written with one unit, such as `72 kg`."""

from __future__ import annotations

import re
from collections import Counter

import pandas as pd
import pyarrow.compute as pc

from askless.tables.cells import TEXT, matches, texts
from askless.tables.parsing.numbers import number_readings, stored_numbers

_UNIT = r"(?:(?:[x×] ?)?10(?:[\^*]\d\d?|[³⁶⁹])(?=/)|(?:[°‰℃℉]|[^\W\d_]){1,12}(?:(?<=m)[23])?)?(?:/[\w.]{1,8}){0,2}"
_MEASURE = re.compile(
    r"\s*(?:[<>≤≥~]=?\s*)?[-+−]?[.,]?\d(?:[\d.,'’\s]*?\d)??\s*"
    rf"(?P<unit>(?!/\d){_UNIT})(?:\s+[HL]|\s*\([HL]\)|\s*\*)?\s*"
)
_MULTIPLIERS = {"k", "K", "m", "M", "B", "bn", "mn"}  # Beside bare numbers, 1.2k is no 1.2.

# Set by judgement, not by a tuning run.
_SEARCHED_CELLS = 2_000
_MAX_LENGTH = 60  # Of a measurement's text.
_AGREEING_SHARE = 0.9  # Of the cells with a digit: those that have the unit, or none.


def common_unit(column: pd.Series) -> str:
    """The unit that most cells with a digit have, if nearly all the others are bare numbers. Else nothing."""
    if column.dtype.kind != "O":
        return ""
    first_cells = texts(column.dropna().iloc[:_SEARCHED_CELLS])
    with_digits = first_cells.filter(matches(first_cells, r"\p{Nd}")).to_pylist()
    measures = (_MEASURE.fullmatch(cell) for cell in with_digits if len(cell) < _MAX_LENGTH)
    units = Counter(measure["unit"] for measure in measures if measure)
    bare = units.pop("", 0)
    if not units:
        return ""
    unit = units.most_common(1)[0][0]
    with_unit = sum(count for other, count in units.items() if re.fullmatch(unit_pattern(unit), other))
    if with_unit < bare or with_unit + bare < _AGREEING_SHARE * len(with_digits):
        return ""
    if (bare and unit in _MULTIPLIERS) or _is_currency(unit):
        return ""
    return unit


def _is_currency(unit: str) -> bool:
    """Whether a number is read with this unit anyway."""
    return bool(pd.notna(number_readings(pd.Series([f"1 {unit}"]))["point"][0]))


def without_unit(column: pd.Series, unit: str) -> pd.Series:
    """The cells with the unit taken off those that end in it."""
    if not unit or stored_numbers(column) is not None:
        return column
    bare = pc.replace_substring_regex(texts(column), rf"(\d)[\s\pZ]*{unit_pattern(unit)}[\s\pZ]*$", r"\1")
    return pd.Series(pd.array(bare, dtype=TEXT), column.index, name=column.name)


def unit_pattern(unit: str) -> str:
    """A pattern for the unit in the singular or plural and in any letter case, but for the m of mW and MW."""
    if len(unit) > 2 and unit.isalpha():
        unit = f"{unit.removesuffix('s')}s?"
    unit = re.sub(r"[.^*]", r"\\\g<0>", unit)
    return f"{unit[0]}(?i:{unit[1:]})" if unit[0] in "mM" else f"(?i:{unit})"
