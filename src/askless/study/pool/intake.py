"""Reading a table that the user gives, and finding the ids of its rows."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from askless.progress import Progress
from askless.study.exports import CHECK, is_export
from askless.study.pool import pictures
from askless.study.pool.parts import AnyTable, Part, column_index, header_of
from askless.study.store.records import Origin
from askless.study.store.settings import Settings, own_name
from askless.tables import Reading, Table, read_table
from askless.tables.files.parquet import ParquetPool, large_parquet
from askless.tables.files.several import paths_in
from askless.tables.pictures.folder import is_picture_folder, is_subfolder_column, read_folder
from askless.tables.references.fields import COLUMNS


def read_source(
    table: Any, reading: Reading | None, wanted: Iterable[Any], progress: Progress | None, label: Any = None
) -> AnyTable:
    """A table in memory, unless it is Parquet and too large for that. A folder of pictures needs its `label` named."""
    if is_picture_folder(table):
        return read_folder(Path(table), label)
    large = large_parquet(Path(table), reading, progress) if isinstance(table, str | os.PathLike) else None
    return read_table(table, reading, wanted=wanted, escaped=_is_ours) if large is None else large


def read_later(table: Any, reading: Reading | None, settings: Settings, progress: Progress | None) -> AnyTable:
    """A table that should have a study's columns."""
    if is_picture_folder(table):
        label = settings.label if is_subfolder_column(settings.label) else None
        return pictures.named_as_in(read_folder(Path(table), label), settings)
    wanted = [settings.id, *(column.name for column in settings.used)]
    rows = read_source(table, reading, wanted, progress)
    rows = with_id_column(_named_like(rows, settings), settings.id)
    if isinstance(rows, Table) and rows.holds_references:  # A field that no record fills is no column.
        absent = [column.name for column in settings.used if column.name in COLUMNS and rows.get(column.name) is None]
        rows = replace(rows, cells=rows.cells.reindex(columns=[*rows.names, *absent]))
    pictures.look_for_files(header_of(rows), settings)
    return rows


def with_id_column(rows: AnyTable, id: Any) -> AnyTable:
    """If `id` names a frame's index rather than a column, the frame with that index as a column."""
    if isinstance(rows, Table) and id is not None and rows.cells.index.name == id and rows.get(id) is None:
        return replace(rows, cells=rows.cells.reset_index())
    return rows


def is_indexed(table: Any) -> bool:
    """Whether what the user passed has ids of its own, as a pandas frame has in its index."""
    if isinstance(table, Table):
        return table.source is None
    return isinstance(table, pd.DataFrame | pd.Series)


def first_part(table: Any, rows: AnyTable, id: Hashable | None, count_from: int) -> tuple[Part, Hashable]:
    """A table with its ids, and their name. With no `id` column or index, its rows are numbered from `count_from`."""
    header = header_of(rows)
    if id is not None:
        return Part(rows, None), id
    if not is_indexed(table):
        return Part(rows, count_from), own_name("row", header.names)
    name = header.cells.index.name
    return Part(rows, None), own_name(name if isinstance(name, str) else "row", header.names)


def origin_of(table: Any, part: Part) -> Origin:
    files = [] if is_picture_folder(table) else [str(path.resolve()) for path in paths_in(table)]
    path = files[0] if files else None
    if isinstance(part.table, ParquetPool):
        return Origin(len(part), part.first_id, path, part.table.fingerprint, part.header.reading)
    return Origin(len(part), part.first_id, path, more_paths=tuple(files[1:]))


def _is_ours(table: Table) -> bool:
    """Whether askless wrote the file, and so put an apostrophe before each formula."""
    return is_export(table) or table.get(CHECK) is not None


def _named_like(rows: AnyTable, settings: Settings) -> AnyTable:
    """A table that came without column names, under the study's: all of them, or all but the label, or the features."""
    if isinstance(rows, ParquetPool) or rows.named:
        return rows
    unlabelled = [name for name in settings.names if name != settings.label]
    for names in (settings.names, unlabelled, [column.name for column in settings.columns]):
        if len(names) == len(rows.names):
            return replace(rows, cells=rows.cells.set_axis(column_index(names), axis=1), named=True)
    return rows
