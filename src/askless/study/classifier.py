"""A study's decisions as a scikit-learn estimator, which needs neither the study nor its file."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from askless.models.default import as_estimator
from askless.study.learning.predictor import Predictions, Predictor
from askless.study.loop.predict import current_labels, readable
from askless.study.pool.intake import read_later
from askless.study.pool.mismatch import PoolProfile
from askless.study.pool.parts import Part
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.wording import listing


class StudyClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw rows, in any form that a study takes, and decides them as the study does.

    It is frozen: `fit` and `clone` leave it as it is.

    Attributes:
        classes_: Sorted, as scikit-learn's metrics expect. They are the columns of `predict_proba`.
        feature_names_in_: The columns that it was trained on, with those that it leaves out as of no use.
    """

    _predictor: Predictor
    _settings: Settings
    _usual: PoolProfile | None

    @classmethod
    def of(cls, workspace: Workspace, force: bool = False) -> StudyClassifier:
        """With `force`, it also decides tables that are unlike the study's."""
        training, labels = current_labels(workspace)
        self = cls()
        self._predictor = workspace.fits.predictor(training, labels)
        self._settings = training.settings
        self._usual = None if force else workspace.fits.profile(training)
        names = training.settings.classes.names
        comparable = len(set(map(type, names))) == 1
        self._order = sorted(range(len(names)), key=lambda code: names[code] if comparable else str(names[code]))
        self.classes_ = training.settings.classes.array[self._order]
        self.feature_names_in_ = np.fromiter((column.name for column in training.settings.columns), object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    @property
    def model_(self) -> Any:
        """The fitted model, which takes encoded features unless it encodes them itself. None with one class seen."""
        model = self._predictor.fitted.model
        return None if model is None else as_estimator(model.estimator)

    def fit(self, X: Any, y: Any = None) -> StudyClassifier:
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predictions(X).probabilities[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        """The decisions. Under a goal that refers rows they are objects, and a referred row has None."""
        predictions = self._predictions(X)
        decisions = self._settings.classes.array[predictions.decisions]
        if self._settings.goal.refers:
            decisions = decisions.astype(object)
            decisions[predictions.referred] = None
        return decisions

    def __sklearn_clone__(self) -> StudyClassifier:
        return self

    def _predictions(self, X: Any) -> Predictions:
        part = readable(Part(read_later(X, None, self._settings, None), 0), self._settings, self._usual)
        absent = [column.name for column in self._settings.hint_columns if part.header.get(column.name) is None]
        if absent:
            warnings.warn(f"The rows have no column {listing(absent)}, so they go without those hints.", stacklevel=3)
        return Predictions.joined(map(self._predictor.predict_cells, part.blocks()), len(self.classes_))
