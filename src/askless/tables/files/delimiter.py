"""Splitting the first lines of a text file, to find the character between its cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from askless.tables.cells import is_value
from askless.tables.files.layout import HEAD_ROWS, Rows

_DELIMITERS = "\t;|, "  # on a tie the first wins: a comma is the likeliest to stand inside a cell
_HEAD_BYTES = 2**22
_CUT_WRONGLY = re.compile(r",$|\d \d\d?$")


def find_delimiter(data: bytes, source: str) -> str:
    """The one that gives most rows the same width; among equals, the one that leaves most cells as numbers."""
    scores: dict[str, tuple[float, float]] = {}
    for delimiter in _DELIMITERS:
        rows = [row for row in first_rows(data, delimiter) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        if delimiter == "," and not scores and _is_one_column(rows):
            return "\t"
        cells = [cell for row in rows[1:][-20:] or rows for cell in row[:50]]
        values = sum(is_value(cell) and not _CUT_WRONGLY.search(cell) for cell in cells) / len(cells)
        if delimiter == " " and values <= 0.5 and not source.lower().endswith(".dat"):
            continue
        if 2 * widths.total() >= len(rows) or (delimiter != " " and len(rows[0]) > 1):
            scores[delimiter] = (max(widths.values()) / len(rows), values)
    return max(scores, key=scores.__getitem__, default=",")


def first_rows(data: bytes, delimiter: str) -> Rows:
    rows: Rows = []
    reader = csv.reader(
        text_lines(data[:_HEAD_BYTES], delimiter), delimiter=delimiter, skipinitialspace=delimiter == " "
    )
    with suppress(csv.Error):  # the full reading reports it, with its line
        rows.extend(islice(reader, HEAD_ROWS))
    return rows


def text_lines(data: bytes, delimiter: str) -> Iterator[str]:
    lines = io.TextIOWrapper(
        io.BytesIO(data), "utf-8", errors="ignore", newline=""
    )  # the head may end in mid-character
    return _spaced_lines(lines) if delimiter == " " else lines


def _spaced_lines(lines: Iterator[str]) -> Iterator[str]:
    """Columns of numbers as scientists' programs write them: any run of blanks separates, and # starts a comment."""
    comments: list[str] = []
    for number, line in enumerate(lines):
        line = line.replace("\t", " ").strip()
        if line.startswith(("#", "% ")) and number == len(comments):
            comments.append(line[1:].strip())
            continue
        if comments and number == len(comments):
            # NumPy writes the header as the last comment.
            named = len(comments[-1].split()) == len(line.split()) and any(map(is_value, line.split()))
            yield from ["\n"] * (len(comments) - 1)
            yield f"{comments[-1] if named else ''}\n"
        yield f"{line}\n"


def _is_one_column(rows: Rows) -> bool:
    """Whether a single name stands above decimal commas, or above sentences whose commas nobody quoted."""
    if len(rows[0]) > 1:
        return False
    if all(len(row) <= 2 and row[-1].isdecimal() and is_value(row[0]) for row in rows[1:]):
        return not rows[0][0].startswith("#")
    after_commas = [cell.startswith(" ") for row in rows for cell in row[1:]]
    uneven = max(Counter(len(row) for row in rows if len(row) > 1).values()) < 0.6 * (len(rows) - 1)
    return uneven and sum(after_commas) > 0.8 * len(after_commas)
