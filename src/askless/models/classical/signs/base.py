"""What the classifiers on ±1 columns share."""

from __future__ import annotations

from typing import Self

import numpy as np
from sklearn.utils import Tags

from askless.errors import AsklessError
from askless.models.base import PoolClassifier


class SignClassifier(PoolClassifier):
    """Two classes as y = ±1, and P(y|x) = ν + (1 - 2ν)(1 + y f(x)) / 2, where f(x) = coef_·x on columns of ±1.

    Any other column is split at its median, over any `unlabelled` rows too, without looking at the labels.
    """

    noise: float
    coef_: np.ndarray

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        self._check_number("noise", most=0.5)
        if n_classes > 2:
            raise AsklessError(
                f"Only binary classification is supported. {type(self).__name__} was given {n_classes} classes: "
                "merge them into 2, or use another model."
            )
        self.thresholds_ = _thresholds(X if unlabelled is None else np.vstack([X, unlabelled]))
        self._n_classes = n_classes
        self._positive = codes == 1
        self._agrees = np.greater(X, self.thresholds_) == self._positive[:, None]
        self._learn()
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(self.coef_)
        if len(used) < X.shape[1]:
            X = X[:, used]
        above = np.greater(X, self.thresholds_[used])
        votes = 2 * np.einsum("ij,j->i", above, self.coef_[used]) - self.coef_.sum()  # A sign is 2 · above - 1.
        return self._from_votes(votes)

    def _learn(self) -> None:
        """Set `coef_` from `_agrees`, which says for each row and column whether x = y."""
        raise NotImplementedError

    def _likelihood(self, agreement: np.ndarray) -> np.ndarray:
        """P(y|x), from y f(x)."""
        return np.clip(0.5 + (0.5 - self.noise) * agreement, self.noise, 1 - self.noise)

    def _from_votes(self, votes: np.ndarray) -> np.ndarray:
        """n by K probabilities, from f(x)."""
        if self._n_classes == 1:
            return np.ones((len(votes), 1))
        return self._likelihood(np.array([-votes, votes])).T

    def _held_out(self, agreement: np.ndarray) -> np.ndarray:
        """The training rows' probabilities from y f(x). A class that loses its only row has none, as in a refit."""
        probabilities = self._from_votes(np.where(self._positive, agreement, -agreement))
        for code in range(self._n_classes):
            in_class = self._positive == code
            if in_class.sum() == 1:
                probabilities[in_class] = 1
                probabilities[in_class, code] = 0
        return probabilities

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _thresholds(X: np.ndarray) -> np.ndarray:
    """For each column, the value above which it counts as +1."""
    thresholds = np.zeros(X.shape[1])
    signs = X == 1
    signs |= X == -1
    if not signs.all():
        to_split = ~signs.all(axis=0)
        columns = np.sort(X.T[to_split], axis=1)
        low = columns[:, (len(X) - 1) // 2]
        high = columns[:, len(X) // 2]
        medians = low + (high - low) / 2
        # Rows at the median join the smaller side.
        join_above = (columns > medians[:, None]).sum(axis=1) < (columns < medians[:, None]).sum(axis=1)
        thresholds[to_split] = np.where(join_above, np.nextafter(medians, -np.inf), medians)
    return thresholds
