"""Reading CSV and its relatives, with every cell kept as text and every row's line known."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from askless.errors import AsklessError
from askless.tables import limits
from askless.tables.cells import TEXT, matches, texts, unescape_formulas, whole
from askless.tables.layout import HEAD_ROWS, find_table, is_value
from askless.tables.table import Reading, Table

_DELIMITERS = "\t;|, "  # on a tie the first wins: a comma is the likeliest to stand inside a cell
_BLOCK_ROWS = 2_000
_OUR_COLUMNS = {"expected_cost", "askless_check", "check"}  # beside a label, these mark a file that askless wrote

Records = tuple[list[pa.Array], np.ndarray, np.ndarray]  # the columns, and each row's line and number of cells


def read_delimited(raw: bytes, source: str, reading: Reading, wanted: set[str], escaped: bool) -> Table:
    data = _as_utf8(raw, source)
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    delimiter = reading.delimiter or _find_delimiter(data, source)
    head = _head(data, delimiter)
    limits.check_columns(max(map(len, head), default=0), source)
    # Where every delimiter is followed by a space, the space belongs to the delimiter.
    spaced = any(map(any, head)) and all(cell[:1] in " " for row in head for cell in row[1:] if len(row) > 1)
    spaced = spaced and any(cell.strip() for row in head for cell in row[1:])
    records = None if spaced or delimiter == " " else regular_records(data, delimiter, head)
    columns, lines, widths = records or any_records(data, delimiter, source, spaced)
    cells = pd.DataFrame({number: _column(cells) for number, cells in enumerate(columns)}, copy=False)
    grid = Table(cells, source, lines, reading=replace(reading, delimiter=delimiter))
    table, header_line = find_table(grid, wanted)
    _check_widths(grid, widths, table, header_line)
    names = set(table.names)
    if escaped or (names & _OUR_COLUMNS and names & {"label", "askless_label"}):
        plain = {name: _column(unescape_formulas(texts(cells))) for name, cells in table.cells.items()}
        header = unescape_formulas(pa.array(table.names)).to_pylist()
        table = replace(table, cells=pd.DataFrame(plain).set_axis(header, axis=1))
    return table


def regular_records(data: bytes, delimiter: str, head: list[list[str]]) -> Records | None:
    """The fast way, for a file in which every line is one row of the same width. None for any other."""
    if not head or not head[0] or not delimiter.isascii() or data.count(b'"') % 2:
        return None
    names = [str(number) for number in range(len(head[0]))]
    try:
        arrow = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    ends = data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)
    if arrow.num_rows != ends + (not data.endswith((b"\n", b"\r"))):
        return None
    return [whole(cells) for cells in arrow.columns], np.arange(1, len(arrow) + 1), np.full(len(arrow), len(names))


def any_records(data: bytes, delimiter: str, source: str, spaced: bool = False) -> Records:
    """The general way. Rows go into Arrow a block at a time, since Python's strings take ten times the room."""
    blocks, lines, widths = [], [], []
    rows = _rows(data, delimiter, source, spaced)
    while block := list(islice(rows, _BLOCK_ROWS)):
        lines += [line for line, _ in block]
        widths += [len(row) for _, row in block]
        limits.check_columns(max(widths[-len(block) :]), source)
        columns = zip_longest(*(row or [""] for _, row in block))
        blocks.append(pa.table({str(n): pa.array(cells, pa.large_string()) for n, cells in enumerate(columns)}))
    joined = pa.concat_tables(blocks, promote_options="default").columns if blocks else []
    return [whole(cells) for cells in joined], np.array(lines, int), np.array(widths, int)


def _as_utf8(raw: bytes, source: str) -> bytes:
    text = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    data = None if text is None else str(text).removeprefix("\ufeff").encode()
    if data is None or b"\0" in data:
        raise AsklessError(
            f"{source} is not a table that askless can read. Give a CSV file (UTF-8, UTF-16 or Windows-1252), "
            "a workbook or a Parquet file."
        )
    return data


def _lines(data: bytes, delimiter: str) -> Iterator[str]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    if delimiter != " ":
        return lines
    # NumPy writes a header as a comment.
    return (line.replace("\t", " ").strip().removeprefix("# " * (n == 0)) + "\n" for n, line in enumerate(lines))


