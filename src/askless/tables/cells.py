"""A cell as text, and what makes two spellings the same cell."""

from __future__ import annotations

import datetime
import re
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables.table import Table, name_key

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

_SPREADSHEET_ERRORS = ("#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!")
# These are gaps wherever they stand. The doubtful ones are gaps among numbers and dates, but `NA` can be a region.
SURE_GAPS = frozenset(
    {"", "n/a", "#na", "<na>", "nan", "nat", "null", "(null)", "\\n", "?", "(blank)", *_SPREADSHEET_ERRORS}
)
DOUBTFUL_GAPS = frozenset({"na", "n.a.", "none", "nil", "missing", "unknown", "-", "--", "–", "—", ".", "..", "..."})
GAPS = SURE_GAPS | DOUBTFUL_GAPS
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts with no spaces, where a character counts as a word
GLANCE_CELLS = 200  # Looked at before a whole column is tried. A round figure, not tuned.

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
_VALUE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[\d\s.,'’:/+\-TZ]*([eE][+-]?\d+)?[%$€£)]?")
_FORMULA = r"'*\s*[=+\-@\t\r]"
_SIGNED_NUMBER = r"(?i)^\s*[+-](\p{Sc}?[.,]?\d[\d.,'’\pZ]*(e[+-]?\d+)?[%\p{Sc}]?|inf|infinity)\s*$"


def is_gap(cell: Any) -> bool:
    return cell is None or (pd.api.types.is_scalar(cell) and bool(pd.isna(cell)))


def is_number(cell: Any) -> bool:
    """Whether a cell is stored as a number, rather than spelled as one."""
    return isinstance(cell, int | float | Decimal | np.integer | np.floating) and not isinstance(cell, bool)


def is_value(text: str) -> bool:
    """Whether a cell looks like a number or a date, as a column's name seldom does."""
    return bool(_VALUE.fullmatch(text.strip()))


def cell_text(cell: Any) -> str:
    """A cell as a person would type it: nothing for a gap, 7 for 7.0, and a date without its midnight."""
    if isinstance(cell, str):
        return cell
    if is_gap(cell):
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def quoted_start(cell: Any) -> str:
    """Enough of a cell for a message to point at it."""
    return repr(cell_text(cell)[:40])


def cell_key(cell: Any) -> str:
    """The same for cells that differ only in letter case, spacing or the spelling of a number: `007`, `7,0` and 7."""
    key = name_key(cell_text(cell))
    if not _NUMBER.fullmatch(key):
        return key
    digits = format(Decimal(key.replace(",", ".")), "f")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return "0" if digits == "-0" else digits


def texts(column: pd.Series) -> pa.Array:
    """A column's cells as text, with null for a gap."""
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iuf":
        return unchunked(pa.array(column, from_pandas=True)).cast(pa.large_string())
    if column.dtype == object:
        if pd.api.types.infer_dtype(column) == "string":
            return pa.array(column, pa.large_string(), from_pandas=True)
        return pa.array([cell_text(cell) or None for cell in column], pa.large_string())
    if isinstance(column.dtype, pd.ArrowDtype):  # lists and records cannot be told apart by hashing
        return texts(column.astype(object))
    codes, distinct = pd.factorize(column)
    return pa.array(map(cell_text, distinct), pa.large_string()).take(pa.array(codes, mask=codes < 0))


def row_texts(table: Table, rows: np.ndarray) -> list[list[str]]:
    """A few rows as text, without outer spaces."""
    if not len(rows):
        return []
    return [[cell_text(cell).strip() for cell in row] for row in table.cells.iloc[rows].to_numpy(object)]


def is_filled(column: pd.Series) -> np.ndarray:
    """Which cells hold more than spaces."""
    filled = column.notna().to_numpy(copy=True)
    is_text = filled & _are_text(column) if column.dtype == object else filled.copy()
    filled[is_text] = matches(texts(column[is_text]), r"[^\s\pZ\x0b\x1a-\x1f\x85]")
    return filled


def _are_text(column: pd.Series) -> np.ndarray:
    return np.array([isinstance(cell, str) for cell in column.tolist()], bool)


def distinct_texts(cells: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's position among the distinct texts, and the texts in order of appearance. A gap is the empty text."""
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary.fill_null("")


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells hold the pattern, in RE2's syntax, anywhere in their text. A gap does not."""
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def spelled_gaps(cells: pa.Array) -> np.ndarray:
    """Which cells are empty, or a word for a gap."""
    words = pc.utf8_lower(pc.utf8_trim_whitespace(cells)).fill_null("")
    return pc.is_in(words, pa.array(GAPS, words.type)).to_numpy(zero_copy_only=False)


def unchunked(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def escape_formulas(cells: pa.Array) -> pa.Array:
    """An apostrophe before each text that a spreadsheet would run. One that has some already gets one more."""
    risky = matches(cells, f"^{_FORMULA}")
    if risky.any():
        risky[risky] = ~matches(cells.filter(risky), _SIGNED_NUMBER)
    if not risky.any():
        return cells
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unescape_formulas(cells: pa.Array) -> pa.Array:
    """The reverse of `escape_formulas`."""
    escaped = matches(cells, f"^'{_FORMULA}")
    return pc.if_else(escaped, pc.utf8_slice_codeunits(cells, 1), cells) if escaped.any() else cells
