"""Finding where the table lies in a file or sheet: below a title, above a footer, among empty rows and columns.

Each rule leans toward data: a row is given up only on a sign that data does not show, and the user is told.
"""

from __future__ import annotations

import re
from dataclasses import replace
from statistics import median_high

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.tables.cells import GAPS, is_filled, is_value, row_texts
from askless.tables.parsing.numbers import number_readings
from askless.tables.table import Table, distinct_names, name_key

HEAD_ROWS = 200  # a row is judged by this many others
MARGIN_ROWS = 30  # no title or footer is longer
_REMARK = re.compile(r"#.|```|sep=")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|count):?", re.IGNORECASE)

Rows = list[list[str]]


def find_table(grid: Table, wanted: set[str]) -> tuple[Table, int | None]:
    """The table within a grid of all the file's cells, and the grid's row that is its header, if it has one."""
    filled = np.zeros(len(grid), bool)
    for _, cells in grid.cells.items():
        if not filled.all():
            filled[~filled] = is_filled(cells[~filled])
    if not len(rows := np.flatnonzero(filled)):
        raise AsklessError(f"There is nothing in {grid.title}. Give a table with a row for each thing to classify.")
    first, named = _start(grid, rows, wanted)
    header = row_texts(grid, rows[[first]])[0] if named else [""] * len(grid.names)
    body = rows[first + named :]
    left_out = {
        "above the table": rows[:first],
        "which gives units": body[: named and _starts_with_units(row_texts(grid, body[:HEAD_ROWS]))],
        "which repeats the header": _repeats(grid, body, header),
        "below the table": _footer(grid, body),
    }
    notes = [_note(grid, found, where) for where, found in left_out.items() if len(found)]
    if not named:
        notes.append(f"{grid.title} has no header, so its columns are x1, x2 and so on. --header 1 says otherwise.")
    table = grid.take(np.setdiff1d(body, np.concatenate(list(left_out.values())), assume_unique=True))
    kept = [position for position, name in enumerate(header) if name or is_filled(table.cells[position]).any()]
    names = distinct_names([header[position] or f"x{number}" for number, position in enumerate(kept, 1)])
    cells = table.cells.iloc[:, kept].set_axis(names, axis=1).reset_index(drop=True)
    return replace(table, cells=cells, named=named, notes=tuple(notes)), int(rows[first]) if named else None


def _start(grid: Table, rows: np.ndarray, wanted: set[str]) -> tuple[int, bool]:
    """Which of the filled rows is the table's first, and whether that is a header."""
    if line := grid.reading.header:
        if not (found := np.asarray(grid.take(rows).lines) == line).any():
            raise AsklessError(f"Line {line} of {grid.title} holds no names. Give another --header.")
        return int(found.argmax()), True
    head, apart = row_texts(grid, rows[:HEAD_ROWS]), np.append(np.diff(rows[:HEAD_ROWS]) > 1, False)
    first = next(index for index, row in enumerate(head) if not _is_title(row, head[index + 1 :], apart[index]))
    if line == 0:
        return first, False
    # A row that has more of the expected names is the header, unless one of them merely turns up in the data.
    known = [len(wanted & {name_key(c) for c in row if not is_value(c)}) for row in head[: first + MARGIN_ROWS]]
    best = int(np.argmax(known))
    if known[best] > known[first] and not any(map(is_value, head[best])):
        after_gap = best > first and apart[best - 1] and _width(head[best]) >= _width(head[first])
        if known[best] > 1 or after_gap or (best == first - 1 and not apart[best]):
            return best, True
    if known[first] or _is_header(head[first], head[first + 1 :]):
        return first, True
    if first and not apart[first - 1] and not head[first - 1][0].startswith("#"):
        raise AsklessError(
            f"The header of {grid.title} is unclear: {grid.place(rows[first - 1])} has too few names, and the next "
            "looks like data. Give its line with --header, or --header 0 if there is none."
        )
    return first, False


