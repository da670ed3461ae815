"""A file that comes back from a person, read in bounded memory if it is a large export."""

from __future__ import annotations

import csv
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from askless.errors import AsklessError
from askless.exchange.export_columns import FileKind, kind_of
from askless.tables import Reading, Table, read_table
from askless.tables.cells import TEXT, unescape_formulas
from askless.tables.files.decoding import ENCODING_ADVICE
from askless.tables.files.frames import frame_from_arrow
from askless.tables.files.parquet import ParquetPool

# A text file up to this size is loaded whole. Not tuned: it is some ten thousand rows, more than people read through.
LOADED_BYTES = 4 * 2**20
_BLOCK_BYTES = 2**21  # Arrow reads up to 32 blocks ahead. A file with a longer line than this is loaded whole.
_EXPORTS = (FileKind.MARKED_EXPORT, FileKind.UNMARKED_EXPORT)

Result = TypeVar("Result")


class ReturnedFile(Protocol):
    """A table on disk, whose lines go by their position.

    Attributes:
        header: A table with the file's columns, and with its rows too if it is a LoadedFile.
    """

    path: Path
    header: Table

    def blocks(self, names: Sequence[Hashable]) -> Iterator[pd.DataFrame]:
        """Some columns of all lines, in order. The index is each line's position among them."""

    def take(self, positions: np.ndarray) -> Table:
        """All columns of the lines at these positions, which ascend."""


class LoadedFile:
    """Any table that `read_table` can read. Whatever a spreadsheet saved is small enough for this."""

    def __init__(self, path: Path, reading: Reading | None, wanted: Iterable[Hashable]) -> None:
        self.path = path
        self.header = read_table(path, reading, escaped=True, wanted=wanted)

    def blocks(self, names: Sequence[Hashable]) -> Iterator[pd.DataFrame]:
        yield self.header.cells[list(dict.fromkeys(names))].reset_index(drop=True)

    def take(self, positions: np.ndarray) -> Table:
        return self.header.take(positions)


class _ParquetFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._pool = ParquetPool(path)
        self.header = self._pool.header

    def blocks(self, names: Sequence[Hashable]) -> Iterator[pd.DataFrame]:
        wanted = [str(name) for name in dict.fromkeys(names)]
        for span in self._pool.spans():
            for start, block in span.blocks(wanted):
                yield frame_from_arrow(block).set_axis(pd.RangeIndex(start, start + len(block)))

    def take(self, positions: np.ndarray) -> Table:
        return self._pool.take(positions)


class _PlainTextFile:
    """UTF-8 with the header on the first line and commas or tabs, as askless writes it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
        with path.open(encoding="utf-8-sig", newline="") as file:
            written = next(csv.reader(file, delimiter=self._delimiter, strict=True))
        names = unescape_formulas(pa.array(written, pa.large_string())).to_pylist()
        self.header = Table(pd.DataFrame(columns=names, dtype=TEXT), path.name)

    def blocks(self, names: Sequence[Hashable]) -> Iterator[pd.DataFrame]:
        start = 0
        for batch in self._batches(list(dict.fromkeys(names))):
            yield _as_frame(batch).set_axis(pd.RangeIndex(start, start + len(batch)))
            start += len(batch)

    def take(self, positions: np.ndarray) -> Table:
        found = [self.header.cells]
        start = 0
        for batch in self._batches(self.header.names) if len(positions) else ():
            first, last = np.searchsorted(positions, [start, start + len(batch)])
            if first < last:
                found.append(_as_frame(batch.take(positions[first:last] - start)))
            if last == len(positions):
                break
            start += len(batch)
        spreadsheet_rows = positions + 2  # they count from 1, and the header is the first
        return Table(pd.concat(found, ignore_index=True), self.path.name, spreadsheet_rows)

    def _batches(self, names: list[Hashable]) -> Iterator[pa.RecordBatch]:
        with pyarrow.csv.open_csv(
            self.path,
            pyarrow.csv.ReadOptions(column_names=self.header.names, skip_rows_after_names=1, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        ) as reader:
            yield from reader


def examine(
    path: Path, reading: Reading | None, wanted: Iterable[Hashable], work: Callable[[ReturnedFile], Result]
) -> Result:
    """What `work` makes of the file. It must change nothing, because it may be called a second time."""
    try:
        streamed = _streamed(path) if reading in (None, Reading()) else None
        if streamed is not None and streamed.header.cells.columns.is_unique and kind_of(streamed.header) in _EXPORTS:
            return work(streamed)
    except (UnicodeDecodeError, csv.Error, pa.ArrowInvalid):
        pass  # It was saved again in another form. The full reader knows those, and names the line of any fault.
    loaded = LoadedFile(path, reading, wanted)
    try:
        return work(loaded)
    except AsklessError as error:
        guesses = [note for note in loaded.header.notes if note.endswith(ENCODING_ADVICE)]
        if not guesses:
            raise
        raise AsklessError(f"{error} {guesses[0]}") from None  # Misread letters match no row and no class.


def _streamed(path: Path) -> ReturnedFile | None:
    if not path.is_file():
        return None
    if path.suffix.lower() == ".parquet":
        return _ParquetFile(path)
    if path.suffix.lower() in (".csv", ".tsv") and path.stat().st_size > LOADED_BYTES:
        return _PlainTextFile(path)
    return None


def _as_frame(batch: pa.RecordBatch) -> pd.DataFrame:
    columns = zip(batch.column_names, batch.columns, strict=True)
    return pd.DataFrame({name: pd.array(unescape_formulas(cells), dtype=TEXT) for name, cells in columns})
