"""The default model: several simple ones, blended by their held-out predictions."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from askless.models.forest import Forest
from askless.models.kernels import matern


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A forest and a kernel machine on the columns that the forest finds useful."""

    def __init__(self, groups: ArrayLike | None = None, random_state: int = 0) -> None:
        self.groups = groups
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, unlabelled: ArrayLike | None = None) -> AutoClassifier:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        pool = X if unlabelled is None else np.vstack([X, unlabelled])
        binary = ((pool == 0) | (pool == 1)).all(axis=0)
        self.centre_, self.scale_ = pool.mean(axis=0), np.where(binary, 0.7, pool.std(axis=0) + 1e-300)
        rows, classes = self._scaled(X), len(self.classes_)
        self.forest_ = Forest(rows, codes, classes, 64, max(2, X.shape[1] // 2), self.random_state % 2**31)
        self.column_weights_ = self.forest_.importance
        self.rows_ = rows * np.sqrt(self.column_weights_, dtype=np.float32)
        inverse = np.linalg.inv(matern(self.rows_, self.rows_) + 0.1 * np.eye(len(X)))
        targets = np.eye(classes)[codes] - 1 / classes
        self.dual_ = inverse @ targets
        self.held_out_ = self._blend(self.forest_.held_out, targets - self.dual_ / np.diag(inverse)[:, None])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = self._scaled(validate_data(self, X, dtype=np.float64, reset=False))
        similarity = matern(rows * np.sqrt(self.column_weights_, dtype=np.float32), self.rows_)
        return self._blend(self.forest_.scores(rows), similarity @ self.dual_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def leave_one_out(self) -> np.ndarray:
        return self.held_out_

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(np.clip((X - self.centre_) / self.scale_, -9, 9), dtype=np.float32)

    def _blend(self, votes: np.ndarray, fit: np.ndarray) -> np.ndarray:
        return softmax((1 + np.log(len(self.classes_))) * (votes + fit), axis=1)
