"""Getting any model fitted on any labelled table, with a plain message when that fails."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from askless.errors import AsklessError
from askless.limits import check_classes
from askless.models.registry import make_model


def as_model(model: BaseEstimator | str) -> BaseEstimator:
    """An unfitted copy of a model, or the built-in one of that name. The caller's own is never fitted."""
    return make_model(model) if isinstance(model, str) else clone(model)


def as_rows(X: Any) -> Any:
    """X as something with a shape whose rows can be picked. Frames stay frames, as a pipeline may need their names."""
    rows = X if hasattr(X, "shape") else np.asarray(X)
    if len(rows.shape) != 2 and np.asarray(rows).dtype.kind not in "OU":  # A pipeline may take one column of text.
        raise AsklessError(f"X has the shape {rows.shape}. Give a table of rows by columns, such as X.reshape(-1, 1).")
    return rows


def code_labels(y: ArrayLike, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's position among them."""
    labels = np.asarray(y)
    if labels.shape != (rows,) or not rows:
        raise AsklessError(f"X has {rows:,} rows, and y has the shape {labels.shape}. Give one label for each row.")
    is_text = labels.dtype.kind == "U"  # Among text, NumPy has turned NaN into "nan".
    missing = pd.isna(np.asarray(y, dtype=object) if is_text else labels)
    if missing.any():
        raise AsklessError(
            f"{missing.sum():,} labels are missing, the first at position {missing.argmax()}. Drop those rows."
        )
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise AsklessError("The labels mix text and numbers, so they have no order. Make them all text.") from error
    check_classes(len(classes))
    if classes.dtype == object:  # scikit-learn refuses numbers that are held as objects.
        classes = np.array(classes.tolist())
    return classes, codes


def fitted(model: BaseEstimator, X: Any, y: np.ndarray, **options: Any) -> BaseEstimator:
    """Fit the model, and name it in any error."""
    try:
        return model.fit(X, y, **options)
    except AsklessError:
        raise
    except Exception as error:
        raise AsklessError(f"{type(model).__name__} failed to fit on {len(y):,} rows: {error}") from error
