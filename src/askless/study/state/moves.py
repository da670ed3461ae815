"""The moves of the stated goals, in today's codes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askless.quality.draws import Draws
from askless.quality.ledger import Move
from askless.study.store.classes import Classes
from askless.study.store.records import Recipe

Conversion = Callable[[np.ndarray], np.ndarray]


class _Made(NamedTuple):
    step: int
    recipe: Recipe
    stored: Move
    move: Move
    sought_ids: list[int]


class Moves:
    """All moves, oldest first.

    Attributes:
        rows: The rows whose answers can move a threshold.
        frozen_step: The last step that began a check, and so may have changed the decisions. 0 if none has.
    """

    def __init__(self) -> None:
        self._made: list[_Made] = []
        self.rows: set[int] = set()
        self.frozen_step = 0

    @property
    def last_step(self) -> int:
        return self._made[-1].step if self._made else 0

    def add(self, stored: Move, step: int, recipe: Recipe, classes: Classes, sought_ids: list[int]) -> None:
        self._made.append(_Made(step, recipe, stored, _by_code(stored, classes), sought_ids))
        if stored.trial:
            self.rows.update(stored.trial.rows.tolist())
        if stored.frozen:
            self.frozen_step = step

    def recode(self, classes: Classes) -> None:
        self._made = [made._replace(move=_by_code(made.stored, classes)) for made in self._made]

    def drop_after(self, step: int) -> None:
        """Forget the moves on a table that included rows which have been taken out again."""
        self._made = [made for made in self._made if made.step < step]

    def of_goal(self, name: str, since: int, recipe: Recipe) -> list[Move]:
        """A goal's moves from a step on, that were made with a model that decides like this one."""
        recent = (made for made in self._made if made.step >= since and made.move.goal == name)
        return [made.move for made in recent if made.recipe is recipe or made.recipe.decides_like(recipe)]

    def of_search(self, sought_ids: list[int], since: int) -> list[Move]:
        """The moves from a step on that sought these classes. What they show does not depend on the model."""
        return [made.move for made in self._made if made.step >= since and made.sought_ids == sought_ids]

    def draws(self) -> list[Draws]:
        return list(self.draws_by_step().values())

    def draws_by_step(self) -> dict[int, Draws]:
        return {made.step: made.move.draws for made in self._made if made.move.draws}


def stored_move(move: Move, classes: Classes) -> Move:
    """A new move by class id."""
    return _converted(move, np.array(classes.ids).take, classes.by_id)


def _by_code(stored: Move, classes: Classes) -> Move:
    codes = np.array([-1 if code is None else code for code in classes.codes])
    return _converted(stored, codes.take, classes.by_code)


def _converted(move: Move, classes: Conversion, columns: Conversion) -> Move:
    """With other numbers for its `classes`, and other `columns` for what it has by class."""
    frozen, trial, guesses, draws = move.frozen, move.trial, move.guesses, move.draws
    if trial:
        trial = trial._replace(decisions=classes(trial.decisions))
    if frozen:
        frozen = frozen._replace(codes=classes(frozen.codes))
    if guesses:
        guesses = guesses._replace(decisions=classes(guesses.decisions))
    if draws:
        draws = replace(
            draws,
            probabilities=columns(draws.probabilities),
            totals=columns(draws.totals),
            variances=columns(draws.variances),
            falls=columns(draws.falls),
        )
    return replace(move, frozen=frozen, trial=trial, guesses=guesses, draws=draws)
