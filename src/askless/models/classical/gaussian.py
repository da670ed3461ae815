"""One Gaussian per class."""

from __future__ import annotations

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from askless.errors import AsklessError
from askless.models.base import NoEvidence, PoolClassifier, check_held_out
from askless.models.classical.prequential import gaussian_log_product, mean_over_orders
from askless.numerics.linalg import centre_columns, check_squares, inverse_cholesky
from askless.numerics.rows import row_blocks
from askless.numerics.softmax import from_log_odds, softmax_in_place

# A variance below this share of the largest is rounding error.
_FLAT = 1e-12
# The evidence factors a d by d matrix for each row and class. Past this sum of d³ it would take many seconds.
EVIDENCE_WORK = 2e10


class GaussianClassifier(PoolClassifier):
    """Bayes' rule over one Gaussian per class.

    Columns are standardised, and directions in which no row varies are dropped, which leaves d. With Sₖ the scatter
    of class k about its mean, the pooled covariance is P = (ΣₖSₖ + bT) / (n + b), and class k has the covariance
    (Sₖ + bP) / (nₖ + b). The target T is the identity, or the pool's covariance where `fit` is given the pool.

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
        self._centre, self._basis, self._back, self._points = _coordinates(X, unlabelled)
        self._codes, self._counts = codes, np.bincount(codes, minlength=n_classes)
        self.priors_ = self._weights(self._counts) / self._weights(self._counts).sum()

        size = self._basis.shape[1]
        self._own = self.covariance == "full"
        self._b = self.shrinkage * size
        # A class has (Sₖ + aP) / (nₖ + a). With a shared covariance it adds no scatter of its own, and any a gives P.
        self._a = self._b if self._own and size else 1.0
        members = [self._points.compress(codes == code, axis=0) for code in range(n_classes)]
        means = np.array([np.ones(len(rows)) @ rows / len(rows) for rows in members])
        self.means_ = self._centre + means @ self._back
        residuals = [np.subtract(rows, mean, out=rows) for rows, mean in zip(members, means, strict=True)]

        # From here on the coordinates make (n + b) P the identity, so a class of few rows needs only a small matrix.
        pooled = sum((rows.T @ rows for rows in residuals), np.zeros((size, size)))
        self._whitening = _inverse_root(pooled, self._b)[0]
        self._means = means @ self._whitening
        self._residuals = [(rows if self._own else rows[:0]) @ self._whitening for rows in residuals]
        self._scatters = self._scatters_among(len(X))
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        to_white = self._basis @ self._whitening
        if not self._own:  # The quadratic term is the same in every class.
            weights = (len(self._codes) + self._b) * self._means
            slopes = weights @ to_white.T
            offsets = np.log(self.priors_) - slopes @ self._centre - (weights * self._means).sum(axis=1) / 2
            if len(slopes) == 2:
                return from_log_odds(X @ (slopes[1] - slopes[0]) + (offsets[1] - offsets[0]))
            return softmax_in_place(slopes @ X.T + offsets[:, None]).T
        scores = np.empty((len(self._means), len(X)))
        for block in row_blocks(len(X), 2**16 // X.shape[1] + 256):  # Blocks that stay in the cache.
            rows = to_white.T @ (X[block] - self._centre).T
            for code, scatter in enumerate(self._scatters):
                offsets = scatter.split(rows - self._means[code][:, None])
                distances = check_squares(scatter.inner(offsets, offsets))
                scores[code, block] = self._log_density(distances, scatter.log_determinant, self._counts[code])
        return softmax_in_place(scores + np.log(self.priors_)[:, None]).T

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under the fit to the others, exactly, with the scaling held.

        Without a row of class c at u from its mean, the scatter loses ρuuᵀ, where ρ = n_c / (n_c - 1), and the row
        lies at ρu from the new mean. Sherman and Morrison's formula then gives every class's density.
        """
        check_is_fitted(self, "priors_")
        codes, others = self._codes, len(self._codes) - 1
        check_held_out(len(codes))
        rows = self._whitening.T @ self._points.T
        residuals = rows - self._means.T[:, codes]
        rho = (self._counts / np.maximum(self._counts - 1, 1))[codes]
        scores = np.empty((len(self._means), len(codes)))
        for code, scatter in enumerate(self._scatters_among(others)):
            member = codes == code
            u = scatter.split(residuals)
            v = scatter.split((rows - self._means[code][:, None]) * np.where(member, rho, 1))
            lost = rho * (self._a / (others + self._b) + self._own * member)
            kept = 1 - lost * scatter.inner(u, u)
            if kept.min() < 1e3 * _FLAT:
                raise _singular()
            distances = scatter.inner(v, v) + lost * scatter.inner(u, v) ** 2 / kept
            counts = self._counts[code] - member
            with np.errstate(divide="ignore"):  # A class that loses its only row has no probability.
                prior = np.log(self._weights(counts))
            scores[code] = prior + self._log_density(distances, scatter.log_determinant + np.log(kept), counts)
        return softmax_in_place(scores).T

    def log_evidence(self) -> float:
        """An estimate of log p(y|X): Πₜ p(yₜ | xₜ, earlier rows), averaged over seeded orders of the rows."""
        check_is_fitted(self, "priors_")
        if not self.shrinkage:
            raise NoEvidence("A maximum-likelihood fit has no prior, and so no evidence. Give a shrinkage above 0.")
        points, codes, n_classes = self._points, self._codes, len(self._means)
        if len(codes) * (n_classes if self._own else 1) * points.shape[1] ** 3 > EVIDENCE_WORK:
            raise NoEvidence(
                f"The Gaussians' evidence on {len(codes):,} rows of {points.shape[1]:,} columns would take too long. "
                "Use fewer columns, or leave-one-out."
            )
        settings = (n_classes, float(self._a), float(self._b), self._own, self.priors == "equal")
        return mean_over_orders(
            lambda order: gaussian_log_product(points[order], codes[order], *settings), len(codes), self.random_state
        )

    @property
    def covariances_(self) -> np.ndarray:
        check_is_fitted(self, "priors_")
        back = np.linalg.solve(self._whitening, self._back)
        pooled = self._a / (len(self._codes) + self._b) * np.eye(len(back))
        scatters = np.array([back.T @ (rows.T @ rows + pooled) @ back for rows in self._residuals])
        return scatters / (self._own * self._counts + self._a)[:, None, None]

    def _weights(self, counts: np.ndarray) -> np.ndarray:
        return counts if self.priors == "estimated" else np.minimum(counts, 1)

    def _scatters_among(self, rows: int) -> list[_Scatter]:
        return [_Scatter(residuals, self._a / (rows + self._b)) for residuals in self._residuals]

    def _log_density(self, distances: np.ndarray, log_determinant: ArrayLike, count: np.ndarray) -> np.ndarray:
        """Up to a constant, from the squared distances and determinant under Sₖ + aP."""
        weight = self._own * count + self._a
        return (len(self._whitening) * np.log(weight) - log_determinant - weight * distances) / 2


