"""Finding the study's row for each line of a file, and refusing a line that is no longer one row's."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.errors import AsklessError
from askless.exchange.cell_check import same_cells
from askless.exchange.marks import id_letters, row_checks
from askless.numerics.rows import row_blocks
from askless.tables import Table, cell_text

if TYPE_CHECKING:
    from askless.study import Study

_IDS_AT_ONCE = 200_000
_SHOWN_CHARACTERS = 60


class WrongRowError(AsklessError):
    """A line's id, its letters and its cells are not all one row's. `cause` says where, and how they differ."""

    def __init__(self, table: Table, line: int, what: str) -> None:
        self.cause = f"In {table.place(line)}, {what}"
        super().__init__(
            f"{self.cause}, so a label could land on the wrong row. The file is another study's, "
            "or a cell was edited, or some columns were sorted without the rest. Undo that, or copy the ids and "
            "labels that you vouch for to a file of two columns, and tell that."
        )


class UnknownIdError(AsklessError):
    """A line's id is missing, or is no row's. `cause` says where."""

    def __init__(self, table: Table, line: int, written: Any) -> None:
        if cell_text(written).strip():
            self.cause = f"In {table.place(line)}: the study has no row {cell_text(written)!r}"
            remedy = "Correct the id, or tell the file to the study that it came from."
        else:
            self.cause = f"The id is missing in {table.place(line)}"
            remedy = "Fill it in, or delete the line."
        super().__init__(f"{self.cause}. {remedy}")


def rows_by_check(study: Study, table: Table, id_column: Hashable, checks: Sequence[str]) -> list[Hashable]:
    """The id of each line of questions. A line whose check is empty goes by its id alone."""

    def checked(ids: Iterable[Hashable]) -> list[tuple[str, Hashable]]:
        distinct = list(dict.fromkeys(ids))
        checks = row_checks(study.rows(distinct, with_hints=True)) if distinct else []
        return list(zip(checks, distinct, strict=True))

    def handed_out(_: set[str]) -> list[tuple[str, Hashable]]:
        return checked([*study.open_rows(), *study.history().index])

    return _rows(study, table, id_column, checks, checked, handed_out)


def rows_by_mark(study: Study, table: Table, id_column: Hashable, letters: Sequence[str]) -> list[Hashable]:
    """The id of each line of an export, given the `id_letters` of each line's mark."""

    def in_pool(wanted: set[str]) -> list[tuple[str, Hashable]]:
        ids = study.ids
        wanted_letters = pa.array(wanted, pa.large_string())
        found: list[Hashable] = []
        for rows in row_blocks(len(ids), _IDS_AT_ONCE):
            block = ids[rows]
            found += block[pc.is_in(id_letters(pd.Series(block)), wanted_letters).to_numpy(False)].tolist()
        return _lettered(found)

    return _rows(study, table, id_column, letters, _lettered, in_pool)


def compare_cells(study: Study, table: Table, ids: Sequence[Hashable]) -> None:
    """Whoever filled in a label was looking at the cells beside it, so those must be the row's own."""
    # A line that someone added by hand has no cells to compare.
    lines = np.flatnonzero(table.cells.notna().any(axis=1))
    if not len(lines):
        return
    rows = pd.Index([ids[line] for line in lines.tolist()], dtype=object, tupleize_cols=False)
    distinct = rows.unique()
    for name, stored in study.rows(distinct, with_hints=True).iloc[distinct.get_indexer(rows)].items():
        column = table.get(name)
        if column is None:
            continue
        shown = table.cells[column].iloc[lines]
        same = same_cells(shown, stored)
        if not same.all():
            at = same.argmin()
            seen = cell_text(shown.iloc[at])[:_SHOWN_CHARACTERS]
            kept = cell_text(stored.iloc[at])[:_SHOWN_CHARACTERS]
            raise WrongRowError(table, lines[at], f"{name!r} is {seen!r}, but row {rows[at]} has {kept!r}")


def _rows(
    study: Study,
    table: Table,
    id_column: Hashable,
    letters: Sequence[str],
    lettered: Callable[[list[Hashable]], list[tuple[str, Hashable]]],
    search: Callable[[set[str]], list[tuple[str, Hashable]]],
) -> list[Hashable]:
    """The row that each line's id and letters agree on.

    Args:
        lettered: Gives the pairs (letters, id) of some ids.
        search: Gives such pairs for the rows that may have the wanted letters.
    """
    written = table.cells[id_column]
    rows = study.find(written.tolist())
    valid = set(lettered([row for row, own in zip(rows, letters, strict=True) if own and row is not None]))
    doubtful = []
    for line, (own, row) in enumerate(zip(letters, rows, strict=True)):
        if row is None or (own and (own, row) not in valid):
            doubtful.append(line)
    if not doubtful:
        return rows
    # A spreadsheet can ruin an id, as in 1.23457E+15, or 7 for 007 beside a real 7. The letters still know the row.
    owners = dict(valid) | dict(search({letters[line] for line in doubtful}))
    for line in doubtful:
        if letters[line] in owners:
            rows[line] = owners[letters[line]]
        elif rows[line] is None:
            raise UnknownIdError(table, line, written.iloc[line])
        else:
            raise WrongRowError(table, line, f"the letters that end the line are not those of row {rows[line]}")
    same = same_cells(written.iloc[doubtful], pd.Series([rows[line] for line in doubtful], dtype=object))
    if not same.all():
        line = doubtful[same.argmin()]
        shown = cell_text(written.iloc[line])
        raise WrongRowError(
            table, line, f"the id is {shown!r}, but the letters that end the line are row {rows[line]}'s"
        )
    return rows


def _lettered(ids: list[Hashable]) -> list[tuple[str, Hashable]]:
    """An id's letters as text and, if it can be, as a whole number: adding rows can change the type of the ids."""
    spelled = [cell_text(id) for id in ids]
    pairs = list(zip(id_letters(pd.Series(spelled, dtype=object)).to_pylist(), ids, strict=True))
    numbers = {id: int(text) for id, text in zip(ids, spelled, strict=True) if text.removeprefix("-").isdecimal()}
    # Unsigned ids are hashed by their bits, like signed ones.
    bits = np.array([number % 2**64 for number in numbers.values()], np.uint64)
    return pairs + list(zip(id_letters(pd.Series(bits)).to_pylist(), numbers, strict=True))
