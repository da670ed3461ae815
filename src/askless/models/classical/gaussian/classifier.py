"""Bayes' rule over one Gaussian per class."""

from __future__ import annotations

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from askless.errors import AsklessError
from askless.models.base import NoEvidence, PoolClassifier, check_held_out
from askless.models.classical.gaussian.covariance import ROUNDING, SINGULAR, Scatter, target_coordinates, whitening_of
from askless.models.classical.gaussian.evidence import log_product
from askless.models.classical.prequential import mean_over_orders
from askless.numerics.linalg import check_squares
from askless.numerics.rows import row_blocks
from askless.numerics.softmax import from_log_odds, softmax_in_place

# The evidence factors a d by d matrix for each row and class. Past this sum of d³, set by hand, it takes many seconds.
EVIDENCE_WORK = 2e10


class GaussianClassifier(PoolClassifier):
    """Bayes' rule over one Gaussian per class.

    Columns are standardised, and directions in which no row varies are dropped, which leaves d. With Sₖ the scatter
    of class k about its mean, the pooled covariance is P = (ΣₖSₖ + bT) / (n + b), and class k has the covariance
    (Sₖ + aP) / (nₖ + a), with a = b. The target T is the identity, or the pool's covariance where `fit` is given it.

    >>> GaussianClassifier().fit([[0], [1], [2], [9]], ["a", "a", "a", "b"]).predict([[3], [8]]).tolist()
    ['a', 'b']

    Args:
        covariance: "full" for one per class, or "shared" for P in every class, which makes boundaries straight.
        priors: "estimated" from the counts of the labels, or "equal".
        shrinkage: b / d, the pull toward P and T, in rows per column. 0 is the plain maximum-likelihood fit.
        random_state: Seeds the orders of the rows in `log_evidence`.

    Attributes:
        means_: K by columns, in the columns' own units.
        covariances_: K by columns by columns, likewise.
        priors_: The probability of each class.
    """

    def __init__(
        self,
        covariance: Literal["full", "shared"] = "full",
        priors: Literal["estimated", "equal"] = "estimated",
        shrinkage: float = 1.0,
        random_state: int = 0,
    ) -> None:
        self.covariance = covariance
        self.priors = priors
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        self._check_choice("covariance", "full", "shared")
        self._check_choice("priors", "estimated", "equal")
        self._check_number("shrinkage")
        self._coordinates, self._points = target_coordinates(X, unlabelled)
        self._codes = codes
        self._counts = np.bincount(codes, minlength=n_classes)
        prior_weights = self._prior_weights(self._counts)
        self.priors_ = prior_weights / prior_weights.sum()

        size = self._points.shape[1]
        self._per_class = self.covariance == "full"
        self._target_weight = self.shrinkage * size  # b
        # With a shared covariance a class adds no scatter of its own, and any a gives P.
        self._pooled_weight = self._target_weight if self._per_class and size else 1.0  # a
        residuals = [self._points.compress(codes == code, axis=0) for code in range(n_classes)]
        means = np.array([np.ones(len(points)) @ points / len(points) for points in residuals])
        for points, mean in zip(residuals, means, strict=True):
            points -= mean
        self.means_ = self._coordinates.centre + means @ self._coordinates.inverse_basis

        # From here on the coordinates make (n + b) P the identity, so a class of few rows needs only a small matrix.
        pooled_scatter = sum((rows.T @ rows for rows in residuals), np.zeros((size, size)))
        self._whitening, _ = whitening_of(pooled_scatter, self._target_weight)
        self._means = means @ self._whitening
        if not self._per_class:
            residuals = [np.empty((0, size))] * n_classes
        self._residuals = [rows @ self._whitening for rows in residuals]
        self._scatters = self._class_scatters(len(X))
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        whitening = self._coordinates.basis @ self._whitening
        if not self._per_class:
            return self._linear_probabilities(X, whitening)
        scores = np.empty((len(self._means), len(X)))
        for block in row_blocks(len(X), 2**16 // X.shape[1] + 256):  # Blocks that stay in the cache.
            points = whitening.T @ (X[block] - self._coordinates.centre).T
            for code, scatter in enumerate(self._scatters):
                offsets = scatter.project(points - self._means[code][:, None])
                distances = check_squares(scatter.inner(offsets, offsets))
                scores[code, block] = self._log_density(distances, scatter.log_determinant, self._counts[code])
        return softmax_in_place(scores + np.log(self.priors_)[:, None]).T

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under the fit to the others, exactly, with the scaling held.

        Without a row of class c at u from its mean, the scatter loses ρuuᵀ, where ρ = n_c / (n_c - 1), and the row
        lies at ρu from the new mean. Sherman and Morrison's formula then gives every class's density.
        """
        check_is_fitted(self, "priors_")
        codes = self._codes
        check_held_out(len(codes))
        n_others = len(codes) - 1
        points = self._whitening.T @ self._points.T
        residuals = points - self._means.T[:, codes]
        rho = (self._counts / np.maximum(self._counts - 1, 1))[codes]
        scores = np.empty((len(self._means), len(codes)))
        for code, scatter in enumerate(self._class_scatters(n_others)):
            in_class = codes == code
            u = scatter.project(residuals)
            offsets = scatter.project((points - self._means[code][:, None]) * np.where(in_class, rho, 1))
            downdates = rho * (self._pooled_share(n_others) + self._per_class * in_class)
            determinant_ratios = 1 - downdates * scatter.inner(u, u)
            if determinant_ratios.min() < 1e3 * ROUNDING:
                raise AsklessError(SINGULAR)
            distances = (
                scatter.inner(offsets, offsets) + downdates * scatter.inner(u, offsets) ** 2 / determinant_ratios
            )
            log_determinants = scatter.log_determinant + np.log(determinant_ratios)
            counts = self._counts[code] - in_class
            with np.errstate(divide="ignore"):  # A class that loses its only row has no probability.
                log_priors = np.log(self._prior_weights(counts))
            scores[code] = log_priors + self._log_density(distances, log_determinants, counts)
        return softmax_in_place(scores).T

    def log_evidence(self) -> float:
        """An estimate of log p(y|X): Πₜ p(yₜ | xₜ, earlier rows), averaged over seeded orders of the rows.

        After t rows no class gets less than 1 / (t + K), so that no outlier rules the product.
        """
        check_is_fitted(self, "priors_")
        if not self.shrinkage:
            raise NoEvidence("A maximum-likelihood fit has no prior, and so no evidence. Give a shrinkage above 0.")
        rows, size = self._points.shape
        n_classes = len(self._means)
        n_covariances = n_classes if self._per_class else 1
        if rows * n_covariances * size**3 > EVIDENCE_WORK:
            raise NoEvidence(
                f"The Gaussians' evidence on {rows:,} rows of {size:,} columns would take too long. "
                "Use fewer columns, or leave-one-out."
            )

        def in_order(order: np.ndarray) -> float:
            return log_product(
                self._points[order],
                self._codes[order],
                n_classes,
                float(self._pooled_weight),
                float(self._target_weight),
                self._per_class,
                self.priors == "equal",
            )

        return mean_over_orders(in_order, rows, self.random_state)

    @property
    def covariances_(self) -> np.ndarray:
        check_is_fitted(self, "priors_")
        to_columns = np.linalg.solve(self._whitening, self._coordinates.inverse_basis)
        pooled = self._pooled_share(len(self._codes)) * np.eye(len(to_columns))
        scatters = np.array([to_columns.T @ (rows.T @ rows + pooled) @ to_columns for rows in self._residuals])
        return scatters / self._scatter_weight(self._counts)[:, None, None]

    def _linear_probabilities(self, X: np.ndarray, whitening: np.ndarray) -> np.ndarray:
        """With a shared covariance, the quadratic term is the same in every class and drops out."""
        weights = (len(self._codes) + self._target_weight) * self._means
        coefficients = weights @ whitening.T
        intercepts = np.log(self.priors_) - coefficients @ self._coordinates.centre
        intercepts -= (weights * self._means).sum(axis=1) / 2
        if len(coefficients) == 2:
            return from_log_odds(X @ (coefficients[1] - coefficients[0]) + (intercepts[1] - intercepts[0]))
        return softmax_in_place(coefficients @ X.T + intercepts[:, None]).T

    def _prior_weights(self, counts: np.ndarray) -> np.ndarray:
        return counts if self.priors == "estimated" else np.minimum(counts, 1)

    def _pooled_share(self, rows: int) -> float:
        """a / (n + b) for a fit to this many rows. In whitened coordinates, aP is that times the identity."""
        return self._pooled_weight / (rows + self._target_weight)

    def _class_scatters(self, rows: int) -> list[Scatter]:
        """Sₖ + aP for each class, in a fit to this many rows."""
        return [Scatter(residuals, self._pooled_share(rows)) for residuals in self._residuals]

    def _scatter_weight(self, counts: np.ndarray) -> np.ndarray:
        """nₖ + a, which turns Sₖ + aP into a covariance."""
        return self._per_class * counts + self._pooled_weight

    def _log_density(self, distances: np.ndarray, log_determinant: ArrayLike, counts: np.ndarray) -> np.ndarray:
        """A class's log density up to a constant, from the squared distances and determinant under Sₖ + aP."""
        weight = self._scatter_weight(counts)
        return (len(self._whitening) * np.log(weight) - log_determinant - weight * distances) / 2
