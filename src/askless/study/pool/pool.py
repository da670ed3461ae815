"""The rows of a study: the table that it began with and those added since, as one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.features import Column, read_values
from askless.study.pool.ids import Ids
from askless.study.pool.parts import Part, column_index
from askless.study.store.settings import Settings
from askless.tables import Table
from askless.tables.cells import TEXT, texts
from askless.tables.files.parquet import ParquetPool

Block = TypeVar("Block", np.ndarray, pd.DataFrame)


class Pool:
    """Rows go by their position, which never changes. Columns go by the names that the study first knew them by.

    Attributes:
        names: The columns of all parts, without the id and the label column.
        on_disk: Whether a part is read from its file as needed.
    """

    def __init__(self, parts: Sequence[Part], settings: Settings) -> None:
        self.parts = list(parts)
        self.starts = np.cumsum([0, *map(len, parts)])
        self.on_disk = any(isinstance(part.table, ParquetPool) for part in parts)
        self._id = settings.id
        self._id_name = settings.id_name
        self._settled: tuple[Sequence[Column], list[Part]] = ([], [])
        self._renamings = _renamings(parts, settings)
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
        tables = [part.table for part in self.parts]
        return self._by_id(positions, lambda number, rows: self._named(number, tables[number].take(rows).cells))

    def typed(self, positions: np.ndarray) -> pd.DataFrame:
        """The user's cells, by id, with a text file's numbers as numbers."""
        if self._shown is not None:
            # For the one row of a batch of one, a slice takes a third of the time.
            one = len(positions) == 1
            return self._shown.iloc[positions[0] : positions[0] + 1].copy() if one else self._shown.take(positions)
        frame = self._by_id(positions, lambda number, rows: self._named(number, self.parts[number].typed(rows)))
        return frame.infer_objects() if len(self.parts) > 1 else frame

    def values(self, positions: np.ndarray, columns: Sequence[Column]) -> pd.DataFrame:
        """The used columns, each read as its kind, by id."""
        parts = self.settled(columns)
        return self._by_id(positions, lambda number, rows: read_values(parts[number].table.take(rows), columns))

    def settled(self, columns: Sequence[Column]) -> list[Part]:
        """The parts, such that any few rows read as they would in the whole. `columns` has the first one's spelling."""
        if self._settled[0] != columns:
            self._settled = columns, [self.parts[0], *(part.settled(columns) for part in self.parts[1:])]
        return self._settled[1]

    def gather(self, positions: np.ndarray, fetch: Callable[[int, np.ndarray], Block]) -> Block:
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
            if isinstance(part.table, ParquetPool):
                part.table.take(positions[(start <= positions) & (positions < start + len(part))] - start)

    def cell_blocks(self) -> Iterator[pd.DataFrame]:
        """All rows in order. Each column has the same type in every block, so that one file can hold it."""
        found: dict[Hashable, list[Any]] = {name: [] for name in self.names}
        for part, renaming in zip(self.parts, self._renamings, strict=True):
            for own, dtype in part.header.cells.dtypes.items():
                found.get(renaming.get(own), []).append(dtype)
        uneven = (name for name, dtypes in found.items() if dtypes != dtypes[:1] * len(self.parts))
        common = {name: _common_type(found[name]) for name in uneven}
        common |= self._source_types()
        for number, part in enumerate(self.parts):
            for table in part.blocks():
                cells = self._named(number, table.cells).copy(deep=False)
                for name, dtype in common.items():
                    cells[name] = pd.array(texts(cells[name]), TEXT) if dtype is TEXT else cells[name].astype(dtype)
                yield cells

    def _source_types(self) -> dict[Hashable, pd.ArrowDtype]:
        """For columns such as decimals, whose cells do not show it, the type that holds them in every part."""
        schemas = [
            pa.schema((str(renaming[own]), kind) for own, kind in part.header.types.items() if own in renaming)
            for part, renaming in zip(self.parts, self._renamings, strict=True)
        ]
        types = {}
        for name in schemas[0].names:
            with suppress(KeyError, pa.ArrowTypeError):  # A part has it as text, or under a type that does not mix.
                fields = [pa.schema([schema.field(name)]) for schema in schemas]
                types[name] = pd.ArrowDtype(pa.unify_schemas(fields, promote_options="permissive").types[0])
        return {name: dtype for name, dtype in types.items() if name in self.names}

    def column_blocks(self, name: Hashable) -> Iterator[pd.Series]:
        """One column of all rows in order, without reading the others. A part that lacks it has gaps."""
        for part, renaming in zip(self.parts, self._renamings, strict=True):
            own = {known: own for own, known in renaming.items()}.get(name)
            if own is None:
                yield pd.Series(np.nan, pd.RangeIndex(len(part)))
            elif isinstance(part.table, ParquetPool):
                yield from part.table.column_blocks(own)
            else:
                yield part.table.cells[own]

    @cached_property
    def _shown(self) -> pd.DataFrame | None:
        """The usual pool, ready to take from: picking columns and ids for each question would cost more than it."""
        part = self.parts[0]
        if len(self.parts) > 1 or not isinstance(part.table, Table) or (part.header.reading.delimiter is not None):
            return None
        return self._named(0, part.table.cells).set_axis(self.ids.index)

    def _by_id(self, positions: np.ndarray, fetch: Callable[[int, np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        return self.gather(positions, fetch).set_axis(self.ids.index[positions])

    def _named(self, number: int, cells: pd.DataFrame) -> pd.DataFrame:
        renaming = self._renamings[number]
        if list(renaming) != cells.columns.tolist():
            cells = cells.iloc[:, cells.columns.get_indexer(column_index(list(renaming)))]
        if list(renaming) == self.names:
            return cells
        cells = cells.set_axis(column_index(list(renaming.values())), axis=1)
        absent = [name for name in self.names if name not in cells]
        return cells.reindex(columns=column_index(self.names)).astype(dict.fromkeys(absent, object))


def _renamings(parts: Sequence[Part], settings: Settings) -> list[dict[Hashable, Hashable]]:
    """For each part, the name that the study first knew each of its columns by, without the id and the label."""
    hidden = {settings.id, settings.label} - {None}
    known = list(settings.names)
    renamings = []
    for part in parts:
        known_as = {part.header.get(name): name for name in known}
        renaming = {own: known_as.get(own, own) for own in part.header.names}
        known = list(dict.fromkeys([*known, *renaming.values()]))
        renamings.append({own: name for own, name in renaming.items() if name not in hidden})
    return renamings


def _common_type(dtypes: Sequence[Any]) -> Any:
    """One that holds cells of all these types, and gaps."""
    kinds = {dtype.kind for dtype in dtypes}
    if kinds <= set("if"):
        return "Int64" if kinds == {"i"} else "float64"
    common = pd.concat([pd.Series(dtype=dtype) for dtype in dtypes]).dtype
    if common.kind == "M":
        return common
    return "boolean" if kinds == {"b"} else TEXT
