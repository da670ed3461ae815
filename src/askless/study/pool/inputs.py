"""What a model reads of the pool's rows, or of another table's: features, and beside them terms and hints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from askless.features.embedded import EmbeddedColumn
from askless.features.kinds.text import plain_texts
from askless.features.values import column_values
from askless.hints import Hints
from askless.models.informed.inputs import Inputs, RowHints
from askless.numerics.row_memo import SparseRow, sparse_rows, stacked
from askless.study.pool.features import UNLABELLED_ROWS, Features
from askless.study.pool.raw_cells import RawCells
from askless.tables import Table

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True, eq=False)
class PoolInputs:
    """The inputs of the pool's rows, by position.

    Attributes:
        embedded: The columns that the model reads as embeddings.
        hints: Those of every source.
    """

    features: Features
    embedded: Sequence[EmbeddedColumn] = ()
    hints: Sequence[Hints] = ()

    @property
    def ordinary(self) -> np.ndarray:
        """The features that are not read as embeddings."""
        is_ordinary = np.ones(self.features.width, bool)
        for column in self.embedded:
            is_ordinary[column.span] = False
        return np.flatnonzero(is_ordinary)

    @property
    def ordinary_groups(self) -> np.ndarray | None:
        """For each of those, a number for the column that it came from. None where that is not known."""
        groups = self.features.encoder.groups_
        return None if groups is None else groups[self.ordinary]

    def at(self, positions: np.ndarray, features: np.ndarray | None = None) -> Inputs:
        """`features` are those of these rows, where the caller has them already."""
        features = self.features.at(positions) if features is None else features
        terms = {column.origin: self._terms(column, positions) for column in self.embedded if column.text}
        return Inputs(features, terms, _by_source(self.hints, positions), self.features.raw_cells(positions))

    @property
    def unlabelled(self) -> Inputs:
        """The same uniform sample in every round, without terms and hints."""
        sample = self.features.sample[:UNLABELLED_ROWS]
        return Inputs(self.features.unlabelled, cells=self.features.raw_cells(sample))

    def _terms(self, column: EmbeddedColumn, positions: np.ndarray) -> sparse.csr_array:
        text = column.text
        assert text is not None
        tables = [part.table for part in self.features.parts]

        def documents_of(number: int, rows: np.ndarray) -> np.ndarray:
            return np.array(_documents(column, tables[number].take(rows)), object)

        def weighed(places: np.ndarray) -> list[SparseRow]:
            return sparse_rows(text.terms(self.features.pool.gather(positions[places], documents_of).tolist()))

        return stacked(self.features.terms[column.origin].get(positions, weighed), len(text.vocabulary))


def table_inputs(
    table: Table, features: np.ndarray, embedded: Sequence[EmbeddedColumn], hints: Sequence[Hints], raw: RawCells | None
) -> Inputs:
    """The inputs of all rows of a table, given their features, and the hints by position in it."""
    terms = {column.origin: column.text.terms(_documents(column, table)) for column in embedded if column.text}
    return Inputs(features, terms, _by_source(hints, np.arange(len(table))), raw and raw.read(table))


def _documents(column: EmbeddedColumn, table: Table) -> list[str]:
    ((_, cells),) = column_values(table, [column.column])
    return plain_texts(cells)


def _by_source(hints: Sequence[Hints], positions: np.ndarray) -> dict[str, RowHints]:
    return {one.source: RowHints(*one.at(positions)) for one in hints}
