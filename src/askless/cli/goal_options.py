"""The options that state a goal."""

from __future__ import annotations

import functools
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from askless.cli.options import Function
from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.goals import Goal

# The options that adjust a goal, each with those that state a goal which has it.
_GOES_WITH = {
    "recall": "--find CLASS",
    "margin": "--count",
    "confidence": "--accuracy, --route, --find or --count",
}


@dataclass(frozen=True)
class GoalOptions:
    """As they were typed. The goals themselves read the levels."""

    accuracy: Any
    route: Any
    find: str | None
    recall: str | None
    count: bool
    margin: str | None
    confidence: str | None
    lowest_cost: bool

    def goal(self, present: Goal | None = None) -> Goal | None:
        """The goal that the options state, or the `present` one as they adjust it. None if no option was given."""
        stated = self._stated()
        adjustments = {name: getattr(self, name) for name in _GOES_WITH if getattr(self, name) is not None}
        if not adjustments:
            return stated
        goal = stated or present
        for name in adjustments:
            if goal is None or name not in goal.parameters():
                mismatch = f'The goal "{goal.title}" has no {name}.' if goal else "No goal is given."
                raise AsklessError(f"--{name} goes with {_GOES_WITH[name]}. {mismatch}")
        assert goal is not None
        return type(goal)(**goal.parameters() | adjustments)

    def _stated(self) -> Goal | None:
        from askless import goals

        makers = {
            "--accuracy": (self.accuracy is not None, lambda: goals.Accuracy(self.accuracy)),
            "--route": (self.route is not None, lambda: goals.Route(self.route)),
            "--find": (self.find is not None, lambda: goals.Find(self.find)),
            "--count": (self.count, goals.Count),
            "--lowest-cost": (self.lowest_cost, goals.LowestCost),
        }
        given = {option: make for option, (is_given, make) in makers.items() if is_given}
        if len(given) > 1:
            raise AsklessError(
                f"{' and '.join(given)} each state a goal, and a study has one at a time. Give one of them. "
                "`askless set` changes it later, and keeps the labels."
            )
        return next((make() for make in given.values()), None)


def goal_options(function: Function) -> Function:
    """The command receives them as one argument, `goal_options`."""

    @click.option("--accuracy", metavar="98%", help="Goal: this share of the whole table is right.")
    @click.option("--route", metavar="98%", help="Goal: decide rows this well, and refer the rest to people.")
    @click.option("--find", metavar="CLASS", help="Goal: find nearly all rows of this class.")
    @click.option("--recall", metavar="95%", help="With --find: the share of them to find (default 95%).")
    @click.option("--count", is_flag=True, help="Goal: know each class's share of the rows.")
    @click.option("--margin", metavar="2%", help="With --count: to within so many points (default 2%).")
    @click.option("--confidence", metavar="95%", help="How sure the goal's claim must be (default 95%).")
    @click.option("--lowest-cost", is_flag=True, help="Goal: decide every row at the lowest cost (the default).")
    @functools.wraps(function)
    def with_goal(**given: Any) -> None:
        typed = {field.name: given.pop(field.name) for field in fields(GoalOptions)}
        function(goal_options=GoalOptions(**typed), **given)

    return with_goal
