"""Class probabilities from any fitted classifier, including one that offers none."""

from __future__ import annotations

from typing import Any

import numpy as np


def class_probabilities(model: Any, X: Any, *, use_scores: bool = True) -> np.ndarray:
    """n by K, in the order of `model.classes_`.

    Without `predict_proba`, they are the softmax of `decision_function`, which ranks rows but is not calibrated.
    Without that too, or unless `use_scores`, the predicted class has probability 1.
    """
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X), dtype=np.float64)
    if not (use_scores and hasattr(model, "decision_function")):
        predicted = np.asarray(model.predict(X))
        return (predicted[:, None] == model.classes_).astype(np.float64)
    from scipy.special import softmax  # Commands that fit nothing import this module, and must not load SciPy.

    scores = np.asarray(model.decision_function(X), dtype=np.float64)
    if scores.ndim == 1:  # With two classes, scikit-learn gives the second one's score alone.
        scores = np.column_stack([-scores, scores])
    return softmax(scores, axis=1)
