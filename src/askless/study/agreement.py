"""What `Study.agreement` gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from askless.notebook import summary
from askless.wording import counted


def votes_text(votes: Mapping[str, Any]) -> str:
    """`Ann: good; Bob: bad`."""
    return "; ".join(f"{name or '(no name)'}: {label}" for name, label in votes.items())


@dataclass(frozen=True, eq=False)
class Agreement:
    """How far the people agree.

    Attributes:
        alpha: Krippendorff's: 1 is full agreement, and 0 what chance would give. None while it cannot be measured.
        low, high: Its 95% interval.
        rows: How many rows it rests on. Rows that askless chose for being hard are never among them.
        undrawn: How many of those rows askless did not draw itself: their votes were imported or volunteered.
        overlap: The share of the questions that gets a second opinion.
        people: By name: their `votes`; how many are on rows `shared` with others; their `agreement` with the others'
            votes there; and their `reliability`, the estimated chance that a vote of theirs is right.
        confusions: Each `class` and the `other` that it is confused with, on how many `rows`, and the pair's `share`
            of all disagreement. The largest comes first.
        disputes: By id, the unsettled rows whose votes differ: the present `label`, the `confidence` that the votes
            give it, and the `votes` as a dict by name. The least certain comes first.
    """

    alpha: float | None
    low: float | None
    high: float | None
    rows: int
    undrawn: int
    overlap: float
    people: pd.DataFrame
    confusions: pd.DataFrame
    disputes: pd.DataFrame

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    def __str__(self) -> str:
        if self.alpha is None:
            return f"Agreement is not measured yet: {self._obstacle}"
        figure = f"Krippendorff's alpha is {self.alpha:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"
        text = f"{figure}, from {counted(self.rows, 'row')} with two or more votes."
        if self.undrawn:
            text += (
                f" askless did not draw {self.undrawn:,} of them: the figure holds for the table only if "
                "those were not picked for being hard or easy."
            )
        return text

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        people = self.people.astype(object).where(self.people.notna(), None)
        return vars(self) | {
            "summary": str(self),
            "people": people.reset_index().to_dict("records"),
            "confusions": self.confusions.to_dict("records"),
            "disputes": self.disputes.rename_axis("id").reset_index().to_dict("records"),
        }

    def _repr_html_(self) -> str:
        return summary("Agreement", str(self), {"Disputes": len(self.disputes)}, self.people)

    @property
    def _obstacle(self) -> str:
        if self.rows:
            return f"all votes on the {counted(self.rows, 'row')} for it are for one class. Label more rows."
        remedy = "Have two or more people answer questions under their names."
        if not self.overlap:
            remedy = "Set an overlap, such as 20%, and have two or more people answer questions under their names."
        return f"no row that was drawn at random has two people's votes. {remedy}"
