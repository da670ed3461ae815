"""The goals, by the names under which a study stores them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from askless.errors import AsklessError
from askless.goals.accuracy import Accuracy
from askless.goals.count import Count
from askless.goals.find import Find
from askless.goals.goal import Goal
from askless.goals.lowest_cost import LowestCost
from askless.goals.route import Route

GOALS: dict[str, type[Goal]] = {goal.name: goal for goal in (LowestCost, Accuracy, Route, Find, Count)}


def make_goal(name: str, parameters: Mapping[str, Any]) -> Goal:
    """The goal that a study has stored."""
    if name not in GOALS:
        raise AsklessError(f"This study has the goal {name!r}, which a newer askless must have set. Upgrade askless.")
    return GOALS[name](**parameters)
