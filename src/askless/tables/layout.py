"""Finding where the table lies in a file or sheet: below a title, above a footer, among empty rows and columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.tables.cells import GAPS, cell_text, matches, texts
from askless.tables.table import Table, name_key

HEAD_ROWS = 200  # the header is looked for among this many rows
_FOOTER_ROWS = 10
_VALUE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[\d\s.,'’:/+\-TZ]*([eE][+-]?\d+)?[%$€£)]?")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe:?|gesamt:?", re.IGNORECASE)

Rows = list[list[str]]


def is_value(text: str) -> bool:
    """Whether a cell looks like a number or a date, as a column's name seldom does."""
    return bool(_VALUE.fullmatch(text.strip()))


def find_table(grid: Table, wanted: set[str]) -> tuple[Table, int | None]:
    """The table within a grid of all the file's cells, and the line of its header, if it has one."""
    filled = np.zeros(grid.cells.shape, bool, order="F")
    for position, (_, cells) in enumerate(grid.cells.items()):
        filled[:, position] = matches(texts(cells), r"[^\s\pZ\x1a]")
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise AsklessError(f"There is nothing in {grid.title}. Give a table with a row for each thing to classify.")
    first, named = _find_start(grid, rows, wanted)
    header = _texts(grid, rows[first : first + 1])[0] if named else [""] * filled.shape[1]
    body = rows[first + named :]
    footer = _footer_rows(grid, body, filled, header)
    body, below = body[: len(body) - footer], body[len(body) - footer :]
    repeats = _repeats(grid, body, header) if named else body[:0]
    body = np.setdiff1d(body, repeats, assume_unique=True)

    kept = [position for position, name in enumerate(header) if name or filled[body, position].any()]
    names = [header[position] or f"x{number}" for number, position in enumerate(kept, 1)]
    table = grid.take(body) if len(body) and body[-1] - body[0] >= len(body) else _slice(grid, body)
    cells = table.cells.iloc[:, kept].set_axis(distinct_names(names), axis=1).reset_index(drop=True)
    left_out = {"above the table": rows[:first], "below the table": below, "that repeats the header": repeats}
    notes = [_note(grid, found, where) for where, found in left_out.items() if len(found)]
    if not named:
        notes.append(f"{grid.title} has no header, so its columns are x1, x2 and so on. --header 1 says otherwise.")
    assert grid.lines is not None
    header_line = int(grid.lines[rows[first]]) if named else None
    return replace(table, cells=cells, named=named, notes=(*grid.notes, *notes)), header_line


def distinct_names(names: Sequence[Hashable]) -> list[Hashable]:
    """Every holder of a repeated name gets a number, so that the bare name can never pick the wrong one."""
    counts, seen, distinct = Counter(names), Counter[Hashable](), []
    for name in names:
        unique = name
        while counts[name] > 1 and unique in counts:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        distinct.append(unique)
    return distinct


def _find_start(grid: Table, rows: np.ndarray, wanted: set[str]) -> tuple[int, bool]:
    """Which of the filled rows is the table's first, and whether that is a header."""
    if grid.reading.header:
        assert grid.lines is not None
        found = np.flatnonzero(grid.lines[rows] == grid.reading.header)
        if not len(found):
            raise AsklessError(f"Line {grid.reading.header} of {grid.title} holds no names. Give another --header.")
        return int(found[0]), True
    head = _texts(grid, rows[:HEAD_ROWS])
    first = next((index for index in range(len(head)) if not _is_title(head, index, rows)), 0)
    if grid.reading.header == 0:
        return first, False
    known = [len(wanted & {name_key(cell) for cell in row if not is_value(cell)}) for row in head]
    best = int(np.argmax(known))
    if known[best] > known[first] and (known[best] > 1 or not any(map(is_value, head[best]))) and best < 30:
        if best < first or _is_header(head[best], head[best + 1 :]) and _count(head[best]) >= _count(head[first]):
            return best, True
    if known[first] or _is_header(head[first], head[first + 1 :]):
        return first, True
    if any(not row[0].startswith(("#", "%")) for row in head[:first]) and rows[first] == rows[first - 1] + 1:
        raise AsklessError(
            f"The header of {grid.title} is unclear: {grid.place(rows[first - 1])} has too few names, and the next "
            "looks like data. Give its line with --header, or --header 0 if there is none."
        )
    return first, False


