"""Numbers that are all written with one unit, such as `72 kg`. Another unit is never converted, nor taken for it."""

from __future__ import annotations

import re
from collections import Counter

import pandas as pd
import pyarrow.compute as pc

from askless.tables.cells import TEXT, texts
from askless.tables.parsing.numbers import number_readings, stored_numbers

_MEASURE = re.compile(r"\s*[-+−]?[.,]?\d(?:[\d.,'’\s]*\d)?\s*(?P<unit>(?:°|[^\W\d_]){1,12}[²³]?(?:/\w{1,8})?)?\s*")
_MULTIPLIERS = {"k", "K", "m", "M", "B", "bn", "mn"}  # beside bare numbers, 1.2k is no 1.2
_GLANCE = 2_000


def common_unit(column: pd.Series) -> str:
    """The unit that most cells with a digit have, if nearly all the others are bare numbers. Else nothing."""
    if column.dtype.kind != "O":
        return ""
    cells = [cell for cell in texts(column.dropna().iloc[:_GLANCE]).to_pylist() if re.search(r"\d", cell or "")]
    found = [match for match in (_MEASURE.fullmatch(cell) for cell in cells if len(cell) < 60) if match]
    units = Counter(match["unit"] for match in found)
    bare = units.pop(None, 0)
    if not units:
        return ""
    unit = units.most_common(1)[0][0]
    alike = sum(count for other, count in units.items() if re.fullmatch(_spellings(unit), other))
    if alike < bare or alike + bare < 0.9 * len(cells) or (bare and unit in _MULTIPLIERS):
        return ""
    return unit if pd.isna(number_readings(pd.Series([f"1 {unit}"]))["point"][0]) else ""  # money is read anyway


def without_unit(column: pd.Series, unit: str) -> pd.Series:
    if not unit or stored_numbers(column) is not None:
        return column
    bare = pc.replace_substring_regex(texts(column), rf"(\d)[\s\pZ]*{_spellings(unit)}[\s\pZ]*$", r"\1")
    return pd.Series(pd.array(bare, dtype=TEXT), column.index, name=column.name)


def _spellings(unit: str) -> str:
    """A pattern for the unit in the singular or plural and in any letter case, but for the m of mW and MW."""
    if len(unit) > 2 and unit.isalpha():
        unit = f"{unit.removesuffix('s')}s?"
    return f"{unit[0]}(?i:{unit[1:]})" if unit[0] in "mM" else f"(?i:{unit})"
