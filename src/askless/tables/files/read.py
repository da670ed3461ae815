"""Any file, frame or array as a Table."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import texts
from askless.tables.files.atomic import AnyPath
from askless.tables.files.csv import read_delimited, unescaped
from askless.tables.files.decoding import decode
from askless.tables.files.frames import copied_frame
from askless.tables.files.parquet import PARQUET_SIGNATURE, read_parquet
from askless.tables.files.workbook_read import WORKBOOK_SIGNATURES, read_sheet, read_workbook
from askless.tables.pictures.files import PictureFiles
from askless.tables.pictures.folder import is_picture_folder, read_folder
from askless.tables.table import Reading, Table, distinct_names, name_key


def read_table(
    source: Any,
    reading: Reading | None = None,
    *,
    escaped: bool | Callable[[Table], bool] = False,
    wanted: Iterable[Any] = (),
) -> Table:
    """Read a text file, a workbook, a Parquet file, a folder of pictures, a frame of any library, or an array.

    Args:
        reading: Options for a file that is ambiguous.
        escaped: Whether a text file came from `write_table`, so that an apostrophe before a formula is not the user's.
            A function is shown the table, and says whether it did.
        wanted: Column names that the caller expects. They help to find the sheet and the header.
    """
    if isinstance(source, Table):
        return source
    if is_picture_folder(source):
        return read_folder(Path(source))
    wanted_keys = {name_key(name) for name in wanted if name is not None}
    try:
        table = _checked(_read(source, reading or Reading(), wanted_keys))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeEncodeError) as error:
        raise AsklessError(
            f"A column holds values that cannot be read ({error}). Convert it to plain numbers or text, or drop it."
        ) from None
    folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
    table = replace(table, files=PictureFiles.starting_at(folder))
    if table.reading.delimiter is None:
        return table
    is_escaped = escaped(table) if callable(escaped) else escaped
    return unescaped(table) if is_escaped else table


def read_raw(path: AnyPath) -> str | Table:
    """A text file's text, or every cell of a workbook's sheet. No header, title or footer is looked for."""
    path = Path(path)
    data = _file_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_sheet(data, path.name, Reading(), wanted=set())
    return decode(data, path.name).text


def _read(source: Any, reading: Reading, wanted: set[str]) -> Table:
    undelimited = replace(reading, delimiter=None)
    if not isinstance(source, str | os.PathLike):
        frame, named = copied_frame(source)
        return Table(frame, named=named, reading=undelimited)
    path = Path(source)
    if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir would raise for a folder that is closed to us.
        return Table(read_parquet(path, None), path.name, reading=undelimited)
    # The content decides, not the extension: exports named .xls are often text.
    data = _file_bytes(path)
    if data.startswith(PARQUET_SIGNATURE) or path.suffix.lower() == ".parquet":
        return Table(read_parquet(path, data), path.name, reading=undelimited)
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(data, path.name, undelimited, wanted)
    return read_delimited(data, path.name, reading, wanted)


def _file_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AsklessError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from None


def _checked(table: Table) -> Table:
    """The table with distinct column names, if it is within the limits."""
    if not table.names:
        raise AsklessError(f"There are no columns in {table.title}. Give a table with some.")
    limits.check_columns(table.cells.shape[1], table.title)
    if not table.cells.columns.is_unique:
        table = replace(table, cells=table.cells.set_axis(distinct_names(table.names), axis=1))
    _check_cell_lengths(table)
    return table


def _check_cell_lengths(table: Table) -> None:
    for _, cells in table.cells.select_dtypes(exclude=["number", "bool", "datetime", "category"]).items():
        if cells.dtype == object:
            cells = cells.map(lambda cell: cell if isinstance(cell, str) else None)
        words = texts(cells)
        most_bytes = pc.max(pc.binary_length(words)).as_py() or 0
        if most_bytes <= limits.CELL_CHARACTERS:  # Bytes are known at once, and characters must be counted.
            continue
        position = pc.index(pc.greater(pc.utf8_length(words), limits.CELL_CHARACTERS), True).as_py()
        if position >= 0:
            raise AsklessError(
                f"A cell in {table.place(position)} is longer than the limit of {limits.CELL_CHARACTERS:,} "
                "characters. Shorten it."
            )
