"""Finding where the table lies in a file or sheet: below a title, above a footer, among empty rows and columns.

A grid is a Table of all the file's cells. Whatever is left out of it, other than empty rows and columns, gets a note.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from askless.errors import AsklessError
from askless.tables.cells import is_filled, is_value, quoted_start, row_texts
from askless.tables.files import margins
from askless.tables.files.margins import Row, filled_width
from askless.tables.files.totals import SUM_TOLERANCE, group_headings, subtotal_rows
from askless.tables.parsing.numbers import number_readings
from askless.tables.table import Table, distinct_names, name_key

# Round figures, not tuned.
HEAD_ROWS = 200  # A row is judged by this many others.
MARGIN_ROWS = 30  # No title or footer is longer.


def find_table(grid: Table, wanted: set[str]) -> tuple[Table, int | None]:
    """The table within a grid, and the grid's row that is its header, if it has one."""
    rows = _filled_rows(grid)
    if not len(rows):
        raise AsklessError(f"There is nothing in {grid.title}. Give a table with a row for each thing to classify.")
    first, named = _find_start(grid, rows, wanted)
    if named:
        header_row = int(rows[first])
        header = row_texts(grid, rows[[first]])[0]
        body = rows[first + 1 :]
    else:
        header_row = None
        header = [""] * len(grid.names)
        body = rows[first:]
    further = _further_headers(grid, body, header) if named else body[:0]
    body = body[len(further) :]
    upper_tier = _upper_tier(grid, rows[:first], header_row, header)
    footer = _footer_rows(grid, body)
    totals = subtotal_rows(grid, body)
    left_out = {
        "above the table": rows[: first - len(upper_tier)],
        "which is more of the header": np.concatenate([upper_tier, further]),
        "which gives units": _units_row(grid, body) if named else body[:0],
        "which repeats the header": _repeated_headers(grid, body, [header, *row_texts(grid, further)]),
        "which is a total": np.setdiff1d(totals, footer),
        "which is the heading of a group": group_headings(grid, body, totals),
        "below the table": footer,
    }
    header = _whole_names(header, row_texts(grid, upper_tier), row_texts(grid, further))
    notes = [_note(grid, found, where) for where, found in left_out.items() if len(found)]
    if not named:
        notes.append(f"{grid.title} has no header, so its columns are x1, x2 and so on. --header 1 says otherwise.")
    table = grid.take(np.setdiff1d(body, np.unique(np.concatenate(list(left_out.values()))), assume_unique=True))
    kept = [position for position, name in enumerate(header) if name or is_filled(table.cells[position]).any()]
    names = distinct_names([header[position] or f"x{number}" for number, position in enumerate(kept, 1)])
    cells = table.cells.iloc[:, kept].set_axis(names, axis=1).reset_index(drop=True)
    return replace(table, cells=cells, named=named, notes=tuple(notes)), header_row


def _filled_rows(grid: Table) -> np.ndarray:
    filled = np.zeros(len(grid), bool)
    for _, cells in grid.cells.items():
        if filled.all():
            break
        filled[~filled] = is_filled(cells[~filled])
    return np.flatnonzero(filled)


def _find_start(grid: Table, rows: np.ndarray, wanted: set[str]) -> tuple[int, bool]:
    """Which of the filled rows is the table's first, and whether that is a header."""
    header_line = grid.reading.header
    if header_line:
        found = grid.row_numbers[rows] == header_line
        if not found.any():
            raise AsklessError(f"Line {header_line} of {grid.title} holds no names. Give another --header.")
        return int(found.argmax()), True

    head = row_texts(grid, rows[:HEAD_ROWS])
    apart = np.append(np.diff(rows[:HEAD_ROWS]) > 1, False)  # Whether an empty row follows.
    first = next(index for index, row in enumerate(head) if not margins.is_title(row, head[index + 1 :], apart[index]))
    if header_line == 0:
        return first, False
    by_names = _row_of_wanted_names(head, apart, first, wanted)
    if by_names is not None:
        return by_names, True

    named = margins.is_header(head[first], head[first + 1 :])
    if named is None:
        raise AsklessError(
            f"The header of {grid.title} is unclear: {grid.place(rows[first])} could be names or data. "
            f"Give --header {grid.row_numbers[rows[first]]} if it is names, or --header 0 if there are none."
        )
    follows_a_title = first > 0 and not apart[first - 1] and not head[first - 1][0].startswith("#")
    if not named and follows_a_title:
        raise AsklessError(
            f"The header of {grid.title} is unclear: {grid.place(rows[first - 1])} has too few names, and the next "
            "looks like data. Give its line with --header, or --header 0 if there is none."
        )
    return first, named