def _is_title(row: list[str], below: Rows, apart: bool) -> bool:
    """Whether a row comes before the table. It is `apart` if an empty row follows it."""
    if not below:
        return False
    filled, following = _width(row), _width(below[0])
    if _REMARK.match(row[0]) and (filled == 1 or filled < following or _REMARK.match(below[0][0])):
        return True
    if (filled < following or apart) and not any(map(is_value, below[0])) and _tops_values(below[0], below[1:]):
        return True
    if not row[0] and all(row[1:]):  # pandas gives its index no name
        return False
    width = median_high(map(_width, below[len(below) // 2 :]))
    if 2 * filled <= width or (apart and filled < min(max(width, 2), following)):
        return True
    if len(row) == 1:
        words = [len(other[0].split()) for other in below]
        return apart and words[0] <= 2 < median_high(words) / 2
    # Lines such as `Exported:, 1 May` may be as wide as a narrow table.
    return filled == 2 and row[0].endswith(":") and not row[1].endswith(":") and not _tops_values(["", row[1]], below)


def _is_header(row: list[str], below: Rows) -> bool:
    if not below or _tops_values(row, below):
        return True
    columns = [[other[position] for other in below if other != row] for position in range(len(row))]
    new = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell not in column]
    if not (values := list(filter(is_value, row))):
        return len(row) == 1 or bool(new)
    # Names can be numbers: wavelengths beside a named label, years, or the 0, 1, 2 that pandas writes.
    if any(cell and not is_value(cell) and 10 * len(set(column)) <= len(column) for cell, column in new):
        return len(values) > 1 and (values == sorted(set(values)) or bool((_steps(values) > 0).all()))
    if set(_steps(values)) != {1} or set(_steps(list(filter(is_value, below[0])))) == {1}:
        return False
    fractions_below = any(is_value(cell) and not cell.isdecimal() for column in columns for cell in column)
    return values[0].isdecimal() and (len(values) > 3 or fractions_below or 1900 <= int(values[0]) <= 2100)


def _starts_with_units(rows: Rows) -> bool:
    """Whether the first row has words such as `kg` or `-` above numbers, and nothing else but in brackets."""
    if len(rows) < 2 or len(rows[0]) < 2 or any(is_value(c) or c.lower() in GAPS - {"", "-"} for c in rows[0]):
        return False
    words = [(cell, _holds_values(rows[1:], position)) for position, cell in enumerate(rows[0]) if cell]
    return any(unit for _, unit in words) and all(unit or cell[0] in "([" or set(cell) == {"-"} for cell, unit in words)


def _repeats(grid: Table, body: np.ndarray, header: list[str]) -> np.ndarray:
    """Rows that are the header again, as in files that were joined end to end."""
    if _width(header) < 2:
        return body[:0]
    position = max(position for position, name in enumerate(header) if name)
    alike = body[grid.cells[position].isin([header[position]]).to_numpy()[body]]
    same = [[cell.removeprefix("\ufeff") for cell in row] == header for row in row_texts(grid, alike)]
    return alike[np.array(same, bool)]


def _footer(grid: Table, body: np.ndarray) -> np.ndarray:
    """The longest run of last rows in which each is a total or a remark, judged by the rows above."""
    tail = row_texts(grid, body[-HEAD_ROWS:])
    for count in range(min(MARGIN_ROWS, len(tail) // 2), 0, -1):
        data = body[:-count]
        apart = body[-count] > data[-1] + 1 and data[-1] - data[0] < 1.5 * len(data)
        if all(_is_footer(row, tail[:-count], apart) or _sums(row, grid, data) for row in tail[-count:]):
            return body[-count:]
    return body[:0]


def _is_footer(row: list[str], above: Rows, apart: bool) -> bool:
    """Whether a last row is a remark, or a summary where a number should be. It is `apart` if after an empty row."""
    position, first = next((position, cell) for position, cell in enumerate(row) if cell)
    if len(row) < 2 or is_value(first) or first.lower() in GAPS or any(other[position] == first for other in above):
        return first == "```"
    if _is_total(row) and _holds_values(above, position):
        return True
    if _width(row) > (2 if first.endswith(":") else 1):
        return False
    if _width(row) < median_high(map(_width, above)) and _holds_values(above, position):
        return True
    return _width(row) < min(map(_width, above)) and (apart or _is_total(row) or bool(_REMARK.match(first)))


def _is_total(row: list[str]) -> bool:
    first, *rest = filter(None, row)
    return bool(_TOTAL.fullmatch(first)) and all(map(is_value, rest))


def _sums(row: list[str], grid: Table, data: np.ndarray) -> bool:
    """Whether a row called Total is one: a company may have that name too."""
    return _is_total(row) and any(
        np.isclose(numbers[data[-1] - data[0] + 1 :], np.nansum(numbers[data - data[0]]), rtol=1e-3).any()
        for position, cell in enumerate(row)
        if is_value(cell)
        for numbers in number_readings(grid.cells.iloc[data[0] :, position]).values()
    )


def _width(row: list[str]) -> int:
    return sum(map(bool, row))


def _holds_values(rows: Rows, position: int) -> bool:
    cells = [row[position] for row in rows if row[position].lower() not in GAPS]
    return sum(map(is_value, cells)) > 0.8 * len(cells)


def _tops_values(row: list[str], below: Rows) -> bool:
    """Whether some word of the row stands above a column of numbers or dates."""
    return any(c.lower() not in GAPS and not is_value(c) and _holds_values(below, at) for at, c in enumerate(row))


def _steps(values: list[str]) -> np.ndarray:
    return np.diff(pd.to_numeric(values, errors="coerce"))


def _note(grid: Table, rows: np.ndarray, where: str) -> str:
    start = next(filter(None, row_texts(grid, rows[:1])[0]))
    more = f", and {len(rows) - 1} more like it" if len(rows) > 1 else ""
    return f"Left out {grid.place(rows[0])} ({start[:40]!r}), {where}{more}."
