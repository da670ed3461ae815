"""Leaving out of a newer export the rows that the study has already."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features import Column, read_values
from askless.study.pool import pictures
from askless.study.pool.copies import cell_hashes
from askless.study.pool.ids import first_repeat
from askless.study.pool.parts import Part
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.tables import Table, cell_text
from askless.tables.cells import quoted_start, texts
from askless.tables.references.papers import first_records
from askless.tables.repeats import find_repeats, row_hashes
from askless.wording import counted

_NEW = -1  # In place of a position in the pool.


def without_known(
    part: Part, pool: Pool, settings: Settings, labels: Mapping[int, int], note: Callable[[str], None]
) -> Part:
    """The part's new rows. A row is known by its id or, in a file without ids, by its cells."""
    table = part.table
    if not isinstance(table, Table):
        return part
    if part.first_id is None:
        positions = _by_id(part, table, pool, settings)
    elif table.source is None or pool.on_disk or pictures.picture_columns(settings.columns):
        return part
    else:
        positions = _by_paper(table, pool) if table.holds_references else _by_cells(table, pool, settings, note)
    known = np.flatnonzero(positions != _NEW)
    if not len(known):
        return part
    untold = _count_untold(table.take(known), positions[known], settings, labels)
    advice = f" Labels that differ from the study's: {untold:,}. `askless tell` records such labels." if untold else ""
    if len(known) == len(table):
        raise AsklessError(f"The study has all the rows of {table.title} already. Add a file with new ones.{advice}")
    note(f"Left out {counted(len(known), 'row')} of {table.title} that the study has already.{advice}")
    return Part(table.take(np.flatnonzero(positions == _NEW)), part.first_id)


def _by_id(part: Part, table: Table, pool: Pool, settings: Settings) -> np.ndarray:
    """Ids are matched as they are written, since `007` and `7` may be two rows."""
    ids = part.ids(settings.id)
    positions = np.full(len(ids), _NEW)
    if first_repeat(ids):  # It is refused later, with both lines.
        return positions
    for row, (id, found) in enumerate(zip(ids, pool.ids.find(ids.tolist()), strict=True)):
        if found and cell_text(found[1]) == cell_text(id):
            positions[row] = found[0]
    known = np.flatnonzero(positions != _NEW)
    if not len(known):
        return positions
    compared = _Compared.of(table, pool, settings)
    differs = compared.pool_keys(pool, positions[known]) != compared.table_keys(table).iloc[known].to_numpy()
    if differs.to_numpy().any():
        row, column = np.argwhere(differs.to_numpy())[0]
        name = differs.columns[column]
        new_cell = table.cells[table.find(name)].iloc[known[row]]
        old_cell = pool.cells(positions[known[[row]]])[name].iloc[0]
        raise AsklessError(
            f"The id {cell_text(ids[known[row]])} in {table.place(known[row])} is also in the study, with other "
            f"cells: {name!r} is {quoted_start(new_cell)}, where the study has {quoted_start(old_cell)}. Leave out "
            "the rows that have changed, or give them new ids. If that column does not matter, ignore it first."
        )
    return positions


def _by_cells(table: Table, pool: Pool, settings: Settings, note: Callable[[str], None]) -> np.ndarray:
    compared = _Compared.of(table, pool, settings)
    if not any(compared):
        return np.full(len(table), _NEW)
    earlier = row_hashes(compared.pool_keys(pool, np.arange(len(pool))))
    later = row_hashes(compared.table_keys(table))
    positions = find_repeats(earlier, later)
    equal = int(np.isin(later, earlier).sum())
    if equal and (positions == _NEW).all():
        note(
            f"Rows of {table.title} that equal one of the study's: {equal:,}. They were added, since the study's own "
            "rows are as often equal. Only a column of ids can show that such rows are the same."
        )
    return positions


def _by_paper(table: Table, pool: Pool) -> np.ndarray:
    firsts = first_records(Table(pool.cells(np.arange(len(pool)))), table)[len(pool) :]
    return np.where(firsts < len(pool), firsts, _NEW)


class _Compared(NamedTuple):
    """The columns that are compared by value, however a file spells them, and those compared as they are written."""

    by_value: list[Column]
    as_written: list[Hashable]

    @classmethod
    def of(cls, table: Table, pool: Pool, settings: Settings) -> _Compared:
        """A column that never varied in the first table may be the day of the export, and is not compared."""
        first = pool.parts[0].header
        columns = [
            column
            for column in settings.columns
            if (column.used or column.kind == "identifier") and table.get(column.name) is not None
            if not len(first) or len(texts(first.cells[column.name]).unique()) > 1
        ]
        by_value = [column for column in columns if column.needs_all_rows]
        return cls(by_value, [column.name for column in columns if not column.needs_all_rows])

    def table_keys(self, table: Table) -> pd.DataFrame:
        cells = {name: table.cells[table.find(name)] for name in self.as_written}
        return _keys(read_values(table, self.by_value) if self.by_value else pd.DataFrame(), cells)

    def pool_keys(self, pool: Pool, positions: np.ndarray) -> pd.DataFrame:
        cells = pool.cells(positions)
        values = pool.values(positions, self.by_value) if self.by_value else pd.DataFrame()
        return _keys(values, {name: cells[name] for name in self.as_written})


def _keys(values: pd.DataFrame, cells: Mapping[Hashable, pd.Series]) -> pd.DataFrame:
    keys = {name: cell_hashes(column) for name, column in values.items()}
    return pd.DataFrame(keys | {name: row_hashes(column.to_frame()) for name, column in cells.items()})


def _count_untold(known: Table, positions: np.ndarray, settings: Settings, labels: Mapping[int, int]) -> int:
    """How many of the known rows bring a label that the study does not have."""
    name = None if settings.label is None else known.get(settings.label)
    if name is None:
        return 0
    codes = map(settings.classes.get, known.cells[name].dropna())
    rows = positions[known.cells[name].notna().to_numpy()].tolist()
    return sum(code is not None and code != labels.get(row) for code, row in zip(codes, rows, strict=True))