def _row_of_wanted_names(head: list[Row], apart: np.ndarray, first: int, wanted: set[str]) -> int | None:
    """The row with most of the expected names, unless one of them merely turns up in the data."""
    counts = [
        len(wanted & {name_key(cell) for cell in row if not is_value(cell)}) for row in head[: first + MARGIN_ROWS]
    ]
    best = int(np.argmax(counts))
    if counts[best] > counts[first] and not margins.has_value(head[best]):
        starts_a_block = best > first and apart[best - 1] and filled_width(head[best]) >= filled_width(head[first])
        taken_for_a_title = best == first - 1 and not apart[best]
        if counts[best] > 1 or starts_a_block or taken_for_a_title:
            return best
    return first if counts[first] else None


def _units_row(grid: Table, body: np.ndarray) -> np.ndarray:
    head = row_texts(grid, body[:HEAD_ROWS])
    return body[:1] if head and margins.gives_units(head[0], head[1:]) else body[:0]


def _further_headers(grid: Table, body: np.ndarray, header: Row) -> np.ndarray:
    next_row = row_texts(grid, body[:1])
    if not next_row or margins.has_value(next_row[0]):
        return body[:0]
    return body[: margins.count_further_headers(header, row_texts(grid, body[:HEAD_ROWS]))]


def _upper_tier(grid: Table, above: np.ndarray, header_row: int | None, header: Row) -> np.ndarray:
    """The row just above the header, if it names columns that the header does not."""
    if not len(above) or above[-1] + 1 != header_row or grid.reading.header:
        return above[:0]
    row = row_texts(grid, above[-1:])[0]
    is_tier = filled_width(row) > 1 and not margins.has_value(row) and margins.fills_gaps(row, header)
    return above[-1:] if is_tier else above[:0]


def _whole_names(header: Row, upper_tier: list[Row], further: list[Row]) -> Row:
    if upper_tier:
        return margins.joined_names(upper_tier[0], header)
    if further and margins.fills_gaps(further[0], header):
        return margins.joined_names(header, further[0])
    return header


def _repeated_headers(grid: Table, body: np.ndarray, headers: list[Row]) -> np.ndarray:
    """Rows that are a row of the header again, as in files that were joined end to end."""
    found = [body[:0]]
    for header in headers:
        if filled_width(header) >= 2:
            last = max(position for position, name in enumerate(header) if name)
            alike = body[grid.cells[last].isin([header[last]]).to_numpy()[body]]
            same = [[cell.removeprefix("\ufeff") for cell in row] == header for row in row_texts(grid, alike)]
            found.append(alike[np.array(same, bool)])
    return np.unique(np.concatenate(found))


def _footer_rows(grid: Table, body: np.ndarray) -> np.ndarray:
    """The longest run of last rows in which each is a total or a remark, judged by the rows above."""
    tail = row_texts(grid, body[-HEAD_ROWS:])
    for count in range(min(MARGIN_ROWS, len(tail) // 2), 0, -1):
        data = body[:-count]
        # An empty row means nothing in a file that has one after most rows.
        seldom_empty = data[-1] - data[0] < 1.5 * len(data)
        apart = seldom_empty and body[-count] > data[-1] + 1
        if all(margins.is_footer(row, tail[:-count], apart) or _is_sum(row, grid, data) for row in tail[-count:]):
            return body[-count:]
    return body[:0]


def _is_sum(row: Row, grid: Table, data: np.ndarray) -> bool:
    """Whether a row called Total is one: a company may have that name too."""
    if not margins.is_called_total(row):
        return False
    for position, cell in enumerate(row):
        if not is_value(cell):
            continue
        for numbers in number_readings(grid.cells.iloc[data[0] :, position]).values():
            total = np.nansum(numbers[data - data[0]])
            below_data = numbers[data[-1] - data[0] + 1 :]
            if np.isclose(below_data, total, rtol=SUM_TOLERANCE).any():
                return True
    return False


def _note(grid: Table, rows: np.ndarray, where: str) -> str:
    first_cell = next(filter(None, row_texts(grid, rows[:1])[0]))
    more = f", and {len(rows) - 1} more like it" if len(rows) > 1 else ""
    return f"Left out {grid.place(rows[0])} ({quoted_start(first_cell)}), {where}{more}."
