"""Any file, frame or array as a Table."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askless import limits
from askless.errors import AsklessError
from askless.tables.cells import TEXT, texts
from askless.tables.files.csv import read_delimited
from askless.tables.files.workbook_read import WORKBOOK_SIGNATURES, read_workbook
from askless.tables.table import Reading, Table, distinct_names, name_key


def read_table(
    source: Any,
    reading: Reading | None = None,
    *,
    escaped: bool | Callable[[Table], bool] = False,
    wanted: Iterable[Any] = (),
) -> Table:
    """Read a text file, a workbook, a Parquet file, a pandas, Polars or Arrow table, or an array.

    Args:
        reading: Options for a file that is ambiguous.
        escaped: The file came from askless, so an apostrophe before a formula is ours and not the user's.
        wanted: Column names that the caller expects. They help to find the sheet and the header.
    """
    if isinstance(source, Table):
        return source
    try:
        return _read(source, reading or Reading(), escaped, wanted)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeEncodeError) as error:
        raise AsklessError(
            f"A column holds values that cannot be read ({error}). Convert it to plain numbers or text, or drop it."
        ) from None


def _read(source: Any, reading: Reading, escaped: bool | Callable[[Table], bool], wanted: Iterable[Any]) -> Table:
    if isinstance(source, str | os.PathLike):
        table = _read_file(Path(source), reading, escaped, {name_key(name) for name in wanted if name is not None})
    else:
        frame, named = _frame(source)
        table = Table(frame, named=named, reading=replace(reading, delimiter=None))
    if not table.names:
        raise AsklessError(f"There are no columns in {table.title}. Give a table with some.")
    limits.check_columns(table.cells.shape[1], table.title)
    if not table.cells.columns.is_unique:
        table = replace(table, cells=table.cells.set_axis(distinct_names(table.names), axis=1))
    _check_cells(table)
    return table


def frame_from_arrow(arrow: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """As pandas would convert it, but whole numbers and yes/no keep their type beside a gap."""
    columns = {}
    for position, (name, cells) in enumerate(zip(arrow.column_names, arrow.columns, strict=True)):
        if name.startswith("__index_level_"):  # what pandas saves of an index that has no name
            continue
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.dictionary(pa.int32(), _plain_type(cells.type.value_type)))
        cells = cells.cast(_plain_type(cells.type))
        columns[position] = cells.to_pandas(
            types_mapper=_nullable if cells.null_count else {pa.large_string(): TEXT}.get
        )
    frame = pd.DataFrame({position: cells.array for position, cells in columns.items()}, copy=False)
    return frame.set_axis([arrow.column_names[position] for position in columns], axis=1)


def index_counters(schema: pa.Schema, rows: int) -> dict[str, tuple[int, int]]:
    """The start and step of evenly spaced ids, which pandas saves in Parquet as a note and not as a column."""
    notes = [index for index in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(index, dict)]
    return {
        str(note["name"]): (note["start"], note["step"])
        for note in notes
        if note["name"] not in (None, *schema.names) and len(range(note["start"], note["stop"], note["step"])) == rows
    }


def _plain_type(kind: pa.DataType) -> pa.DataType:
    return pa.large_string() if kind in (pa.string(), pa.string_view()) else kind


def _nullable(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind):
        return pd.api.types.pandas_dtype(str(kind).replace("u", "U").replace("int", "Int"))
    return {pa.bool_(): pd.BooleanDtype(), pa.large_string(): TEXT}.get(kind)


def _read_file(path: Path, reading: Reading, escaped: bool | Callable[[Table], bool], wanted: set[str]) -> Table:
    try:
        data = None if path.is_dir() else path.read_bytes()
    except OSError as error:
        raise AsklessError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from None
    # The content decides, not the extension: exports named .xls are often text.
    if data is None or data.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        return Table(_read_parquet(path, data), path.name, reading=replace(reading, delimiter=None))
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(data, path.name, reading, wanted)
    return read_delimited(data, path.name, reading, wanted, escaped)


def _read_parquet(path: Path, data: bytes | None) -> pd.DataFrame:
    try:
        file = pq.ParquetDataset(path) if data is None else pq.ParquetFile(pa.BufferReader(data))
        limits.check_columns(len(file.schema if data is None else file.schema_arrow), path.name)
        arrow = file.read()
    except (pa.ArrowException, OSError) as error:
        raise AsklessError(
            f"Cannot read {path} as Parquet ({error}). Give a whole table, or export it again."
        ) from None
    if not arrow.num_columns:
        raise AsklessError(f"There is no Parquet table in {path}. Give a file, or a folder of Parquet files.")
    counters = index_counters(arrow.schema, len(arrow))
    ids = {name: start + step * np.arange(len(arrow)) for name, (start, step) in counters.items()}
    return frame_from_arrow(arrow).assign(**ids)


def _frame(source: Any) -> tuple[pd.DataFrame, bool]:
    """A frame of our own, so that neither side sees the other's later changes, and whether it has column names."""
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(source).copy()
        frame.columns = frame.columns.to_flat_index()
        return _plainly_typed(frame), True
    if type(source).__module__.startswith("polars"):
        source = source.to_frame() if hasattr(source, "to_frame") else source
        return frame_from_arrow(source.lazy().collect().to_arrow()), True
    if isinstance(source, pa.Table | pa.RecordBatch):
        return frame_from_arrow(source), True
    if isinstance(source, np.ndarray | list | tuple | Mapping):
        try:
            frame = pd.DataFrame(source, copy=True)
        except ValueError as error:
            raise AsklessError(f"This is not a table of rows and columns ({error}). Give two dimensions.") from None
        return _plainly_typed(frame), not isinstance(frame.columns, pd.RangeIndex)
    raise AsklessError(
        f"A table cannot be a {type(source).__name__}. Give a file's path, a pandas or Polars frame, or a NumPy array."
    )


def _plainly_typed(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame`, changed in place to types that Arrow has."""
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.SparseDtype):
            frame.isetitem(position, frame.iloc[:, position].sparse.to_dense())
        elif isinstance(dtype, np.dtype) and (dtype == np.longdouble or not dtype.isnative):
            plain = float if dtype == np.longdouble else dtype.newbyteorder("=")
            frame.isetitem(position, frame.iloc[:, position].astype(plain))
    return frame


def _check_cells(table: Table) -> None:
    for _, cells in table.cells.select_dtypes(exclude=["number", "bool", "datetime", "category"]).items():
        words = texts(
            cells.map(lambda cell: cell if isinstance(cell, str) else None) if cells.dtype == object else cells
        )
        if (pc.max(pc.binary_length(words)).as_py() or 0) > limits.CELL_CHARACTERS:
            too_long = pc.index(pc.greater(pc.utf8_length(words), limits.CELL_CHARACTERS), True).as_py()
            if too_long >= 0:
                raise limits.long_cell(table.place(too_long))
