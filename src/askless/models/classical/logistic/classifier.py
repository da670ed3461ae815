"""Logistic regression, on the columns or on their full quadratic expansion."""

from __future__ import annotations

from typing import Literal, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from askless.limits import check_quadratic
from askless.models.base import Classifier, NoEvidence, check_held_out
from askless.models.classical.logistic.fit import contrasts
from askless.models.classical.logistic.held_out import held_out
from askless.models.classical.logistic.optimise import fit_logistic
from askless.numerics.linalg import centre_columns, check_squares
from askless.numerics.softmax import from_log_odds, softmax_in_place

# Too little to move a maximum-likelihood fit, and enough to pick one among the boundaries that separate the rows.
_LEAST_PENALTY = 1e-7
# Terms per row, past which the fit is made in the span of the rows. Set by hand: it changes only the time.
_WIDE = 1.25
# Refined rows, times rows, times weights. A bound on the time of a comparison, set by hand: a third of a second.
_REFINING_WORK = 150_000_000


class LogisticClassifier(Classifier):
    """Multinomial logistic regression with a Gaussian prior on the weights of the standardised columns.

    A class's score is intercept_ + coef_·x + (x - centre_)ᵀ quadratic_ (x - centre_), in the columns' own units. As in
    scikit-learn, two classes have a single score: the log odds of the second.

    >>> LogisticClassifier().fit([[-1], [1]], ["a", "b"]).predict_proba([[1]]).round(2).tolist()
    [[0.34, 0.66]]

    Args:
        degree: 1 for the terms (1, xᵢ), or 2 for (1, xᵢ, xᵢxⱼ).
        penalty: The prior precision of each weight in the log odds of two classes. 0 is the plain maximum-likelihood
            fit. Separable rows have none, and get the limit of a vanishing penalty: the widest margin.

    Attributes:
        intercept_: One for each score.
        coef_: Scores by columns.
        quadratic_: Scores by columns by columns, symmetric. None for degree 1.
        centre_: The mean of each column.
    """

    def __init__(self, degree: Literal[1, 2] = 1, penalty: float = 1.0) -> None:
        self.degree = degree
        self.penalty = penalty

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int) -> Self:
        self._check_choice("degree", 1, 2)
        self._check_number("penalty")
        rows, columns = X.shape
        if self.degree == 2:
            check_quadratic(columns)
        n_products = columns * (columns + 1) // 2 if self.degree == 2 else 0
        design = np.empty((rows, 1 + columns + n_products), order="F")
        design[:, 0] = 1
        linear = design[:, 1 : 1 + columns]
        products = design[:, 1 + columns :]
        _, self.centre_, scale = centre_columns(X, out=linear)
        linear *= scale
        if self.degree == 2:
            _fill_products(linear, products)
        # Centred terms leave the intercept to speak of the classes' shares alone, which is what its prior assumes.
        product_means = products.mean(axis=0)
        products -= product_means

        weights = self._solve(design, codes, n_classes)
        if n_classes != 2:
            weights = contrasts(n_classes) @ weights
        product_weights = weights[:, 1 + columns :]
        self.coef_ = weights[:, 1 : 1 + columns] * scale
        self.intercept_ = weights[:, 0] - self.coef_ @ self.centre_ - product_weights @ product_means
        self.quadratic_ = _quadratic_forms(product_weights, scale) if self.degree == 2 else None
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        scores = self.coef_ @ X.T
        scores += self.intercept_[:, None]
        if self.quadratic_ is not None:
            centred = X - self.centre_
            for score, form in zip(scores, self.quadratic_, strict=True):
                score += check_squares(np.einsum("ij,ij->i", centred @ form, centred))
        if len(self._fit.targets) == 2:
            return from_log_odds(scores[0])
        return softmax_in_place(scores).T

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under a fit to the rest, within 0.01, with the scaling held."""
        return self._held_out(None)[0]

    def quick_leave_one_out(self) -> tuple[np.ndarray, int]:
        """The same in a bounded time, and how many rows were left at one Newton step that may not be within 0.01."""
        check_is_fitted(self)
        return self._held_out(_REFINING_WORK // max(len(self._fit.design) * self._fit.weights.size, 1))

    def log_evidence(self) -> float:
        """Laplace's approximation to log p(y|X)."""
        check_is_fitted(self)
        if not self.penalty:
            raise NoEvidence("A maximum-likelihood fit has no prior, and so no evidence. Give a penalty above 0.")
        return self._fit.log_evidence()

    def _held_out(self, most_refined: int | None) -> tuple[np.ndarray, int]:
        check_is_fitted(self)
        n_classes, rows = self._fit.targets.shape
        check_held_out(rows)
        return held_out(self._fit, most_refined) if n_classes > 1 else (np.ones((rows, 1)), 0)

    def _solve(self, design: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
        """Fit the model, and return its K - 1 by p weights."""
        penalty = self.penalty or _LEAST_PENALTY
        rows, terms = design.shape
        if terms <= _WIDE * rows + 1:
            self._fit = fit_logistic(design, codes, n_classes, penalty)
            return self._fit.weights
        # The weights lie in the span of the rows, and the prior is round, so n coordinates lose nothing.
        span, coordinates = np.linalg.qr(design[:, 1:].T)
        reduced_design = np.vstack([design[:, 0], coordinates]).T
        self._fit = fit_logistic(reduced_design, codes, n_classes, penalty)
        return np.column_stack([self._fit.weights[:, 0], self._fit.weights[:, 1:] @ span.T])


def _fill_products(linear: np.ndarray, products: np.ndarray) -> None:
    """Write xᵢxⱼ for each i ≤ j, in the order of `np.triu_indices`."""
    columns = linear.shape[1]
    start = 0
    for i in range(columns):
        stop = start + columns - i
        np.multiply(linear[:, i : i + 1], linear[:, i:], out=products[:, start:stop])
        start = stop


def _quadratic_forms(product_weights: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A symmetric matrix for each score, in the columns' own units."""
    first, second = np.triu_indices(len(scale))
    halves = np.zeros((len(product_weights), len(scale), len(scale)))
    halves[:, first, second] = product_weights / 2
    return (halves + halves.transpose(0, 2, 1)) * np.outer(scale, scale)
