"""Each row's probabilities under a model that never saw it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing

from askless.errors import AsklessError
from askless.models.base import check_held_out
from askless.models.probabilities import class_probabilities
from askless.selection.fitting import as_model, as_rows, code_labels, fitted


def leave_one_out(model: BaseEstimator | str, X: Any, y: ArrayLike, *, groups: ArrayLike | None = None) -> np.ndarray:
    """n by K: each row's probabilities under the model fitted on the other rows, for the sorted classes.

    The classical models need one fit, and hold their scaling and hyperparameters at that fit's values. Any other
    estimator is refitted for each row. So is a whole `Pipeline`, since any of its steps may learn from the labels.

    >>> leave_one_out("neighbors", [[0], [1], [9]], ["a", "a", "b"]).round(2).tolist()
    [[0.5, 0.5], [0.5, 0.5], [1.0, 0.0]]

    Args:
        model: A scikit-learn classifier, or a built-in's name. Without `predict_proba`, its prediction gets 1.
        groups: A value for each row. Rows that share one, such as a patient's visits, are left out together.
    """
    model = as_model(model)
    X = as_rows(X)
    classes, codes = code_labels(y, X.shape[0])
    check_held_out(len(codes))
    folds = np.arange(len(codes)) if groups is None else group_folds(groups, len(codes))
    return by_folds(model, X, classes[codes], folds)


def by_folds(model: BaseEstimator, X: Any, y: np.ndarray, folds: np.ndarray, **options: Any) -> np.ndarray:
    """The same for checked input, with each row's fold numbered from 0. The `options` go to each fit."""
    classes, codes = np.unique(y, return_inverse=True)
    n_folds = folds.max() + 1
    if n_folds == len(codes) and hasattr(model, "leave_one_out"):
        return fitted(clone(model), X, y).leave_one_out()

    probabilities = np.zeros((len(codes), len(classes)))
    for fold in range(n_folds):
        test = np.flatnonzero(folds == fold)
        train = np.flatnonzero(folds != fold)
        present = np.unique(codes[train])
        if len(present) == 1:  # Many estimators refuse a single class, and none could predict another.
            probabilities[test, present[0]] = 1
            continue
        refit = fitted(clone(model), _safe_indexing(X, train), y[train], **options)
        columns = np.searchsorted(classes, refit.classes_)
        # Scores are on no scale of probability, and a loss or a cost would take them for one.
        probabilities[np.ix_(test, columns)] = class_probabilities(refit, _safe_indexing(X, test), use_scores=False)
    return probabilities


def group_folds(groups: ArrayLike, rows: int) -> np.ndarray:
    """Each row's group, numbered from 0."""
    values = np.asarray(groups)
    if values.shape != (rows,):
        raise AsklessError(f"X has {rows:,} rows, and groups has the shape {values.shape}. Give a group for each row.")
    folds = pd.factorize(values, use_na_sentinel=False)[0]
    if not folds.any():
        raise AsklessError("All the rows are in one group, so none would be left to fit on. Give at least 2 groups.")
    return folds
