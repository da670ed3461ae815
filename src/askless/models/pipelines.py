"""Reaching the classifier inside a scikit-learn pipeline, and telling it what askless knows of the features."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.pipeline import Pipeline


def final_step(model: Any) -> Any:
    """The classifier at the end of a pipeline, or the model itself if it is none."""
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def final_input(model: Any, X: Any) -> Any:
    """The rows as the final step of a fitted model gets them."""
    if not isinstance(model, Pipeline):
        return X
    return final_input(model[-1], model[:-1].transform(X) if len(model) > 1 else X)


def keeps_features(model: Any) -> bool:
    """Whether the final step is sure to get each feature in its place, as it does behind a scaler."""
    if not isinstance(model, Pipeline):
        return True
    transformers = [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
    return all(isinstance(step, OneToOneFeatureMixin) for step in transformers) and keeps_features(model[-1])


def takes_groups(model: Any) -> bool:
    """Whether the model has a parameter `groups` that is left unset, and that would be about its input's features."""
    classifier = final_step(model)
    return hasattr(classifier, "groups") and classifier.groups is None and keeps_features(model)


def give_groups(model: Any, groups: np.ndarray | None) -> None:
    """Tell an unfitted model which features come from the same column, if it takes that."""
    if takes_groups(model):
        final_step(model).set_params(groups=groups)