class _Scatter:
    """The matrix C = RᵀR + wI, factored on its shorter side."""

    def __init__(self, R: np.ndarray, w: float) -> None:
        rows, size = R.shape
        self.w, self.thin = w, rows < size
        if not self.thin:
            self.factor, self.log_determinant = _inverse_root(R.T @ R, w)
        elif w > 0:  # Woodbury: C⁻¹ = (I - Rᵀ(RRᵀ + wI)⁻¹R) / w
            root, log_determinant = _inverse_root(R @ R.T, w)
            self.factor, self.log_determinant = R.T @ root, log_determinant + (size - rows) * np.log(w)
        else:
            raise _singular()

    def split(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Columns of vectors, made ready for `inner`."""
        return vectors, self.factor.T @ vectors

    def inner(self, u: tuple[np.ndarray, np.ndarray], v: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """uᵀC⁻¹v, column by column."""
        projected = np.einsum("ij,ij->j", u[1], v[1])
        return (np.einsum("ij,ij->j", u[0], v[0]) - projected) / self.w if self.thin else projected


def _coordinates(X: np.ndarray, unlabelled: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """A centre, a basis in which the target T is the identity, the way back from it, and X in it. No label is used."""
    centred, centre, scale = centre_columns(X if unlabelled is None else np.vstack([X, unlabelled]))
    variances, axes = np.linalg.eigh(centred.T @ centred * np.outer(scale, scale) / len(centred))
    varies = variances > _FLAT * variances.max(initial=0)
    # The pool's covariance is an estimate too: it counts for its rows, against one row per column of the identity.
    pool, size = len(centred) - len(X), varies.sum()
    stretch = np.sqrt((pool + size) / (pool * variances[varies] + size))
    basis = scale[:, None] * axes[:, varies] * stretch
    return centre, basis, (axes[:, varies] / stretch).T / np.where(scale, scale, np.inf), centred[: len(X)] @ basis


def _inverse_root(scatter: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
    """For C = scatter + ridge I, a matrix F with FFᵀ = C⁻¹, and log det C."""
    if not len(scatter):
        return scatter, 0.0
    least = 0 if ridge else _FLAT * scatter.max()
    try:
        root = inverse_cholesky(scatter, ridge).T
    except np.linalg.LinAlgError:
        raise _singular() from None
    if (pivots := root.diagonal() ** -2).min() <= least:
        raise _singular()
    return root, float(np.log(pivots).sum())


def _singular() -> AsklessError:
    return AsklessError(
        "A class has too few rows, or too little spread, for a maximum-likelihood covariance. Give a shrinkage above 0."
    )
