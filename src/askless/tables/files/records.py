"""Splitting a text file into cells, with Arrow's CSV parser."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import is_value, unchunked
from askless.tables.files.layout import HEAD_ROWS
from askless.tables.files.quotes import check_quotes, count_line_ends, masked_rows, quoted_cell

_UNIT_SEPARATOR = "\x1f"  # Stands in for a delimiter outside ASCII, which Arrow does not take.
_NOT_IN_TEXT = "\ud800"  # Half a character, which no decoded text has.


class Records(NamedTuple):
    """A file's rows, whatever their widths.

    Attributes:
        columns: Text, with null where a row ended before that column.
        lines: The line on which each row starts.
        widths: How many cells each row has.
    """

    columns: list[pa.Array]
    lines: np.ndarray
    widths: np.ndarray


def split_records(text: str, delimiter: str, source: str) -> Records:
    text, delimiter = _with_plain_delimiter(text, delimiter)
    # The last row is an empty one of ours, so that a quote left open in the file's last line also swallows a row.
    data = text.encode().rstrip(b"\r\n") + b"\n\n"
    table = _parse(data, text, delimiter, source)
    has_rows_of_several_lines = len(table) != count_line_ends(data)
    if has_rows_of_several_lines:
        check_quotes(text, delimiter, source)
    columns = [unchunked(cells)[:-1] for cells in table.columns]
    lines = np.arange(1, len(table))
    widths = np.full(len(lines), len(columns))
    for cells in columns:
        if cells.null_count:
            widths -= cells.is_null().to_numpy(zero_copy_only=False)
        if has_rows_of_several_lines:
            line_ends = pc.count_substring_regex(cells, r"\r\n|\r|\n").fill_null(0).to_numpy()
            lines[1:] += np.cumsum(line_ends)[:-1]
    return Records(columns, lines, widths)


def _parse(data: bytes, text: str, delimiter: str, source: str) -> pa.Table:
    """The cells of `data`, which is `text` in UTF-8. Arrow pads a short row, but must be told the greatest width."""

    def parse_as_wide_as(rows: Iterable[str]) -> pa.Table:
        width = 1 + max((row.count(delimiter) for row in rows), default=0)
        limits.check_columns(width, source)
        names = [str(number) for number in range(width)]
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=limits.ROW_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=True, pad_short_rows=True
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )

    try:
        return parse_as_wide_as(islice(masked_rows(text, delimiter), HEAD_ROWS))
    except pa.ArrowInvalid:  # Measuring every row takes longer than parsing, so it waits until a wider one turns up.
        check_quotes(text, delimiter, source)
    try:
        return parse_as_wide_as(masked_rows(text, delimiter))
    except pa.ArrowInvalid:
        raise AsklessError(
            f"A row of {source} is longer than the limit of {limits.ROW_BYTES:,} bytes. "
            "Shorten it, or save the table as Parquet."
        ) from None


def _with_plain_delimiter(text: str, delimiter: str) -> tuple[str, str]:
    """The same lines and cells with a single ASCII character between the cells, and that character."""
    if delimiter == " ":
        text = _outside_quotes(_single_spaces, text, " \t")
        return _without_comments(text), delimiter
    if _is_followed_by_spaces(text, delimiter):
        padding = re.compile(f"(?<=[{re.escape(delimiter)}\r\n]) +")
        text = _outside_quotes(lambda part: padding.sub("", part), text.lstrip(" "), f"{delimiter} ")
    if delimiter.isascii():
        return text, delimiter
    return _outside_quotes(lambda part: part.replace(delimiter, _UNIT_SEPARATOR), text, delimiter), _UNIT_SEPARATOR


def _is_followed_by_spaces(text: str, delimiter: str) -> bool:
    """Whether a space follows every delimiter, and so belongs to it and not to the cell."""
    spaced = False
    for row in islice(masked_rows(text, delimiter), HEAD_ROWS):
        for cell in filter(None, row.split(delimiter)[1:]):
            if not cell.startswith(" "):
                return False
            spaced = True
    return spaced


def _outside_quotes(change: Callable[[str], str], text: str, delimiters: str) -> str:
    """The text with `change` made to everything but its quoted cells."""
    parts = re.split(f"({quoted_cell(delimiters)})", text)
    parts[::2] = change(_NOT_IN_TEXT.join(parts[::2])).split(_NOT_IN_TEXT)  # One call is faster than one for each.
    return "".join(parts)


def _single_spaces(text: str) -> str:
    """One space for each run of blanks within a line, and none at its ends."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
    text = re.sub("  +", " ", text)
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _without_comments(text: str) -> str:
    """With its opening comments emptied. NumPy writes the header as the last of them, which is then kept."""
    lines = (line[0] for line in re.finditer(".*\n", text))
    comments = list(takewhile(lambda line: line.startswith(("#", "% ")), lines))
    if not comments:
        return text
    body = text[sum(map(len, comments)) :]
    last_comment = comments[-1][1:].strip()
    first_cells = body.partition("\n")[0].split()
    is_header = len(last_comment.split()) == len(first_cells) and any(map(is_value, first_cells))
    header = last_comment if is_header else ""
    return "\n" * (len(comments) - 1) + f"{header}\n{body}"
