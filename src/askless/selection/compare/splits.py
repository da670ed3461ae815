"""How rows are left out when models are compared."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

from askless.models.auto.classifier import AutoClassifier
from askless.models.base import Classifier
from askless.numerics.rows import stratified_folds
from askless.selection.leave_one_out import leave_one_out

FEWEST_FOLDS = 10
REFITTED_ROWS = 20_000  # over all the folds of a classical model, which is quick to fit


@dataclass
class Rows:
    """Features and class codes, and a group for each row: its own, unless some belong together."""

    features: np.ndarray
    codes: np.ndarray
    groups: np.ndarray

    def __post_init__(self) -> None:
        self.codes, self.groups = (np.unique(codes, return_inverse=True)[1] for codes in (self.codes, self.groups))
        self.grouped = self.groups.max() + 1 < len(self.groups)

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(self.features[rows], self.codes[rows], self.groups[rows])

    def folds(self, model: BaseEstimator, rng: np.random.Generator, most: int | None = None) -> np.ndarray:
        """Each row's fold: its group where that is affordable, or else one of a few that hold whole groups.

        Only the classical models' shortcuts are taken. The default model tunes itself on its own leave-one-out, so
        that would flatter it. With `most`, every model gets that many folds.
        """
        classical = isinstance(model, Classifier) and not isinstance(model, AutoClassifier)
        if classical and not self.grouped and not most:
            return self.groups
        count = most or max(FEWEST_FOLDS, classical * REFITTED_ROWS // len(self.codes))
        return stratified_folds(self.codes[np.unique(self.groups, return_index=True)[1]], rng, count)[self.groups]

    def held_out(self, model: BaseEstimator, folds: np.ndarray) -> np.ndarray:
        """n by K: each row's probabilities under the model fitted without its fold."""
        return leave_one_out(model, self.features, self.codes, groups=folds)
