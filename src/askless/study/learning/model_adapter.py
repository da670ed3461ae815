"""The one place that knows how to talk to a model: what it can do, and how each of those things is asked for."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.models import pipelines
from askless.models.informed.inputs import Inputs
from askless.models.plain import PlainClassifier
from askless.models.probabilities import class_probabilities
from askless.numerics.rows import stratified_folds
from askless.wording import counted

_FOLDS = 10  # The usual number.


class ModelError(AsklessError):
    """The model could not be fitted, or could not predict."""


@dataclass(frozen=True)
class Abilities:
    """What a model offers beyond `fit` and `predict`. A pipeline has the abilities of its final step.

    Attributes:
        takes_pool: Its `fit` takes a sample of the pool, as `unlabelled`.
        takes_groups: It is told which features come from the same column.
        has_held_out: Its fit leaves each training row's held-out probabilities, in `held_out_`.
        has_leave_one_out: It works those out without refitting, in `leave_one_out()`.
        has_feature_weights: Its fit may say how much each of the study's features matters, in `column_weights_`.
        has_members: It is a blend, and has each member's share in `member_weights_`.
        has_bold_probabilities: It also gives probabilities without floors, in `predict_calibrated_and_bold`.
        has_own_decisions: Its `predict` need not be the most probable class, as with a tuned threshold.
        tracks: It updates the whole pool's probabilities label by label, through `track`.
        is_calibrated_by_study: The study corrects its probabilities. Other models' are shown as they come.
    """

    takes_pool: bool
    takes_groups: bool
    has_held_out: bool
    has_leave_one_out: bool
    has_feature_weights: bool
    has_members: bool
    has_bold_probabilities: bool
    has_own_decisions: bool
    tracks: bool
    is_calibrated_by_study: bool

    @classmethod
    def of(cls, estimator: Any) -> Abilities:
        classifier = pipelines.final_step(estimator)
        is_default = _is_default_model(classifier)
        predicts_most_probable = type(classifier).predict is PlainClassifier.predict
        return cls(
            takes_pool="unlabelled" in inspect.signature(classifier.fit).parameters,
            takes_groups=pipelines.takes_groups(estimator),
            has_held_out=is_default,
            # Not through a pipeline: its other steps may learn from the labels, so each row needs its own fit.
            has_leave_one_out=hasattr(estimator, "leave_one_out"),
            has_feature_weights=pipelines.keeps_features(estimator),
            has_members=is_default,
            has_bold_probabilities=is_default,
            has_own_decisions=not predicts_most_probable,
            tracks=hasattr(estimator, "track"),
            is_calibrated_by_study=is_default,
        )


class ModelAdapter:
    """A classifier that takes and gives class codes, whatever it is fitted on. Its failures are `ModelError`.

    Args:
        estimator: An unfitted one, which the adapter may change.
        feature_groups: For each feature, a number for the column that it came from. None where that is not known.
        class_names: To fit on in place of the codes, since the user's own model may have a `class_weight` by name.
        reads_cells: Whether it takes the raw frame. Its methods then take that in place of features.

    Attributes:
        codes: Once it is fitted, the class of each column of its probabilities.
    """

    codes: np.ndarray

    def __init__(
        self,
        estimator: Any,
        feature_groups: np.ndarray | None = None,
        class_names: np.ndarray | None = None,
        reads_cells: bool = False,
    ) -> None:
        self.estimator = estimator
        self.abilities = Abilities.of(estimator)
        self._reads_cells = reads_cells
        if reads_cells:
            self.abilities = replace(self.abilities, takes_groups=False, has_feature_weights=False, tracks=False)
            pipelines.allow_unseen_categories(estimator)
        self._classifier = pipelines.final_step(estimator)
        # The default model has no use for names, and gives the same probabilities however it was passed.
        self._class_names = None if _is_default_model(self._classifier) and not reads_cells else class_names
        if self.abilities.takes_groups:
            pipelines.give_groups(estimator, feature_groups)
        _score_each_class(estimator)

    def read(self, inputs: Inputs, features: np.ndarray | slice = slice(None)) -> Any:
        """What the other methods take of these rows: some of their `features`, or the raw frame."""
        if inputs.cells is not None and self._reads_cells:
            return inputs.cells.copy()  # A step may write to its frame.
        return inputs.features[:, features]

    def fit(self, features: np.ndarray, codes: np.ndarray, unlabelled: Any = None, described: str = "") -> None:
        """`unlabelled` is a sample of the pool, for a model that takes one. An error calls the labels `described`."""
        targets = self._targets(codes)
        with self._reporting(f"be fitted on {described or counted(len(codes), 'label')}"):
            if self.abilities.takes_pool:
                _fit_with_pool(self.estimator, features, targets, unlabelled)
            else:
                self.estimator.fit(features, targets)
            code_of = dict(zip(targets.tolist(), codes.tolist(), strict=True))
            self.codes = np.array([code_of[target] for target in self.estimator.classes_])

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """The model's own, with a column for each of `codes`."""
        with self._reporting("predict"):
            probabilities = class_probabilities(self.estimator, features)
            if not np.isfinite(probabilities).all():
                raise ValueError("its probabilities are not all finite")
        return probabilities

    def own_and_bold(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`probabilities`, and the same without floors. For most models the two are the same."""
        if not self.abilities.has_bold_probabilities:
            probabilities = self.probabilities(features)
            return probabilities, probabilities
        with self._reporting("predict"):
            return self._classifier.predict_calibrated_and_bold(pipelines.final_input(self.estimator, features))

    def decisions(self, features: np.ndarray) -> np.ndarray:
        """The class code that the model's own `predict` gives each row."""
        with self._reporting("predict"):
            predicted = np.asarray(self.estimator.predict(features)).reshape(-1, 1)
            return self.codes[(predicted == np.asarray(self.estimator.classes_)).argmax(axis=1)]

    def held_out(self, features: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """For the rows that it was fitted on, each one's probabilities under the model fitted without it."""
        if self.abilities.has_held_out:
            return self._classifier.held_out_
        from askless.selection.leave_one_out import leave_one_out  # loads scikit-learn

        if self._reads_cells:  # Encoding the cells anew for each label would take minutes.
            return self.cross_validated(features, codes)
        with self._reporting("leave each label out in turn"):
            if not self.abilities.has_leave_one_out:
                return leave_one_out(self.estimator, features, self._targets(codes))
            try:
                return self.estimator.leave_one_out()
            except AsklessError:
                # The model is too large for its shortcut, and so for a fit for each row. Folds hold rows out as well.
                return self._by_folds(features, codes)

    def cross_validated(self, features: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The same as `held_out`, but where that takes a fit for each row, by a fit for each of a few folds."""
        if self.abilities.has_held_out or (self.abilities.has_leave_one_out and not self._reads_cells):
            return self.held_out(features, codes)
        with self._reporting("leave some labels out"):
            return self._by_folds(features, codes)

    def track(self, features: np.ndarray, n_classes: int) -> Any:
        """An object whose `update(rows, codes)` gives the probabilities of all `features` under those labels."""
        return self.estimator.track(features, n_classes)

    @property
    def feature_weights(self) -> np.ndarray | None:
        """How much each feature matters, where the fitted model says so."""
        return getattr(self._classifier, "column_weights_", None) if self.abilities.has_feature_weights else None

    @property
    def member_weights(self) -> dict[str, float] | None:
        return self._classifier.member_weights_ if self.abilities.has_members else None

    def __getstate__(self) -> dict[str, Any]:
        """A copy only predicts, so the default model leaves its training rows' held-out probabilities behind."""
        if not self.abilities.has_held_out or self.estimator is not self._classifier:
            return vars(self)
        lean = copy(self.estimator)
        vars(lean).pop("held_out_", None)
        return vars(self) | {"estimator": lean, "_classifier": lean}

    def _by_folds(self, features: np.ndarray, codes: np.ndarray) -> np.ndarray:
        from askless.selection.leave_one_out import leave_one_out  # loads scikit-learn

        folds = stratified_folds(codes, np.random.default_rng(0), _FOLDS)
        return leave_one_out(self.estimator, features, self._targets(codes), groups=folds)

    def _targets(self, codes: np.ndarray) -> np.ndarray:
        return codes if self._class_names is None else self._class_names[codes]

    @contextmanager
    def _reporting(self, task: str) -> Iterator[None]:
        """Name the model and the task. What would cure the failure is for the caller to find out."""
        try:
            yield
        except AsklessError:
            raise
        except Exception as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise ModelError(f"The model {type(self.estimator).__name__} could not {task}: {cause}.") from error


def _is_default_model(classifier: Any) -> bool:
    from askless.models.auto.classifier import AutoClassifier  # loads Numba

    return isinstance(classifier, AutoClassifier)


def _score_each_class(estimator: Any) -> None:
    """Have support vector machines score classes rather than pairs of them. That changes no prediction."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    shapes = [name for name in parameters if name.endswith("decision_function_shape")]
    if shapes:
        estimator.set_params(**dict.fromkeys(shapes, "ovr"))


def _fit_with_pool(estimator: Any, features: Any, targets: np.ndarray, unlabelled: Any) -> None:
    """A pipeline would hand the pool to its final step untransformed, so its steps are fitted here."""
    if not pipelines.is_pipeline(estimator):
        estimator.fit(features, targets, unlabelled=unlabelled)
        return
    for _, transformer in estimator.steps[:-1]:
        if transformer not in (None, "passthrough"):
            features = transformer.fit_transform(features, targets)
            unlabelled = transformer.transform(unlabelled)
    _fit_with_pool(estimator[-1], features, targets, unlabelled)
