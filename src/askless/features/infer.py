"""Telling what each column of a table is. The kinds recognise their own; this asks them in turn."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.features.column import Column
from askless.features.kinds.number import NumberColumn
from askless.features.kinds.registry import KINDS, recognise
from askless.features.sample import ColumnSample
from askless.features.source import Source
from askless.tables.table import Table
from askless.wording import suggestion

SAMPLE_ROWS = 50_000  # Bounds the time to describe a table. A round figure, not tuned.


def describe_columns(
    table: Table, *, skip: Iterable[Hashable] = (), kinds: Mapping[Any, str] | None = None
) -> list[Column]:
    """What each column is, in the table's order and without those in `skip`. `kinds` overrides the guess."""
    given = {table.find(name): kind for name, kind in (kinds or {}).items()}
    for name, kind in given.items():
        if kind not in KINDS:
            raise AsklessError(f"The column {name!r} cannot be of the kind {kind!r}. {suggestion(kind, KINDS)}")
    skipped = set(skip)
    sampled = sample_rows(table, seed=0).cells
    source = Source(table)
    columns = []
    for name in table.names:
        if name not in skipped:
            sample = ColumnSample(name, sampled[name])
            column = Column(name, given[name]) if name in given else _recognised(sample, table)
            columns.append(column.described(sample, source))
    if not any(column.used for column in columns):
        columns = [
            _as_last_resort(column, ColumnSample(column.name, sampled[column.name]), source) for column in columns
        ]
    return columns


def sample_rows(table: Table, seed: int) -> Table:
    """At most SAMPLE_ROWS rows, at random because tables are often sorted."""
    if len(table) <= SAMPLE_ROWS:
        return table
    chosen = np.random.default_rng(seed).choice(len(table), SAMPLE_ROWS, replace=False)
    return table.take(np.sort(chosen))


def _recognised(sample: ColumnSample, table: Table) -> Column:
    column = recognise(sample)
    if len(sample.cells) < len(table) and column.may_hide_rare_values(sample):
        return recognise(ColumnSample(sample.name, table.cells[sample.name]))
    return column


def _as_last_resort(column: Column, sample: ColumnSample, source: Source) -> Column:
    """With nothing else to learn from, a running number must be what the user means to classify by."""
    if column.kind == "identifier" and sample.numbers is not None:
        return NumberColumn(column.name).described(sample, source)
    return column
