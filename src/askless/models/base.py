"""The interface that the classifiers share, which checks their input and codes their classes."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from askless.errors import AsklessError
from askless.wording import listing


class NoEvidence(AsklessError):
    """The model gives the labels no marginal likelihood."""


class Classifier(ClassifierMixin, BaseEstimator):
    """scikit-learn's interface over two methods that take float64 arrays and check nothing.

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
        check_is_fitted(self)
        return self.probabilities(self._checked_rows(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checked_training(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as float64, and y as codes. Sets `classes_`."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind not in "biuU":  # These kinds are always classes, and the check sorts them twice more.
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return rows, codes

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        """X as float64, checked against the training columns."""
        if self._needs_no_check(X):
            return np.asarray(X)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _needs_no_check(self, X: ArrayLike) -> bool:
        """scikit-learn's check costs more than most predictions, and has nothing to say about a plain finite array."""
        if type(X) is not np.ndarray or hasattr(self, "feature_names_in_"):
            return False
        if X.dtype != np.float64 or X.shape[1:] != (self.n_features_in_,) or not X.size:
            return False
        values = np.ravel(X, "K")
        return math.isfinite(np.vdot(values, values))

    def _checked_pool(self, unlabelled: ArrayLike | None) -> np.ndarray | None:
        if unlabelled is None or not np.shape(unlabelled)[0]:
            return None
        return self._checked_rows(unlabelled)

    def _check_choice(self, name: str, *choices: Any) -> None:
        if getattr(self, name) not in choices:
            raise AsklessError(f"{name} is {getattr(self, name)!r}. The choices are {listing(choices)}.")

    def _check_number(self, name: str, least: float = 0, most: float = math.inf) -> None:
        value = getattr(self, name)
        if not (isinstance(value, Real) and least <= float(value) <= most and math.isfinite(value)):
            wanted = f"a finite number, {least} or more" if most == math.inf else f"a number from {least} to {most}"
            raise AsklessError(f"{name} is {value!r}. Give {wanted}.")


class PoolClassifier(Classifier):
    """A classifier that also learns from the rows that have no label."""

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, unlabelled: ArrayLike | None = None) -> Self:
        """Learn from the rows X and their labels y, and from a pool of `unlabelled` rows."""
        rows, codes = self._checked_training(X, y)
        return self.fit_codes(rows, codes, len(self.classes_), self._checked_pool(unlabelled))


def check_held_out(rows: int) -> None:
    """Refuse leave-one-out on too few rows."""
    if rows < 2:
        raise AsklessError(f"Leaving one row out needs at least 2 labelled rows, not {rows}.")
