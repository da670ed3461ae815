"""What the files of a Parquet table hold, going by their footers: the columns of them all, and the size in memory."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askless.wording import listing

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_MEASURED_GROUPS = 16  # Row groups, evenly spread, whose repeated texts are measured. A bound on the time.
_SHORT_TEXT_BYTES = 64  # Where no text is longer, the first rows of a group speak for it. A round figure.
_MEASURED_ROWS = 2**11  # At a time.


class Layout(NamedTuple):
    """The files of one table.

    Attributes:
        schema: Every column that any file has, under a type that holds all its values.
        group_rows: For each file, the number of rows in each row group.
        constants: For each file, the columns that its folders give, as in `year=2024/`.
        size: About how many bytes the table takes in memory.
    """

    schema: pa.Schema
    group_rows: list[list[int]]
    constants: list[dict[str, Any]]
    size: int
    notes: tuple[str, ...]


def open_parquet(source: Any, **options: Any) -> pq.ParquetFile:
    # In nanoseconds, which is the default, a date such as 9999-12-31 wraps round.
    return pq.ParquetFile(source, coerce_int96_timestamp_unit="us", **options)


def read_layout(root: Path, files: Sequence[Path]) -> Layout:
    schemas = []
    group_rows = []
    stored_bytes = 0
    for path in files:
        with open_parquet(path) as file:
            groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
            schemas.append(file.schema_arrow)
        group_rows.append([group.num_rows for group in groups])
        stored_bytes += sum(group.total_byte_size for group in groups)
    schema = _union(schemas)
    uneven = [name for name in schema.names if any(other.get_field_index(name) < 0 for other in schemas)]
    notes = (f"Some files of {root.name} lack {listing(uneven)}, so their rows have gaps there.",) if uneven else ()
    constants, partitions = _partitions([path.relative_to(root).parent for path in files])
    for field in partitions:
        if field.name not in schema.names:
            schema = schema.append(field)
    fixed_bytes = 8 * sum(map(sum, group_rows)) * len(schema)
    size = max(stored_bytes, fixed_bytes + _repeated_bytes(files, group_rows))
    return Layout(schema, group_rows, constants, size, notes if len(files) > 1 else ())


def _union(schemas: list[pa.Schema]) -> pa.Schema:
    if all(schema == schemas[0] for schema in schemas):
        return schemas[0] if schemas else pa.schema([])
    plain = [pa.schema(map(_plain_field, schema), schema.metadata) for schema in schemas]
    return pa.unify_schemas(plain, promote_options="permissive")


def _plain_field(field: pa.Field) -> pa.Field:
    """One writer's categories are another's text, and any column may have gaps once a file lacks it."""
    return pa.field(field.name, field.type.value_type if pa.types.is_dictionary(field.type) else field.type)


def _partitions(folders: list[Path]) -> tuple[list[dict[str, Any]], list[pa.Field]]:
    """Each file's constants, and their columns. Arrow's own guess would turn `zip=00501` into 501."""
    constants: list[dict[str, Any]] = []
    for folder in folders:
        pairs = (part.split("=", 1) for part in folder.parts if "=" in part)
        constants.append({unquote(name): None if text == _NO_VALUE else unquote(text) for name, text in pairs})
    fields = []
    for name in dict.fromkeys(name for constant in constants for name in constant):
        filled = [constant for constant in constants if constant.get(name) is not None]
        is_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", constant[name]) for constant in filled)
        fields.append(pa.field(name, pa.int32() if is_whole else pa.string()))
        for constant in filled if is_whole else ():
            constant[name] = int(constant[name])
    return constants, fields


def _repeated_bytes(files: Sequence[Path], group_rows: list[list[int]]) -> int:
    """The room taken by what a file stores once and memory holds in every row, which no footer states."""
    groups = [(path, *group) for path, sizes in zip(files, group_rows, strict=True) for group in enumerate(sizes)]
    groups = [(path, number, rows) for path, number, rows in groups if rows]
    if not groups:
        return 0
    sampled = [groups[place] for place in np.unique(np.linspace(0, len(groups) - 1, _MEASURED_GROUPS).astype(int))]
    measured = sum(_group_bytes(path, number) for path, number, _ in sampled)
    return measured * sum(rows for *_, rows in groups) // sum(rows for *_, rows in sampled)


def _group_bytes(path: Path, number: int) -> int:
    """Of a row group's lists and repeated texts. The texts are read as codes, which takes little memory."""
    with open_parquet(path) as file:
        group = file.metadata.row_group(number)
        names = file.schema_arrow.names
    chunks = [group.column(position) for position in range(group.num_columns)]
    size = 8 * sum(max(chunk.num_values - group.num_rows, 0) for chunk in chunks)
    coded = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page]
    columns = [chunk.path_in_schema for chunk in coded if names.count(chunk.path_in_schema) == 1]
    if not columns:
        return size
    with open_parquet(path, read_dictionary=columns, buffer_size=2**16, pre_buffer=False) as file:
        for name in columns:
            size += _text_bytes(file, number, name, group.num_rows)
    return size


def _text_bytes(file: pq.ParquetFile, group: int, name: str, rows: int) -> int:
    size = 0
    seen = 0
    for batch in file.iter_batches(_MEASURED_ROWS, [group], [name]):
        if not pa.types.is_dictionary(batch[name].type):
            return 0
        lengths = pc.binary_length(batch[name].dictionary)
        size += pc.sum(lengths.take(batch[name].indices)).as_py() or 0
        seen += len(batch)
        hardly_repeats = len(lengths) > seen / 2 and len(pc.unique(batch[name].indices)) > len(batch) / 2
        if hardly_repeats or (pc.max(lengths).as_py() or 0) <= _SHORT_TEXT_BYTES:
            break
    return size * rows // max(seen, 1)
