"""A table as bytes and a cell as JSON, each keeping its type, with no pickle."""

from __future__ import annotations

import base64
import datetime
import json
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from askless.tables.cells import TEXT
from askless.tables.pictures.files import PictureFiles
from askless.tables.table import Reading, Table


class _Codec(NamedTuple):
    """How cells of a type that JSON lacks are written and read."""

    cell_type: Any
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


# By the tag that marks such a cell in JSON. A subclass comes before its base.
_CODECS = {
    "float": _Codec(float, repr, float),
    "na": _Codec(type(pd.NA), str, lambda _: pd.NA),
    "timestamp": _Codec(pd.Timestamp | type(pd.NaT), lambda cell: cell.isoformat(), pd.Timestamp),
    "datetime": _Codec(datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": _Codec(datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": _Codec(datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "duration": _Codec(datetime.timedelta, lambda cell: pd.Timedelta(cell).isoformat(), pd.Timedelta),
    "period": _Codec(pd.Period, lambda cell: [str(cell), cell.freqstr], lambda parts: pd.Period(*parts)),
    "interval": _Codec(
        pd.Interval,
        lambda cell: to_json([cell.left, cell.right, cell.closed]),
        lambda parts: pd.Interval(*from_json(parts)),
    ),
    "decimal": _Codec(Decimal, str, Decimal),
    "uuid": _Codec(UUID, str, UUID),
    "bytes": _Codec(bytes, lambda cell: base64.b64encode(cell).decode(), base64.b64decode),
    "tuple": _Codec(tuple, lambda cell: to_json(list(cell)), lambda items: tuple(from_json(items))),
    "dict": _Codec(dict, lambda cell: to_json(list(cell.items())), lambda items: dict(from_json(items))),
}


def to_json(cell: Any) -> Any:
    """A cell, id or name in a form that JSON can hold. An object of a type unknown here is kept as its text."""
    if isinstance(cell, np.datetime64 | np.timedelta64):
        cell = pd.Series([cell]).iloc[0]
    elif isinstance(cell, np.generic | np.ndarray):
        cell = cell.tolist()
    if cell is None or isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    if isinstance(cell, list):
        return [to_json(item) for item in cell]
    for tag, codec in _CODECS.items():
        if isinstance(cell, codec.cell_type):
            return {tag: codec.write(cell)}
    return str(cell)


def from_json(value: Any) -> Any:
    """The reverse of `to_json`."""
    if isinstance(value, dict):
        ((tag, content),) = value.items()
        return _CODECS[tag].read(content)
    return [from_json(item) for item in value] if isinstance(value, list) else value


def reading_to_json(reading: Reading) -> dict[str, Any]:
    return {
        "sheet": reading.sheet,
        "header": reading.header,
        "delimiter": reading.delimiter,
        "decimal": reading.decimal,
        "dates": reading.dates,
    }


def reading_from_json(stored: dict[str, Any]) -> Reading:
    return Reading(
        sheet=stored["sheet"],
        header=stored["header"],
        delimiter=stored["delimiter"],
        decimal=stored["decimal"],
        dates=stored["dates"],
    )


def table_to_bytes(table: Table) -> bytes:
    """A Parquet file of the cells, then the index, then the lines, under the names 0, 1, 2 and so on."""
    index = table.cells.index
    is_range = isinstance(index, pd.RangeIndex)
    columns = [cells for _, cells in table.cells.items()]
    if not is_range:
        columns += [index.get_level_values(level) for level in range(index.nlevels)]
    if table.lines is not None:
        columns.append(table.lines)
    packed = [_pack(pd.Series(cells).reset_index(drop=True)) for cells in columns]
    metadata = {
        "names": to_json(table.names),
        "index": to_json(list(index.names)),
        "range": [index.start, index.stop, index.step] if is_range else None,
        "packing": [packing for _, packing in packed],
        "source": table.source,
        "named": table.named,
        "reading": reading_to_json(table.reading),
        "notes": table.notes,
        "files": table.files.to_json(),
        "types": base64.b64encode(pa.schema(table.types.items()).serialize()).decode(),
    }
    frame = pd.DataFrame({str(number): cells for number, (cells, _) in enumerate(packed)}, copy=False)
    arrow = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    sink = pa.BufferOutputStream()
    arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {b"askless": json.dumps(metadata)})
    pq.write_table(arrow, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return sink.getvalue().to_pybytes()


def table_from_bytes(data: bytes) -> Table:
    arrow = pq.ParquetFile(pa.BufferReader(data)).read()
    metadata = json.loads(arrow.schema.metadata[b"askless"])
    stored = zip(arrow.to_pandas().items(), metadata["packing"], strict=True)
    columns = [_unpack(cells, packing) for (_, cells), packing in stored]
    names = from_json(metadata["names"])
    levels = from_json(metadata["index"])
    frame = pd.DataFrame(dict(enumerate(columns[: len(names)])), copy=False)
    rest = columns[len(names) :]
    if metadata["range"]:
        frame.index = pd.RangeIndex(*metadata["range"], name=levels[0])
    else:
        index = rest[: len(levels)]
        rest = rest[len(levels) :]
        frame.index = pd.MultiIndex.from_arrays(index) if len(levels) > 1 else pd.Index(index[0])
        frame.index.names = levels
    frame.columns = pd.Index(names, tupleize_cols=False)
    lines = rest[0].to_numpy() if rest else None
    reading = reading_from_json(metadata["reading"])
    files = PictureFiles.from_json(metadata["files"]) if "files" in metadata else PictureFiles()
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata["types"]))) if "types" in metadata else []
    types = {field.name: field.type for field in schema}
    return Table(frame, metadata["source"], lines, metadata["named"], reading, tuple(metadata["notes"]), files, types)


