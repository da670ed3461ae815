"""Goals: what the user wants from the table."""

from askless.goals.advice import Advice
from askless.goals.goal import Goal
from askless.goals.lowest_cost import LowestCost
from askless.goals.registry import GOALS, make_goal

__all__ = ["GOALS", "Advice", "Goal", "LowestCost", "make_goal"]
