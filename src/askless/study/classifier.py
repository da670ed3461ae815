"""A study's decisions as a scikit-learn estimator, which needs neither the study nor its file."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from askless.costs import cheapest
from askless.study.learning.fitted import Fitted
from askless.study.loop.predict import readable
from askless.study.pool.intake import read_later
from askless.study.pool.pool import Part
from askless.study.store.settings import Settings


class StudyClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw rows, in any form that a study takes, and decides them at the lowest expected cost.

    It is frozen: `fit` and `clone` leave it as it is.

    Attributes:
        classes_: Sorted, as scikit-learn's metrics expect. They are the columns of `predict_proba`.
        feature_names_in_: The columns that it was trained on, with those that it leaves out as of no use.
        model_: The fitted model, which works on encoded features.
    """

    @classmethod
    def of(cls, fitted: Fitted, settings: Settings) -> StudyClassifier:
        self, names = cls(), settings.classes.names
        self._fitted, self._settings = fitted, settings
        comparable = len(set(map(type, names))) == 1
        self._order = sorted(range(len(names)), key=lambda code: names[code] if comparable else str(names[code]))
        self.classes_, self.model_ = settings.classes.array[self._order], fitted.model
        self.feature_names_in_ = np.fromiter((column.name for column in settings.columns), object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def fit(self, X: Any, y: Any = None) -> StudyClassifier:
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._probabilities(X)[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        return self._settings.classes.array[cheapest(self._probabilities(X), self._settings.matrix)[0]]

    def __sklearn_clone__(self) -> StudyClassifier:
        return self

    def _probabilities(self, X: Any) -> np.ndarray:
        part = readable(Part(read_later(X, None, self._settings, None), 0), self._settings)
        return np.concatenate([self._fitted.score(block) for block in part.blocks()])
