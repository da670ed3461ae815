"""Writing a table as CSV, a workbook, Parquet or RIS, whole or in blocks."""

from __future__ import annotations

import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askless.errors import AsklessError
from askless.tables.cells import escape_formulas, matches, texts, unchunked
from askless.tables.files.atomic import AnyPath, check_destination, replacing
from askless.tables.pictures.picture import Picture
from askless.wording import listing

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
FORMATS = (*_DELIMITERS, ".xlsx", ".parquet", ".ris")
_BLOCK_ROWS = 50_000  # Rows turned into text at once, to bound the memory. A round figure, not tuned.


def check_output(path: AnyPath, protect: Iterable[AnyPath | None] = ()) -> None:
    """Refuse now what `write_table` would refuse, before any work is done."""
    check_destination(path, protect)
    if Path(path).suffix.lower() not in FORMATS:
        raise AsklessError(f"Cannot tell a format from the name {path}. End it in one of {listing(FORMATS)}.")


def write_table(
    rows: pd.DataFrame | Iterable[pd.DataFrame],
    to: AnyPath | TextIO | None = None,
    *,
    choices: Mapping[Any, Sequence[Any]] | None = None,
    numbers: Collection[Hashable] = (),
    sheets: Mapping[str, pd.DataFrame] | None = None,
    pictures: Mapping[Any, Sequence[Picture | None]] | None = None,
    protect: Iterable[AnyPath | None] = (),
) -> None:
    """Write a frame, or blocks with the same columns, without the index. A file appears only once it is whole.

    Args:
        to: A path, whose extension gives the format; or a stream for CSV, by default standard output.
        choices: In a workbook, the entries of a drop-down list for a column.
        numbers: Columns whose text a workbook should store as numbers, wherever that changes no digit.
        sheets: Further sheets, by name, that a workbook gets after its table. Other formats have none.
        pictures: In a workbook, each row's picture to show in a column, above the cell's text.
        protect: Files that must not be overwritten.
    """
    blocks = [rows] if isinstance(rows, pd.DataFrame) else rows
    if to is None or hasattr(to, "write"):
        (to or sys.stdout).writelines(_csv_pieces(blocks, ","))  # type: ignore[union-attr]
        return
    check_output(to, protect)
    suffix = Path(to).suffix.lower()
    with replacing(to) as temporary:
        if suffix == ".xlsx":
            from askless.tables.files.workbook_write import write_xlsx  # only this format needs XlsxWriter loaded

            write_xlsx(blocks, temporary, choices or {}, numbers, sheets or {}, pictures or {})
        elif suffix == ".parquet":
            _write_parquet(blocks, temporary)
        elif suffix == ".ris":
            from askless.tables.references.write import write_ris  # only this format needs rispy loaded

            write_ris(blocks, temporary)
        else:
            # Without the byte-order mark, Excel reads a file in the machine's local encoding.
            with temporary.open("w", encoding="utf-8-sig", newline="") as file:
                file.writelines(_csv_pieces(blocks, _DELIMITERS[suffix]))


def _csv_pieces(blocks: Iterable[pd.DataFrame], delimiter: str) -> Iterator[str]:
    for number, block in enumerate(blocks):
        if number == 0:
            yield _csv_lines(pd.DataFrame([list(map(str, block.columns))]), delimiter)
        for start in range(0, len(block), _BLOCK_ROWS):
            yield _csv_lines(block.iloc[start : start + _BLOCK_ROWS], delimiter)


def _csv_lines(block: pd.DataFrame, delimiter: str) -> str:
    columns = []
    for _, column in block.items():
        cells = texts(column).fill_null("")
        if column.dtype.kind not in "iuf":
            cells = _quoted(escape_formulas(cells), only_column=block.shape[1] == 1)
        columns.append(cells)
    lines = pc.binary_join_element_wise(*columns, _scalar(delimiter))
    return "\n".join(lines.to_pylist()) + "\n"


def _quoted(cells: pa.Array, only_column: bool) -> pa.Array:
    """The cells, in quotes where they need them."""
    # Any delimiter is quoted, not just ours: a spreadsheet that splits on another could find a formula.
    pattern = r'[",;\t\r\n]'
    if only_column:
        pattern += "|^$"  # Otherwise an empty cell would be an empty line, which is no row.
    needs_quotes = matches(cells, pattern)
    if not needs_quotes.any():
        return cells
    doubled = pc.replace_substring(cells, '"', '""')
    quoted = pc.binary_join_element_wise(_scalar('"'), doubled, _scalar('"'), _scalar(""))
    return pc.if_else(needs_quotes, quoted, cells)


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _write_parquet(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    with ExitStack() as stack:
        writer = None
        for block in blocks:
            columns = [_parquet_column(cells) for _, cells in block.items()]
            arrow = pa.table(columns, names=list(map(str, block.columns)))
            if writer is None:
                # Trying a dictionary on fractions takes most of the time, and makes the file larger.
                repeating = [field.name for field in arrow.schema if not pa.types.is_floating(field.type)]
                writer = stack.enter_context(pq.ParquetWriter(path, arrow.schema, use_dictionary=repeating))
            try:
                writer.write_table(arrow.cast(writer.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise AsklessError(
                    f"A column changes its type from one part of the table to the next ({error}), "
                    "which Parquet cannot hold. Write .csv or .xlsx."
                ) from None


def _parquet_column(cells: pd.Series) -> pa.Array:
    """A Parquet column has one type, so a mixed one is written as text."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in ("empty", "mixed-integer", "string"):
        return texts(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype) and isinstance(cells.cat.categories, pd.IntervalIndex):
        return texts(cells)
    try:
        return unchunked(pa.array(cells, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        return texts(cells)