def _is_title(head: Rows, index: int, rows: np.ndarray) -> bool:
    row, below = head[index], head[index + 1 :]
    if not below:
        return False
    width = int(np.median([_count(other) for other in below[len(below) // 2 :]]) + 0.5)
    widest = max(map(_count, below))
    apart = rows[index + 1] > rows[index] + 1
    names_follow = not any(map(is_value, below[0])) and _tops_values(below[0], below[1:])
    if _count(row) < _count(below[0]) and names_follow:
        return True
    if row[0].startswith("#") and _count(row) != widest and len(row[0]) > 1:
        return True
    if not row[0] and all(row[1:]):  # pandas gives its index no name
        return False
    if 2 * _count(row) <= width or (apart and _count(row) < min(width, _count(below[0]))):
        return True
    # A few lines such as `Exported:, 1 May` may be as wide as a narrow table.
    return _count(row) <= 2 and row[0].endswith(":") and not row[1:2] == [""] and len(below) > 1 and len(row) > 1


def _is_header(row: list[str], below: Rows) -> bool:
    if not below or _tops_values(row, below):
        return True
    others = [other for other in below if other != row]
    columns = list(zip(*others, strict=True)) or [()] * len(row)
    values = [cell for cell in row if is_value(cell)]
    if not values:
        return len(row) == 1 or not all(cell in column for cell, column in zip(row, columns, strict=True))
    # Names can be numbers: years, wavelengths, or the 0, 1, 2 that pandas writes.
    for cell, column in zip(row, columns, strict=True):
        if cell and not is_value(cell) and cell not in column and 10 * len(set(column)) <= len(column):
            return _rising(values)
    counting = all(map(str.isdecimal, values)) and len(values) > 1 and set(np.diff(list(map(float, values)))) == {1}
    whole_below = all(cell.isdecimal() for other in others for cell in other if is_value(cell))
    return counting and (len(values) > 3 or not whole_below)


def _rising(values: list[str]) -> bool:
    try:
        return len(values) > 1 and bool((np.diff([float(value) for value in values]) > 0).all())
    except ValueError:
        return values == sorted(set(values))


def _tops_values(row: list[str], below: Rows) -> bool:
    """Whether some word of the row stands above a column of numbers or dates."""
    for position, cell in enumerate(row):
        if cell.lower() not in GAPS and not is_value(cell):
            column = [other[position] for other in below if other[position].lower() not in GAPS]
            if column and sum(map(is_value, column)) > 0.8 * len(column):
                return True
    return False


def _footer_rows(grid: Table, body: np.ndarray, filled: np.ndarray, header: list[str]) -> int:
    """How many of the last rows are totals or remarks. A row that could be data is never one of them."""
    tail = _texts(grid, body[-_FOOTER_ROWS:])
    above = _texts(grid, body[-HEAD_ROWS:])
    width = max(_count(header), *map(_count, above), 0)
    footer = 0
    for count in range(1, min(len(tail), len(body) - 1) + 1):
        row, rest = tail[-count], above[:-count]
        position, start = next((position, cell) for position, cell in enumerate(row) if cell)
        column = [other[position] for other in rest]
        if is_value(start) or start in column or width < 2:
            break
        apart = body[-count] > body[-count - 1] + 1
        out_of_place = sum(map(is_value, column)) > 0.8 * len(column)
        if _TOTAL.fullmatch(start) and all(is_value(cell) for cell in row[position + 1 :] if cell):
            footer = count
        elif _count(row) > (2 if width > 4 and start.endswith(":") else 1):
            break
        elif (apart and np.ptp(body[:-count]) < 1.5 * len(body)) or out_of_place or start.startswith("#"):
            footer = count
    return footer


def _repeats(grid: Table, body: np.ndarray, header: list[str]) -> np.ndarray:
    """Rows that are the header again, as in files that were joined end to end."""
    if _count(header) < 2:
        return body[:0]
    position = next(position for position, name in enumerate(header) if name)
    alike = body[grid.cells.iloc[:, position].isin([header[position], f"\ufeff{header[position]}"]).to_numpy()[body]]
    return (
        alike[[row[position + 1 :] == header[position + 1 :] for row in _texts(grid, alike)]] if len(alike) else alike
    )


def _slice(grid: Table, rows: np.ndarray) -> Table:
    """As `take` for rows that lie together, without copying their cells."""
    assert grid.lines is not None
    span = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0)
    return replace(grid, cells=grid.cells.iloc[span], lines=grid.lines[span])


def _texts(grid: Table, rows: np.ndarray) -> Rows:
    cells: pd.DataFrame = grid.cells.iloc[rows]
    return [[cell_text(cell).strip() for cell in row] for row in cells.to_numpy(object, na_value=None)]


def _count(row: list[str]) -> int:
    return sum(map(bool, row))


def _note(grid: Table, rows: np.ndarray, where: str) -> str:
    start = next(filter(None, _texts(grid, rows[:1])[0]))
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return f"Left out {grid.place(rows[0])} ({start[:40]!r}){more}, {where}."
