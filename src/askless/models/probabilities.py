"""Class probabilities from any fitted classifier, including one that offers none."""

from __future__ import annotations

from typing import Any

import numpy as np

from askless.numerics.softmax import softmax_in_place


def class_probabilities(model: Any, X: Any, *, use_scores: bool = True) -> np.ndarray:
    """n by K, in the order of `model.classes_`.

    Without `predict_proba`, they are the softmax of `decision_function`, which ranks rows but is not calibrated.
    Without that too, or unless `use_scores`, the predicted class has probability 1.
    """
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X), dtype=np.float64)
    decided = np.asarray(model.predict(X))[:, None] == model.classes_
    if not (use_scores and hasattr(model, "decision_function")):
        return decided.astype(np.float64)
    scores = np.array(model.decision_function(X), dtype=np.float64)
    if scores.ndim == 1:  # With two classes, scikit-learn gives the second one's score alone.
        scores = np.column_stack([-scores, scores])
    if scores.shape != decided.shape:  # They are scores of pairs of classes.
        return decided.astype(np.float64)

    # A multi-class SVM decides by votes, which its scores need not follow. Its decision gets the top score.
    rows = np.arange(len(scores))
    top = scores.argmax(axis=1)
    decision = decided.argmax(axis=1)
    scores[rows, top], scores[rows, decision] = scores[rows, decision], scores[rows, top]
    return softmax_in_place(scores.T).T
