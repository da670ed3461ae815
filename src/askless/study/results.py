"""What a study's methods give back."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.goals import Advice, Outcome
from askless.notebook import summary
from askless.quality.audit import Quality, not_measured
from askless.quality.hint_accuracy import HintAccuracy
from askless.wording import counted, listing


class ConflictError(AsklessError):
    """A label or a note contradicts a stored one. `conflicts` has the stored one of each such row, by id."""

    def __init__(self, message: str, conflicts: Mapping[Any, Hashable] | None = None) -> None:
        super().__init__(message)
        self.conflicts = dict(conflicts or {})


@dataclass(frozen=True)
class Step:
    """What one `tell` or `skip` did, or what `undo` took back or would.

    Attributes:
        told: The labels, by id.
        skipped: The ids set aside.
        corrected: For each row of `told` that had another label before, that label.
        unchanged: Ids left as they were: answered so already or, for `undo`, changed since by another asker.
        changes: For an `add` or a change of the classes, a phrase for each thing that it did.
        number: The study's revision that the step made. None if it changed nothing.
    """

    told: dict[Any, Any] = field(default_factory=dict)
    skipped: list[Any] = field(default_factory=list)
    corrected: dict[Any, Any] = field(default_factory=dict)
    unchanged: list[Any] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    number: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        parts = list(self.changes)
        if self.told:
            corrections = f", {len(self.corrected):,} of them corrected" if self.corrected else ""
            examples = listing((f"{id}: {label}" for id, label in self.told.items()), 5)
            parts.append(f"{counted(len(self.told), 'label')}{corrections} ({examples})")
        if self.skipped:
            parts.append(f"{counted(len(self.skipped), 'row')} skipped ({listing(self.skipped, 5)})")
        if self.unchanged:
            parts.append(f"{counted(len(self.unchanged), 'row')} left unchanged ({listing(self.unchanged, 5)})")
        return f"{'; '.join(parts) or 'Nothing'}."

    def _repr_html_(self) -> str:
        return summary("Step", str(self))


@dataclass(frozen=True)
class AuditProgress:
    """How far the latest audit has come.

    Attributes:
        open: The rows that wait for an answer. A stale audit has none: its rows have gone back to the questions.
        stale: Whether it is over, because the decisions have changed or it was withdrawn.
    """

    drawn: int
    answered: int
    open: int
    stale: bool
    withdrawn: bool = False


@dataclass(frozen=True)
class Status:
    """A study at a glance.

    Attributes:
        open: Questions and audit rows that wait for an answer.
        counts: How many labels each class has.
        revision: Rises whenever labels, rows, settings, hints, notes or audits change, and when a stated goal asks.
        rests_on: What the decisions rest on, if that is more than the labels: hints, or the classes' names.
        hints: For each source of hints, how many rows it covers and how far it has proved right.
        people: Everyone who has answered under a name.
        disputes: The rows whose votes differ, and that are not settled.
    """

    rows: int
    labelled: int
    skipped: int
    open: int
    counts: dict[Any, int]
    classes: list[Any]
    model: str
    strategy: str
    price: float | None
    revision: int
    audit: AuditProgress | None
    quality: Quality | None
    advice: Advice
    goal: Outcome
    rests_on: str = ""
    hints: list[HintAccuracy] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    disputes: int = 0

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        return vars(self) | {
            "counts": {str(name): count for name, count in self.counts.items()},
            "audit": self.audit and asdict(self.audit),
            "quality": self.quality and self.quality.to_dict(),
            "advice": self.advice.to_dict(),
            "goal": self.goal.to_dict(),
            "hints": [known.to_dict() for known in self.hints],
        }

    @property
    def unanswered(self) -> int:
        """The rows that are neither labelled nor skipped."""
        return self.rows - self.labelled - self.skipped

    def _repr_html_(self) -> str:
        facts = {"Rows": self.rows, "Labelled": self.labelled, "Skipped": self.skipped, "Model": self.model}
        if self.people:
            facts |= {"People": len(self.people), "Disputes": self.disputes}
        quality = self.quality or not_measured(self.unanswered)
        text = f"{self.goal.title}. {self.goal}" if self.goal.is_stated else f"{quality} {self.advice}"
        text = " ".join(filter(None, [text, self.rests_on, *(f"Hints of {known}" for known in self.hints)]))
        return summary("Study", text, facts, pd.Series(self.counts, name="labels").to_frame())


@dataclass(frozen=True, eq=False)
class Overview:
    """A uniform sample of the pool together with labelled rows, as the model sees them.

    Attributes:
        features: A row for each of `ids`.
        decisions: The label of each, told or predicted. None while there are no labels.
        told: Which of them are labelled.
        column_weights: How much each of the user's columns matters, largest first, where the model says so.
        member_weights: The share of each model in the blend, where the model is one.
    """

    ids: pd.Index
    features: np.ndarray
    decisions: np.ndarray | None
    told: np.ndarray
    column_weights: dict[Any, float] | None
    member_weights: dict[str, float] | None
