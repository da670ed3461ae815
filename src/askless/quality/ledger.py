"""What a stated goal has done so far, and the answers. Its claim follows from these alone, with no model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from askless.quality.draws import Draws, drawn_rows
from askless.quality.estimates import UNANSWERED


class Standing(NamedTuple):
    """How a goal stood at one moment, in the terms of its picture.

    Attributes:
        labels: How many the study had.
        shown: What the answers had shown, with the goal's confidence. None before they showed anything.
        expected: The best guess at the truth, which carries no guarantee.
        labels_needed: The forecast of how many more it would take.
    """

    labels: int
    shown: float | None = None
    expected: float | None = None
    labels_needed: float | None = None


class Frozen(NamedTuple):
    """The labels of a model that is put to a check. Only decisions that stay the same can be checked.

    Attributes:
        rows, codes: The labels as they were then. A later correction does not move the model.
    """

    rows: np.ndarray
    codes: np.ndarray


class Trial(NamedTuple):
    """The tests of how far down its confidence a frozen model can be trusted, on rows that were held out of it.

    Attributes:
        thresholds: The confidences below which rows might be referred, from the highest down.
        shares: For each threshold, the share of rows that reach it.
        stakes: For each, its part of the chance of a wrong claim. They sum to 1.
        heaviest: For each, the largest weight that a row which reaches it could have.
        counted: How many held-out rows the shares were counted on. Each was taken into the trial by its own coin.
        places: For each row that was taken, its place among all the held-out rows.
        rows, decisions, confidences: Those rows, as in `Guesses`.
        weights: For each, 1 over its chance of being taken.
    """

    thresholds: np.ndarray
    shares: np.ndarray
    stakes: np.ndarray
    heaviest: np.ndarray
    counted: int
    places: np.ndarray
    rows: np.ndarray
    decisions: np.ndarray
    confidences: np.ndarray
    weights: np.ndarray


class Guesses(NamedTuple):
    """A model's decisions on some rows, made before their answers, and how probable it held each."""

    rows: np.ndarray
    decisions: np.ndarray
    confidences: np.ndarray

    def of(self, rows: np.ndarray) -> Guesses:
        """The guesses on those of these rows that have one."""
        kept = np.isin(self.rows, rows)
        return Guesses(self.rows[kept], self.decisions[kept], self.confidences[kept])


class Wager(NamedTuple):
    """The centre and the bet, as `Steps` has them, for each draw of a check's batch."""

    centre: float
    bet: float


class Walk(NamedTuple):
    """A batch of a trial's rows: the weight of each, and how many held-out rows come up to the last of them."""

    weights: np.ndarray
    end: int


@dataclass(frozen=True, eq=False)
class Move:
    """One batch of questions under a stated goal. It is stored, and never changed.

    Attributes:
        goal: The goal's name.
        rows: The positions asked about, in order.
        standing: How the goal stood when they were chosen.
        frozen: The model that is checked from this move on, if it begins a check.
        trial: How that model is checked, if it is on held-out rows.
        guesses: On the rows that are compared with their answers.
        draws: Those of `rows` that were drawn with known chances, from all rows.
        walk: How the rows of `guesses` were taken, if they are held-out ones.
        wager: What is bet on the draws.
        shortlist: In a search of a pool too large to rank whole, the best rows that were not asked.
    """

    goal: str
    rows: np.ndarray
    standing: Standing
    frozen: Frozen | None = None
    trial: Trial | None = None
    guesses: Guesses | None = None
    draws: Draws | None = None
    walk: Walk | None = None
    wager: Wager | None = None
    shortlist: np.ndarray | None = None

    def chances(self) -> dict[int, float]:
        """For each row that was drawn at random, its chance at its own draw."""
        if self.draws:
            return dict(zip(self.draws.rows.tolist(), (1 / self.draws.weights).tolist(), strict=True))
        if self.walk and self.guesses:
            return dict(zip(self.guesses.rows.tolist(), (1 / self.walk.weights).tolist(), strict=True))
        return {}


@dataclass(frozen=True, eq=False)
class Ledger:
    """Classes go by today's codes, and rows by their position.

    Attributes:
        rows: How many the table has.
        classes: Their names.
        labels: Each labelled row's class, oldest first.
        skipped: The rows that were set aside.
        moves: Those of today's kind of goal, since the rows, classes, columns or model last changed. Oldest first.
            Those of a search are all that sought today's class, since the rows last changed.
        draws: Every batch of draws on rows that are still in the table, under any goal. Oldest first.
        is_goal_new: Whether the goal has changed since the latest move, whose forecast is then about another.
    """

    rows: int
    classes: Sequence[Any]
    labels: Mapping[int, int]
    skipped: Collection[int]
    moves: Sequence[Move]
    draws: Sequence[Draws]
    is_goal_new: bool = False

    @property
    def remaining(self) -> int:
        """How many rows are neither labelled nor skipped."""
        return self.rows - len(self.labels) - len(self.skipped)

    def answers(self, rows: np.ndarray) -> np.ndarray:
        """Each row's class, or UNANSWERED."""
        return np.array([self.labels.get(row, UNANSWERED) for row in rows.tolist()], np.intp)

    @cached_property
    def checks(self) -> list[Sequence[Move]]:
        """The moves of each check: from one frozen model up to the next."""
        starts = [place for place, move in enumerate(self.moves) if move.frozen]
        return [self.moves[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=False)]

    def outside_totals(self, batches: Sequence[Draws], values_of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """For each of `batches`, the sum of `values_of(rows)` over the rows that it could not draw."""
        toggled, signs, ends = self._toggles
        values = values_of(toggled)
        running = np.cumsum(values * signs.reshape(-1, *[1] * (values.ndim - 1)), axis=0)
        running = np.concatenate([np.zeros((1, *values.shape[1:])), running])
        end_of = dict(zip(self.draws, ends, strict=True))
        return running[[end_of[batch] for batch in batches]]

    def skipped_share(self, batches: Sequence[Draws]) -> float:
        """The share of the table that the skipped rows stand for, in the eyes of these draws."""
        if not self.skipped:
            return 0.0
        weights = np.concatenate([[], *(batch.weights for batch in batches)])
        weights *= np.isin(drawn_rows(batches), list(self.skipped))
        # A few unlucky draws must not look like an obstacle, so the mean is taken as if over 100 more.
        return float(len(self.skipped) + weights.sum() / (len(weights) + 100)) / self.rows

    def toggled_by(self, outside: np.ndarray) -> np.ndarray:
        """The rows that have left the population or come back to it, if `outside` are those now not in it."""
        rows, times = np.unique(self._toggles[0], return_counts=True)
        return np.setxor1d(rows[times % 2 == 1], outside, assume_unique=True)

    @cached_property
    def _toggles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All toggled rows in order; 1 where a row left and -1 where it came back; and where each batch's end."""
        toggled = np.concatenate([np.empty(0, np.intp), *(batch.toggled for batch in self.draws)])
        by_row = np.argsort(toggled, kind="stable")
        earlier_toggles = np.empty(len(toggled), np.intp)
        earlier_toggles[by_row] = np.arange(len(toggled)) - np.searchsorted(toggled[by_row], toggled[by_row])
        ends = np.cumsum([len(batch.toggled) for batch in self.draws], dtype=np.intp)
        return toggled, 1 - 2 * (earlier_toggles % 2), ends
