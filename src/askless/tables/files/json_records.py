"""Reading JSON Lines, and JSON that is a list of records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from askless import limits
from askless.errors import AsklessError
from askless.tables.files.frames import typed_column
from askless.tables.table import Reading, Table
from askless.wording import listing

JSON_START = re.compile(r'((```|//).*\n)?\s*(\[\s*)?\{\s*["}]')
_FILLED = re.compile(r"\S")


def read_json(text: str, source: str, reading: Reading) -> Table:
    """A row for each record. The fields of a nested record become columns such as `user.name`."""
    try:
        lines, records = zip(*_values(text), strict=True)
    except json.JSONDecodeError as error:
        raise AsklessError(
            f"Line {error.lineno} of {source} is not valid JSON ({error.msg}). "
            "Mend it, or give --delimiter if the file is not JSON."
        ) from None
    except (RecursionError, ValueError) as error:
        raise AsklessError(f"Cannot read {source} as JSON ({error}). Export it again as plain records.") from None
    notes: tuple[str, ...] = ()
    is_document = len(records) == 1
    if is_document:
        records, notes = _records_in(records[0], source)
    row_numbers = np.arange(1, len(records) + 1) if is_document else np.array(lines)

    columns: dict[str, list[Any]] = {}
    for position, record in enumerate(records):
        if not isinstance(record, dict):
            raise AsklessError(f'Row {row_numbers[position]} of {source} is no record. Give each as {{"name": value}}.')
        for name, cell in _fields(record):
            if name not in columns:
                limits.check_json_size(len(records), len(columns) + 1, source)
                columns[name] = [None] * len(records)
            columns[name][position] = cell
    # A field that is null wherever it is not a nested record is no column of its own.
    parents = {name.rpartition(".")[0] for name in columns}
    hollow = {name for name in parents & set(columns) if columns[name].count(None) == len(records)}
    cells = pd.DataFrame({name: typed_column(cells) for name, cells in columns.items() if name not in hollow})
    return Table(cells, source, row_numbers, reading=reading, notes=notes)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with the line on which it starts."""
    decoder = json.JSONDecoder()
    line = 1
    start = 0
    end = 0
    while filled := _FILLED.search(text, end):
        line += text.count("\n", start, filled.start())
        start = filled.start()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _records_in(document: Any, source: str) -> tuple[Any, tuple[str, ...]]:
    """The records of a file that is one value: a list, a record that wraps a list as an API's reply does, or a row."""
    if isinstance(document, list):
        return document, ()
    lists = {name: cell for name, cell in _fields(document) if isinstance(cell, list) and cell}
    tables = [name for name, items in lists.items() if isinstance(items[0], dict)]
    if len(tables) == 1:
        return lists[tables[0]], (f"Read the records under {tables[0]!r} in {source}.",)
    if tables:
        raise AsklessError(f"{source} has lists of records under {listing(tables)}. Save the one that you mean alone.")
    if all(isinstance(cell, dict | list) for cell in document.values()):
        raise AsklessError(f"{source} holds no list of records. Save it with one record for each row.")
    return [document], ()


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, cell in record.items():
        if isinstance(cell, dict):
            yield from _fields(cell, f"{prefix}{name}.")
        else:
            yield prefix + name, None if cell == "" else cell
