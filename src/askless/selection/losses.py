"""Scoring probabilities against the true labels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.costs import Costs, cheapest
from askless.errors import AsklessError
from askless.wording import suggestion

LOSSES = ("squared", "0/1", "log")


def mean_loss(y: ArrayLike, probabilities: ArrayLike, classes: Iterable[Any], loss: str | Costs = "0/1") -> float:
    """The mean loss of n by K probabilities, whose columns are in the order of `classes`.

    >>> mean_loss(["a", "b"], [[0.9, 0.1], [0.6, 0.4]], ["a", "b"], Costs.miss({"b": 5}))
    0.0

    Args:
        loss: "0/1": whether the most probable class is wrong; a tie goes to the later class.
            "squared": the Brier score, which is (p - y)² for two classes, and the sum over the classes for more.
            "log": -ln p(y), with p held above 2e-16, so that one row cannot make the mean infinite.
            A `Costs`: the cost of the cheapest decision.
    """
    names, labels = list(classes), np.asarray(y, dtype=object)
    table = np.asarray(probabilities, dtype=np.float64)
    if labels.ndim != 1 or not labels.size or table.shape != (len(labels), len(names)):
        raise AsklessError(
            f"The labels have the shape {labels.shape} and there are {len(names)} classes, but the probabilities have "
            f"the shape {table.shape}. Give a row for each label, and a column for each class."
        )
    if not ((table >= 0).all() and np.allclose(table.sum(axis=1), 1, atol=1e-3)):
        raise AsklessError("Some rows of probabilities are negative, missing or do not sum to 1.")
    position = {name: code for code, name in enumerate(names)}
    codes = np.array([position.get(label, -1) for label in labels])
    if codes.min() < 0:
        unknown = labels[codes.argmin()]
        raise AsklessError(f"The label {unknown!r} is not a class. {suggestion(unknown, names)}")
    return float(row_losses(codes, table, loss.matrix(names) if isinstance(loss, Costs) else loss).mean())


def held_out_shares(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """n by K: each class's share among the other rows."""
    return (np.bincount(codes, minlength=n_classes) - np.eye(n_classes)[codes]) / max(len(codes) - 1, 1)


def row_losses(codes: np.ndarray, probabilities: np.ndarray, loss: str | np.ndarray) -> np.ndarray:
    """Each row's loss, for class codes, under a named loss or a matrix c[predicted, true]."""
    n_classes = probabilities.shape[1]
    if isinstance(loss, np.ndarray) or loss == "0/1":
        matrix = loss if isinstance(loss, np.ndarray) else 1 - np.eye(n_classes)
        return matrix[cheapest(probabilities, matrix)[0], codes]
    if loss == "squared":
        misses = probabilities - np.eye(n_classes)[codes]
        return np.einsum("ij,ij->i", misses, misses) / (2 if n_classes == 2 else 1)
    if loss == "log":
        return -np.log(np.maximum(probabilities[np.arange(len(codes)), codes], np.finfo(np.float64).eps))
    raise AsklessError(f"There is no loss {loss!r}. {suggestion(loss, LOSSES)} For the cost loss, give a Costs.")
