"""Choosing new questions: which rows are in view, which of them may be asked, and the strategy's pick."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.quality.stopping import WATCHED, Snapshot
from askless.querying import Round, Strategy
from askless.querying.random import Random
from askless.querying.strategy import doubts
from askless.study.learning.fitted import ModelError
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import Copies, Features
from askless.study.seeds import sample_except
from askless.study.workspace import Workspace

VIEW_ROWS = 5_000  # a larger pool is seen through a fresh sample of this size in each round
_WIDER = 8  # times as many rows, while that sample holds too few doubtful ones
_WIDER_CELLS = 2_000_000  # but no more features than this
_TASK = "Choosing questions"


class Choice(NamedTuple):
    """The chosen rows, the model's own probabilities for them, and how they were chosen."""

    rows: list[int]
    probabilities: np.ndarray | None
    source: str
    snapshot: Snapshot | None


@dataclass(frozen=True)
class View:
    """The rows of one round. `positions` are sorted, or None for the whole pool."""

    positions: np.ndarray | None
    features: np.ndarray
    copies: Copies

    def place(self, rows: np.ndarray) -> np.ndarray:
        """Where rows of the pool lie in the view."""
        return rows if self.positions is None else np.searchsorted(self.positions, rows)

    def unlike(self, taken: np.ndarray) -> np.ndarray:
        """One row from each group of copies that has none of the `taken`."""
        free = np.ones(len(self.copies.firsts), bool)
        free[self.copies.groups[self.place(taken)]] = False
        return self.copies.firsts[free]


def choose(
    workspace: Workspace,
    training: TrainingSet,
    *,
    answered: np.ndarray,
    pending: np.ndarray,
    count: int,
    rng: np.random.Generator,
    watch: bool,
) -> Choice:
    """`count` rows that are neither `answered` nor `pending`, of which there must be enough.

    With `watch`, also a snapshot of what the model believes.
    """
    taken, size = np.concatenate([answered, pending]), max(VIEW_ROWS, 2 * count)
    rows, learning = len(workspace.pools.pool(training.origins, training.settings)), len(training.seen) > 1
    tracker = workspace.fits.tracker(training) if learning else None
    sampled = rows > size and tracker is None
    if sampled and learning and _short_of_doubt(training):
        size = max(size, min(_WIDER * size, _WIDER_CELLS // workspace.fits.features(training).width))
        sampled = rows > size
    sample = np.union1d(sample_except(rows, np.sort(taken), size, rng), taken) if sampled else taken
    workspace.progress(_TASK, 0, 3)
    features = workspace.fits.features(training, sample)
    view = _view(features, sample if sampled else None)
    candidates = view.unlike(taken)
    if sampled and len(candidates) < count:
        # The sample is nearly all copies, and any row that is not one must come before them.
        others = rng.choice(features.distinct, min(len(features.distinct), size + len(taken)), replace=False)
        view = _view(features, np.union1d(sample, others))
        candidates = view.unlike(taken)

    workspace.progress(_TASK, 1, 3)
    raw = probabilities = weights = snapshot = None
    if tracker is not None:
        raw = probabilities = tracker.update(training.rows, training.codes)
    elif learning:
        try:
            fitted = workspace.fits.fitted(training)
            raw, weights = fitted.raw(view.features), getattr(fitted.model, "column_weights_", None)
            probabilities = fitted.calibrated(raw)
        except ModelError as error:
            if not workspace.fits.lacks_labels(training):
                raise
            warnings.warn(f"{error} Until then, questions are chosen without it.", stacklevel=1)
    if watch and probabilities is not None:
        watched = np.setdiff1d(np.sort(features.sample[:WATCHED]), training.rows, assume_unique=True)
        beliefs = fitted.probabilities(features.at(watched)) if sampled else probabilities[watched]
        snapshot = Snapshot(len(training.rows), training.asked, rows, watched, beliefs)

    workspace.progress(_TASK, 2, 3)
    costs, strategy = training.settings.matrix, workspace.plugins.new_strategy(training.settings)
    labelled, waiting = view.place(training.rows), view.place(pending)
    round = Round(view.features, probabilities, candidates, labelled, training.codes, costs, rng, waiting, weights)
    picks = _pick(strategy, round, min(count, len(candidates)))
    if len(picks) < count:
        picks = _fill_with_copies(strategy, round, view, taken, picks, count)
    workspace.progress(_TASK, 3, 3)
    chosen = picks if view.positions is None else view.positions[picks]
    source = "random" if isinstance(strategy, Random) else "asked"
    return Choice(chosen.tolist(), None if raw is None else raw[picks], source, snapshot)


def _short_of_doubt(training: TrainingSet) -> bool:
    """Whether the latest questions were ones that the model was fairly sure of, as they are when a class is rare."""
    asked = training.record()[0][-10:]
    chosen = len(asked) and training.settings.strategy != "random"
    return bool(chosen and np.median(doubts(asked, training.settings.matrix)[0]) < 0.5)


def _view(features: Features, positions: np.ndarray | None) -> View:
    return View(None, *features.whole) if positions is None else View(positions, *features.with_copies(positions))


def _pick(strategy: Strategy, round: Round, count: int) -> np.ndarray:
    if not count:
        return round.candidates[:0]
    picks = np.asarray(strategy.choose(round, count))
    distinct = picks.shape == (count,) and picks.dtype.kind in "iu" and len(set(picks.tolist())) == count
    if distinct and (round.candidates.take(round.candidates.searchsorted(picks), mode="clip") == picks).all():
        return picks.astype(np.intp)
    raise AsklessError(
        f"The strategy {type(strategy).__name__} gave {picks}. "
        f"Its choose method must return {count} different positions from round.candidates."
    )


def _fill_with_copies(
    strategy: Strategy, round: Round, view: View, taken: np.ndarray, picks: np.ndarray, count: int
) -> np.ndarray:
    """Only copies are left. Each group gives one more before any gives two."""
    free = np.setdiff1d(np.arange(len(view.features)), np.concatenate([view.place(taken), picks]))
    groups = view.copies.groups[free]
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(free), np.intp)
    turns[order] = np.arange(len(free)) - np.searchsorted(groups[order], groups[order])
    turns += np.isin(groups, view.copies.groups[picks])
    last = np.sort(turns)[count - len(picks) - 1]
    picks = np.concatenate([picks, free[np.argsort(turns, kind="stable")[: np.sum(turns < last)]]])
    final = replace(round, candidates=free[turns == last], pending=np.concatenate([round.pending, picks]))
    return np.concatenate([picks, _pick(strategy, final, count - len(picks))])
