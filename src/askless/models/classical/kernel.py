"""Least-squares classification with a Gaussian kernel."""

from __future__ import annotations

from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.utils.validation import check_is_fitted

from askless.models.base import NoEvidence, PoolClassifier, check_held_out
from askless.models.classical.prequential import mean_over_orders
from askless.numerics.distances import squared_distances
from askless.numerics.kernel_ridge import CENTRES, INTERCEPT_VARIANCE, KernelRidge, centred_one_hot
from askless.numerics.linalg import centre_columns, cholesky
from askless.numerics.rows import row_blocks

# What the other classes get between them, roughly, when regression gives one class everything. Set by hand.
_SMOOTHING = 0.05


class KernelClassifier(PoolClassifier):
    """Kernel ridge regression of one-hot labels, whose estimates, kept above 0, are the probabilities.

    The kernel is exp(-‖a - b‖² / (d · width²)) on the d standardised columns, plus a constant for the intercept. Past
    700 rows, the function is built on 700 of them and fitted to all. `unlabelled` rows help to set the scale.

    >>> KernelClassifier().fit([[0], [1], [5], [6], [10], [11]], list("aabbaa")).predict([[5.5], [12]]).tolist()
    ['b', 'a']

    Args:
        width: How far a label reaches. At 1, a typical pair of rows has the similarity e⁻².
        noise: The ridge: the variance of a label about the function, whose own prior variance is 1.
        random_state: Seeds the orders of the rows in `log_evidence`.

    Attributes:
        centre_: The mean of each column.
        scale_: What each centred column is multiplied by.
    """

    def __init__(self, width: float = 1.0, noise: float = 0.3, random_state: int = 0) -> None:
        self.width = width
        self.noise = noise
        self.random_state = random_state

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        self._check_number("width", least=1e-3)
        self._check_number("noise", least=1e-6)
        _, self.centre_, scale = centre_columns(X if unlabelled is None else np.vstack([X, unlabelled]))
        varying_columns = max(int(np.count_nonzero(scale)), 1)
        self.scale_ = scale / (self.width * np.sqrt(varying_columns))
        self._codes = codes
        self._targets = centred_one_hot(codes, n_classes)
        self._ridge = KernelRidge(self._scaled(X), None, self._targets, [self.noise], kernel=_gaussian)
        self._held_out = self._ridge.held_out  # The ridge's pickle leaves them out.
        self._centres = np.asarray(self._ridge.centres)
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        rows = self._scaled(X)
        scores = [_gaussian(rows[block], self._centres) @ self._ridge.dual for block in row_blocks(len(rows), 256)]
        return _to_probabilities(np.concatenate(scores) + self._ridge.intercept)

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under the fit to the others, exactly, with the scaling held."""
        check_is_fitted(self)
        check_held_out(len(self._codes))
        probabilities = _to_probabilities(self._held_out)
        alone_in_class = np.bincount(self._codes)[self._codes] == 1
        for row in np.flatnonzero(alone_in_class):  # A refit would not know its class.
            others = self._targets[row] < 0
            scores = self._ridge.held_out[row, others]
            probabilities[row] = 0
            probabilities[row, others] = _to_probabilities(scores - scores.mean())
        return probabilities

    def log_evidence(self) -> float:
        """An estimate of log p(y|X): Πₜ p(yₜ | xₜ, earlier rows), averaged over seeded orders of the rows.

        With LLᵀ the noisy kernel, the fit to the earlier rows misses row t by Lₜₜ (L⁻¹Y)ₜ.
        """
        check_is_fitted(self)
        rows = len(self._codes)
        if rows > CENTRES:
            raise NoEvidence(
                f"The kernel model has evidence for up to {CENTRES} rows, not {rows:,}. Use leave-one-out."
            )
        kernel = _gaussian(self._centres, self._centres) + INTERCEPT_VARIANCE

        def log_product(order: np.ndarray) -> float:
            factor = cholesky(kernel[order][:, order], self.noise)
            targets = self._targets[order]
            residuals = factor.diagonal()[:, None] * solve_triangular(factor, targets, lower=True, check_finite=False)
            probabilities = _to_probabilities(targets - residuals)
            return np.log(probabilities[np.arange(rows), self._codes[order]]).sum()

        return mean_over_orders(log_product, rows, self.random_state)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre_) * self.scale_


def _gaussian(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    exponents = squared_distances(rows, others)
    np.fmin(exponents, 100, out=exponents)  # Far smaller similarities would be subnormal numbers, which are very slow.
    np.negative(exponents, out=exponents)
    return np.exp(exponents, out=exponents)


def _to_probabilities(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores that sum to 0. Regression can go below 0, so each estimate passes a smooth ramp."""
    n_classes = scores.shape[-1]
    estimates = scores + 1 / n_classes
    positive = estimates + np.hypot(estimates, 2 * _SMOOTHING / n_classes)
    return positive / positive.sum(axis=-1, keepdims=True)
