"""Recognising a table that askless wrote, so that its predictions never come back as labels."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from askless.tables import Table, name_key

MARK = "askless_mark"  # the last column of the files of decisions and history that the command line writes
CHECK = "askless_check"  # the last column of a file of questions
TOLD = "told"
REFERRED = "referred"
OVERRULED = "overruled"
_PREFIX = "askless_"  # goes before a name of ours that one of the user's columns has
_HISTORY = {"step", "action", "source", "asker"}


def is_export(table: Table) -> bool:
    """Whether a table holds a study's decisions or its history, also after its user deleted some columns."""
    names = set(map(bare_name, table.names))
    if table.get(MARK) is not None or names >= _HISTORY:
        return True
    if _has_probability_of_a_label(table, names):
        return True
    if "label" not in names:
        return False
    source = our_column(table, "source")
    return (
        "expected_cost" in names if source is None else bool(table.cells[source].isin(["predicted", OVERRULED]).any())
    )


def marked(decisions: pd.DataFrame) -> pd.DataFrame:
    """A frame of decisions with a mark, which pandas hands on to its columns and to selections of its rows."""
    decisions.attrs[MARK] = "decisions"
    return decisions


def holds_decisions(given: Any) -> bool:
    """Whether what a user passed is the `label` column of a marked frame, or a frame that still has that column."""
    if not isinstance(given, pd.Series | pd.DataFrame) or MARK not in given.attrs:
        return False
    names = [given.name] if isinstance(given, pd.Series) else given.columns
    return "label" in map(bare_name, names)


def namesakes(header: Table, name: str) -> list[Hashable]:
    """The columns that could be our `name`. Ours gets a prefix while the name is taken, so the likeliest is last."""
    alike = [column for column in header.names if bare_name(column) == bare_name(name)]
    prefixed_enough = [column for column in alike if len(name_key(column)) >= len(name)]
    return sorted(prefixed_enough, key=lambda column: len(name_key(column)))


def our_column(header: Table, name: str) -> Hashable | None:
    """The column that askless wrote as `name`, if the file still has it."""
    found = namesakes(header, name)
    return found[-1] if found else None


def bare_name(column: Hashable) -> str:
    """A column's name without the prefixes that set ours apart."""
    name = name_key(column)
    while name.startswith(_PREFIX):
        name = name.removeprefix(_PREFIX)
    return name


def _has_probability_of_a_label(table: Table, names: set[str]) -> bool:
    """Whether a class's probability stands beside the labels, as in decisions that lost their other columns."""
    label_column = our_column(table, "label")
    if label_column is None or not any(name.startswith("p_") for name in names):
        return False
    return any(name_key(f"p_{label}") in names for label in table.cells[label_column].dropna().unique())
