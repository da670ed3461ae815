"""A fitted model and its calibration: from a row's inputs to the probability of each declared class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from askless.hints import Hints
from askless.models.informed.inputs import Inputs
from askless.quality.calibration import Correction
from askless.querying.strategy import Likeness
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.inputs import PoolInputs

if TYPE_CHECKING:
    from askless.study.learning.informed_model import InformedModel


class Probabilities(NamedTuple):
    """Each is n by K.

    Attributes:
        raw: The model's own. A question keeps these, and its answer tests them.
        calibrated: With the study's correction. Rows are decided by these.
        bold: The model's own, less what the default model allows for cases that no label has shown. The strategy
            goes by these, since those allowances would draw its questions to outliers.
    """

    raw: np.ndarray
    calibrated: np.ndarray
    bold: np.ndarray


@dataclass(frozen=True, eq=False)
class Fitted:
    """What the study has learned from one training set. It can be pickled and sent to a worker.

    Attributes:
        model: None while only one class has been seen.
        codes: The class of each column of the model's probabilities.
        n_classes: How many are declared.
    """

    model: ModelAdapter | InformedModel | None
    codes: np.ndarray
    n_classes: int
    correction: Correction

    @classmethod
    def of(cls, model: ModelAdapter | InformedModel, training: TrainingSet) -> Fitted:
        """From a model that has been fitted."""
        guessing = training.skill.guessing if model.abilities.is_calibrated_by_study else 0
        return cls(model, model.codes, len(training.counts), Correction.of(training.counts, model.codes, guessing))

    def probabilities(self, inputs: Inputs) -> np.ndarray:
        """Calibrated, n by K."""
        if self.model is None or not len(inputs):
            return self.correction.apply(self._widened(np.ones((len(inputs), len(self.codes)))))
        return self.correction.apply(self._widened(self.model.probabilities(self._read(inputs))))

    def for_questions(self, inputs: Inputs) -> Probabilities:
        """All that a round of questions needs of these rows, from one pass of the model."""
        assert self.model is not None
        raw, bold = map(self._widened, self.model.own_and_bold(self._read(inputs)))
        return Probabilities(raw, self.correction.apply(raw), bold)

    def without_floors(self, inputs: Inputs) -> np.ndarray:
        """The model's own probabilities, less what the default model allows for cases that no label has shown."""
        assert self.model is not None
        return self._widened(self.model.own_and_bold(self._read(inputs))[1])

    def held_out(self, inputs: Inputs, codes: np.ndarray) -> np.ndarray:
        """n by K for the training rows: each one's probabilities under the model fitted without it."""
        assert self.model is not None
        return self._widened(self.model.held_out(self._read(inputs), codes))

    def cross_validated(self, inputs: Inputs, codes: np.ndarray) -> np.ndarray:
        """The same, but by a few folds where that would take a fit for each row."""
        if isinstance(self.model, ModelAdapter):
            return self._widened(self.model.cross_validated(self._read(inputs), codes))
        return self.held_out(inputs, codes)

    def likeness(self, inputs: Inputs) -> Likeness | None:
        """How alike the model takes these rows to be, if it reads embeddings."""
        model = self.model
        if model is None or isinstance(model, ModelAdapter) or not model.embedded_share:
            return None
        return Likeness(lambda places: model.covariance(inputs.take(places)), model.embedded_share)

    def _read(self, inputs: Inputs) -> Any:
        """What the model's methods take."""
        return self.model.read(inputs) if isinstance(self.model, ModelAdapter) else inputs

    def _widened(self, probabilities: np.ndarray) -> np.ndarray:
        """With a column for each declared class."""
        wide = np.zeros((len(probabilities), self.n_classes))
        wide[:, self.codes] = probabilities
        return wide


def fit(model: ModelAdapter | None, training: TrainingSet, pool: PoolInputs) -> Fitted:
    """Fit a fresh `model`, which is None if only one class has been seen."""
    n_classes = len(training.settings.classes)
    if model is None:
        return Fitted(None, training.seen, n_classes, Correction.of(training.counts, training.seen))
    unlabelled = model.read(pool.unlabelled) if model.abilities.takes_pool else None
    model.fit(model.read(pool.at(training.rows)), training.codes, unlabelled)
    return Fitted.of(model, training)


def known_classes(training: TrainingSet, hints: Sequence[Hints]) -> np.ndarray:
    """The classes that a label, a hint or a name says something about. Only those can be decided."""
    if training.settings.has_telling_names:
        return np.arange(len(training.counts))
    return np.unique(np.concatenate([training.seen, *(one.classes for one in hints)]))
