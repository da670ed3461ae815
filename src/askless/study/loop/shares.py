"""Each class's share of the table."""

from __future__ import annotations

import pandas as pd

from askless.errors import AsklessError
from askless.goals import Count, StatedGoal
from askless.quality.shares import class_shares
from askless.study.state.state import State


def shares(state: State) -> pd.DataFrame:
    """By class: `share`, `low` and `high`."""
    goal = state.settings.goal
    if not isinstance(goal, Count):
        goal = Count(confidence=goal.confidence) if isinstance(goal, StatedGoal) else Count()
    estimates = class_shares(state.ledger(), goal.confidence, goal.margin)
    if estimates[0].value is None:
        raise AsklessError(
            "No row has been drawn at random, and rows that were chosen cannot show a share. "
            "Set the goal to count, and answer its questions."
        )
    classes = pd.Index(state.settings.classes.array, name="class")
    return pd.DataFrame(estimates, index=classes, columns=["share", "low", "high"])
