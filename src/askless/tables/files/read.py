"""Any file, frame or array as a Table."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import texts
from askless.tables.files.archives import File, unpack
from askless.tables.files.atomic import AnyPath
from askless.tables.files.csv import read_delimited, unescaped
from askless.tables.files.decoding import Decoded, decode
from askless.tables.files.frames import copied_frame
from askless.tables.files.json_records import JSON_START, read_json
from askless.tables.files.parquet import PARQUET_SIGNATURE, read_parquet, read_parquet_folder
from askless.tables.files.several import files_in, is_hidden, joined, paths_in, tables_among
from askless.tables.files.workbook_read import WORKBOOK_SIGNATURES, read_sheet, read_workbook
from askless.tables.pictures.files import PictureFiles
from askless.tables.pictures.folder import is_picture_folder, read_folder
from askless.tables.references.papers import merged_papers
from askless.tables.references.read import read_references
from askless.tables.references.records import check_untagged, reference_format
from askless.tables.table import Reading, Table, distinct_names, name_key


def read_table(
    source: Any,
    reading: Reading | None = None,
    *,
    escaped: bool | Callable[[Table], bool] = False,
    wanted: Iterable[Any] = (),
) -> Table:
    """Read a file, a list or folder of files, a folder of pictures, a frame of any library, or an array.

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
    folder = next((path.parent for path in paths_in(source)), Path())
    table = replace(table, files=PictureFiles.starting_at(folder))
    if table.reading.delimiter is None:
        return table
    is_escaped = escaped(table) if callable(escaped) else escaped
    return unescaped(table) if is_escaped else table


def read_raw(path: AnyPath, encoding: str | None = None) -> Decoded | Table:
    """A text file's text, or every cell of a workbook's sheet. No header, title or footer is looked for."""
    path = Path(path)
    data = _file_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_sheet(data, path.name, Reading(), wanted=set()).grid
    return decode(data, path.name, encoding)


def _read(source: Any, reading: Reading, wanted: set[str]) -> Table:
    paths = paths_in(source)
    if not paths:
        frame, named = copied_frame(source)
        return Table(frame, named=named, reading=replace(reading, delimiter=None))
    table = joined([_read_path(path, reading, wanted) for path in paths])
    return merged_papers(table) if table.holds_references else table


def _read_path(path: Path, reading: Reading, wanted: set[str]) -> Table:
    if not os.path.isdir(path):  # noqa: PTH112  # Path.is_dir would raise for a folder that is closed to us.
        return _read_packed(File(path.name, _file_bytes(path)), reading, wanted)
    files = [file.relative_to(path).as_posix() for file in files_in(path)]
    if not files:
        return read_parquet_folder(path, replace(reading, delimiter=None))
    names, notes = tables_among(files, path.name)
    tables = [_read_packed(File(name, _file_bytes(path / name)), reading, wanted) for name in names]
    return _with_notes(joined(tables), notes)


def _read_packed(file: File, reading: Reading, wanted: set[str]) -> Table:
    """A file that may be compressed, or an archive of several."""
    members = {member.name: member for member in unpack(file)}
    if list(members) == [file.name]:
        return _read_file(members[file.name], reading, wanted)
    names = [name for name in members if not is_hidden(PurePath(name))]
    if chosen := [name for name in names if reading.sheet in (name, PurePath(name).name)]:
        names = chosen
        reading = replace(reading, sheet=None)
    names, notes = (names, []) if len(names) == 1 else tables_among(names, file.name)
    return _with_notes(joined([_read_file(members[name], reading, wanted) for name in names]), notes)


def _read_file(file: File, reading: Reading, wanted: set[str]) -> Table:
    """The content decides the format, not the extension: exports named .xls are often text."""
    undelimited = replace(reading, delimiter=None)
    if file.data.startswith(PARQUET_SIGNATURE) or file.name.lower().endswith(".parquet"):
        return read_parquet(file.data, file.name, undelimited)
    if file.data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(file.data, file.name, undelimited, wanted)
    text, notes = decode(file.data, file.name, reading.encoding)
    if reading.delimiter is None and JSON_START.match(text):
        table = read_json(text, file.name, reading)
    elif reading.delimiter is None and (format := reference_format(text)):
        table = read_references(text, format, file.name, reading)
    else:
        if reading.delimiter is None:
            check_untagged(text, file.name)
        table = read_delimited(text, file.name, reading, wanted)
    return _with_notes(table, notes)


def _with_notes(table: Table, notes: Iterable[str]) -> Table:
    return replace(table, notes=(*notes, *table.notes))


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
