"""A table that is being read, with what its columns share meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from askless.features.column import Column
from askless.tables.table import Table


@dataclass(frozen=True)
class Source:
    """What a column is read from.

    Attributes:
        columns: The columns that a study stored, by their names in this table. There are none for a first table.
        note: Called with what the user should be told.
        shared: What a kind has worked out once for all its columns, by the kind's name.
    """

    table: Table
    columns: Mapping[Hashable, Column] = field(default_factory=dict)
    note: Callable[[str], None] | None = None
    shared: dict[str, Any] = field(default_factory=dict)
