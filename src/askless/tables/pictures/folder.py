"""A folder of pictures as a table, with a row for each."""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import TEXT
from askless.tables.pictures.files import PictureFiles
from askless.tables.pictures.picture import SUFFIXES
from askless.tables.table import Table, name_key
from askless.wording import counted, listing

PICTURE = "picture"  # the column of paths
SUBFOLDER = "folder"  # the column of subfolder names, which a table has only as its label column
_OTHER_PICTURES = (".heic", ".heif", ".avif", ".jxl", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".svg")
_PARQUET = (".parquet", ".pq", ".parq")
_SYSTEM_FILES = re.compile(r"\..*|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini", re.DOTALL)
_UNWRITABLE = re.compile("[\ud800-\udfff]")  # Python's stand-ins for the bytes of a name that is not UTF-8
_NAMED = 3  # files in a remark


def is_picture_folder(source: Any) -> bool:
    """Whether this is the path of a folder that holds more pictures than Parquet files."""
    if not isinstance(source, str | os.PathLike) or not os.path.isdir(source):  # noqa: PTH112  # It never raises.
        return False
    names = [name.lower() for name in _files_in(Path(source))]
    pictures = sum(name.endswith(SUFFIXES + _OTHER_PICTURES) for name in names)
    return pictures > sum(name.endswith(_PARQUET) for name in names)


def is_subfolder_column(label: Any) -> bool:
    return name_key(label) == SUBFOLDER


def read_folder(path: Path, label: Any = None) -> Table:
    """The pictures in a folder and below it, by name. Each path starts with the folder's own name.

    With the `label` "folder", that column has the subfolder that holds each picture, at whatever depth.
    """
    if label is not None and not is_subfolder_column(label):
        raise AsklessError(
            f"{path} is a folder of pictures, so it has no column {label!r}. "
            f"To take the names of its subfolders as labels, give --label {SUBFOLDER}."
        )
    path = path.resolve()
    found = _files_in(path)
    names = [name for name in found if name.lower().endswith(SUFFIXES) and not _UNWRITABLE.search(name)]
    others = sorted(set(found) - set(names))
    if not names:
        raise AsklessError(
            f"No file in {path} is a JPEG, PNG, WebP, TIFF, BMP or GIF picture: it has {listing(others, _NAMED)}. "
            "Convert the pictures to one of those formats."
        )
    limits.check_pictures(len(names), str(path))
    columns: dict[str, list[Any]] = {PICTURE: [f"{path.name}/{name}" for name in names]}
    if label is not None:
        columns[SUBFOLDER] = [name.partition("/")[0] if "/" in name else None for name in names]
    notes = []
    if others:
        notes.append(
            f"Left out {counted(len(others), 'file')} of {path.name} that askless does not read as a picture: "
            f"{listing(others, _NAMED)}."
        )
    cells = pd.DataFrame(columns, dtype=TEXT)
    return Table(cells, path.name, notes=tuple(notes), files=PictureFiles.starting_at(path.parent))


def _files_in(folder: Path) -> list[str]:
    """Paths from the folder, without hidden files. A folder that cannot be listed counts as a file."""
    files = []
    closed: list[OSError] = []
    visited = set()
    for place, folders, names in os.walk(folder, onerror=closed.append, followlinks=True):
        visited.add(os.path.realpath(place))
        # A link may lead back to a folder above it.
        unvisited = (name for name in folders if os.path.realpath(Path(place, name)) not in visited)
        folders[:] = sorted(name for name in unvisited if not _SYSTEM_FILES.fullmatch(name))
        within = PurePosixPath(Path(place).relative_to(folder).as_posix())
        files += [str(within / name) for name in names if not _SYSTEM_FILES.fullmatch(name)]
    files += [Path(error.filename).relative_to(folder).as_posix() for error in closed]
    return sorted(files)
