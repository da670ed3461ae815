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
        """n by K, a column for each class code."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, n by d, and their labels y."""
        return self.fit_codes(*self._training(X, y))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """n by K, in the order of `classes_`."""
        check_is_fitted(self)
        return self.probabilities(self._rows(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _training(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, int]:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind not in "biuU":  # These kinds are always classes, and the check sorts them twice more.
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return rows, codes, len(self.classes_)

    def _rows(self, X: ArrayLike) -> np.ndarray:
        # scikit-learn's check costs more than most predictions, and has nothing to say about a plain finite array.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.shape[1:] == (self.n_features_in_,) and X.size
        if plain and not hasattr(self, "feature_names_in_") and math.isfinite(np.vdot(flat := np.ravel(X, "K"), flat)):
            return np.asarray(X)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _pool(self, unlabelled: ArrayLike | None) -> np.ndarray | None:
        return None if unlabelled is None or not np.shape(unlabelled)[0] else self._rows(unlabelled)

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
        return self.fit_codes(*self._training(X, y), self._pool(unlabelled))


def check_held_out(rows: int) -> None:
    if rows < 2:
        raise AsklessError(f"Leaving one row out needs at least 2 labelled rows, not {rows}.")
