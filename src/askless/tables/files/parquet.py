"""Reading a Parquet file or folder: whole, or a block at a time if it is too large to load."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from askless import limits
from askless.errors import AsklessError
from askless.progress import Progress, silent
from askless.tables.files.frames import frame_from_arrow, lost_types
from askless.tables.files.parquet_layout import open_parquet, read_layout
from askless.tables.files.several import PARQUET_SUFFIXES, files_in
from askless.tables.table import Reading, Table

PARQUET_SIGNATURE = b"PAR1"

# These bound the memory. They are round figures, not tuned; benchmarks/large.py measures the result.
LARGE = 2**28  # Bytes once loaded, past which a table stays in its file.
BLOCK_BYTES = 2**24
_MIN_BLOCK_ROWS = 1_000
_MAX_BLOCK_ROWS = 100_000
_SPAN_BLOCKS = 2  # A span, which is one job for a worker, has at least this many blocks where the file allows.
_REMEMBERED_BYTES = 2**27

# Studies store the fingerprint that these give, so they never change.
_STRIPES = 64
_STRIPE_BYTES = 4096


def read_parquet(data: bytes, source: str, reading: Reading) -> Table:
    """All of a file."""
    with _explaining_failure(source):
        file = open_parquet(pa.BufferReader(data))
        limits.check_columns(len(file.schema_arrow), source)
        arrow = file.read()
    counters = _index_counters(arrow.schema, len(arrow))
    ids = {name: start + step * np.arange(len(arrow)) for name, (start, step) in counters.items()}
    return Table(frame_from_arrow(arrow).assign(**ids), source, reading=reading, types=lost_types(arrow.schema))


def read_parquet_folder(path: Path, reading: Reading) -> Table:
    """All of a folder. What the names of its subfolders give is a category."""
    pool = ParquetPool(path)
    if not pool.header.names:
        raise AsklessError(f"There is no Parquet table in {path}. Give a file, or a folder of tables or pictures.")
    blocks = [block for span in pool.spans() for _, block in span.blocks()]
    cells = frame_from_arrow(pa.concat_tables(blocks)) if blocks else pool.header.cells
    partitions = {name for span in pool.spans() for name in span.constants}
    return replace(pool.header, cells=cells.astype(dict.fromkeys(partitions, "category")), reading=reading)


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
            row_numbers = np.arange(len(block)) + start + 1
            yield Table(frame_from_arrow(block), self.file.name, row_numbers, reading=self.reading)

    def blocks(self, names: Sequence[str] | None = None) -> Iterator[tuple[int, pa.Table]]:
        """Each block with the position of its first row."""
        schema = pa.schema([self.schema.field(name) for name in names or self.schema.names])
        start = self.start
        # With a buffer, pages are read as they are needed, so a huge row group costs no more memory than a small one.
        buffer = max(BLOCK_BYTES // len(schema) // 16, 2**12)
        with _explaining_failure(self.file), open_parquet(self.file, buffer_size=buffer, pre_buffer=False) as file:
            stored = set(file.schema_arrow.names) - set(self.constants)
            for batch in file.iter_batches(self.block_rows, self.groups, [n for n in schema.names if n in stored]):
                columns = [self._column(name, batch, start) for name in schema.names]
                yield start, pa.table(columns, names=schema.names).cast(schema)
                start += len(batch)

    def _column(self, name: str, batch: pa.RecordBatch, start: int) -> pa.Array:
        if name in self.counters:
            first, step = self.counters[name]
            return pa.array(first + step * np.arange(start, start + len(batch)))
        if name in self.constants:
            return pa.repeat(self.constants[name], len(batch))
        return batch[name] if name in batch.column_names else pa.nulls(len(batch))


class ParquetPool:
    """The rows of a file, or of a folder's files in the order of their names.

    Attributes:
        header: A table with its columns and no rows.
        size: About how many bytes it would take in memory.
    """

    def __init__(self, path: Path, reading: Reading | None = None, progress: Progress | None = None) -> None:
        import pyarrow.dataset as ds  # slow to load, and only needed here

        self.path = path.resolve()
        self._progress = progress or silent
        with _explaining_failure(path):
            names = ds.dataset(self.path, schema=pa.schema([]), format="parquet").files
            self._files = [Path(name) for name in sorted(names)]
            self._stamps = self._stamp()
            layout = read_layout(self.path, self._files)
        limits.check_columns(len(layout.schema), path.name)
        self._rows = sum(map(sum, layout.group_rows))
        self.size = layout.size
        counters = _index_counters(layout.schema, self._rows)
        schema = pa.schema([*layout.schema, *((name, pa.int64()) for name in counters)])
        self._remembered = schema.empty_table()
        self._remembered_positions = pd.Index([], dtype=np.int64)
        self._lock = threading.Lock()
        reading = Reading(decimal=reading.decimal, dates=reading.dates) if reading else Reading()
        cells = frame_from_arrow(self._remembered)
        self.header = Table(cells, path.name, reading=reading, notes=layout.notes, types=lost_types(schema))
        block_rows = int(np.clip(BLOCK_BYTES * self._rows // max(self.size, 1), _MIN_BLOCK_ROWS, _MAX_BLOCK_ROWS))
        self._spans: list[Span] = []
        start = 0
        for file, constants, sizes in zip(self._files, layout.constants, layout.group_rows, strict=True):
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
            with _explaining_failure(path), path.open("rb") as file:
                digest.update(f"{path.relative_to(self.path).as_posix()}\0{size}\0".encode(errors="surrogateescape"))
                for stripe in range(_STRIPES):
                    file.seek(size * stripe // _STRIPES)
                    digest.update(file.read(_STRIPE_BYTES))
                file.seek(size - 8)  # A file ends in its footer's length and the signature, of 4 bytes each.
                footer_bytes = int.from_bytes(file.read(4), "little")
                file.seek(size - 8 - footer_bytes)
                digest.update(file.read())
        return digest.hexdigest()

    def spans(self) -> list[Span]:
        with _explaining_failure(self.path):
            if self._stamp() != self._stamps:
                raise changed(self.path)
        return self._spans

    def column(self, name: Hashable) -> pd.Series:
        blocks = [block for span in self.spans() for _, block in span.blocks([str(name)])]
        return frame_from_arrow(pa.concat_tables(blocks))[name]

    def column_blocks(self, name: Hashable) -> Iterator[pd.Series]:
        return (frame_from_arrow(block)[name] for span in self.spans() for _, block in span.blocks([str(name)]))

    def take(self, positions: np.ndarray) -> Table:
        """Some rows. Recent ones are remembered, because fetching scattered rows takes a pass over the file."""
        with self._lock:
            missing = np.unique(positions[self._remembered_positions.get_indexer(positions) < 0])
            if len(missing):
                fetched = self._fetch(missing)
                if self._remembered.nbytes > _REMEMBERED_BYTES:
                    self._forget_all_but(positions)
                self._remembered = pa.concat_tables([self._remembered, *fetched]).combine_chunks()
                self._remembered_positions = self._remembered_positions.append(pd.Index(missing))
            rows = self._remembered.take(self._remembered_positions.get_indexer(positions))
        return Table(frame_from_arrow(rows), self.header.source, positions + 1, reading=self.header.reading)

    def _forget_all_but(self, positions: np.ndarray) -> None:
        kept = np.flatnonzero(self._remembered_positions.isin(positions))
        self._remembered = self._remembered.take(kept)
        self._remembered_positions = self._remembered_positions[kept]

    def _fetch(self, positions: np.ndarray) -> list[pa.Table]:
        found = []
        for span in self.spans():
            first, last = np.searchsorted(positions, [span.start, span.start + span.rows])
            if first == last:
                continue
            for start, block in span.blocks():
                low, high = np.searchsorted(positions, [start, start + len(block)])
                found.append(block.take(positions[low:high] - start))
                self._progress(f"Reading {self.path.name}", int(high), len(positions))
                if high == last:
                    break
        return found

    def _stamp(self) -> list[tuple[int, int]]:
        """Each file's size and the time of its last change."""
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, self._files)]


