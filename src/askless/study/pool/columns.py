"""Settling which of the pool's columns are used, and as what kind."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.errors import AsklessError
from askless.features import Column, TableEncoder, describe_columns, never_varies
from askless.features.values import column_values
from askless.limits import check_quadratic
from askless.study.pool import pictures
from askless.study.pool.encoders import AsTheyAre
from askless.study.pool.features import Features, fixed_sample
from askless.study.pool.parts import Part
from askless.study.pool.pool import Pool
from askless.study.store.settings import CUSTOM, RAW, Settings
from askless.tables import Table
from askless.tables.cells import TEXT, texts

AS_IT_IS = "as it is"  # the note of a column that only the user's own encoder has any use for


def with_columns(
    settings: Settings,
    pool: Pool,
    ignore: Iterable[Any],
    kinds: Mapping[Any, str],
    note: Callable[[str], None] | None = None,
) -> Settings:
    """The settings with these columns ignored, these kinds overridden, and what each column is then taken to be."""
    tables = [glimpse(part, settings.seed) for part in pool.parts]
    first = tables[0]
    hints = [name for name in settings.hint_names if name in first.names]
    ignored = [name for name in dict.fromkeys(map(first.find, ignore)) if name not in hints]
    given = {first.find(name): kind for name, kind in kinds.items()}
    skip = [name for name in (settings.id, settings.label, *hints, *ignored) if name is not None]
    clash = [name for name in given if name in skip]
    if clash:
        role = "for hints" if clash[0] in hints else "the id, the label or ignored"
        raise AsklessError(f"The column {clash[0]!r} is {role}, so it cannot be given a kind.")
    kinds = settings.kinds | given
    if settings.encoder == "none":
        columns = [Column(name, "number") for name in first.names if name not in skip]
    else:
        columns = describe_columns(first, skip=skip, kinds=kinds)
        columns = _as_first_taken(columns, settings.columns, given)
        columns = [column if column.used else _reconsidered(column, tables, settings.encoder) for column in columns]
        if settings.encoder == RAW:  # No picture is opened for it.
            columns = [_as_it_is(column) if pictures.picture_columns([column]) else column for column in columns]
        columns = pictures.settled_columns(columns, settings.columns, given)
        pictures.check_size(pool, columns)
    if not any(column.used for column in columns):
        TableEncoder(columns).fit(first)  # refuses, and says why each column is of no use
    if settings.encoder == "none":
        for table in tables:
            AsTheyAre(columns).transform(table)
    for table in tables[1:]:
        column_values(table, columns, note if table is tables[-1] else None)
    settings = replace(settings, ignored=ignored, kinds=kinds, columns=_embedded(columns, settings.text_model))
    if settings.model == "quadratic" and not settings.encoder.startswith(CUSTOM):
        check_quadratic(Features(pool, settings, None).width)  # now, rather than once labelling has begun
    return settings


def _as_first_taken(columns: Sequence[Column], before: Sequence[Column], given: Collection[Hashable]) -> list[Column]:
    """A study keeps what it first took a column to be, though a later version of askless would read it otherwise."""
    earlier = {column.name: column for column in before if column.name not in given and not never_varies(column)}
    return [column if never_varies(column) else earlier.get(column.name, column) for column in columns]


def _embedded(columns: Sequence[Column], model: str | None) -> list[Column]:
    return [column.with_text_model(model) for column in columns]


def _as_it_is(column: Column) -> Column:
    return Column(column.name, "category", AS_IT_IS)


def glimpse(part: Part, seed: int) -> Table:
    """All of a table in memory, and a sample of one that is not."""
    table = part.table
    return table if isinstance(table, Table) else table.take(np.sort(fixed_sample(len(table), seed)))


def _reconsidered(column: Column, tables: Sequence[Table], encoder: str) -> Column:
    """A column that was left out. The user's own encoder is shown it anyway, and added rows may have made it vary."""
    if encoder != "auto":
        return _as_it_is(column)
    names: list[Hashable] = [table.get(column.name) for table in tables]
    if len(tables) == 1 or not never_varies(column) or None in names:
        return column
    cells = pa.concat_arrays([texts(table.cells[name]) for table, name in zip(tables, names, strict=True)])
    joined = pd.DataFrame({column.name: pd.array(cells, dtype=TEXT)})
    return describe_columns(Table(joined, reading=tables[-1].reading))[0]
