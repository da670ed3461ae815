"""The rows that one round of questions looks at: the whole pool, or a fresh sample of a large one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askless.models.informed.inputs import Inputs
from askless.querying.strategy import uncertainty_of
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.copies import EqualRows
from askless.study.pool.features import Features
from askless.study.pool.inputs import PoolInputs
from askless.study.seeds import sample_except
from askless.study.workspace import Workspace

# These three bound the time of a round, and were set by hand.
VIEW_ROWS = 5_000  # a larger pool is seen through a fresh sample of this size in each round
_WIDER = 8  # times as many rows, while that sample holds too few uncertain ones
_WIDER_CELLS = 2_000_000  # but no more features than this
FIRST_VIEW_ROWS = 300  # before any label, if rows are slow to encode: a second of texts, or half a minute of pictures


@dataclass(frozen=True, eq=False)
class View:
    """A place is a row of `features`, and a position is a row of the pool.

    Attributes:
        positions: Of the rows in view, sorted. None for the whole pool.
        equal_rows: Which of them have the same features.
        taken_positions: The rows that are answered or pending. All are in view.
        pool_size: How many rows the pool has.
        extras: The positions that are in view for being no copy, and are not of the uniform sample.
    """

    positions: np.ndarray | None
    features: np.ndarray
    equal_rows: EqualRows
    taken_positions: np.ndarray
    pool_size: int
    extras: np.ndarray | None = None

    @classmethod
    def of(cls, pool: Features, positions: np.ndarray | None, taken: np.ndarray) -> View:
        features, equal_rows = pool.whole if positions is None else pool.with_equal_rows(positions)
        return cls(positions, features, equal_rows, taken, len(pool.pool))

    def with_taken(self, positions: np.ndarray) -> View:
        """The same view, in which these rows are taken too, as far as it has them."""
        if not len(positions):
            return self
        in_view = positions if self.positions is None else positions[np.isin(positions, self.positions)]
        return replace(self, taken_positions=np.concatenate([self.taken_positions, in_view]))

    def place(self, positions: np.ndarray) -> np.ndarray:
        return positions if self.positions is None else np.searchsorted(self.positions, positions)

    def in_pool(self, places: np.ndarray) -> np.ndarray:
        return places if self.positions is None else self.positions[places]

    def inputs(self, pool: PoolInputs) -> Inputs:
        return pool.at(self.in_pool(np.arange(len(self.features))), self.features)

    @property
    def taken(self) -> np.ndarray:
        """The places of the answered and pending rows."""
        return self.place(self.taken_positions)

    @property
    def free_sample(self) -> np.ndarray:
        """The places of a uniform sample of the rows that are not taken: of all of them, if the pool is in view."""
        is_free = np.ones(len(self.features), bool)
        is_free[self.taken] = False
        if self.extras is not None:
            is_free[self.place(self.extras)] = False
        return np.flatnonzero(is_free)

    @property
    def has_equal_rows(self) -> bool:
        return len(self.equal_rows.firsts) < len(self.features)

    @cached_property
    def candidates(self) -> np.ndarray:
        """The place of one row from each set of equal rows that has no taken one."""
        is_free = np.ones(len(self.equal_rows.firsts), bool)
        is_free[self.equal_rows.sets[self.taken]] = False
        return self.equal_rows.firsts[is_free]

    def chance_at_random(self, count: int) -> float | None:
        """The probability that a given candidate is among `count` drawn at random.

        Of equal rows only the first is a candidate, and it stands for them all. In a sample, how many rows it stands
        for is not known, and nor is its chance.
        """
        if count > len(self.candidates):
            return None
        if self.positions is None:
            return count / len(self.candidates)
        return None if self.has_equal_rows else count / (self.pool_size - len(self.taken_positions))


def draw_view(
    workspace: Workspace,
    training: TrainingSet,
    taken: np.ndarray,
    count: int,
    rng: np.random.Generator,
    least: int | None,
    also: np.ndarray | None = None,
) -> View:
    """A view from which to choose `count` rows: `also` these and a sample, or the pool if `least` is None.

    The sample has at `least` so many rows, or the usual number for 0. The first questions do not wait for a
    pretrained model to read that many.
    """
    pool_size = len(workspace.pools.pool(training.origins, training.settings))
    if training.settings.is_slow_to_encode and not len(training.rows):
        least = FIRST_VIEW_ROWS
    size = pool_size if least is None else max(least or VIEW_ROWS, 2 * count)
    if size < pool_size and _lacks_uncertain_rows(training):
        size = max(size, min(_WIDER * size, _WIDER_CELLS // workspace.fits.features(training).width))
    if size >= pool_size:
        return View.of(workspace.fits.features(training, taken), None, taken)
    sample = np.union1d(sample_except(pool_size, np.sort(taken), size, rng), taken)
    if also is not None:
        sample = np.union1d(sample, also)
    features = workspace.fits.features(training, sample)
    view = View.of(features, sample, taken)
    if len(view.candidates) >= count:
        return view
    # The sample is nearly all copies, and any row that is not one must come before them.
    others = rng.choice(features.distinct, min(len(features.distinct), size + len(taken)), replace=False)
    return replace(View.of(features, np.union1d(sample, others), taken), extras=np.setdiff1d(others, sample))


def _lacks_uncertain_rows(training: TrainingSet) -> bool:
    """Whether the model was fairly sure of the latest batch of questions, as it is when a class is rare."""
    if len(training.seen) < 2 or training.settings.strategy == "random":
        return False
    latest = training.record().probabilities[-10:]
    return bool(len(latest) and np.median(uncertainty_of(latest, training.settings.matrix)[0]) < 0.5)
