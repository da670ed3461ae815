"""Several files as one table: a list of them, a folder, or an archive."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.tables.cells import TEXT, texts
from askless.tables.files.archives import COMPRESSED_SUFFIXES
from askless.tables.references.fields import COLUMNS
from askless.tables.references.papers import field_column
from askless.tables.references.read import in_usual_order
from askless.tables.repeats import find_repeats, row_hashes
from askless.tables.table import Table, name_key
from askless.wording import counted, listing

PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
_TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".json", ".jsonl", ".ndjson"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".ris", ".nbib", ".ciw", ".enw", ".bib"),
    *PARQUET_SUFFIXES,
    *COMPRESSED_SUFFIXES,
)
_ABOUT_THE_DATA = re.compile(r"(?i)readme|licen[cs]e")


class Paths(tuple[Path, ...]):
    """Files that are to be read as one table, whatever their names."""

    @property
    def name(self) -> str:
        return " + ".join(path.name for path in self)

    def __str__(self) -> str:
        return self.name


def paths_in(source: Any) -> list[Path]:
    """The files that a source names. A list is rows, unless each item ends like a table's name."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    are_files = isinstance(source, Paths) or (isinstance(source, list | tuple) and all(map(_names_a_table, source)))
    return list(map(Path, source)) if are_files else []


def files_in(folder: Path) -> list[Path]:
    """The files of a folder of tables, by name. There are none in a Parquet folder, which is read as a whole."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not is_hidden(path.relative_to(folder)))
    is_parquet = any(path.suffix.lower() in PARQUET_SUFFIXES for path in files)
    return [] if is_parquet or not any(map(_names_a_table, files)) else files


def is_hidden(path: PurePath) -> bool:
    """Whether a file is some program's own, as `_SUCCESS`, `__MACOSX/` and Excel's `~$` are."""
    return any(part.startswith((".", "_", "~$")) for part in path.parts)


def tables_among(names: Sequence[str], holder: str) -> tuple[list[str], list[str]]:
    """The names in a folder or archive that are of tables, and a note on the others."""
    tables = [name for name in names if _names_a_table(name) and not _ABOUT_THE_DATA.match(PurePath(name).name)]
    if not tables:
        raise AsklessError(f"There is no table in {holder}. If it holds pictures, unpack it and give the folder.")
    others = sorted(set(names) - set(tables))
    return tables, [f"Left out {listing(others)} in {holder}."] if others else []


def joined(tables: Sequence[Table]) -> Table:
    """The rows of all the tables. Those that an earlier table has too are left out, unless they are references."""
    first, *others = tables
    if not others:
        return first
    source = f"{first.source} + " + (str(others[0].source) if len(others) == 1 else f"{len(others)} more files")
    notes = [note for table in tables for note in table.notes]
    if any(table.holds_references for table in tables):
        cells = in_usual_order(pd.concat(map(_as_references, tables), ignore_index=True)).astype(TEXT)
        reading = replace(first.reading, delimiter=None)
        return Table(cells, source, reading=reading, notes=tuple(notes), holds_references=True)

    frames = [_named_like(table, first) for table in tables]
    notes.append(f"Joined {listing(table.source for table in tables)}, end to end.")
    hashes = row_hashes(first.cells)
    is_kept = [np.ones(len(first), bool)]
    for table, frame in zip(others, frames[1:], strict=True):
        own = row_hashes(frame)
        is_new = find_repeats(hashes, own) < 0
        if not is_new.all():
            notes.append(f"Left out {counted(int(np.sum(~is_new)), 'row')} of {table.title} that an earlier file has.")
        hashes = np.concatenate([hashes, own[is_new]])
        is_kept.append(is_new)
    kept = np.concatenate(is_kept)
    starts = np.cumsum([0, *(table.row_numbers.max(initial=0) for table in tables)])
    lines = np.concatenate([table.row_numbers + start for table, start in zip(tables, starts, strict=False)])
    cells = pd.concat(frames)[kept].reset_index(drop=True)
    return replace(first, cells=cells, source=source, lines=lines[kept], notes=tuple(notes), types={})


def _names_a_table(item: Any) -> bool:
    return isinstance(item, str | os.PathLike) and os.fspath(item).lower().endswith(_TABLE_SUFFIXES)


def _named_like(table: Table, first: Table) -> pd.DataFrame:
    """A table's cells, in the first one's order and under its names."""
    remedy = "Give one, and bring in the others with `askless add`. In an archive, --sheet chooses a file by name."
    unshared = set(map(name_key, table.names)) ^ set(map(name_key, first.names))
    if unshared or len(table.names) != len(first.names):
        raise AsklessError(
            f"{first.title} and {table.title} differ in the columns {listing(sorted(unshared))}. {remedy}"
        )
    if table.reading.delimiter != first.reading.delimiter:
        raise AsklessError(
            f"{first.title} and {table.title} differ in format, and so may their numbers' spelling. {remedy}"
        )
    return table.cells[[table.get(name) for name in first.names]].set_axis(first.cells.columns, axis=1)


def _as_references(table: Table) -> pd.DataFrame:
    """The cells of a file of references, or of a database's table of papers, as text under our names."""
    if field_column(table, "title") is None:
        raise AsklessError(f"{table.title} is among files of references, and has no column 'title'. Leave it out.")
    fields = {field_column(table, field): field for field in COLUMNS}
    return pd.DataFrame({fields.get(name, name): pd.array(texts(cells), TEXT) for name, cells in table.cells.items()})