def _pack(cells: pd.Series) -> tuple[pd.Series, dict[str, Any]]:
    """The column in a form that Parquet gives back unchanged, and what is needed to undo that."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes, {"levels": to_json(list(cells.cat.categories)), "ordered": bool(cells.cat.ordered)}
    if isinstance(cells.dtype, pd.SparseDtype):
        return _pack(cells.sparse.to_dense())
    if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=False) == "string":
        return cells, {"as": "object"}
    if cells.dtype == object and _holds_float_arrays(cells):
        return cells, {"as": "object"}
    if cells.dtype == object and _holds_float_lists(cells):
        return cells, {"as": "lists"}
    if cells.dtype == object or cells.dtype.kind == "c":
        return pd.Series([json.dumps(to_json(cell)) for cell in cells], dtype=object), {"as": "json"}
    if cells.dtype.kind == "M":  # Parquet has no unit of seconds.
        return cells, {"as": str(cells.dtype)}
    return cells, {}


def _holds_float_arrays(cells: pd.Series) -> bool:
    """Whether the cells are embeddings, which as JSON would take many times the room and the time."""
    filled = [cell for cell in cells if cell is not None]
    if not all(isinstance(cell, np.ndarray) and cell.ndim == 1 for cell in filled):
        return False
    return {cell.dtype for cell in filled} in ({np.dtype(np.float32)}, {np.dtype(np.float64)})


def _holds_float_lists(cells: pd.Series) -> bool:
    filled = [cell for cell in cells if cell is not None]
    return bool(filled) and all(type(cell) is list and set(map(type, cell)) == {float} for cell in filled)


def _unpack(cells: pd.Series, packing: dict[str, Any]) -> pd.Series:
    if "levels" in packing:
        return pd.Series(pd.Categorical.from_codes(cells, from_json(packing["levels"]), packing["ordered"]))
    if packing.get("as") == "json":
        return pd.Series(from_json(json.loads(f"[{','.join(cells)}]")), dtype=object)
    if packing.get("as") == "lists":
        return cells.map(np.ndarray.tolist, na_action="ignore")
    if not packing:
        return cells.astype(TEXT) if cells.dtype == object else cells  # pandas 2 gives text back as objects
    return cells.astype(packing["as"]) if str(cells.dtype) != packing["as"] else cells
