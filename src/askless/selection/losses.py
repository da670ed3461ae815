"""Scoring probabilities against the true labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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
    names = list(classes)
    labels = np.asarray(y, dtype=object)
    table = np.asarray(probabilities, dtype=np.float64)
    if labels.ndim != 1 or not labels.size or table.shape != (len(labels), len(names)):
        raise AsklessError(
            f"The labels have the shape {labels.shape} and there are {len(names)} classes, but the probabilities have "
            f"the shape {table.shape}. Give a row for each label, and a column for each class."
        )
    if not ((table >= 0).all() and np.allclose(table.sum(axis=1), 1, atol=1e-3)):
        raise AsklessError("Some rows of probabilities are negative, missing or do not sum to 1.")
    code_of = {name: code for code, name in enumerate(names)}
    codes = np.array([code_of.get(label, -1) for label in labels])
    if codes.min() < 0:
        unknown = labels[codes.argmin()]
        raise AsklessError(f"The label {unknown!r} is not a class. {suggestion(unknown, names)}")
    return float(row_losses(codes, table, loss_for_codes(loss, names)).mean())


def loss_for_codes(loss: str | Costs, classes: Sequence[Any] | np.ndarray) -> str | np.ndarray:
    """A loss as `row_losses` takes it."""
    return loss.matrix(classes) if isinstance(loss, Costs) else loss


def held_out_shares(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """n by K: each class's share among the other rows."""
    counts_of_others = np.bincount(codes, minlength=n_classes) - np.eye(n_classes)[codes]
    return counts_of_others / max(len(codes) - 1, 1)


def row_losses(codes: np.ndarray, probabilities: np.ndarray, loss: str | np.ndarray) -> np.ndarray:
    """Each row's loss, for class codes, under a named loss or a matrix c[predicted, true]."""
    n_classes = probabilities.shape[1]
    if isinstance(loss, np.ndarray):
        decisions = cheapest(probabilities, loss)[0]
        return loss[decisions, codes]
    if loss == "0/1":
        return row_losses(codes, probabilities, 1 - np.eye(n_classes))
    if loss == "squared":
        residuals = probabilities - np.eye(n_classes)[codes]
        squares = np.einsum("ij,ij->i", residuals, residuals)
        return squares / 2 if n_classes == 2 else squares
    if loss == "log":
        of_true_class = probabilities[np.arange(len(codes)), codes]
        return -np.log(np.maximum(of_true_class, np.finfo(np.float64).eps))
    raise AsklessError(f"There is no loss {loss!r}. {suggestion(loss, LOSSES)} For the cost loss, give a Costs.")


def floored_log_losses(held_out: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's log loss, from probabilities with a column for each class among `labels`.

    n rows cannot justify a probability far below 1/n. Without that floor, one row would decide between two models.
    """
    rows, n_classes = held_out.shape
    floored = (rows * held_out + 1) / (rows + n_classes)
    codes = np.unique(labels, return_inverse=True)[1]
    return row_losses(codes, floored, "log")


def majority_error(codes: np.ndarray) -> float:
    """The error to expect from always deciding the commonest class.

    That class is itself a winner by chance, so its share is shrunk toward 1/K, as James and Stein would.
    Leave-one-out is no remedy here: on classes of equal size, it is wrong every time.
    """
    shares = np.bincount(codes) / len(codes)
    even_share = 1 / len(shares)
    sampling_variance = (1 - shares @ shares) / (len(codes) - 1)
    unevenness = np.sum((shares - even_share) ** 2)
    shrinkage = sampling_variance / np.maximum(unevenness, sampling_variance)
    return float(1 - even_share - (shares.max() - even_share) * (1 - shrinkage))
