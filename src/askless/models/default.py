"""The default model as a scikit-learn estimator. Importing this loads scikit-learn, which a study's own fits do not."""

from __future__ import annotations

from typing import Any

from askless.models.auto import classifier as plain
from askless.models.base import PoolClassifier


class AutoClassifier(plain.AutoClassifier, PoolClassifier):
    __doc__ = plain.AutoClassifier.__doc__


def as_estimator(model: Any) -> Any:
    """A study's fitted model with scikit-learn's protocol, which only the default model may lack."""
    if type(model) is not plain.AutoClassifier:
        return model
    estimator = AutoClassifier()
    estimator.__dict__.update(vars(model))
    return estimator
