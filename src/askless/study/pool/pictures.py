"""A study's pictures: settling their columns and model, recording their files, and finding the unusable ones."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from askless import limits
from askless.errors import AsklessError
from askless.features import Column, read_values
from askless.features.kinds.picture import NOT_FOUND, PictureColumn, check_any_usable, fault_remark, path_cells
from askless.features.pretrained.pictures import DEFAULT_MODEL, checked_name
from askless.progress import Progress
from askless.study.pool.parts import AnyTable
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.tables import Table
from askless.tables.files.atomic import AnyPath
from askless.tables.pictures.folder import PICTURE
from askless.tables.pictures.picture import CHANGED, Picture


def picture_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if isinstance(column, PictureColumn)]


def settled_columns(columns: Sequence[Column], before: Sequence[Column], given: Collection[Hashable]) -> list[Column]:
    """The `columns`, of which none has begun or ceased to hold pictures unless the user has `given` its kind.

    Whether paths count as pictures depends on their files, which may come and go.
    """
    earlier = {column.name: column for column in before if column.name not in given}
    settled = []
    for column in columns:
        old = earlier.get(column.name, column)
        settled.append(old if picture_columns([old, column]) or _lacks_its_files(column) else column)
    for column in filter(_lacks_its_files, settled):
        if column.name in given or not any(other.used for other in settled):
            raise AsklessError(
                f"The column {column.name!r} has {column.note}. Give the pictures' full paths, or paths that start "
                "in the table's folder. Addresses on the web are not fetched."
            )
    return settled


def with_picture_model(settings: Settings, name: AnyPath | None) -> Settings:
    """The settings with this model for pictures. None keeps the present one, or takes the default if one is needed."""
    if name is not None and settings.encoder != "auto":
        raise AsklessError("A picture model is part of the default encoder. Leave out either it or your encoder.")
    if name is not None and not picture_columns(settings.columns):
        raise AsklessError("No column was taken as pictures, so a picture model has no work. Give --kind COL=picture.")
    if settings.encoder != "auto" or not picture_columns(settings.columns):
        return settings
    model = checked_name(name) if name is not None else settings.picture_model or checked_name(DEFAULT_MODEL)
    columns = [
        replace(column, picture_model=model) if isinstance(column, PictureColumn) else column
        for column in settings.columns
    ]
    return replace(settings, picture_model=model, columns=columns)


def check_size(pool: Pool, columns: Sequence[Column]) -> None:
    for column in picture_columns(columns):
        if pool.on_disk:
            raise AsklessError(
                f"The column {column.name!r} names pictures, and its Parquet table is too large to load. "
                "Give a smaller table, or leave the column out with --ignore."
            )
        limits.check_pictures(len(pool), "the study")


def record(table: AnyTable, settings: Settings, study: Path | None, progress: Progress) -> list[str]:
    """Before a table is stored, note where the study is and what each picture holds. Returns remarks for the user."""
    if not isinstance(table, Table):
        return []
    files = table.files
    faults: dict[str, str] = {}
    for column in picture_columns(settings.columns):
        cells = path_cells(table.cells[table.find(column.name)])
        files.record(cells, progress)
        pictures = {cell: files.picture(cell) for cell in cells}
        if len(settings.used) == 1 and settings.encoder == "auto":
            check_any_usable(column.name, pictures.values())
        faults |= {cell: picture.fault for cell, picture in pictures.items() if picture.fault}
    files.study_folder = study.resolve().parent.as_posix() if study else None
    return [fault_remark(faults)] if faults else []


def look_for_files(table: Table, settings: Settings) -> None:
    """Settle where the paths of a later table start."""
    for column in picture_columns(settings.columns):
        name = table.get(column.name)
        if name is not None:
            table.files.look_for(path_cells(table.cells[name]))


def named_as_in(folder: Table, settings: Settings) -> Table:
    """A folder's table, with its paths under the name of the study's one column of pictures."""
    columns = picture_columns(settings.columns)
    if len(columns) != 1:
        return folder
    return replace(folder, cells=folder.cells.rename(columns={PICTURE: columns[0].name}))


def without_known(folder: Table, pool: Pool, settings: Settings) -> Table:
    """A folder's table without the files that the study has already, unless another picture has taken their place."""
    known = set()
    for _, pictures in of_rows(pool, np.arange(len(pool)), settings).items():
        known |= {picture.path for picture in pictures.dropna() if picture.fault != CHANGED}
    is_new = [folder.files.path(cell) not in known for cell in folder.cells.iloc[:, 0]]
    if not any(is_new):
        raise AsklessError(f"The study has all the pictures in {folder.title} already. Add a folder with new ones.")
    return folder.take(np.flatnonzero(is_new))


def are_the_same(pool: Pool, rows: np.ndarray, others: np.ndarray, settings: Settings) -> bool:
    """Whether two lists of rows have the same files. Equal paths may start in different folders."""
    return np.array_equal(of_rows(pool, rows, settings), of_rows(pool, others, settings))


def of_rows(pool: Pool, positions: np.ndarray, settings: Settings) -> pd.DataFrame:
    """By id, the `Picture` or None in each column of pictures."""
    columns = picture_columns(settings.columns)
    ids = pool.ids.index[positions]
    if not columns:
        return pd.DataFrame(index=ids)
    tables = [part.table for part in pool.parts]
    return pool.gather(positions, lambda number, rows: read_values(tables[number].take(rows), columns)).set_axis(ids)


def faults(pool: Pool, settings: Settings) -> pd.DataFrame:
    """By id, the `column`, `path` and `fault` of each file that gives no picture."""
    ids = []
    lines = []
    for name, pictures in of_rows(pool, np.arange(len(pool)), settings).items():
        for id, picture in pictures.items():
            if isinstance(picture, Picture) and picture.fault:
                ids.append(id)
                lines.append((name, str(picture), picture.fault))
    return pd.DataFrame(lines, pd.Index(ids, name=settings.id_name), ["column", "path", "fault"])


def _lacks_its_files(column: Column) -> bool:
    return column.note.startswith(NOT_FOUND)