def _rows(data: bytes, delimiter: str, source: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for text in _lines(data, delimiter):
            taken.append(text)
            yield text
        taken.append("")  # a row that asks for more than the last line is still inside a quote

    skip, line = spaced or delimiter == " ", 1
    try:
        for row in csv.reader(lines(), delimiter=delimiter, skipinitialspace=skip):
            if len(taken) > 1:  # a stray quote is harmless within a line, but across lines it swallows rows
                list(csv.reader(taken, delimiter=delimiter, skipinitialspace=skip, strict=True))
            yield line, row
            line += len(taken)
            taken.clear()
    except csv.Error:
        if len(taken) == 1:
            raise limits.long_cell(f"line {line} of {source}") from None
        raise AsklessError(
            f"A quote opens in line {line} of {source} and is not closed where its cell ends. "
            'Close it, or write a quote that belongs to the text as "" inside a quoted cell.'
        ) from None


def _head(data: bytes, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the full reading reports it, with its line
        for row in islice(
            csv.reader(_lines(data, delimiter), delimiter=delimiter, skipinitialspace=delimiter == " "), HEAD_ROWS
        ):
            rows.append(row)
            if len(row) > limits.COLUMNS:
                break
    return rows


def _find_delimiter(data: bytes, source: str) -> str:
    """The one that gives most rows the same width; among equals, the one that leaves most cells as numbers."""
    scores = {}
    for delimiter in _DELIMITERS:
        rows = [row for row in _head(data, delimiter) if any(row)]
        split = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * split.total() < len(rows) and not (split and len(rows[0]) in split and len(rows[-1]) in split):
            continue
        cells = [cell for row in rows[-20:] for cell in row[:50]]
        values = sum(is_value(cell) and not cell.endswith(",") for cell in cells) / max(len(cells), 1)
        if not split or (delimiter == " " and values <= 0.5 and not source.lower().endswith(".dat")):
            continue
        if delimiter == "," and _is_one_column(rows):
            return ";"
        scores[delimiter] = (max(split.values()) / len(rows), values)
    return max(scores, key=scores.__getitem__, default=",")


def _is_one_column(rows: list[list[str]]) -> bool:
    """A single name above numbers with decimal commas."""
    return len(rows[0]) == 1 and all(len(row) <= 2 and row[-1].isdecimal() and is_value(row[0]) for row in rows[1:])


def _column(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    empty = pc.equal(pc.binary_length(cells), 0)
    return pd.array(pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells, dtype=TEXT)


def _check_widths(grid: Table, widths: np.ndarray, table: Table, header_line: int | None) -> None:
    """Refuse a row with more or fewer cells than the rest: its cells may stand in the wrong columns."""
    assert grid.lines is not None
    assert table.lines is not None
    if not len(table):
        return
    rows = np.searchsorted(grid.lines, table.lines)
    found = widths[rows]
    expected = widths[np.searchsorted(grid.lines, header_line)] if header_line else np.bincount(found).argmax()
    if (found == expected).all():
        return
    filled = grid.cells.notna().to_numpy()
    ends_empty = ~filled[rows, found - 1]
    named = np.flatnonzero(filled[np.searchsorted(grid.lines, header_line)])[-1] + 1 if header_line else expected
    if (found == found[0]).all() and found[0] >= named and not filled[rows, named:].any():
        return  # only the header, or only the rows, end in a delimiter
    short = found < expected
    if (found <= expected).all() and short.sum() > 1 and not ends_empty.any() and _aligned(table, short):
        return  # the program that wrote this leaves off empty cells at the end of a row
    position = int((found != expected).argmax())
    remedy = "Put quotes around a cell that holds the delimiter" if found[position] > expected else "Complete the row"
    raise AsklessError(
        f"There are {found[position]} cells in {table.place(position)}, where {'the header has' if header_line else 'most rows have'} "
        f"{expected}. {remedy}, or give the right --delimiter or --header."
    )


def _aligned(table: Table, short: np.ndarray) -> bool:
    """Whether the short rows have words only in columns where full rows have them too."""
    for _, cells in table.cells.items():
        words = matches(texts(cells), r"^\PN*\pL\PN*$")
        if words[short].any() and not words[~short].any() and cells[~short].count():
            return False
    return True
