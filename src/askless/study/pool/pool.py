"""The rows of a study: the table that it began with and those added since, as one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from askless.features import Column, read_values, typed
from askless.study.pool.ids import Ids, as_integers
from askless.study.store.settings import Settings
from askless.tables import Table
from askless.tables.cells import TEXT, texts
from askless.tables.files.parquet import ParquetPool, Span

BLOCK_ROWS = 50_000
Rows = TypeVar("Rows", np.ndarray, pd.DataFrame)
Source = Table | ParquetPool


@dataclass(frozen=True, eq=False)
class Part:
    """One table of the pool. If `first_id` is given, its rows are numbered from that."""

    source: Source
    first_id: int | None

    def __len__(self) -> int:
        return len(self.source)

    @property
    def header(self) -> Table:
        return header_of(self.source)

    def column(self, name: Hashable) -> pd.Series:
        """A whole column. Whole numbers in a text file are numbers."""
        name = self.header.find(name)
        cells = self.source.cells[name] if isinstance(self.source, Table) else self.source.column(name)
        return as_integers(cells) if self.header.reading.delimiter else cells

    def ids(self, column: Hashable | None) -> pd.Index:
        if self.first_id is not None:
            return pd.RangeIndex(self.first_id, self.first_id + len(self))
        return self.header.cells.index.to_flat_index() if column is None else pd.Index(self.column(column))

    def place(self, position: int) -> str:
        return self.header.place(position)

    def jobs(self) -> Iterable[Table | Span]:
        """All rows, in pieces to send to workers. A worker reads the blocks of a span from the file for itself."""
        return self.source.spans() if isinstance(self.source, ParquetPool) else self.blocks()

    def blocks(self) -> Iterator[Table]:
        """All rows, in order."""
        if isinstance(source := self.source, ParquetPool):
            return (table for span in source.spans() for table in span)
        starts = range(0, max(len(source), 1), BLOCK_ROWS)
        if len(starts) == 1:
            return iter([source])
        return (source.take(np.arange(start, min(start + BLOCK_ROWS, len(source)))) for start in starts)

    def typed(self, positions: np.ndarray) -> pd.DataFrame:
        """Some rows, with a text file's numbers as numbers."""
        if isinstance(self.source, Table) and len(self) <= BLOCK_ROWS:
            return self._typed.take(positions)
        # The first rows come along, so that a column's type does not depend on the few that were asked for.
        head = np.arange(min(1_000, len(self)) if self.header.reading.delimiter else 0)
        return typed(self.source.take(np.concatenate([head, positions]))).iloc[len(head) :]

    def settled(self, columns: Sequence[Column], note: Callable[[str], None] | None = None) -> Part:
        """With its spelled numbers and dates read at once: a few rows may not show whether 01/02 is in January."""
        if isinstance(table := self.source, Table):
            kinds = dict(zip(table.names, (dtype.kind for dtype in table.cells.dtypes), strict=True))
            measured = (column.name for column in columns if column.needs_all_rows)
            if any(kinds.get(table.get(name), "O") == "O" for name in measured):
                return Part(Table(read_values(table, columns, note), table.source, table.lines), self.first_id)
        return self

    def as_typed(self) -> Part:
        """With a text file's numbers as numbers, for the user's own encoder."""
        return Part(Table(self._typed, self.header.source), self.first_id) if self.header.reading.delimiter else self

    @cached_property
    def _typed(self) -> pd.DataFrame:
        return typed(self.header)


