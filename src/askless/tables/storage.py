"""A table as bytes and a cell as JSON, each keeping its type, with no pickle."""

from __future__ import annotations

import base64
import datetime
import json
import math
from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from askless.tables.cells import TEXT
from askless.tables.table import Reading, Table

# For each type that JSON lacks: its tag, and the ways there and back. A subclass comes before its base.
_TAGGED: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, repr, float),
    "na": (type(pd.NA), str, lambda _: pd.NA),
    "timestamp": (pd.Timestamp | type(pd.NaT), lambda cell: cell.isoformat(), pd.Timestamp),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "duration": (datetime.timedelta, lambda cell: pd.Timedelta(cell).isoformat(), pd.Timedelta),
    "period": (pd.Period, lambda cell: [str(cell), cell.freqstr], lambda parts: pd.Period(*parts)),
    "interval": (
        pd.Interval,
        lambda cell: to_json([cell.left, cell.right, cell.closed]),
        lambda parts: pd.Interval(*from_json(parts)),
    ),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "bytes": (bytes, lambda cell: base64.b64encode(cell).decode(), base64.b64decode),
    "tuple": (tuple, lambda cell: to_json(list(cell)), lambda items: tuple(from_json(items))),
    "dict": (dict, lambda cell: to_json(list(cell.items())), lambda items: dict(from_json(items))),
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
    return next(({tag: write(cell)} for tag, (kind, write, _) in _TAGGED.items() if isinstance(cell, kind)), str(cell))


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((tag, content),) = value.items()
        return _TAGGED[tag][2](content)
    return [from_json(item) for item in value] if isinstance(value, list) else value


def table_to_bytes(table: Table) -> bytes:
    """A Parquet file of the cells, then the index, then the lines, under the names 0, 1, 2 and so on."""
    index = table.cells.index
    counted = isinstance(index, pd.RangeIndex)
    columns = [cells for _, cells in table.cells.items()]
    columns += [] if counted else [index.get_level_values(level) for level in range(index.nlevels)]
    columns += [] if table.lines is None else [table.lines]
    packed = [_pack(pd.Series(cells).reset_index(drop=True)) for cells in columns]
    about = {
        "names": to_json(table.names),
        "index": to_json(list(index.names)),
        "range": [index.start, index.stop, index.step] if counted else None,
        "packing": [packing for _, packing in packed],
        "source": table.source,
        "named": table.named,
        "reading": asdict(table.reading),
        "notes": table.notes,
    }
    frame = pd.DataFrame({str(number): cells for number, (cells, _) in enumerate(packed)}, copy=False)
    arrow = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    sink = pa.BufferOutputStream()
    arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {b"askless": json.dumps(about)})
    pq.write_table(arrow, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return sink.getvalue().to_pybytes()


def table_from_bytes(data: bytes) -> Table:
    arrow = pq.ParquetFile(pa.BufferReader(data)).read()
    about = json.loads(arrow.schema.metadata[b"askless"])
    stored = zip(arrow.to_pandas().items(), about["packing"], strict=True)
    columns = [_unpack(cells, packing) for (_, cells), packing in stored]
    names, levels = from_json(about["names"]), from_json(about["index"])
    frame, rest = pd.DataFrame(dict(enumerate(columns[: len(names)])), copy=False), columns[len(names) :]
    if about["range"]:
        frame.index = pd.RangeIndex(*about["range"], name=levels[0])
    else:
        index, rest = rest[: len(levels)], rest[len(levels) :]
        frame.index = pd.MultiIndex.from_arrays(index) if len(levels) > 1 else pd.Index(index[0])
        frame.index.names = levels
    frame.columns = pd.Index(names, tupleize_cols=False)
    lines = rest[0].to_numpy() if rest else None
    return Table(frame, about["source"], lines, about["named"], Reading(**about["reading"]), tuple(about["notes"]))


def _pack(cells: pd.Series) -> tuple[pd.Series, dict[str, Any]]:
    """The column in a form that Parquet gives back unchanged, and what is needed to undo that."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes, {"levels": to_json(list(cells.cat.categories)), "ordered": bool(cells.cat.ordered)}
    if isinstance(cells.dtype, pd.SparseDtype):
        return _pack(cells.sparse.to_dense())
    if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=False) == "string":
        return cells, {"as": "object"}
    if cells.dtype == object and (kind := _vector_type(cells)):
        return cells, {"as": kind}
    if cells.dtype == object or cells.dtype.kind == "c":
        return pd.Series([json.dumps(to_json(cell)) for cell in cells], dtype=object), {"as": "json"}
    return cells, {"as": str(cells.dtype)} if cells.dtype.kind == "M" else {}


def _vector_type(cells: pd.Series) -> str | None:
    """How to restore a column of embeddings, which as JSON would take many times the room and the time."""
    filled = [cell for cell in cells if cell is not None]
    if filled and all(isinstance(cell, np.ndarray) and cell.ndim == 1 and cell.dtype.kind == "f" for cell in filled):
        return "object" if len({cell.dtype for cell in filled}) == 1 and filled[0].itemsize in (4, 8) else None
    return (
        "lists" if filled and all(type(cell) is list and set(map(type, cell)) == {float} for cell in filled) else None
    )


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
