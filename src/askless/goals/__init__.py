"""Goals: what the user wants from the table."""

from askless.goals.goal import Goal
from askless.goals.lowest_cost import LowestCost
from askless.goals.registry import GOALS, make_goal

__all__ = ["GOALS", "Goal", "LowestCost", "make_goal"]
