"""Choosing new questions: the model's probabilities for the rows in view, and the strategy's pick among them."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.goals import Goal
from askless.models.informed.inputs import Inputs
from askless.numerics.hashes import feature_hashes
from askless.quality.snapshots import WATCHED, Snapshot
from askless.querying import Round, Strategy
from askless.querying.random import Random
from askless.querying.strategy import Likeness
from askless.study.learning.fit_cache import TooFewLabels
from askless.study.learning.fitted import Fitted
from askless.study.learning.pictureless import Pictureless
from askless.study.learning.training_set import TrainingSet
from askless.study.loop.view import View, draw_view
from askless.study.workspace import Workspace

_TASK = "Choosing questions"
# The first questions are chosen without hints and names, to show what those are worth. Close calls would not.
_TRIAL_OF_PRIORS = 10
_NO_ROWS = np.empty(0, np.intp)


class Choice(NamedTuple):
    """A chosen row of the pool.

    Attributes:
        probabilities: The model's own, before calibration. None if there was no model, or the row was not its choice.
        source: "random" if it was drawn at random, and otherwise "asked".
        purpose: "teach" or "check".
        chance: The probability that it had of being drawn. None where that is not known.
    """

    row: int
    probabilities: np.ndarray | None = None
    source: str = "asked"
    purpose: str = "teach"
    chance: float | None = None


class Scores(NamedTuple):
    """What the model makes of the rows in view, or None while there is no model, and whether the study checks it."""

    raw: np.ndarray | None = None
    calibrated: np.ndarray | None = None
    bold: np.ndarray | None = None
    feature_weights: np.ndarray | None = None
    likeness: Likeness | None = None
    is_checked: bool = False

    @classmethod
    def of(cls, fitted: Fitted, inputs: Inputs) -> Scores:
        model = fitted.model
        assert model is not None
        is_checked = model.abilities.is_calibrated_by_study
        return cls(*fitted.for_questions(inputs), model.feature_weights, fitted.likeness(inputs), is_checked)


@dataclass
class Chooser:
    """One round of `count` questions, on rows that are neither `answered` nor `pending`. There must be enough.

    The view and its scores are worked out when they are first needed.

    Attributes:
        view_rows, also_in_view: Of a large pool, the least size of the sample in view, and positions to add to it.
        taught: What the strategy has chosen so far, by row.
    """

    workspace: Workspace
    training: TrainingSet
    answered: np.ndarray
    pending: np.ndarray
    count: int
    rng: np.random.Generator
    view_rows: int = 0
    also_in_view: np.ndarray | None = None
    taught: dict[int, Choice] = field(default_factory=dict)

    @cached_property
    def taken(self) -> np.ndarray:
        return np.concatenate([self.answered, self.pending])

    @cached_property
    def view(self) -> View:
        self.workspace.progress(_TASK, 0, 3)
        least = self.view_rows if self._tracker is None else None
        return draw_view(self.workspace, self.training, self.taken, self.count, self.rng, least, self.also_in_view)

    @cached_property
    def scores(self) -> Scores:
        view = self.view
        self.workspace.progress(_TASK, 1, 3)
        scores = _score(self.workspace, self.training, view, self._tracker)
        self.workspace.progress(_TASK, 2, 3)
        return scores

    def snapshot(self) -> Snapshot | None:
        """Of the study's probabilities, if there is a model."""
        probabilities = self.scores.calibrated
        if probabilities is None:
            return None
        return _snapshot(self.workspace, self.training, self.view, probabilities, len(self.pending))

    def teach(self, count: int, avoided: np.ndarray = _NO_ROWS, chosen: np.ndarray = _NO_ROWS) -> np.ndarray:
        """The strategy's positions, besides those already `chosen`. None is `avoided`, if there are others."""
        view = self.view.with_taken(chosen)
        scores = self.scores
        settings = self.training.settings
        goal = settings.goal
        strategy = self.workspace.plugins.new_strategy(settings)
        if self._tests_hints:
            strategy = Random()
        preferred = view.candidates
        if len(avoided):
            preferred = preferred[~np.isin(view.in_pool(preferred), avoided)]
        round = Round(
            features=view.features,
            probabilities=None if self._are_priors_untested else scores.bold,
            candidates=preferred if len(preferred) >= count else view.candidates,
            labelled=view.place(self.training.rows),
            labels=self.training.codes,
            costs=goal.costs(settings.matrix),
            rng=self.rng,
            pending=view.taken[len(self.answered) :],
            column_weights=scores.feature_weights,
            likeness=scores.likeness,
        )
        checks = _checks(self.training, round, count) if scores.is_checked else _NO_ROWS
        if len(checks):
            round = replace(
                round, candidates=np.setdiff1d(round.candidates, checks), pending=np.append(round.pending, checks)
            )
        picks = np.append(_pick(goal, strategy, round, min(count, len(view.candidates)) - len(checks)), checks)
        if len(picks) < count:
            picks = _fill_with_copies(goal, strategy, round, view, picks, count)

        is_random = isinstance(strategy, Random)
        chance = view.chance_at_random(count) if is_random and len(preferred) == len(view.candidates) else None
        rows = view.in_pool(picks)
        for row, pick in zip(rows.tolist(), picks.tolist(), strict=True):
            probabilities = None if scores.raw is None else scores.raw[pick]
            purpose = "check" if pick in checks else "teach"
            self.taught[row] = Choice(row, probabilities, "random" if is_random else "asked", purpose, chance)
        return rows

    def finish(self) -> None:
        self.workspace.progress(_TASK, 3, 3)

    @property
    def _are_priors_untested(self) -> bool:
        return self.training.has_priors and len(self.training.rows) < _TRIAL_OF_PRIORS

    @property
    def _tests_hints(self) -> bool:
        """Whether the default strategy makes way for a random draw. Typical rows may all have the same class."""
        is_default = self.training.settings.strategy == "value"
        return is_default and self._are_priors_untested and bool(self.workspace.fits.hints(self.training))

    @cached_property
    def _tracker(self) -> Any:
        return self.workspace.fits.tracker(self.training) if len(self.training.seen) > 1 else None


