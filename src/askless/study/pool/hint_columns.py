"""Reading hints from the cells of a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from askless.hints import NO_HINT, Hints
from askless.study.pool.confidences import WrittenConfidences
from askless.study.pool.parts import Part
from askless.study.pool.pool import Pool
from askless.study.store.classes import Classes
from askless.study.store.settings import HintColumn, Settings
from askless.tables import Table
from askless.tables.cells import distinct_texts, texts


@dataclass(frozen=True, eq=False)
class HintColumns:
    """The columns that hold hints, and the classes that their cells name. It can be pickled and sent to a worker."""

    columns: tuple[HintColumn, ...]
    classes: Classes

    @classmethod
    def of(cls, settings: Settings) -> HintColumns:
        return cls(settings.hint_columns, settings.classes)

    def read(self, table: Table) -> list[Hints]:
        """The hints in a table or a block of one, by position in it. A source whose column it lacks is left out."""
        present = (column for column in self.columns if table.get(column.name) is not None)
        return [_in_part(column, Part(table, None), self.classes) for column in present]


def pool_hints(column: HintColumn, pool: Pool, classes: Classes) -> Hints:
    """One column's hints on the whole pool. Of a Parquet pool, no other column is read."""
    pieces = [_in_part(column, part, classes) for part in pool.parts]
    if len(pieces) == 1:
        return pieces[0]
    return Hints(
        source=column.source,
        rows=np.concatenate([piece.rows + start for piece, start in zip(pieces, pool.starts, strict=False)]),
        codes=np.concatenate([piece.codes for piece in pieces]),
        confidences=np.concatenate([piece.confidences for piece in pieces]),
    )


def distinct_cells(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the distinct ones, and those as text. A gap is the empty text."""
    places, words = distinct_texts(texts(cells))
    return places, words.to_pylist()


def written_confidences(part: Part, name: Hashable | None) -> Iterator[WrittenConfidences]:
    """A column of confidences in blocks. None if the part lacks it."""
    start = 0
    for cells in part.column_blocks(name):
        yield _written(cells, part, start)
        start += len(cells)


def _written(cells: pd.Series, part: Part, start: int) -> WrittenConfidences:
    return WrittenConfidences.read(cells, lambda row: f"in the column {cells.name!r}, in {part.place(start + row)},")


def _in_part(column: HintColumn, part: Part, classes: Classes) -> Hints:
    blocks = (_codes(cells, classes) for cells in part.column_blocks(column.name))
    codes = np.concatenate([np.empty(0, np.int32), *blocks])
    rows = np.flatnonzero(codes != NO_HINT)
    stated = [written.shares(column.in_percent) for written in written_confidences(part, column.confidence)]
    confidences = np.concatenate(stated)[rows] if stated else np.full(len(rows), np.nan)
    return Hints(column.source, rows, codes[rows], confidences)


def _codes(cells: pd.Series, classes: Classes) -> np.ndarray:
    places, words = distinct_cells(cells)
    codes = map(classes.get, words)
    return np.array([NO_HINT if code is None else code for code in codes], np.int32)[places]
