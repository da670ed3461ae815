"""The marginal likelihood of the labels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from askless.models.base import Classifier, NoEvidence
from askless.selection.fitting import as_model, as_rows, code_labels, fitted


def log_evidence(model: BaseEstimator | str, X: Any, y: ArrayLike) -> float:
    """log p(y|X), by which models and sets of columns can be compared. X may have no columns.

    It is exact for the vote and the single feature, Laplace's approximation for logistic regression, and a sequential
    estimate for Gaussians and kernels. A model that has no evidence raises `NoEvidence`, an `AsklessError`.

    >>> round(log_evidence("vote", [[1], [1], [-1]], ["a", "a", "b"]), 3)
    -1.008

    Args:
        model: A classifier with a `log_evidence` method, a built-in's name, or a `Pipeline` that ends in one. The
            earlier steps are not shown the labels: what they learned from them would go unpaid for.
    """
    model = as_model(model)
    X = as_rows(X)
    classes, codes = code_labels(y, X.shape[0])
    if isinstance(model, Pipeline):
        return log_evidence(model[-1], _unsupervised_features(model, X), y)
    if not hasattr(model, "log_evidence"):
        raise NoEvidence(
            f"{type(model).__name__} has no marginal likelihood. Compare it by leave-one-out, "
            "or use a logistic, Gaussian, kernel, vote or single-feature model."
        )
    if isinstance(model, Classifier) and X.shape[1:] == (0,):  # scikit-learn's checks refuse a table of no columns.
        model.fit_codes(np.empty(X.shape), codes, len(classes))
    else:
        fitted(model, X, classes[codes])
    return float(model.log_evidence())


def _unsupervised_features(pipeline: Pipeline, X: Any) -> Any:
    """What the pipeline's earlier steps make of X when they are fitted without labels."""
    if len(pipeline) == 1 or X.shape[1:] == (0,):
        return X
    try:
        return pipeline[:-1].fit_transform(X)
    except (TypeError, ValueError) as error:
        raise NoEvidence(
            f"For the evidence, a pipeline's earlier steps must fit without the labels, and these did not ({error}). "
            "Compare it by leave-one-out."
        ) from error
