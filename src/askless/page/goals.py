"""The goal: how it stands, and changing it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from flask import Blueprint, abort

from askless.goals import GOALS, Find, Goal, Outcome
from askless.goals.levels import percent
from askless.page.audits import changing
from askless.page.messages import Reply, class_name, field, with_class_ids
from askless.plots.course_lines import CourseLines

if TYPE_CHECKING:
    from askless.study import Study

_LEVELS = ("level", "recall", "margin", "confidence")  # the parameters that are shares
_RESULTS = {
    "accuracy": "Download the decisions, and the report that states the result.",
    "route": "Download the decisions. The rows without a class in that file are for people to decide.",
    "find": "The rows that were found have the source “told” in the decisions. The report states the result.",
    "count": "Download the report, which states the shares.",
}


def goal_routes(study: Study) -> Blueprint:
    routes = Blueprint("goals", __name__)

    @routes.get("/goal")
    def present() -> Reply:
        """The goal's `name`, and its `fields` as the form shows them."""
        goal, class_ids = with_class_ids(study, lambda: study.goal)
        fields: Reply = {name: percent(share) for name, share in goal.parameters().items() if name in _LEVELS}
        if isinstance(goal, Find):
            fields["class"] = class_ids.get(goal.sought)
        return {"name": goal.name, "fields": fields}

    @routes.post("/goal")
    def change() -> Reply:
        with changing(study):
            study.set(goal=given_goal(lambda: class_name(study, field("class", int))))
        return {}

    return routes


def given_goal(sought: Callable[[], Hashable]) -> Goal:
    """The goal of the request's `name`. Its levels come as they were typed, and the goal itself reads them."""
    name = field("name", str)
    if name not in GOALS:
        abort(400, "The request lacks a proper 'name'.")
    kind = GOALS[name]
    levels = {level: field(level, str) for level in _LEVELS if level in kind.__dataclass_fields__}
    return Find(sought(), **levels) if kind is Find else kind(**levels)


def describe_goal(outcome: Outcome, class_ids: dict[Hashable, int]) -> Reply | None:
    """A stated goal for the panel. A figure that is a class's share has that class's id as its `label`."""
    if not outcome.is_stated:
        return None
    labels = class_ids if outcome.name == "count" else {}
    return {
        "title": outcome.title,
        "reached": outcome.reached,
        "out_of_reach": outcome.out_of_reach,
        "verdict": outcome.verdict,
        "summary": outcome.summary,
        "next": what_next(outcome),
        "figures": [
            {"name": str(name), "label": labels.get(name), "text": text}
            for name, text in outcome.figure_texts().items()
        ],
        "course": CourseLines.of(outcome)._asdict(),
    }


def what_next(outcome: Outcome) -> str:
    if outcome.reached:
        return _RESULTS[outcome.name]
    return "You can change the goal, and keep every label." if outcome.out_of_reach else ""
