"""Finding where the table lies in a file or sheet: below a title, above a footer, among empty rows and columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from askless.errors import AsklessError
from askless.tables.cells import matches, texts
from askless.tables.header import (
    HEAD_ROWS,
    Rows,
    count_filled,
    is_footer,
    is_header,
    is_title,
    is_total,
    is_units,
    is_value,
)
from askless.tables.numbers import number_readings
from askless.tables.table import Table, name_key

MARGIN_ROWS = 30  # no title or footer is longer


def find_table(grid: Table, wanted: set[str]) -> tuple[Table, int | None]:
    """The table within a grid of all the file's cells, and the grid's row that is its header, if it has one."""
    rows = _filled_rows(grid)
    if not len(rows):
        raise AsklessError(f"There is nothing in {grid.title}. Give a table with a row for each thing to classify.")
    first, named = _find_start(grid, rows, wanted)
    header = _texts(grid, rows[first : first + 1])[0] if named else [""] * grid.cells.shape[1]
    body = rows[first + named :]
    head = _texts(grid, body[:HEAD_ROWS])
    left_out = {
        "above the table": rows[:first],
        "which gives units": body[: bool(named and head and is_units(head[0], head[1:]))],
        "which repeats the header": _repeats(grid, body, header),
        "below the table": body[len(body) - _footer_rows(grid, body) :],
    }
    body = np.setdiff1d(body, np.concatenate(list(left_out.values())), assume_unique=True)
    notes = [_note(grid, found, where) for where, found in left_out.items() if len(found)]
    if not named:
        notes.append(f"{grid.title} has no header, so its columns are x1, x2 and so on. --header 1 says otherwise.")

    table = grid.take(body)
    kept = [position for position, name in enumerate(header) if name or _filled(table, position).any()]
    names = distinct_names([header[position] or f"x{number}" for number, position in enumerate(kept, 1)])
    cells = table.cells.iloc[:, kept].set_axis(names, axis=1).reset_index(drop=True)
    return replace(table, cells=cells, named=named, notes=tuple(notes)), int(rows[first]) if named else None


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


def _filled_rows(grid: Table) -> np.ndarray:
    filled = np.zeros(len(grid), bool)
    for position in range(grid.cells.shape[1]):
        if not filled.all():
            filled[~filled] = _filled(grid, position, ~filled)
    return np.flatnonzero(filled)


def _filled(grid: Table, position: int, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    return matches(texts(grid.cells.iloc[among, position]), r"[^\s\pZ\x0b\x1a-\x1f\x85]")


def _find_start(grid: Table, rows: np.ndarray, wanted: set[str]) -> tuple[int, bool]:
    """Which of the filled rows is the table's first, and whether that is a header."""
    if line := grid.reading.header:
        assert grid.lines is not None
        found = np.flatnonzero(grid.lines[rows] == line)
        if not len(found):
            raise AsklessError(f"Line {line} of {grid.title} holds no names. Give another --header.")
        return int(found[0]), True
    head, apart = _texts(grid, rows[:HEAD_ROWS]), np.append(np.diff(rows[:HEAD_ROWS]) > 1, False)
    first = next(index for index, row in enumerate(head) if not is_title(row, head[index + 1 :], apart[index]))
    if line == 0:
        return first, False
    # A row that has more of the expected names is the header, unless one of them merely turns up in the data.
    known = [
        len(wanted & {name_key(cell) for cell in row if not is_value(cell)}) for row in head[: first + MARGIN_ROWS]
    ]
    best = int(np.argmax(known))
    if known[best] > known[first] and not any(map(is_value, head[best])):
        after_gap = best > first and apart[best - 1] and count_filled(head[best]) >= count_filled(head[first])
        if known[best] > 1 or after_gap or (best == first - 1 and not apart[best]):
            return best, True
    if known[first] or is_header(head[first], head[first + 1 :]):
        return first, True
    if first and not apart[first - 1] and not head[first - 1][0].startswith("#"):
        raise AsklessError(
            f"The header of {grid.title} is unclear: {grid.place(rows[first - 1])} has too few names, and the next "
            "looks like data. Give its line with --header, or --header 0 if there is none."
        )
    return first, False


def _footer_rows(grid: Table, body: np.ndarray) -> int:
    """How many of the last rows are totals or remarks: the longest run in which each is, judged by the rows above."""
    tail = _texts(grid, body[-HEAD_ROWS:])
    for count in range(min(MARGIN_ROWS, len(tail) // 2), 0, -1):
        data = body[:-count]
        apart = body[-count] > data[-1] + 1 and data[-1] - data[0] < 1.5 * len(data)
        if all(is_footer(row, tail[:-count], apart) or _sums(row, grid, data) for row in tail[-count:]):
            return count
    return 0


def _sums(row: list[str], grid: Table, data: np.ndarray) -> bool:
    """Whether a row called Total is one: a company may have that name too."""
    if not is_total(row):
        return False
    for position in (position for position, cell in enumerate(row) if is_value(cell)):
        for numbers in number_readings(grid.cells.iloc[data[0] :, position]).values():
            if np.isclose(numbers[data[-1] - data[0] + 1 :], np.nansum(numbers[data - data[0]]), rtol=1e-3).any():
                return True
    return False


def _repeats(grid: Table, body: np.ndarray, header: list[str]) -> np.ndarray:
    """Rows that are the header again, as in files that were joined end to end."""
    if count_filled(header) < 2:
        return body[:0]
    position = max(position for position, name in enumerate(header) if name)
    alike = body[grid.cells.iloc[:, position].isin([header[position]]).to_numpy()[body]]
    same = [[cell.removeprefix("\ufeff") for cell in row] == header for row in _texts(grid, alike)]
    return alike[np.array(same, bool)]


def _texts(grid: Table, rows: np.ndarray) -> Rows:
    if not len(rows):
        return []
    columns = [texts(cells).fill_null("").to_pylist() for _, cells in grid.take(rows).cells.items()]
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def _note(grid: Table, rows: np.ndarray, where: str) -> str:
    start = next(filter(None, _texts(grid, rows[:1])[0]))
    more = f", and {len(rows) - 1} more like it" if len(rows) > 1 else ""
    return f"Left out {grid.place(rows[0])} ({start[:40]!r}), {where}{more}."
