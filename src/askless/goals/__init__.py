"""Goals: what the user wants from the table."""

from askless.goals.accuracy import Accuracy
from askless.goals.advice import Advice
from askless.goals.count import Count
from askless.goals.find import Find
from askless.goals.goal import Goal
from askless.goals.lowest_cost import LowestCost
from askless.goals.outcome import Outcome
from askless.goals.registry import GOALS, make_goal
from askless.goals.route import Route
from askless.goals.stated import StatedGoal

__all__ = [
    "GOALS",
    "Accuracy",
    "Advice",
    "Count",
    "Find",
    "Goal",
    "LowestCost",
    "Outcome",
    "Route",
    "StatedGoal",
    "make_goal",
]