def _score(workspace: Workspace, training: TrainingSet, view: View, tracker: Any) -> Scores:
    # The first questions do not wait for a pretrained model to read the sample that a fit needs.
    is_too_early = not len(training.rows) and training.settings.is_slow_to_encode
    if is_too_early or len(workspace.fits.known_classes(training)) < 2:
        return Scores()
    if tracker is not None:
        probabilities = tracker.update(training.rows, training.codes)
        return Scores(probabilities, probabilities, probabilities)
    try:
        fitted = workspace.fits.fitted(training)
    except TooFewLabels as error:
        warnings.warn(f"{error} Until then, questions are chosen without it.", stacklevel=1)
        return Scores()
    return Scores.of(fitted, view.inputs(workspace.fits.inputs(training)))


def _checks(training: TrainingSet, round: Round, count: int) -> np.ndarray:
    """The questions that test the model. Only the default strategy has any: the others ask what their names say."""
    from askless.querying.explore import choose_checks  # loads Numba

    has_room = training.settings.strategy == "value" and len(round.candidates) > count
    due = training.skill.checks_due(training.asked + len(round.pending), count) if has_room else 0
    return choose_checks(round, due)


def _snapshot(workspace: Workspace, training: TrainingSet, view: View, in_view: np.ndarray, n_pending: int) -> Snapshot:
    """The probabilities that `predict` would give the watched rows, so a copy of a labelled row counts as settled."""
    features = workspace.fits.features(training)
    watched = np.setdiff1d(np.sort(features.sample[:WATCHED]), training.rows, assume_unique=True)
    if view.positions is None:
        rows = view.features[watched]
        probabilities = in_view[watched]
        may_have_twins = view.has_equal_rows
    else:
        inputs = workspace.fits.inputs(training, watched).at(watched)
        rows = inputs.features
        probabilities = workspace.fits.fitted(training).probabilities(inputs)
        labelled = view.features[view.place(training.rows)]
        may_have_twins = bool(np.isin(feature_hashes(rows), feature_hashes(labelled)).any())
    exhausted_at = None
    # Looking for twins reads the labelled rows' cells, and takes a fit, which a model that tracks the pool is spared.
    if may_have_twins:
        twins = workspace.fits.twins(training)
        probabilities = twins.in_pool(features, watched, rows).blended(probabilities)
        if twins.are_followed and view.positions is None:
            # Rows with equal features need not be copies: empty rows, or texts of unknown words, are not.
            groups = features.copy_groups(np.arange(len(features.pool)))
            exhausted_at = training.asked + n_pending + len(np.setdiff1d(groups, groups[view.taken]))
    if pictureless := Pictureless.of(features, training.rows):
        probabilities = pictureless.tempered(probabilities, rows)
    return Snapshot(len(training.rows), training.asked, watched, probabilities, exhausted_at)


def _pick(goal: Goal, strategy: Strategy, round: Round, count: int) -> np.ndarray:
    """The goal's choice, checked, since the strategy behind it may be the user's own."""
    if not count:
        return round.candidates[:0]
    picks = np.asarray(goal.choose(strategy, round, count))
    are_distinct = picks.shape == (count,) and picks.dtype.kind in "iu" and len(set(picks.tolist())) == count
    if are_distinct and (round.candidates.take(round.candidates.searchsorted(picks), mode="clip") == picks).all():
        return picks.astype(np.intp)
    raise AsklessError(
        f"The strategy {type(strategy).__name__} gave {picks}. "
        f"Its choose method must return {count} different positions from round.candidates."
    )


def _fill_with_copies(
    goal: Goal, strategy: Strategy, round: Round, view: View, picks: np.ndarray, count: int
) -> np.ndarray:
    """`picks` and more, when only equal rows are left. Each set of them gives one more before any gives two."""
    free = np.setdiff1d(np.arange(len(view.features)), np.concatenate([view.taken, picks]))
    sets = view.equal_rows.sets[free]
    order = np.argsort(sets, kind="stable")
    turns = np.empty(len(free), np.intp)  # how many of its set come before each row
    turns[order] = np.arange(len(free)) - np.searchsorted(sets[order], sets[order])
    turns += np.isin(sets, view.equal_rows.sets[picks])
    last_turn = np.sort(turns)[count - len(picks) - 1]
    earlier_turns = np.argsort(turns, kind="stable")[: np.sum(turns < last_turn)]
    picks = np.concatenate([picks, free[earlier_turns]])
    final = replace(round, candidates=free[turns == last_turn], pending=np.concatenate([round.pending, picks]))
    return np.concatenate([picks, _pick(goal, strategy, final, count - len(picks))])
