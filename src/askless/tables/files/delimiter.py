"""Finding the character between a text file's cells, or saying that the file does not show it."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice

from askless.errors import AsklessError
from askless.tables.cells import is_value
from askless.tables.files.layout import HEAD_ROWS
from askless.tables.files.quotes import masked_rows

_USUAL = "\t;|, "
_UNUSUAL = ":~^¦§\x01\x1f"  # These are never guessed. A file that they split evenly is refused.
_ONE_COLUMN = "\t"  # The delimiter that leaves commas and spaces in their cells.
_OPTION_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon"}
_HEAD_CHARACTERS = 2**22  # Bounds the work on a file with very long lines.
_JUDGED_ROWS = 20  # Rows whose cells are looked into. A round figure, not tuned.
_JUDGED_CELLS = 50  # Of each such row.
_NUMBER_WITH_COMMA = re.compile(r"[^\d,]{,4}\d[\d.'’\s]*(,\d+)+(\.\d+)?([eE][-+]?\d+)?[^\d,]{,4}")
_DAY_AND_TIME = re.compile(r"\d+[-/.]\d+[-/.]\d+ \d+:[\d:.]+")


def find_delimiter(text: str, source: str) -> str:
    """The usual delimiter that gives the most rows the same number of cells."""
    masked = masked_rows(text[:_HEAD_CHARACTERS], _USUAL + _UNUSUAL)
    rows = [row for row in islice(masked, HEAD_ROWS) if row.strip(_USUAL)]
    support = {delimiter: _support(rows, delimiter, source) for delimiter in _USUAL}
    commas_at_most = not any(count for delimiter, count in support.items() if delimiter != ",")
    if commas_at_most and _is_one_column_with_commas(rows):
        return _ONE_COLUMN
    if not any(support.values()):
        _check_one_column(rows, source)
        return ","
    # Commas in a column of names or sentences may split more rows alike than the tabs of a file with a broken row.
    if "," not in rows[0] and support["\t"] > len(rows) / 2:
        return "\t"
    tied = [delimiter for delimiter in _USUAL if support[delimiter] == max(support.values())]
    standing = [one for one in tied if not any(_gives_way(one, rival, rows) for rival in tied if rival != one)]
    if len(standing) > 1:
        options = " or ".join(map(_option, standing))
        raise AsklessError(f"It is unclear what separates the cells of {source}: each fits as well. Give {options}.")
    return standing[0]


def _cells(row: str, delimiter: str) -> list[str]:
    return row.split() if delimiter == " " else row.split(delimiter)


def _support(rows: list[str], delimiter: str, source: str) -> int:
    """How many rows the delimiter splits into the same number of cells. It is 0 for one that cannot be meant."""
    widths = [len(_cells(row, delimiter)) for row in rows]
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0
    splits_most_rows = split.total() >= len(rows) / 2
    if delimiter == " ":
        possible = splits_most_rows and (source.lower().endswith(".dat") or _is_mostly_values(rows))
    else:
        possible = splits_most_rows or widths[0] > 1
    return max(split.values()) if possible else 0


def _is_mostly_values(rows: list[str]) -> bool:
    """Whether the spaces stand between numbers or dates, and not between the words of a text."""
    last_rows = _last_rows(rows)
    if sum(bool(_DAY_AND_TIME.fullmatch(row)) for row in last_rows) > len(last_rows) / 2:
        return False
    cells = [cell for row in last_rows for cell in row.split()[:_JUDGED_CELLS]]
    values = [cell for cell in cells if is_value(cell) and ("," not in cell or _NUMBER_WITH_COMMA.fullmatch(cell))]
    return len(values) > len(cells) / 2


def _last_rows(rows: list[str]) -> list[str]:
    """A few rows that are unlikely to be a title or the header."""
    return rows[1:][-_JUDGED_ROWS:] or rows


def _gives_way(delimiter: str, rival: str, rows: list[str]) -> bool:
    """Whether, of two delimiters that fit as well, the first has a use within the cells of its rival."""
    if "\t" in (delimiter, rival):
        return rival == "\t"  # Nobody types a tab into a cell.
    if delimiter == " ":
        return not _gives_way(rival, delimiter, rows)
    if delimiter != ",":
        return False
    cells = (cell for row in _last_rows(rows) for cell in _cells(row, rival))
    return all(_NUMBER_WITH_COMMA.fullmatch(cell) or cell.count(",") == cell.count(", ") for cell in cells)


def _is_one_column_with_commas(rows: list[str]) -> bool:
    """Whether a single name stands above decimal commas, or above sentences whose commas nobody quoted."""
    commas = [row.count(",") for row in rows]
    if not any(commas) or commas[0]:
        return False
    if all(re.fullmatch(r"[^,]+,\d+|\d+", row) and is_value(row) for row in rows[1:]):
        return not rows[0].startswith("#")
    before_spaces = sum(row.count(", ") for row in rows)
    if before_spaces <= sum(commas) / 2:
        return False
    # In a table most rows have the same width, and only a title or a footer has a single cell.
    usual, count = Counter(filter(None, commas)).most_common(1)[0]
    positions = [position for position, found in enumerate(commas) if found == usual]
    return count <= len(rows[1:]) / 2 or 0 in commas[positions[0] : positions[-1]]


def _check_one_column(rows: list[str], source: str) -> None:
    """Refuse a file that has no usual delimiter, if something else splits all its rows alike."""
    if len(rows) < 3:  # Two rows are often alike by chance.
        return
    for delimiter in f"{_UNUSUAL} ":
        widths = {len(_cells(row, delimiter)) for row in rows}
        if len(widths) == 1 and widths != {1}:
            raise AsklessError(
                f"It is unclear what separates the cells of {source}. Give {_option(delimiter)} if it has "
                f"{widths.pop()} columns, or {_option(_ONE_COLUMN)} if it has one."
            )


def _option(delimiter: str) -> str:
    return f"--delimiter {_OPTION_NAMES.get(delimiter, repr(delimiter))}"
