"""Reading CSV and its relatives, with every cell kept as text and every row's line known."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import TEXT, matches, texts, unescape_formulas, whole
from askless.tables.files.delimiter import find_delimiter, first_rows, text_lines
from askless.tables.files.layout import Rows, find_table
from askless.tables.table import Reading, Table, name_key

_BLOCK_ROWS = 2_000
# Binary data, PDF, a web page (as some exports named .xls are) or JSON, whose lines would pass for rows.
_OTHER_FORMAT = re.compile(r'(?is).{,20}\0.?\0|%PDF-|\s*<(html|table|\?xml|!doctype)|[\s\[]*\{\s*"')
# The columns by which a file of questions, of predictions or of history is known to be askless's own.
_OUR_COLUMNS = ({"askless_check"}, {"askless_mark"}, {"source", "expected_cost"}, {"source", "step", "action"})

Records = tuple[list[pa.Array], np.ndarray, np.ndarray]  # the columns, and each row's line and number of cells


def read_delimited(
    raw: bytes, source: str, reading: Reading, wanted: set[str], escaped: bool | Callable[[Table], bool]
) -> Table:
    data = _as_utf8(raw, source)
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    delimiter = reading.delimiter or find_delimiter(data, source)
    head = first_rows(data, delimiter)
    limits.check_columns(max(map(len, head), default=0), source)
    # Where every delimiter is followed by a space, the space belongs to the delimiter.
    after = [cell for row in head for cell in row[1:] if cell]
    spaced = bool(after) and all(cell.startswith(" ") for cell in after)
    records = None if spaced or delimiter == " " else regular_records(data, delimiter, head)
    columns, lines, widths = records or any_records(data, delimiter, source, spaced)
    cells = pd.DataFrame({number: _column(cells) for number, cells in enumerate(columns)}, copy=False)
    grid = Table(cells, source, lines, reading=replace(reading, delimiter=delimiter))
    table, header = find_table(grid, wanted)
    _check_widths(grid, widths, table, header)
    if (escaped(table) if callable(escaped) else escaped) or written_by_askless(table):
        plain = {name: _column(unescape_formulas(texts(cells))) for name, cells in table.cells.items()}
        plain_names = unescape_formulas(pa.array(table.names)).to_pylist()
        table = replace(table, cells=pd.DataFrame(plain).set_axis(plain_names, axis=1))
    return table


def written_by_askless(table: Table) -> bool:
    names = set(map(name_key, table.names))
    names |= {name.removeprefix("askless_") for name in names}
    return any(ours <= names for ours in _OUR_COLUMNS)


def regular_records(data: bytes, delimiter: str, head: Rows) -> Records | None:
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
    # With no chunk to judge by its looks, the first encoding that fits every byte wins, and UTF-8 is tried first.
    text = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if text is None or _OTHER_FORMAT.match(str(text)):
        raise AsklessError(
            f"{source} is not a table that askless can read. Give a CSV file (UTF-8, UTF-16 or Windows-1252), "
            "a workbook or a Parquet file."
        )
    return str(text).encode()


def _rows(data: bytes, delimiter: str, source: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for text in text_lines(data, delimiter):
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


def _column(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    empty = pc.equal(pc.binary_length(cells), 0)
    return pd.array(pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells, dtype=TEXT)


def _check_widths(grid: Table, widths: np.ndarray, table: Table, header: int | None) -> None:
    """Refuse a row with more or fewer cells than the rest: its cells may stand in the wrong columns."""
    assert grid.lines is not None
    assert table.lines is not None
    rows = np.searchsorted(grid.lines, table.lines)
    found = widths[rows]
    expected = np.bincount(found).argmax() if header is None else widths[header]
    if (found == expected).all():
        return
    filled = grid.cells.notna().to_numpy()
    named = expected if header is None else np.flatnonzero(filled[header])[-1] + 1
    if (found == found[0]).all() and found[0] >= named and not filled[rows, named:].any():
        return  # only the header, or only the rows, end in a delimiter
    short = found < expected
    if (found <= expected).all() and short.sum() > 1 and filled[rows, found - 1].all() and _aligned(table, short):
        return  # the program that wrote this leaves off the empty cells at the end of a row
    position = int((found != expected).argmax())
    others = "most rows have" if header is None else "the header has"
    remedy = "Complete the row" if short[position] else "Put quotes around a cell that holds the delimiter"
    cells = "is 1 cell" if found[position] == 1 else f"are {found[position]} cells"
    raise AsklessError(
        f"There {cells} in {table.place(position)}, where {others} {expected}. "
        f"{remedy}, or give the right --delimiter or --header."
    )


def _aligned(table: Table, short: np.ndarray) -> bool:
    """Whether the short rows have words only in columns where full rows have them too."""
    for _, cells in table.cells.items():
        words = matches(texts(cells), r"^\PN*\pL\PN*$")
        if words[short].any() and not words[~short].any() and cells[~short].count():
            return False
    return True
