"""How a goal stands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from askless.notebook import summary
from askless.quality.estimates import Estimate
from askless.quality.ledger import Standing


class Course(NamedTuple):
    """The way toward a goal, to be drawn against the number of labels.

    Attributes:
        measure: What is drawn, such as "Share of rows right". It is always a share.
        target: The value at which the goal is reached. None where there is no such line.
        standings: Oldest first. The last is today's.
    """

    measure: str
    target: float | None
    standings: Sequence[Standing]


@dataclass(frozen=True)
class Outcome:
    """Whether a goal is reached, what has been shown so far, and what is left to do.

    Attributes:
        name, parameters: The goal's, as they are stored.
        title: The goal in a few words.
        reached: Whether its claim holds now.
        summary: How it stands, in plain words.
        labels: How many the study has.
        labels_needed: A forecast of how many more it takes. 0 once it is reached, and None while nothing can be said.
        out_of_reach: Whether it looks as if it takes a label on nearly every row, or cannot be reached at all.
        figures: By name, shares with their intervals, which hold at every look. They are attributes too.
        statement: What has been shown so far, with the method and its source, for a paper or an auditor.
        course: For a picture. None under the default goal.
        truth: What its claim takes as the truth, if people have voted under their names.
        dead_end: Whether no more labels can bring it nearer. The study then has no new questions.
    """

    name: str
    parameters: dict[str, Any]
    title: str
    reached: bool
    summary: str
    labels: int
    labels_needed: int | None = None
    out_of_reach: bool = False
    figures: dict[Any, Estimate] = field(default_factory=dict)
    statement: str = "This goal makes no claim about the decisions. An audit measures them."
    course: Course | None = None
    truth: str = ""
    dead_end: bool = False

    @property
    def is_stated(self) -> bool:
        """Whether the goal makes a claim, as all but the default do."""
        return self.course is not None

    @property
    def verdict(self) -> str:
        """How it stands, in two or three words."""
        if self.reached:
            return "Reached"
        return "Out of reach" if self.out_of_reach else "Not reached yet"

    def figure_texts(self) -> dict[Any, str]:
        """Each figure with its interval, for reading."""
        return {name: figure_text(estimate) for name, estimate in self.figures.items()}

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        course = self.course and self.course._replace(standings=[one._asdict() for one in self.course.standings])  # type: ignore[misc]
        return vars(self) | {
            "figures": {str(name): estimate._asdict() for name, estimate in self.figures.items()},
            "course": course and course._asdict(),
        }

    def __getattr__(self, name: str) -> Estimate:
        figures = vars(self).get("figures", {})
        if name not in figures:
            raise AttributeError(f"This outcome has no {name!r}. Its figures are {list(figures)}.")
        return figures[name]

    def __str__(self) -> str:
        return f"{self.summary} {self.truth}".strip()

    def _repr_html_(self) -> str:
        figures = {str(name): text for name, text in self.figure_texts().items()}
        return summary(self.title, str(self), figures)


def figure_text(share: Estimate) -> str:
    """`12.0% (5.1% to 21.3%)`. The bounds are rounded outward, so they still hold."""
    value, low, high = share
    if low == high:
        return f"{low:.1%}"
    if value is None and (low, high) == (0, 1):
        return "not measured yet"
    outward = Estimate(value, math.floor(round(1000 * low, 6)) / 1000, math.ceil(round(1000 * high, 6)) / 1000)
    return outward.text("{:.1%}".format, bounds_only=False)
