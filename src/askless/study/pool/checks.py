"""Refusing rows that could not be told apart, before anything is stored."""

from __future__ import annotations

import numpy as np

from askless.errors import AsklessError
from askless.study.pool import pictures
from askless.study.pool.ids import first_gap, first_repeat
from askless.study.pool.parts import AnyTable, header_of
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.tables import cell_text

_COMPARED = 1_000  # rows, evenly spread, by which a table is known again. A bound on the time.


def check_filled(table: AnyTable) -> None:
    if not len(table):
        raise AsklessError(f"There are no rows in {header_of(table).title}. Give a table with some.")


def check_ids(pool: Pool) -> None:
    """Refuse a last part whose ids cannot tell its rows from all the others."""
    ids = pool.ids.index
    gap = first_gap(ids)
    if gap is not None:
        raise AsklessError(f"The id is missing in {pool.place(gap)}. Give every row one.")
    repeat = first_repeat(ids)
    if repeat:
        first, second = repeat
        where = "the study" if first < pool.starts[-2] else pool.place(first)
        raise AsklessError(
            f"The id {cell_text(ids[second])} in {pool.place(second)} is also in {where}. "
            f"Give each row its own id in {ids.name!r}, or take the ids from another column."
        )


def check_new(pool: Pool, settings: Settings) -> None:
    """Refuse a last part that is an earlier file again, perhaps with more rows below. No id would give it away."""
    *earlier, last = pool.parts
    if last.first_id is not None and last.header.source is not None:
        for number, part in enumerate(earlier):
            if len(part) <= len(last):
                rows = np.unique(np.linspace(0, len(part) - 1, _COMPARED).astype(np.intp))
                old_rows, new_rows = (rows + pool.starts[which] for which in (number, -2))
                old, new = (pool.cells(positions).reset_index(drop=True) for positions in (old_rows, new_rows))
                if old.equals(new) and pictures.are_the_same(pool, old_rows, new_rows, settings):
                    raise AsklessError(
                        f"{last.header.title} begins with the {len(part):,} rows that the study has from "
                        f"{part.header.title}, which would then count twice. Add a file of new rows only."
                    )
