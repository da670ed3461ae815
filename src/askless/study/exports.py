"""Recognising a table that askless wrote, so that its predictions never come back as labels."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from askless.tables import Table, name_key

MARK = "askless_mark"  # the last column of the files of decisions and history that the command line writes
TOLD = "told"
_PREFIX = "askless_"  # goes before a name of ours that one of the user's columns has
_HISTORY = {"step", "action", "source", "asker"}


def is_export(table: Table) -> bool:
    """Whether a table holds a study's decisions or its history, also after its user deleted some columns."""
    names = set(map(_plain_name, table.names))
    if table.get(MARK) is not None or names >= _HISTORY:
        return True
    has_probabilities = any(name.startswith("p_") for name in names)
    if has_probabilities and names >= {"label", "expected_cost"}:
        return True
    source = own_column(table, "source")
    return source is not None and "label" in names and bool(table.cells[source].isin(["predicted"]).any())


def marked(decisions: pd.DataFrame) -> pd.DataFrame:
    """A frame of decisions with a mark, which pandas hands on to its columns and to selections of its rows."""
    decisions.attrs[MARK] = "decisions"
    return decisions


def holds_decisions(given: Any) -> bool:
    """Whether what a user passed is the `label` column of a marked frame, or a frame that still has that column."""
    if not isinstance(given, pd.Series | pd.DataFrame) or MARK not in given.attrs:
        return False
    names = [given.name] if isinstance(given, pd.Series) else given.columns
    return "label" in map(_plain_name, names)


def own_column(table: Table, name: str) -> Hashable | None:
    """The column of an export that askless calls `name`. Beside a user's column of that name, ours has a prefix."""
    alike = [column for column in table.names if _plain_name(column) == name]
    return max(alike, key=lambda column: len(name_key(column)), default=None)


def _plain_name(column: Hashable) -> str:
    name = name_key(column)
    while name.startswith(_PREFIX):
        name = name.removeprefix(_PREFIX)
    return name
