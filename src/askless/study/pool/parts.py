"""One table of the pool, whether it is in memory or stays in its Parquet file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from askless.features import Column, read_values, typed
from askless.numerics.rows import row_blocks
from askless.study.pool.ids import as_integers
from askless.tables import Table
from askless.tables.files.parquet import ParquetPool, Span

BLOCK_ROWS = 50_000  # Rows handled at once. It bounds memory, and is not tuned.
AnyTable = Table | ParquetPool


@dataclass(frozen=True, eq=False)
class Part:
    """One table of the pool. If `first_id` is given, its rows are numbered from that."""

    table: AnyTable
    first_id: int | None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def header(self) -> Table:
        return header_of(self.table)

    def column(self, name: Hashable) -> pd.Series:
        """A whole column. Whole numbers in a text file are numbers."""
        name = self.header.find(name)
        cells = self.table.cells[name] if isinstance(self.table, Table) else self.table.column(name)
        return as_integers(cells) if self.header.reading.delimiter else cells

    def column_blocks(self, name: Hashable | None) -> Iterator[pd.Series]:
        """One column's cells in order, without reading the others. There are none if the part lacks the column."""
        own = None if name is None else self.header.get(name)
        if own is None:
            return iter(())
        return iter([self.table.cells[own]]) if isinstance(self.table, Table) else self.table.column_blocks(own)

    def ids(self, column: Hashable | None) -> pd.Index:
        if self.first_id is not None:
            return pd.RangeIndex(self.first_id, self.first_id + len(self))
        return self.header.cells.index.to_flat_index() if column is None else pd.Index(self.column(column))

    def place(self, position: int) -> str:
        return self.header.place(position)

    def jobs(self) -> Iterable[Table | Span]:
        """All rows, in pieces to send to workers. A worker reads the blocks of a span from the file for itself."""
        return self.table.spans() if isinstance(self.table, ParquetPool) else self.blocks()

    def blocks(self) -> Iterator[Table]:
        """All rows, in order."""
        table = self.table
        if isinstance(table, ParquetPool):
            return (block for span in table.spans() for block in span)
        if len(table) <= BLOCK_ROWS:
            return iter([table])
        return (table.take(np.arange(rows.start, rows.stop)) for rows in row_blocks(len(table), BLOCK_ROWS))

    def typed(self, positions: np.ndarray) -> pd.DataFrame:
        """Some rows, with a text file's numbers as numbers."""
        if isinstance(self.table, Table) and len(self) <= BLOCK_ROWS:
            return self._typed.take(positions)
        # The first rows come along, so that a column's type does not depend on the few that were asked for.
        head = np.arange(min(1_000, len(self)) if self.header.reading.delimiter else 0)
        return typed(self.table.take(np.concatenate([head, positions]))).iloc[len(head) :]

    def settled(self, columns: Sequence[Column], note: Callable[[str], None] | None = None) -> Part:
        """With its spelled numbers and dates read at once: a few rows may not show whether 01/02 is in January."""
        table = self.table
        if isinstance(table, Table):
            kinds = dict(zip(table.names, (dtype.kind for dtype in table.cells.dtypes), strict=True))
            measured = (column.name for column in columns if column.needs_all_rows)
            if any(kinds.get(table.get(name), "O") == "O" for name in measured):
                values = read_values(table, columns, note)
                others = table.drop(table.find(name) for name in values.columns)  # They may hold hints.
                return Part(Table(pd.concat([values, others.cells], axis=1), table.source, table.lines), self.first_id)
        return self

    def as_typed(self) -> Part:
        """With a text file's numbers as numbers, for the user's own encoder."""
        if not self.header.reading.delimiter:
            return self
        return Part(Table(self._typed, self.header.source, files=self.header.files), self.first_id)

    @cached_property
    def _typed(self) -> pd.DataFrame:
        return typed(self.header)


def header_of(table: AnyTable) -> Table:
    """A table that knows the columns."""
    return table if isinstance(table, Table) else table.header


def column_index(names: list[Hashable]) -> pd.Index:
    """Column names as an index, in which a tuple stays one name."""
    return pd.Index(names, tupleize_cols=False)
