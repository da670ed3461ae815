"""Frames, arrays and Arrow tables as pandas frames of plain types."""

from __future__ import annotations

import datetime
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.errors import AsklessError
from askless.tables.cells import TEXT


def copied_frame(source: Any) -> tuple[pd.DataFrame, bool]:
    """A frame of our own, so that neither side sees the other's later changes, and whether it has column names."""
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(source).copy()
        frame.columns = frame.columns.to_flat_index()
        return _with_arrow_types(frame), True
    if type(source).__module__.startswith("polars"):  # Polars is no dependency, so it cannot be imported.
        source = source.to_frame() if hasattr(source, "to_frame") else source
        return frame_from_arrow(source.lazy().collect().to_arrow()), True
    if isinstance(source, pa.Table | pa.RecordBatch):
        return frame_from_arrow(source), True
    if isinstance(source, np.ndarray | list | tuple | Mapping):
        try:
            frame = pd.DataFrame(source, copy=True)
        except ValueError as error:
            raise AsklessError(f"This is not a table of rows and columns ({error}). Give two dimensions.") from None
        return _with_arrow_types(frame), not isinstance(frame.columns, pd.RangeIndex)
    raise AsklessError(
        f"A table cannot be a {type(source).__name__}. Give a file's path, a pandas or Polars frame, or a NumPy array."
    )


def frame_from_arrow(arrow: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """The frame that pandas would make, except that whole numbers and yes/no keep their type beside a gap."""
    names = []
    columns = []
    for name, cells in zip(arrow.column_names, arrow.columns, strict=True):
        if name.startswith("__index_level_"):  # What pandas saves of an index that has no name.
            continue
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.dictionary(pa.int32(), _one_string_type(cells.type.value_type)))
        cells = cells.cast(_one_string_type(cells.type))
        pandas_type = _nullable_type if cells.null_count else {pa.large_string(): TEXT}.get
        names.append(name)
        columns.append(cells.to_pandas(types_mapper=pandas_type).array)
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis=1)  # Names may repeat.


def lost_types(schema: pa.Schema) -> dict[Hashable, pa.DataType]:
    """The types that `frame_from_arrow` turns into objects, of which a few rows may not show the type."""
    tests = (pa.types.is_decimal, pa.types.is_date, pa.types.is_time)
    return {field.name: field.type for field in schema if any(test(field.type) for test in tests)}


def typed_column(cells: list[Any]) -> pd.Series:
    """Python's values under their own type, if they have just one. None is a gap."""
    types = set(map(type, cells))
    has_gaps = type(None) in types
    types.discard(type(None))
    if types <= {str}:
        return pd.Series(cells, dtype=TEXT)
    if int in types and any(type(cell) is int and abs(cell) >= 2**63 for cell in cells):
        return pd.Series([None if cell is None else str(cell) for cell in cells], dtype=TEXT)
    if types == {int}:
        return pd.Series(cells, dtype="Int64" if has_gaps else "int64")
    if types == {bool}:
        return pd.Series(cells, dtype="boolean" if has_gaps else "bool")
    if types in ({float}, {int, float}):
        return pd.Series(cells, dtype=float)
    if types <= {datetime.date, datetime.datetime}:
        return pd.Series(np.array(cells, "datetime64[us]"))
    if types == {datetime.timedelta}:
        return pd.Series(np.array(cells, "timedelta64[us]"))
    if datetime.timedelta in types:
        cells = [str(cell) if type(cell) is datetime.timedelta else cell for cell in cells]
    return pd.Series(cells, dtype=object)


def _one_string_type(arrow_type: pa.DataType) -> pa.DataType:
    return pa.large_string() if arrow_type in (pa.string(), pa.string_view()) else arrow_type


def _nullable_type(arrow_type: pa.DataType) -> Any:
    if pa.types.is_integer(arrow_type):
        return pd.api.types.pandas_dtype(str(arrow_type).replace("u", "U").replace("int", "Int"))
    return {pa.bool_(): pd.BooleanDtype(), pa.large_string(): TEXT}.get(arrow_type)


def _with_arrow_types(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame`, changed in place to types that Arrow has."""
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.SparseDtype):
            frame.isetitem(position, frame.iloc[:, position].sparse.to_dense())
        elif isinstance(dtype, np.dtype) and (dtype == np.longdouble or not dtype.isnative):
            plain = float if dtype == np.longdouble else dtype.newbyteorder("=")
            frame.isetitem(position, frame.iloc[:, position].astype(plain))
    return frame
