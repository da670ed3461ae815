"""One ±1 column, kept or flipped."""

from __future__ import annotations

import numpy as np
from scipy.special import logsumexp, xlogy
from sklearn.utils.validation import check_is_fitted

from askless.models.base import check_held_out
from askless.models.classical.signs.base import SignClassifier


class SingleFeatureClassifier(SignClassifier):
    """Predicts one ±1 column, kept or flipped, whichever makes fewer training mistakes. For two classes.

    Given several columns, it takes the best. Choices that tie are averaged, so a useless column gives one half.
    A column that is not ±1 is split at its median.

    >>> SingleFeatureClassifier().fit([[1], [1], [-1]], ["a", "a", "b"]).predict_proba([[1]]).round(2).tolist()
    [[0.9, 0.1]]

    Args:
        noise: ν, the probability that a label differs from the prediction. 0 gives hard predictions.

    Attributes:
        coef_: For each column, 1 if it is kept, -1 if it is flipped, and 0 if it is not used.
        thresholds_: For each column, the value above which it counts as +1.
    """

    def __init__(self, noise: float = 0.1) -> None:
        self.noise = noise

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under the column and sign that are best for the others, exactly."""
        check_is_fitted(self)
        check_held_out(len(self._agrees))
        # One row changes a count by at most 1, so only the choices within 1 of the best can win.
        contenders = np.flatnonzero(self._correct_counts >= self._correct_counts.max() - 1)
        flipped, columns = np.divmod(contenders, self._agrees.shape[1])
        correct = self._agrees[:, columns] != flipped
        counts_without_row = self._correct_counts[contenders] - correct
        best = counts_without_row == counts_without_row.max(axis=1, keepdims=True)
        share_correct = (best & correct).sum(axis=1) / best.sum(axis=1)
        return self._held_out(2 * share_correct - 1)

    def log_evidence(self) -> float:
        """log p(y|X), exactly, when every column and sign is as likely as any other beforehand."""
        check_is_fitted(self)
        rows = len(self._agrees)
        correct = self._correct_counts
        if not correct.size:
            return -rows * np.log(2)
        log_likelihoods = xlogy(correct, 1 - self.noise) + xlogy(rows - correct, self.noise)
        return float(logsumexp(log_likelihoods) - np.log(len(log_likelihoods)))

    def _learn(self) -> None:
        agreements = self._agrees.sum(axis=0)
        # The choices are each column as it is, and then each column flipped.
        self._correct_counts = np.concatenate([agreements, len(self._agrees) - agreements])
        best = self._correct_counts == self._correct_counts.max(initial=0)
        kept, flipped = best.reshape(2, -1).astype(float)
        self.coef_ = (kept - flipped) / max(best.sum(), 1)