class Pool:
    """Rows go by their position, which never changes. Columns go by the names that the study first knew them by.

    Attributes:
        names: The columns of all parts, without the id and the label column.
        on_disk: Whether a part is read from its file as needed.
    """

    def __init__(self, parts: Sequence[Part], settings: Settings) -> None:
        self.parts = list(parts)
        self.starts = np.cumsum([0, *map(len, parts)])
        self.on_disk = any(isinstance(part.source, ParquetPool) for part in parts)
        self._id, self._id_name = settings.id, settings.id_name
        self._settled: tuple[Sequence[Column], list[Part]] = ([], [])
        self._renamings: list[dict[Hashable, Hashable]] = []
        known = list(settings.names)
        for part in parts:
            theirs = {own: name for name in known if (own := part.header.get(name)) is not None}
            renaming = {own: theirs.get(own, own) for own in part.header.names}
            known = list(dict.fromkeys([*known, *renaming.values()]))
            hidden = {settings.id, settings.label} - {None}
            self._renamings.append({own: name for own, name in renaming.items() if name not in hidden})
        self.names = list(dict.fromkeys(name for renaming in self._renamings for name in renaming.values()))

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def ids(self) -> Ids:
        first, *others = (part.ids(self._id) for part in self.parts)
        if self._id is not None and isinstance(first.dtype, pd.StringDtype):
            others = [pd.Index(pd.array(texts(pd.Series(ids)), dtype=first.dtype)) for ids in others]
        return Ids((first.append(others) if others else first).rename(self._id_name))

    def place(self, position: int) -> str:
        number = int(np.searchsorted(self.starts, position, side="right")) - 1
        return self.parts[number].place(position - self.starts[number])

    def cells(self, positions: np.ndarray) -> pd.DataFrame:
        """The user's exact cells, by id."""
        sources = [part.source for part in self.parts]
        return self._by_id(positions, lambda number, rows: self._named(number, sources[number].take(rows).cells))

    def typed(self, positions: np.ndarray) -> pd.DataFrame:
        """The same, with a text file's numbers as numbers."""
        if self._shown is not None:
            # For the one row of a batch of one, a slice takes a third of the time.
            one = len(positions) == 1
            return self._shown.iloc[positions[0] : positions[0] + 1].copy() if one else self._shown.take(positions)
        frame = self._by_id(positions, lambda number, rows: self._named(number, self.parts[number].typed(rows)))
        return frame.infer_objects() if len(self.parts) > 1 else frame

    def values(self, positions: np.ndarray, columns: Sequence[Column]) -> pd.DataFrame:
        """The used columns, each read as its kind, by id."""
        parts = self.settled(columns)
        return self._by_id(positions, lambda number, rows: read_values(parts[number].source.take(rows), columns))

    def settled(self, columns: Sequence[Column]) -> list[Part]:
        """The parts, such that any few rows read as they would in the whole. `columns` has the first one's spelling."""
        if self._settled[0] != columns:
            self._settled = columns, [self.parts[0], *(part.settled(columns) for part in self.parts[1:])]
        return self._settled[1]

    def gather(self, positions: np.ndarray, fetch: Callable[[int, np.ndarray], Rows]) -> Rows:
        """Call fetch(a part's number, positions in that part) as needed, and join the rows in the order asked for."""
        if len(self.parts) == 1 or not len(positions):
            return fetch(0, positions)
        numbers = np.searchsorted(self.starts, positions, side="right") - 1
        pieces = [fetch(number, positions[numbers == number] - self.starts[number]) for number in np.unique(numbers)]
        order = np.argsort(np.argsort(numbers, kind="stable"))
        if isinstance(pieces[0], np.ndarray):
            return np.concatenate(pieces)[order]
        # Left to itself, pandas would turn one part's whole numbers into another's floats.
        mixed = [
            name for name, dtype in pieces[0].dtypes.items() if any(piece[name].dtype != dtype for piece in pieces)
        ]
        return pd.concat([piece.astype(dict.fromkeys(mixed, object)) for piece in pieces]).take(order)

    def prefetch(self, positions: np.ndarray) -> None:
        """Read now, in one pass over each Parquet pool, rows that will be wanted a few at a time."""
        for part, start in zip(self.parts, self.starts, strict=False):
            if isinstance(part.source, ParquetPool):
                part.source.take(positions[(start <= positions) & (positions < start + len(part))] - start)

    def cell_blocks(self) -> Iterator[pd.DataFrame]:
        """All rows in order. Each column has the same type in every block, so that one file can hold it."""
        found: dict[Hashable, list[Any]] = {name: [] for name in self.names}
        for part, renaming in zip(self.parts, self._renamings, strict=True):
            for own, dtype in part.header.cells.dtypes.items():
                found.get(renaming.get(own), []).append(dtype)
        uneven = (name for name, dtypes in found.items() if dtypes != dtypes[:1] * len(self.parts))
        common = {name: _common_type(found[name]) for name in uneven}
        for number, part in enumerate(self.parts):
            for table in part.blocks():
                cells = self._named(number, table.cells).copy(deep=False)
                for name, dtype in common.items():
                    cells[name] = pd.array(texts(cells[name]), TEXT) if dtype is TEXT else cells[name].astype(dtype)
                yield cells

    @cached_property
    def _shown(self) -> pd.DataFrame | None:
        """The usual pool, ready to take from: picking columns and ids for each question would cost more than it."""
        part = self.parts[0]
        if len(self.parts) > 1 or not isinstance(part.source, Table) or (part.header.reading.delimiter is not None):
            return None
        return self._named(0, part.source.cells).set_axis(self.ids.index)

    def _by_id(self, positions: np.ndarray, fetch: Callable[[int, np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        return self.gather(positions, fetch).set_axis(self.ids.index[positions])

    def _named(self, number: int, cells: pd.DataFrame) -> pd.DataFrame:
        renaming = self._renamings[number]
        if list(renaming) != cells.columns.tolist():
            cells = cells.iloc[:, cells.columns.get_indexer(_labels(list(renaming)))]
        if list(renaming) == self.names:
            return cells
        cells = cells.set_axis(_labels(list(renaming.values())), axis=1)
        absent = [name for name in self.names if name not in cells]
        return cells.reindex(columns=_labels(self.names)).astype(dict.fromkeys(absent, object))


def header_of(source: Source) -> Table:
    """A table that knows the columns."""
    return source if isinstance(source, Table) else source.header


def named_like(source: Source, settings: Settings) -> Source:
    """A table that came without column names, under the study's: all of them, or all but the label, or the features."""
    if isinstance(source, ParquetPool) or source.named:
        return source
    unlabelled = [name for name in settings.names if name != settings.label]
    for names in (settings.names, unlabelled, [column.name for column in settings.columns]):
        if len(names) == len(source.names):
            return replace(source, cells=source.cells.set_axis(_labels(names), axis=1), named=True)
    return source


def _labels(names: list[Hashable]) -> pd.Index:
    return pd.Index(names, tupleize_cols=False)


def _common_type(dtypes: Sequence[Any]) -> Any:
    """One that holds cells of all these types, and gaps."""
    kinds = {dtype.kind for dtype in dtypes}
    if kinds <= set("if"):
        return "Int64" if kinds == {"i"} else "float64"
    common = pd.concat([pd.Series(dtype=dtype) for dtype in dtypes]).dtype
    return common if common.kind == "M" else "boolean" if kinds == {"b"} else TEXT
