"""The interface that the classifiers share, which checks their input and codes their classes."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from askless.errors import AsklessError
from askless.models.plain import PlainClassifier, PlainPoolClassifier
from askless.wording import listing


class NoEvidence(AsklessError):
    """The model gives the labels no marginal likelihood."""


class Classifier(PlainClassifier, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that checks its input. A model implements `fit_codes` and `probabilities`."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Class probabilities, n by K, in the order of `classes_`."""
        check_is_fitted(self)
        return super().predict_proba(X)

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
        return bool(np.isfinite(X).all())

    def _check_choice(self, name: str, *choices: Any) -> None:
        if getattr(self, name) not in choices:
            raise AsklessError(f"{name} is {getattr(self, name)!r}. The choices are {listing(choices)}.")

    def _check_number(self, name: str, least: float = 0, most: float = math.inf) -> None:
        value = getattr(self, name)
        if not (isinstance(value, Real) and least <= float(value) <= most and math.isfinite(value)):
            wanted = f"a finite number, {least} or more" if most == math.inf else f"a number from {least} to {most}"
            raise AsklessError(f"{name} is {value!r}. Give {wanted}.")


class PoolClassifier(Classifier, PlainPoolClassifier):
    """A classifier that also learns from the rows that have no label."""


def check_held_out(rows: int) -> None:
    """Refuse leave-one-out on too few rows."""
    if rows < 2:
        raise AsklessError(f"Leaving one row out needs at least 2 labelled rows, not {rows}.")
