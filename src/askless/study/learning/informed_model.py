"""The model of a study with texts, pictures or hints, behind the same methods as any other model."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from askless.models.informed.classifier import InformedClassifier, TablePart
from askless.models.informed.inputs import Inputs
from askless.models.informed.knowledge import Knowledge
from askless.numerics.threads import serial_blas
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.inputs import PoolInputs

_SAMPLE_ROWS = 320  # Rows of the pool that the calibration looks at, as in the default model.
PROCESS = "process"  # The Gaussian process's name among the members.


class InformedModel:
    """It is fitted as it is made. Its methods take `Inputs`, where those of a `ModelAdapter` take features.

    Args:
        model: Unfitted, for the `ordinary` features. It is left out while it has fewer than two classes to learn.
        ordinary: The features that are not read as embeddings.
        codes: The classes that a label, a hint or a name says something about. The others get no probability.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        model: ModelAdapter,
        ordinary: np.ndarray,
        codes: np.ndarray,
        training: TrainingSet,
        pool: PoolInputs,
    ) -> None:
        self.codes = codes
        self.abilities = replace(model.abilities, has_own_decisions=False, is_calibrated_by_study=True)
        self._ordinary = ordinary
        self._model = model if len(ordinary) and len(training.seen) > 1 else None
        self._has_embeddings = bool(knowledge.spaces)
        labelled = pool.at(training.rows)
        table = None
        if self._model is not None:
            features = model.read(labelled, ordinary)
            unlabelled = model.read(pool.unlabelled, ordinary) if model.abilities.takes_pool else None
            model.fit(features, training.codes, unlabelled)
            table = TablePart(model, ordinary, model.cross_validated(features, training.codes))
        sample = pool.features.sample[:_SAMPLE_ROWS]
        unseen = pool.at(sample[~np.isin(sample, training.rows)])
        n_classes = len(training.settings.classes)
        with serial_blas():
            self._classifier = InformedClassifier(knowledge, table, labelled, training.codes, n_classes, unseen)

    def probabilities(self, inputs: Inputs) -> np.ndarray:
        return self.own_and_bold(inputs)[0]

    def own_and_bold(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        with serial_blas():
            own, bold = self._classifier.own_and_bold(inputs)
        return self._of_known(own), self._of_known(bold)

    def held_out(self, inputs: Inputs, codes: np.ndarray) -> np.ndarray:
        return self._of_known(self._classifier.held_out)

    def covariance(self, inputs: Inputs) -> np.ndarray:
        return self._classifier.covariance(inputs)

    @property
    def embedded_share(self) -> float:
        """How far the decisions rest on embeddings, rather than on ordinary columns."""
        return 1 - self._classifier.table_share if self._has_embeddings else 0.0

    @property
    def estimator(self) -> Any:
        """The fitted model of the ordinary columns, or None."""
        return self._model and self._model.estimator

    @property
    def feature_weights(self) -> np.ndarray | None:
        weights = self.embedded_share * self._classifier.embedded_shares
        if self._model is not None:
            ordinary = self._model.feature_weights
            if ordinary is None:
                return None
            weights[self._ordinary] = (1 - self.embedded_share) * ordinary
        return weights if weights.any() else None

    @property
    def member_weights(self) -> dict[str, float] | None:
        share = self._classifier.table_share
        members = {} if self._model is None else self._model.member_weights
        if members is None:
            return None
        return {PROCESS: 1 - share} | {name: share * weight for name, weight in members.items()}

    def _of_known(self, probabilities: np.ndarray) -> np.ndarray:
        known = probabilities[:, self.codes] + 1e-300
        return known / known.sum(axis=1, keepdims=True)
