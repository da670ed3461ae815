"""Fitting and predicting without scikit-learn, whose import takes longer than a round of questions.

A study gives the default model features that need no check. `base` adds the checks, and scikit-learn's protocol.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike


class PlainClassifier:
    """`fit` and `predict` over two methods that take float64 arrays and class codes.

    A model implements `fit_codes` and `probabilities`. Inner loops call them directly.
    """

    classes_: np.ndarray

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int) -> Self:
        """Fit on classes coded 0 to `n_classes` - 1, each of which has a row."""
        raise NotImplementedError

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, n by K, with a column for each class code."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, n by d, and their labels y."""
        rows, codes = self._checked_training(X, y)
        return self.fit_codes(rows, codes, len(self.classes_))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Class probabilities, n by K, in the order of `classes_`."""
        return self.probabilities(self._checked_rows(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checked_training(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as float64, and y as codes. Sets `classes_`."""
        rows = self._checked_rows(X)
        self.n_features_in_ = rows.shape[1]
        self.classes_, codes = np.unique(y, return_inverse=True)
        return rows, codes

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        return np.asarray(X, np.float64)


class PlainPoolClassifier(PlainClassifier):
    """A classifier that also learns from the rows that have no label."""

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, unlabelled: ArrayLike | None = None) -> Self:
        """Learn from the rows X and their labels y, and from a pool of `unlabelled` rows."""
        rows, codes = self._checked_training(X, y)
        return self.fit_codes(rows, codes, len(self.classes_), self._checked_pool(unlabelled))

    def _checked_pool(self, unlabelled: ArrayLike | None) -> np.ndarray | None:
        if unlabelled is None or not np.shape(unlabelled)[0]:
            return None
        return self._checked_rows(unlabelled)


def check_random_state(seed: Any) -> np.random.RandomState:
    """scikit-learn's function of this name, which is not needed for a whole number."""
    if isinstance(seed, int):
        return np.random.RandomState(seed)
    from sklearn import utils

    return utils.check_random_state(seed)