def large_parquet(path: Path, reading: Reading | None, progress: Progress | None) -> ParquetPool | None:
    """The pool at `path`, if that is Parquet and too large to load."""
    is_folder = path.is_dir() and not files_in(path)
    if is_folder or (path.is_file() and path.suffix.lower() in PARQUET_SUFFIXES):
        pool = ParquetPool(path, reading, progress)
        return pool if pool.size > LARGE else None
    return None


def changed(path: Path) -> AsklessError:
    return AsklessError(
        f"{path} has changed since the study began, so labels could land on the wrong rows. "
        "Restore it. To bring in more rows, put them in a new file and add that."
    )


def _runs(sizes: Sequence[int], min_rows: int) -> Iterator[tuple[list[int], int]]:
    """Consecutive row groups that hold `min_rows` rows together, and how many they hold."""
    run: list[int] = []
    rows = 0
    for group, size in enumerate(sizes):
        run.append(group)
        rows += size
        if rows >= min_rows:
            yield run, rows
            run = []
            rows = 0
    if rows:
        yield run, rows


def _index_counters(schema: pa.Schema, rows: int) -> dict[str, tuple[int, int]]:
    """The start and step of evenly spaced ids, which pandas saves in Parquet as a note and not as a column."""
    counters = {}
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        is_named_range = isinstance(index, dict) and index["name"] not in (None, *schema.names)
        if is_named_range and len(range(index["start"], index["stop"], index["step"])) == rows:
            counters[str(index["name"])] = (index["start"], index["step"])
    return counters


@contextmanager
def _explaining_failure(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise AsklessError(
            f"Cannot read {path} as Parquet ({error}). Give whole files whose types agree, or export them again."
        ) from None
