"""Each class's share of the table, or of each group of its rows."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.goals import Count, StatedGoal
from askless.quality.estimates import UNANSWERED
from askless.quality.group_shares import group_shares
from askless.quality.intervals import ALPHA
from askless.quality.ledger import Ledger
from askless.quality.shares import class_shares, usable_draws
from askless.study.pool.groups import Groups, read_groups
from askless.study.state.samples import FEW_UNREACHED, all_draws
from askless.study.workspace import Workspace

# Where no goal states a margin, the intervals narrow fastest near this one, which a few hundred draws reach.
_MARGIN = 0.05
_COLUMNS = ["share", "low", "high"]


def shares(workspace: Workspace, by: Hashable | None) -> pd.DataFrame:
    """By class, or by group and class: `share`, `low` and `high`."""
    with workspace.store.reading() as state:
        settings = state.settings
        origins = dict(state.origins)
        of_goals = state.ledger()
        ledger, unreached = all_draws(state)
    goal = settings.goal
    confidence = goal.confidence if isinstance(goal, StatedGoal) else 1 - ALPHA
    classes = pd.Index(settings.classes.array, name="class")
    if by is None and isinstance(goal, Count) and usable_draws(of_goals):
        return pd.DataFrame(class_shares(of_goals, confidence, goal.margin), classes, _COLUMNS)

    labelled = np.fromiter(ledger.labels, np.intp)
    rows = np.unique(np.concatenate([labelled, *(np.append(batch.rows, batch.toggled) for batch in ledger.draws)]))
    groups = None if by is None else read_groups(workspace.pools.pool(origins, settings), by, rows)
    _check_answered(ledger, isinstance(goal, StatedGoal))
    if groups is None:
        frame = pd.DataFrame(_of_table(ledger, unreached, confidence), classes, _COLUMNS)
    else:
        index = pd.MultiIndex.from_product([groups.names, classes])
        frame = pd.DataFrame(_of_groups(ledger, groups, rows, unreached, confidence), index, _COLUMNS)
    if unreached > FEW_UNREACHED * ledger.rows:  # The rows that could be drawn need not be like the others.
        frame["share"] = frame["share"].where(frame["low"] == frame["high"])
    return frame


def _check_answered(ledger: Ledger, is_stated: bool) -> None:
    is_answered = any((ledger.answers(batch.rows) != UNANSWERED).any() for batch in ledger.draws)
    if is_answered or len(ledger.labels) == ledger.rows:
        return
    if ledger.draws:
        raise AsklessError("No row that was drawn at random has a label yet. Answer the open rows.")
    other_way = "" if is_stated else ", or answer an audit"
    raise AsklessError(
        "No row has been drawn at random from the table as it is now, and rows that were chosen cannot show a share. "
        f"Set the goal to count (--count, or Count() in Python) and answer its questions{other_way}."
    )


def _of_table(ledger: Ledger, unreached: int, confidence: float) -> np.ndarray:
    """The draws count none of the `unreached` rows, so the upper bounds allow for them all."""
    values, lows, highs = np.array(class_shares(ledger, confidence, _MARGIN, centred=False), float).T
    counts = np.bincount(np.fromiter(ledger.labels.values(), np.intp), minlength=len(ledger.classes))
    most = (counts + ledger.rows - len(ledger.labels)) / ledger.rows
    highs = np.maximum(highs, np.minimum(highs + unreached / ledger.rows, most))
    return np.column_stack([np.minimum(values / (1 - unreached / ledger.rows), highs), lows, highs])


def _of_groups(ledger: Ledger, groups: Groups, rows: np.ndarray, unreached: int, confidence: float) -> np.ndarray:
    """`rows` are those whose groups were read."""
    added = ledger.rows - min((batch.table_rows for batch in ledger.draws), default=ledger.rows)

    def of_group(group: int) -> np.ndarray:
        def is_member(some: np.ndarray) -> np.ndarray:
            return groups.of_rows[np.searchsorted(rows, some)] == group

        return group_shares(ledger, is_member, groups.sizes[group], unreached + added, confidence)

    return np.concatenate([of_group(group) for group in range(len(groups.sizes))])
