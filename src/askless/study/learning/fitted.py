"""A fitted model and its calibration: from features to the probability of each declared class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askless.quality.calibration import Correction
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import Features


class Probabilities(NamedTuple):
    """Each is n by K.

    Attributes:
        raw: The model's own. A question keeps these, and its answer tests them.
        calibrated: With the study's correction. Rows are decided by these.
        bold: The model's own, less what the default model allows for cases that no label has shown.
        guiding: What the strategy goes by: `raw`, whose floors draw questions to unexplored rows. While a class is
            scarce it is `bold`, since floors outweigh that class's probability, and hide the rows that resemble it.
    """

    raw: np.ndarray
    calibrated: np.ndarray
    bold: np.ndarray
    guiding: np.ndarray


@dataclass(frozen=True, eq=False)
class Fitted:
    """What the study has learned from one training set. It can be pickled and sent to a worker.

    Attributes:
        model: None while only one class has been seen.
        codes: The class of each column of the model's probabilities.
        n_classes: How many are declared.
    """

    model: ModelAdapter | None
    codes: np.ndarray
    n_classes: int
    correction: Correction

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Calibrated, n by K."""
        if self.model is None or not len(features):
            return self.correction.apply(self._widened(np.ones((len(features), len(self.codes)))))
        return self.correction.apply(self._widened(self.model.probabilities(features)))

    def for_questions(self, features: np.ndarray) -> Probabilities:
        """All that a round of questions needs of these rows, from one pass of the model."""
        assert self.model is not None
        raw, bold = map(self._widened, self.model.own_and_bold(features))
        return Probabilities(raw, self.correction.apply(raw), bold, bold if self.model.has_scarce_class else raw)

    def without_floors(self, features: np.ndarray) -> np.ndarray:
        """The model's own probabilities, less what the default model allows for cases that no label has shown."""
        assert self.model is not None
        return self._widened(self.model.own_and_bold(features)[1])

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
        return Fitted(None, training.seen, n_classes, Correction.of(training.counts))
    unlabelled = features.unlabelled if model.abilities.takes_pool else None
    model.fit(features.at(training.rows), training.codes, unlabelled)
    guessing = training.skill.guessing if model.abilities.is_calibrated_by_study else 0
    return Fitted(model, model.codes, n_classes, Correction.of(training.counts, guessing))
