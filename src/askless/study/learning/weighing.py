"""What the votes and the model together say about the rows that people have labelled."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.quality.reliability import beliefs_with_model
from askless.study.learning.fitted import Fitted
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.inputs import PoolInputs

_FEWEST_OF_A_CLASS = 10  # With fewer labels of a class, the model is no judge of a vote for it. Chosen by judgement.


class Weighed(NamedTuple):
    """Sorted rows of the pool whose label is open to doubt, the classes of those labels, and the probabilities."""

    rows: np.ndarray
    codes: np.ndarray
    beliefs: np.ndarray

    @classmethod
    def none(cls, n_classes: int) -> Weighed:
        return cls(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, n_classes)))

    def at(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the positions are among the rows, and the beliefs about those."""
        is_weighed = np.isin(positions, self.rows)
        return is_weighed, self.beliefs[np.searchsorted(self.rows, positions[is_weighed])]


def weigh(fitted: Fitted, inputs: PoolInputs, training: TrainingSet) -> Weighed:
    """The model sees each row held out, and never sees a live audit's rows."""
    assert training.ballots is not None
    votes, is_voted, _ = training.ballots
    held_out = fitted.cross_validated(inputs.at(training.rows), training.codes)
    beliefs = beliefs_with_model(votes, fitted.correction.apply(held_out))
    is_open = is_voted & (training.counts[training.codes] >= _FEWEST_OF_A_CLASS)
    places = np.flatnonzero(is_open)[np.argsort(training.rows[is_open])]
    return Weighed(training.rows[places], training.codes[places], beliefs[places])
