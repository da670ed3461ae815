"""How rows are left out when models are compared."""

from __future__ import annotations

import numpy as np
from sklearn.base import BaseEstimator

from askless.models.base import Classifier
from askless.models.default import AutoClassifier
from askless.numerics.rows import stratified_folds
from askless.selection.leave_one_out import by_folds

# Bounds on the work, set by hand.
FOLDS = 10
FEWEST_FOLDS = 5  # On thousands of rows, a fifth fewer to learn from changes little.
REFITTED_ROWS = 20_000  # Over all the folds of a model.


class GroupedRows:
    """Features and class codes, and a group for each row: its own, unless some belong together.

    Classes and groups are numbered afresh from 0.
    """

    def __init__(self, features: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> None:
        self.features = features
        self.codes = np.unique(codes, return_inverse=True)[1]
        _, self._first_rows, self.groups = np.unique(groups, return_index=True, return_inverse=True)
        self.n_groups = len(self._first_rows)
        self.independent = self.n_groups == len(self.groups)

    def take(self, rows: np.ndarray) -> GroupedRows:
        return GroupedRows(self.features[rows], self.codes[rows], self.groups[rows])

    def folds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold. A group stays whole, and is stratified by the class of its first row."""
        return stratified_folds(self.codes[self._first_rows], rng, count)[self.groups]

    def affordable_folds(self, model: BaseEstimator, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold: its own where the model has a shortcut for that, or else one of as many as time allows.

        Only the classical models have one. The default model's `held_out_` would flatter it, since it is tuned on it.
        """
        affordable = REFITTED_ROWS // len(self.codes)
        if not has_shortcut(model):
            return self.folds(min(max(affordable, FEWEST_FOLDS), FOLDS), rng)
        if self.independent:
            return self.groups
        return self.folds(max(affordable, FOLDS), rng)

    def held_out(self, model: BaseEstimator, folds: np.ndarray) -> np.ndarray:
        """n by K: each row's probabilities under the model fitted without its fold."""
        # The default model's views of a pool take no labels, so all folds and shuffles can share one set of them.
        pool = {"unlabelled": self.features} if isinstance(model, AutoClassifier) else {}
        return by_folds(model, self.features, self.codes, folds, **pool)


def has_shortcut(model: BaseEstimator) -> bool:
    """Whether it is a classical model, whose one fit gives each row's probabilities without that row."""
    return isinstance(model, Classifier) and hasattr(model, "leave_one_out")
