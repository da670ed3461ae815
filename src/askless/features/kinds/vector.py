"""Ready-made embeddings: a column whose cells are lists of numbers of one length, or a column for each dimension."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from askless import limits
from askless.errors import AsklessError
from askless.features.column import Column, LeftOut, Values
from askless.features.sample import ColumnSample
from askless.features.source import Source
from askless.progress import Progress
from askless.tables.cells import GAPS, is_gap, matches, texts
from askless.wording import counted

# Set by judgement, not by a tuning run.
_SPELLED_LIST = r"^\s*\[\s*([-+.\de]+[\s,]+){7}"  # In text, a shorter list such as [0, 10] is more likely a category.
_GLANCE_LISTS = 20
_MIN_DIMENSIONS = 32  # Of an embedding.
_MEASURED_ROWS = 1_000
_LENGTH_TOLERANCE = 0.05  # The spread of such an embedding's row lengths, as a share of a column's typical spread.


@dataclass(frozen=True)
class VectorColumn(Column):
    """Lists of numbers. Its values are rows by numbers, with NaN throughout for a gap.

    Attributes:
        length: How many numbers each cell lists.
    """

    kind: str = "vector"
    length: int = 0

    is_multidimensional: ClassVar[bool] = True

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        if not _is_nested(sample.cells):
            return None
        lengths = _lengths(sample.cells)
        if len(lengths) == 1 and lengths[0] > 0:
            return cls(sample.name)
        return LeftOut(sample.name, "nested")

    def described(self, sample: ColumnSample, source: Source) -> Column:
        length = next(iter(_lengths(sample.cells)), 0)
        limits.check_columns(length, f"the vectors of {self.name!r}")
        column = replace(self, note=f"{length:,} numbers", length=length)
        column.read(self.name, source)  # So that a row of another length is refused now.
        return column

    def read(self, name: Hashable, source: Source) -> np.ndarray:
        table = source.table
        vectors = np.full((len(table), self.length), np.nan)
        for position, vector in enumerate(map(_vector, table.cells[name])):
            if vector is None:
                continue
            if len(vector) != self.length or not self.length:
                raise AsklessError(
                    f"The column {name!r} should list {self.length or 'the same count of'} numbers in each cell, but "
                    f"does not in {table.place(position)}. "
                    "Give every row a whole vector from the same model, or ignore the column."
                )
            vectors[position] = vector
        return vectors

    def for_frame(self, values: np.ndarray) -> list[np.ndarray]:
        return list(values)

    def encoder(self, values: np.ndarray, seed: int, progress: Progress) -> VectorEncoder:
        return VectorEncoder(values)

    def display(self, values: Any) -> list[str]:
        """Only the length: a vector means nothing to a person, and would push the other cells out of sight."""
        return ["" if np.isnan(vector).all() else counted(len(vector), "number") for vector in values]

    def _own_json(self) -> dict[str, Any]:
        return {"length": self.length}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return {"length": stored["length"]}


class VectorEncoder:
    """Centres the vectors, and divides all by one spread, which keeps distances in proportion. A gap is the centre."""

    def __init__(self, vectors: np.ndarray) -> None:
        complete = vectors[np.isfinite(vectors).all(axis=1)]
        self.suffixes = [f" ({number + 1})" for number in range(vectors.shape[1])]
        self._centre = complete.mean(axis=0) if len(complete) else 0
        spread = (complete - self._centre).std() if len(complete) else 0
        self._spread = spread or 1
        is_embedding = len(self.suffixes) >= _MIN_DIMENSIONS and _rows_have_one_length(list(complete.T))
        self.embedding_sizes = [len(self.suffixes)] if is_embedding else []

    def write(self, vectors: np.ndarray, out: np.ndarray) -> None:
        out[:] = np.nan_to_num((vectors - self._centre) / self._spread, posinf=0, neginf=0).T


def embeddings_across_columns(read: Sequence[tuple[Column, Values]]) -> Iterator[list[int]]:
    """The positions of columns, such as e1 to e384, whose rows all have one length, as measurements never do."""
    families: dict[str, list[int]] = {}
    for position, (column, _) in enumerate(read):
        if column.is_quantity:
            stem = re.sub(r"\d+", "", str(column.name))
            families.setdefault(stem, []).append(position)
    for family in families.values():
        if len(family) >= _MIN_DIMENSIONS and _rows_have_one_length([read[position][1] for position in family]):
            yield family


def _rows_have_one_length(columns: list[np.ndarray]) -> bool:
    rows = np.array([values[:_MEASURED_ROWS] for values in columns]).T
    rows = rows[(np.abs(rows) < 1e100).all(axis=1)]  # Without gaps, and numbers whose squares would overflow.
    if len(rows) <= 2:
        return False
    # Rows that differ little from each other have much the same length too, so the measure is relative.
    typical_spread = np.sqrt(rows.var(axis=0).mean())
    return bool(np.linalg.norm(rows, axis=1).std() < _LENGTH_TOLERANCE * typical_spread)


def _is_nested(cells: pd.Series) -> bool:
    """Whether cells are lists, records or bytes, or long lists of numbers in brackets."""
    untyped = cells.dtype == object or isinstance(cells.dtype, pd.ArrowDtype)
    if untyped and any(isinstance(cell, list | dict | np.ndarray | bytes) for cell in cells):
        return True
    if cells.dtype.kind != "O":
        return False
    first = cells.dropna().iloc[:_GLANCE_LISTS]
    return bool(matches(texts(first), _SPELLED_LIST).sum() > len(first) / 2)


def _lengths(cells: pd.Series) -> list[int]:
    """The distinct lengths of the cells' lists, commonest first. A cell that is no list of numbers has length 0."""
    lengths = Counter(len(vector) for vector in map(_vector, cells) if vector is not None)
    return [length for length, _ in lengths.most_common()]


def _vector(cell: Any) -> np.ndarray | None:
    """A cell's numbers: None for a gap or an empty list, and an empty array for what is no list of numbers."""
    if isinstance(cell, str):
        text = cell.strip()
        if text.lower() in GAPS:
            return None
        cell = text.strip("[]").replace(",", " ").split()
    if is_gap(cell):
        return None
    try:
        vector = np.array(cell, float)
    except (TypeError, ValueError):
        return np.empty(0)
    if vector.ndim != 1:
        return np.empty(0)
    return vector if vector.size else None
