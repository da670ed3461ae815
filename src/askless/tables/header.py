"""Telling titles, headers, units and footers from rows of data, by the look of their cells.

Each rule leans toward data: a row is given up only on a sign that data does not show.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from statistics import median_high

import numpy as np

from askless.tables.cells import GAPS

HEAD_ROWS = 200  # the header is looked for among this many rows
_VALUE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[\d\s.,'’:/+\-TZ]*([eE][+-]?\d+)?[%$€£)]?")
_REMARK = re.compile(r"#.|```|sep=")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|count):?", re.IGNORECASE)

Rows = list[list[str]]


def is_value(text: str) -> bool:
    """Whether a cell looks like a number or a date, as a column's name seldom does."""
    return bool(_VALUE.fullmatch(text.strip()))


def count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def is_title(row: list[str], below: Rows, apart: bool) -> bool:
    """Whether a row comes before the table. It is `apart` if an empty row follows it."""
    if not below:
        return False
    filled, following = count_filled(row), count_filled(below[0])
    names_follow = not any(map(is_value, below[0])) and _tops_values(below[0], below[1:])
    if _REMARK.match(row[0]) and (filled == 1 or filled < following or _REMARK.match(below[0][0])):
        return True
    if names_follow and (filled < following or apart):
        return True
    if not row[0] and all(row[1:]):  # pandas gives its index no name
        return False
    width = median_high(map(count_filled, below[len(below) // 2 :]))
    if 2 * filled <= width or (apart and filled < min(max(width, 2), following)):
        return True
    if len(row) == 1:
        words = [len(other[0].split()) for other in below]
        return apart and words[0] <= 2 < median_high(words) / 2
    # Lines such as `Exported:, 1 May` may be as wide as a narrow table.
    return filled == 2 and row[0].endswith(":") and not row[1].endswith(":") and not _tops_values(row[1:], _rest(below))


def is_header(row: list[str], below: Rows) -> bool:
    if not below or _tops_values(row, below):
        return True
    others = [other for other in below if other != row]
    columns = list(zip(*others, strict=True)) or [()] * len(row)
    values = [cell for cell in row if is_value(cell)]
    if not values:
        return len(row) == 1 or not all(cell in column for cell, column in zip(row, columns, strict=True))
    # Names can be numbers: wavelengths beside a named label, years, or the 0, 1, 2 that pandas writes.
    if any(
        cell and not is_value(cell) and cell not in column and 10 * len(set(column)) <= len(column)
        for cell, column in zip(row, columns, strict=True)
    ):
        return _rising(values)
    if not _counting(values) or _counting([cell for cell in below[0] if is_value(cell)]):
        return False
    fractions_below = any(is_value(cell) and not cell.isdecimal() for other in others for cell in other)
    return len(values) > 3 or fractions_below or 1900 <= int(values[0]) <= 2100


def is_units(row: list[str], below: Rows) -> bool:
    """Whether the row under the header gives units: `kg` or `-` above numbers, and nothing else but in brackets."""
    if len(row) < 2 or not below or any(is_value(cell) or cell.lower() in GAPS - {"", "-"} for cell in row):
        return False
    above_values = [_holds_values(other[position] for other in below) for position in range(len(row))]
    units = [cell for cell, above in zip(row, above_values, strict=True) if above]
    rest = [cell for cell, above in zip(row, above_values, strict=True) if not above]
    return any(units) and all(not cell or cell == "-" or cell[0] in "([" for cell in rest)


def is_total(row: list[str]) -> bool:
    first, *rest = filter(None, row)
    return bool(_TOTAL.fullmatch(first)) and all(map(is_value, rest))


def is_footer(row: list[str], above: Rows, apart: bool) -> bool:
    """Whether a last row is a remark, or a summary where a number should be. It is `apart` if after an empty row."""
    position, first = next((position, cell) for position, cell in enumerate(row) if cell)
    column = [other[position] for other in above]
    if first == "```":
        return True
    if len(row) < 2 or is_value(first) or first in column or first.lower() in GAPS:
        return False
    if is_total(row) and _holds_values(column):
        return True
    if count_filled(row) > (2 if first.endswith(":") else 1):
        return False
    sparser = count_filled(row) < median_high(map(count_filled, above))
    short = count_filled(row) < min(map(count_filled, above))
    return (sparser and _holds_values(column)) or (short and (apart or is_total(row) or bool(_REMARK.match(first))))


def _holds_values(column: Iterable[str]) -> bool:
    cells = [cell for cell in column if cell.lower() not in GAPS]
    return sum(map(is_value, cells)) > 0.8 * len(cells)


def _tops_values(row: list[str], below: Rows) -> bool:
    """Whether some word of the row stands above a column of numbers or dates."""
    return any(
        cell.lower() not in GAPS and not is_value(cell) and _holds_values(other[position] for other in below)
        for position, cell in enumerate(row)
    )


def _rest(rows: Rows) -> Rows:
    return [row[1:] for row in rows]


def _counting(values: list[str]) -> bool:
    return len(values) > 1 and all(map(str.isdecimal, values)) and set(np.diff(list(map(float, values)))) == {1}


def _rising(values: list[str]) -> bool:
    try:
        return len(values) > 1 and bool((np.diff([float(value) for value in values]) > 0).all())
    except ValueError:
        return values == sorted(set(values))
