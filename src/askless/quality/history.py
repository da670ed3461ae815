"""All that the advice on stopping is given. It comes out of the study's file, and needs no fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.quality.audit import Quality
from askless.quality.ledger import Ledger
from askless.quality.skill import Record, Skill
from askless.quality.snapshots import Snapshot
from askless.quality.unseen_classes import unseen_shares

AHEAD = 50  # The advice is about this many more labels.


@dataclass(frozen=True, eq=False)
class History:
    """How a study has gone since its rows, classes, costs, columns, goal or model last changed.

    Attributes:
        snapshots: Oldest first.
        record: The questions answered in that time.
        skill: Whether the model beats guessing.
        is_current: Whether the latest snapshot is of today's model, but for the answers to questions since.
        only_copies_left: Whether every row without an answer takes the label of a labelled copy.
        has_changed: Whether a change has set an earlier history aside.
        classes: Their names.
        counts: How many labels each has, of those that the model learns from.
        costs: K by K, the cost of predicting i when the truth is j.
        asked: How many of those labels answered a question.
        remaining: How many rows are neither labelled nor skipped.
        ledger: What a stated goal has done.
        price: That of a label, if the study has one.
        audit: What the live audit has found. The model does not learn from its answers.
        known: The classes that a label, a hint or a name says something about. None for those with a label.
    """

    snapshots: Sequence[Snapshot]
    record: Record
    skill: Skill
    is_current: bool
    only_copies_left: bool
    has_changed: bool
    classes: Sequence[Any]
    counts: np.ndarray
    costs: np.ndarray
    asked: int
    remaining: int
    ledger: Ledger
    price: float | None = None
    audit: Quality | None = None
    known: np.ndarray | None = None

    @property
    def labels(self) -> int:
        return int(self.counts.sum())

    @property
    def ahead(self) -> int:
        return min(AHEAD, self.remaining)

    @property
    def seen(self) -> np.ndarray:
        """The classes that have a label."""
        return np.flatnonzero(self.counts)

    @property
    def decidable(self) -> np.ndarray:
        """The classes that a row can be decided to be."""
        return self.seen if self.known is None else self.known

    @property
    def unknown_shares(self) -> np.ndarray:
        """For each class that cannot be decided, its expected share of the rows. 0 for the others."""
        return unseen_shares(np.maximum(self.counts, np.bincount(self.decidable, minlength=len(self.counts))))

    @property
    def latest(self) -> Snapshot | None:
        """The latest snapshot, if it still describes the model."""
        return self.snapshots[-1] if self.snapshots and self.is_current else None
