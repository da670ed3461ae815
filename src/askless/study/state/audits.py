"""The audits, and whether the latest one still measures the study's decisions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from askless.quality.audit import Audit
from askless.study.store.classes import Classes
from askless.study.store.records import Draw, Recipe
from askless.study.store.settings import Settings


@dataclass
class AuditState:
    """An audit, and what it takes to tell whether its decisions are still the study's.

    Attributes:
        stored_plan: The plan, by class id.
        step: The step that began it.
        class_ids: The classes that were present at that step.
        basis: The tables and the settings that the decisions rested on.
        drawn: How many places of the queue have been drawn.
        earlier_draws: How many had been drawn before each time that the audit was enlarged.
        rows: The rows in those places, in order and each once.
        changed: Each other row whose label has changed since, with the steps that gave the labels it had.
        superseded: Whether a later audit was begun.
    """

    stored_plan: Audit
    step: int
    class_ids: list[int]
    basis: tuple[Any, ...]
    recipe: Recipe
    drawn: int = 0
    earlier_draws: list[int] = field(default_factory=list)
    rows: dict[int, None] = field(default_factory=dict)
    changed: dict[int, list[int]] = field(default_factory=dict)
    withdrawn: bool = False
    superseded: bool = False

    @property
    def queue(self) -> np.ndarray:
        return self.stored_plan.positions

    def plan(self, settings: Settings) -> tuple[Audit, list[Any]]:
        """The plan in today's codes, and their names. A class that it decided and that is gone comes after the others.

        It keeps the costs that it froze. A class that has come since has today's.
        """
        classes, stored = settings.classes, self.stored_plan
        successors = np.array([classes.successor(id) for id in range(len(classes.records))])
        decided = successors[stored.decisions]
        ids = [*classes.ids, *np.setdiff1d(decided, classes.ids).tolist()]
        code_of = np.zeros(len(classes.records), np.intp)
        code_of[ids] = np.arange(len(ids))

        costs = np.full((len(ids), len(ids)), settings.matrix.max())
        costs[: len(classes), : len(classes)] = settings.matrix
        frozen = [id for id in ids if id in self.class_ids]
        costs[np.ix_(code_of[frozen], code_of[frozen])] = stored.costs[np.ix_(frozen, frozen)]
        codes = code_of[successors[: len(stored.expected)]]
        expected = np.zeros_like(costs)
        np.add.at(expected, np.ix_(codes, codes), stored.expected)
        names = [classes.records[id].name for id in ids]
        return replace(stored, decisions=code_of[decided], costs=costs, expected=expected), names


def stored_plan(plan: Audit, classes: Classes) -> Audit:
    """A new plan by class id."""
    costs, expected = (classes.by_id(classes.by_id(matrix).T).T for matrix in (plan.costs, plan.expected))
    return replace(plan, decisions=np.array(classes.ids)[plan.decisions], costs=costs, expected=expected)


class Audits:
    """All audits, oldest first.

    Attributes:
        begun: How many were ever begun.
    """

    def __init__(self) -> None:
        self.all: list[AuditState] = []
        self.begun = 0

    @property
    def latest(self) -> AuditState | None:
        return self.all[-1] if self.all else None

    def live(self, basis: tuple[Any, ...], recipe: Recipe) -> AuditState | None:
        """The latest audit, if the study still makes the very decisions that it froze."""
        audit = self.latest
        if audit is None or audit.withdrawn or audit.superseded or audit.changed:
            return None
        return audit if audit.basis == basis and audit.recipe.decides_like(recipe) else None

    def draw(self, draw: Draw, step: int, classes: Classes, basis: tuple[Any, ...]) -> None:
        if draw.plan and draw.recipe:
            if self.latest:
                self.latest.superseded = True
            self.all.append(AuditState(draw.plan, step, classes.ids, basis, draw.recipe))
            self.begun += 1
        audit = self.all[-1]
        audit.earlier_draws = [drawn for drawn in [*audit.earlier_draws, audit.drawn] if 0 < drawn < draw.drawn]
        audit.drawn = draw.drawn
        audit.rows = dict.fromkeys(audit.queue[: draw.drawn].tolist())

    def label_changed(self, row: int, steps_before: list[int], steps_after: list[int]) -> None:
        """Undoing a stray label brings back the very decisions that were frozen, and with them the audit."""
        audit = self.latest
        if audit and row not in audit.rows and audit.changed.setdefault(row, steps_before) == steps_after:
            del audit.changed[row]

    def drop_after(self, step: int) -> None:
        """Forget the audits of a table that included rows which have been taken out again."""
        self.all = [audit for audit in self.all if audit.step < step]
