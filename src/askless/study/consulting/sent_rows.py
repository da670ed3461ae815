"""What a language model is sent of a row. Nothing else of the table leaves the machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.features import Column
from askless.limits import check_sent_columns
from askless.llm.prompt import Row
from askless.study.pool import pictures
from askless.study.pool.columns import AS_IT_IS
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.tables.cells import cell_text
from askless.tables.pictures.picture import UnusablePicture

PICTURE_SIDE = 768  # pixels, at most. A round figure that bounds a picture's tokens, not tuned.
_WRITTEN_KINDS = ("number", "category", "date", "text")


def sent_columns(settings: Settings, with_pictures: bool) -> list[Column]:
    """The used ones that a model can read. One that is used only as it is may hold ids or the names of files."""
    kinds = (*_WRITTEN_KINDS, "picture") if with_pictures else _WRITTEN_KINDS
    columns = [column for column in settings.used if column.kind in kinds and column.note != AS_IT_IS]
    if not columns:
        raise AsklessError(
            f"The study uses no column that a language model can be sent, of the kinds {', '.join(kinds)}. "
            "In Python, `consult` also takes a function of your own, which is given every used column."
        )
    check_sent_columns(len(columns))
    return columns


def sent_rows(
    pool: Pool, positions: np.ndarray, settings: Settings, columns: Sequence[Column]
) -> Iterator[tuple[Any, Row]]:
    """Each row with its id, but for one that has nothing to send. A picture is drawn anew, without its metadata."""
    cells = pool.cells(positions)
    written = [column.name for column in columns if column.kind in _WRITTEN_KINDS]
    texts = {str(name): list(map(cell_text, cells[name])) for name in written}
    files = pictures.of_rows(pool, positions, replace(settings, columns=list(columns)))
    for place, id in enumerate(cells.index.tolist()):
        jpegs = {}
        for name, picture in files.iloc[place].dropna().items():
            with suppress(UnusablePicture):  # The study names such files, in `status` and `picture_faults`.
                jpegs[str(name)] = picture.as_jpeg(PICTURE_SIDE).data
        row = Row({name: column[place] for name, column in texts.items()}, jpegs)
        if jpegs or any(row.cells.values()):
            yield id, row
