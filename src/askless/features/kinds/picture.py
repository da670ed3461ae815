"""Columns whose cells are the paths of pictures."""

from __future__ import annotations

import logging
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column, LeftOut
from askless.features.pretrained import download
from askless.features.pretrained.pictures import DEFAULT_MODEL, checked_name, picture_model
from askless.features.sample import ColumnSample
from askless.features.source import Source
from askless.progress import Progress, silent
from askless.tables.cells import GAPS, cell_text, matches
from askless.tables.pictures.picture import SUFFIXES, Picture, UnusablePicture
from askless.wording import counted

NOT_FOUND = "names of pictures, but none was found"  # begins the note of such a column, which is left out
_PICTURE_NAME = rf"(?i)({'|'.join(map(re.escape, SUFFIXES))})\s*$"
_NAMED_FAULTS = 10

_log = logging.getLogger("askless")
_reported: set[tuple[str, str]] = set()  # the files and faults that this process has warned of


@dataclass(frozen=True)
class PictureColumn(Column):
    """Paths of pictures. Its values are `Picture` objects, with None for a gap. Only their pixels are learned from.

    Attributes:
        picture_model: The model that embeds them: a name on the Hub with its commit, or a folder's full path.
            None stands for the default one.
    """

    kind: str = "picture"
    picture_model: str | None = None

    is_multidimensional: ClassVar[bool] = True

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        if sample.cells.dtype.kind != "O":
            return None
        is_picture = matches(sample.some_texts, _PICTURE_NAME)
        if not is_picture.any():
            return None
        filled = sum(map(_is_filled, sample.some_texts.to_pylist()))
        return cls(sample.name) if is_picture.sum() > filled / 2 else None

    def described(self, sample: ColumnSample, source: Source) -> Column:
        """Without their files the cells are only names, which may well hold the class."""
        files = source.table.files
        if files.look_for(path_cells(sample.cells)):
            return self
        return LeftOut(self.name, "identifier", f"{NOT_FOUND} from {Path(files.folder).absolute()}")

    def read(self, name: Hashable, source: Source) -> np.ndarray:
        table = source.table
        pictures = np.full(len(table), None, object)
        for position, cell in enumerate(table.cells[name]):
            if isinstance(cell, Picture):
                pictures[position] = cell
            elif _is_filled(cell):
                pictures[position] = table.files.picture(cell_text(cell))
        return pictures

    def encoder(self, values: np.ndarray, seed: int, progress: Progress) -> PictureEncoder:
        check_any_usable(self.name, values)
        return PictureEncoder(self.picture_model or checked_name(DEFAULT_MODEL), progress)

    @property
    def is_slow_to_encode(self) -> bool:
        return True

    @property
    def recipe(self) -> tuple[Hashable, ...]:
        return *super().recipe, self.picture_model

    @property
    def summary(self) -> str:
        return f"embedded by {download.short_name(self.picture_model)}" if self.picture_model else self.note

    def _own_json(self) -> dict[str, Any]:
        return {"picture_model": self.picture_model}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return {"picture_model": stored["picture_model"]}


class PictureEncoder:
    """Each picture's vector, at unit length. A row with no usable picture has zeros, and its file is warned of."""

    def __init__(self, model: str, progress: Progress) -> None:
        self._model = model
        self._progress = progress
        self.suffixes = [f" (picture {number + 1})" for number in range(picture_model(model).size)]
        self.embedding_sizes = [len(self.suffixes) // 2] * 2

    def write(self, pictures: np.ndarray, out: np.ndarray) -> None:
        rows = [row for row, picture in enumerate(pictures) if picture is not None]
        vectors = picture_model(self._model).embed(list(pictures[rows]), self._progress)
        faults = {}
        for row, vector in zip(rows, vectors, strict=True):
            if isinstance(vector, UnusablePicture):
                faults[str(pictures[row])] = str(vector)
            else:
                out[:, row] = vector
        unreported = {path: fault for path, fault in faults.items() if (path, fault) not in _reported}
        if unreported:
            _reported.update(unreported.items())
            _log.warning(fault_remark(unreported))

    def __getstate__(self) -> dict[str, Any]:
        """A copy that is saved, or sent to a worker, has nobody to report to."""
        return vars(self) | {"_progress": silent}


def path_cells(cells: pd.Series) -> list[str]:
    """The cells that name a file, as text."""
    return [cell_text(cell) for cell in cells if _is_filled(cell)]


def check_any_usable(column: Hashable, values: Iterable[Picture | None]) -> None:
    """One unusable file costs its row. If all are, the folder has gone, and every decision would be a guess."""
    pictures = [picture for picture in values if picture is not None]
    if pictures and all(picture.fault for picture in pictures):
        raise AsklessError(
            f"No picture in the column {column!r} can be used: {pictures[0]} {pictures[0].fault}, for one. "
            "If the pictures have moved, put them back or beside the study."
        )


def fault_remark(faults: Mapping[str, str]) -> str:
    """Names the first few files, given what is wrong with each."""
    named = [f"{path} {fault}" for path, fault in list(faults.items())[:_NAMED_FAULTS]]
    others = f"; and {len(faults) - len(named):,} more" if len(faults) > len(named) else ""
    return f"{counted(len(faults), 'picture')} cannot be used: {'; '.join(named)}{others}."


def _is_filled(cell: Any) -> bool:
    return cell_text(cell).strip().lower() not in GAPS
