"""A fitted model and its calibration: from features to the probability of each declared class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import Features

if TYPE_CHECKING:
    from askless.quality.calibration import Calibration


class Probabilities(NamedTuple):
    """Each is n by K. `raw` are the model's own. A question keeps those, since calibration is fitted on them."""

    raw: np.ndarray
    calibrated: np.ndarray


@dataclass(frozen=True, eq=False)
class Fitted:
    """What the study has learned from one training set. It can be pickled and sent to a worker.

    Attributes:
        model: None while only one class has been seen, which then has all the probability.
        codes: The class of each column of the model's probabilities.
        n_classes: How many are declared.
    """

    model: ModelAdapter | None
    codes: np.ndarray
    n_classes: int
    calibration: Calibration | None

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Calibrated, n by K."""
        return self.raw_and_calibrated(features).calibrated

    def raw_and_calibrated(self, features: np.ndarray) -> Probabilities:
        if self.model is None or not len(features):
            certain = self._widened(np.ones((len(features), len(self.codes))))
            return Probabilities(certain, certain)
        raw = self._widened(self.model.probabilities(features))
        return Probabilities(raw, self.calibration.apply(raw) if self.calibration else raw)

    def held_out(self, features: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """n by K for the training rows: each one's probabilities under the model fitted without it."""
        assert self.model is not None
        return self._widened(self.model.held_out(features, codes))

    def _widened(self, probabilities: np.ndarray) -> np.ndarray:
        """With a column for each declared class."""
        wide = np.zeros((len(probabilities), self.n_classes))
        wide[:, self.codes] = probabilities
        return wide


def fit(model: ModelAdapter | None, training: TrainingSet, features: Features) -> Fitted:
    """Fit a fresh `model`, which is None if only one class has been seen."""
    n_classes = len(training.settings.classes)
    if model is None:
        return Fitted(None, training.seen, n_classes, None)
    unlabelled = features.unlabelled if model.abilities.takes_pool else None
    model.fit(features.at(training.rows), training.codes, unlabelled)
    calibration = None
    if model.abilities.is_calibrated_by_study:
        from askless.quality.calibration import Calibration  # commands that fit nothing must not load it

        calibration = Calibration.fit(*training.record())
    return Fitted(model, model.codes, n_classes, calibration)
