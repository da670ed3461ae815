"""A Parquet file or folder that is too large to load, read a block at a time."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from askless import limits
from askless.errors import AsklessError
from askless.progress import Progress
from askless.tables.files.read import frame_from_arrow, index_counters
from askless.tables.table import Reading, Table

LARGE = 2**28  # bytes once loaded, past which a table stays in its file
BLOCK_BYTES = 2**24
_SPAN_BLOCKS = 2  # a span, which is one job for a worker, has at least this many blocks where the file allows
_REMEMBERED_BYTES = 2**27
_STRIPES, _STRIPE_BYTES = 64, 4096


@dataclass(frozen=True, eq=False)
class Span:
    """Consecutive row groups of one file. It is small, so a worker can be sent it and read the rows for itself.

    Attributes:
        start: The position of its first row in the pool.
        constants: The columns that the file's folders give, as in `year=2024/`.
        counters: The start and step of an index that pandas saved as a note rather than as a column.
    """

    file: Path
    groups: list[int]
    start: int
    rows: int
    block_rows: int
    schema: pa.Schema
    constants: dict[str, Any]
    counters: dict[str, tuple[int, int]]
    reading: Reading

    def __iter__(self) -> Iterator[Table]:
        for start, block in self.blocks():
            yield Table(frame_from_arrow(block), self.file.name, np.arange(len(block)) + start + 1, True, self.reading)

    def blocks(self, names: Sequence[str] | None = None) -> Iterator[tuple[int, pa.Table]]:
        """Each block with the position of its first row."""
        schema, start = pa.schema([self.schema.field(name) for name in names or self.schema.names]), self.start
        # With a buffer, pages are read as they are needed, so a huge row group costs no more memory than a small one.
        buffer = max(BLOCK_BYTES // len(schema) // 16, 2**12)
        with _explaining(self.file), pq.ParquetFile(self.file, buffer_size=buffer, pre_buffer=False) as file:
            stored = [name for name in schema.names if name not in self.constants and name not in self.counters]
            for batch in file.iter_batches(self.block_rows, self.groups, stored):
                columns = [self._column(name, batch, start) for name in schema.names]
                yield start, pa.table(columns, names=schema.names).cast(schema)
                start += len(batch)

    def _column(self, name: str, batch: pa.RecordBatch, start: int) -> pa.Array:
        if name in self.counters:
            first, step = self.counters[name]
            return pa.array(first + step * np.arange(start, start + len(batch)))
        return pa.repeat(self.constants[name], len(batch)) if name in self.constants else batch[name]


class ParquetPool:
    """The rows of a file, or of a folder's files in the order of their names.

    Attributes:
        header: A table with its columns and no rows.
        size: About how many bytes it would take in memory.
    """

    def __init__(self, path: Path, reading: Reading | None = None, progress: Progress | None = None) -> None:
        import pyarrow.dataset as ds  # slow to load, and only needed here

        self.path, self._progress = path.resolve(), progress
        with _explaining(path):
            dataset = ds.dataset(self.path, format="parquet", partitioning="hive" if path.is_dir() else None)
            limits.check_columns(len(dataset.schema), path.name)
            fragments = sorted(dataset.get_fragments(), key=lambda fragment: fragment.path)
            self._files = [Path(fragment.path) for fragment in fragments]
            self._stamps = self._stamp()
            groups = [[group.num_rows for group in fragment.row_groups] for fragment in fragments]
            stored = sum(group.total_byte_size for fragment in fragments for group in fragment.row_groups)
        self._rows, schema = sum(map(sum, groups)), dataset.schema
        self.size = max(stored, 8 * self._rows * len(schema))
        counters = index_counters(schema, self._rows)
        schema = pa.schema([*schema, *((name, pa.int64()) for name in counters)])
        self._remembered, self._positions = schema.empty_table(), pd.Index([], dtype=np.int64)
        self._lock = threading.Lock()
        reading = Reading(decimal=reading.decimal, dates=reading.dates) if reading else Reading()
        self.header = Table(frame_from_arrow(self._remembered), path.name, reading=reading)
        block_rows = int(np.clip(BLOCK_BYTES * self._rows // max(self.size, 1), 1_000, 100_000))
        self._spans: list[Span] = []
        start = 0
        for file, fragment, sizes in zip(self._files, fragments, groups, strict=True):
            constants = ds.get_partition_keys(fragment.partition_expression)
            for run, rows in _runs(sizes, _SPAN_BLOCKS * block_rows):
                self._spans.append(Span(file, run, start, rows, block_rows, schema, constants, counters, reading))
                start += rows

    def __len__(self) -> int:
        return self._rows

    @cached_property
    def fingerprint(self) -> str:
        """A hash of each file's size, of its footer, which describes every row group, and of stripes throughout it."""
        digest = hashlib.sha256()
        for path, (size, _) in zip(self._files, self._stamps, strict=True):
            with _explaining(path), path.open("rb") as file:
                digest.update(f"{path.relative_to(self.path).as_posix()}\0{size}\0".encode(errors="surrogateescape"))
                for stripe in range(_STRIPES):
                    file.seek(size * stripe // _STRIPES)
                    digest.update(file.read(_STRIPE_BYTES))
                file.seek(size - 8)
                file.seek(size - 8 - int.from_bytes(file.read(4), "little"))
                digest.update(file.read())
        return digest.hexdigest()

    def spans(self) -> list[Span]:
        with _explaining(self.path):
            if self._stamp() != self._stamps:
                raise changed(self.path)
        return self._spans

    def column(self, name: Hashable) -> pd.Series:
        blocks = [block for span in self.spans() for _, block in span.blocks([str(name)])]
        return frame_from_arrow(pa.concat_tables(blocks))[name]

    def take(self, positions: np.ndarray) -> Table:
        """Some rows. Recent ones are remembered, because fetching scattered rows takes a pass over the file."""
        with self._lock:
            if len(missing := np.setdiff1d(positions, self._positions)):
                fetched = self._fetch(missing)
                if self._remembered.nbytes > _REMEMBERED_BYTES:
                    kept = np.flatnonzero(self._positions.isin(positions))
                    self._remembered, self._positions = self._remembered.take(kept), self._positions[kept]
                self._remembered = pa.concat_tables([self._remembered, *fetched]).combine_chunks()
                self._positions = self._positions.append(pd.Index(missing))
            rows = self._remembered.take(self._positions.get_indexer(positions))
        return Table(frame_from_arrow(rows), self.header.source, positions + 1, reading=self.header.reading)

    def _fetch(self, positions: np.ndarray) -> list[pa.Table]:
        found = []
        for span in self.spans():
            first, last = np.searchsorted(positions, [span.start, span.start + span.rows])
            for start, block in span.blocks() if first < last else ():
                low, high = np.searchsorted(positions, [start, start + len(block)])
                found.append(block.take(positions[low:high] - start))
                if self._progress:
                    self._progress(f"Reading {self.path.name}", int(high), len(positions))
                if high == last:
                    break
        return found

    def _stamp(self) -> list[tuple[int, int]]:
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, self._files)]


def large_parquet(path: Path, reading: Reading | None, progress: Progress | None) -> ParquetPool | None:
    """The pool at `path`, if that is Parquet and too large to load."""
    if path.is_dir() or (path.is_file() and path.suffix.lower() in (".parquet", ".pq", ".parq")):
        pool = ParquetPool(path, reading, progress)
        return pool if pool.size > LARGE else None
    return None


def changed(path: Path) -> AsklessError:
    return AsklessError(
        f"{path} has changed since the study began, so labels could land on the wrong rows. "
        "Restore it. To bring in more rows, put them in a new file and add that."
    )


def _runs(sizes: Sequence[int], least: int) -> Iterator[tuple[list[int], int]]:
    """Consecutive row groups that hold `least` rows together, and how many they hold."""
    run, rows = list[int](), 0
    for group, size in enumerate(sizes):
        run, rows = [*run, group], rows + size
        if rows >= least or (rows and group == len(sizes) - 1):
            yield run, rows
            run, rows = [], 0


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise AsklessError(
            f"Cannot read {path} as Parquet ({error}). Give whole files with the same columns, or export them again."
        ) from None
