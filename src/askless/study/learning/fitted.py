"""A fitted model with all that it takes to go from a table to probabilities. It can be pickled and sent to a worker."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.errors import AsklessError
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import Features, encode_blocks
from askless.study.store.settings import CUSTOM
from askless.tables import Table
from askless.wording import counted

if TYPE_CHECKING:
    from askless.quality.calibration import Calibration
    from askless.tables.files.parquet import Span

_TRIAL_LABELS = 200


class ModelError(AsklessError):
    """The model could not be fitted, or could not predict."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """The study's beliefs after one training set.

    Attributes:
        model: None while only one class has been seen, which then has all the probability.
        codes: The class of each column of the model's probabilities.
        classes: How many are declared.
    """

    encoder: Any
    width: int
    model: Any
    codes: np.ndarray
    classes: int
    calibration: Calibration | None

    def raw(self, features: np.ndarray) -> np.ndarray:
        """The model's own probabilities, with a column for each declared class."""
        if self.model is None or not len(features):
            return self.widened(np.ones((len(features), len(self.codes))))
        with _blaming(self.model, "predict"):
            probabilities = _probabilities(self.model, features)
            if not np.isfinite(probabilities).all():
                raise ValueError("its probabilities are not all finite")
        return self.widened(probabilities)

    def widened(self, probabilities: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(probabilities), self.classes))
        wide[:, self.codes] = probabilities
        return wide

    def calibrated(self, raw: np.ndarray) -> np.ndarray:
        return self.calibration.apply(raw) if self.calibration and len(raw) else raw

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        return self.calibrated(self.raw(features))

    def score(self, block: Table | Span) -> np.ndarray:
        """The probabilities of raw rows."""
        tables = [block] if isinstance(block, Table) else block
        blocks = (features for table in tables for features in encode_blocks(self.encoder, table, self.width))
        return np.concatenate([np.empty((0, self.classes)), *map(self.probabilities, blocks)])


def fit(model: Any, training: TrainingSet, features: Features) -> Fitted:
    """Fit a fresh `model`, which is None if there is one class or none to learn."""
    codes, calibration = training.seen, None
    if model is not None:
        rows, wanted = features.at(training.rows), targets(training)
        extra = {"unlabelled": features.unlabelled} if "unlabelled" in inspect.signature(model.fit).parameters else {}
        with _blaming(model, f"be fitted on {counted(len(rows), 'label')}"):
            model.fit(rows, wanted, **extra)
        code_of = dict(zip(wanted.tolist(), training.codes.tolist(), strict=True))
        codes = np.array([code_of[target] for target in model.classes_])
        if training.settings.model == "auto":
            from askless.quality.calibration import Calibration  # commands that fit nothing must not load it

            calibration = Calibration.fit(*training.record())
    return Fitted(features.encoder, features.width, model, codes, len(training.settings.classes), calibration)


def works_on_more(model: Any, training: TrainingSet, features: Features) -> bool:
    """Whether a fresh `model` runs on plenty of made-up labels of each class, so that it lacks only labels."""
    size = max(_TRIAL_LABELS, 10 * len(training.seen))
    rows, codes = np.resize(features.sample, size), np.resize(training.seen, size)
    try:
        fit(model, replace(training, rows=rows, codes=codes, questions=[]), features).raw(features.at(rows))
    except ModelError:
        return False
    return True


def held_out(fitted: Fitted, training: TrainingSet, features: Features) -> np.ndarray:
    """Each training row's probabilities under the model fitted without it."""
    from askless.selection.leave_one_out import leave_one_out  # loads scikit-learn

    model = fitted.model
    with _blaming(model, "leave each label out in turn"):
        if hasattr(model, "held_out_"):
            return fitted.widened(model.held_out_)
        if hasattr(model, "leave_one_out"):
            return fitted.widened(model.leave_one_out())
        return fitted.widened(leave_one_out(model, features.at(training.rows), targets(training)))


def targets(training: TrainingSet) -> np.ndarray:
    """The user's own model is given the class names where it can take them, since `class_weight` may use them."""
    classes = training.settings.classes
    named = training.settings.model.startswith(CUSTOM) and set(map(type, classes.names)) in ({str}, {int}, {bool})
    return classes.array[training.codes] if named else training.codes


def _probabilities(model: Any, features: np.ndarray) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(features), dtype=np.float64)
    if not hasattr(model, "decision_function"):
        return (np.asarray(model.predict(features))[:, None] == model.classes_).astype(np.float64)
    from scipy.special import softmax

    scores = model.decision_function(features)
    return softmax(scores if scores.ndim == 2 else np.column_stack([-scores, scores]), axis=1)


@contextmanager
def _blaming(model: Any, task: str) -> Iterator[None]:
    try:
        yield
    except AsklessError:
        raise
    except Exception as error:
        raise ModelError(
            f"The model {type(model).__name__} could not {task}: {str(error).rstrip('.')}. "
            "Tell it more labels, or use another model."
        ) from error
