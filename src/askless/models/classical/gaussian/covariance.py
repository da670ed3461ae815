"""The coordinates that the Gaussians are fitted in, and their factored scatter matrices."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.numerics.linalg import centre_columns, inverse_cholesky

ROUNDING = 1e-12  # A variance below this share of the largest is rounding error.
SINGULAR = (
    "A class has too few rows, or too little spread, for a maximum-likelihood covariance. Give a shrinkage above 0."
)


class Coordinates(NamedTuple):
    """A row x is the point (x - centre) @ basis, and a point z is the row centre + z @ inverse_basis."""

    centre: np.ndarray
    basis: np.ndarray
    inverse_basis: np.ndarray


def target_coordinates(X: np.ndarray, unlabelled: np.ndarray | None) -> tuple[Coordinates, np.ndarray]:
    """Coordinates in which the shrinkage target is the identity, and the points of X. No label is used."""
    centred, centre, scale = centre_columns(X if unlabelled is None else np.vstack([X, unlabelled]))
    correlations = centred.T @ centred * np.outer(scale, scale) / len(centred)
    variances, axes = np.linalg.eigh(correlations)
    varies = variances > ROUNDING * variances.max(initial=0)
    variances = variances[varies]
    axes = axes[:, varies]
    # The pool's covariance is an estimate too: it counts for its rows, against one row per column of the identity.
    pool_rows = len(centred) - len(X)
    size = len(variances)
    stretch = np.sqrt((pool_rows + size) / (pool_rows * variances + size))
    basis = scale[:, None] * axes * stretch
    inverse_basis = (axes / stretch).T / np.where(scale, scale, np.inf)
    return Coordinates(centre, basis, inverse_basis), centred[: len(X)] @ basis


class Projected(NamedTuple):
    """Vectors as columns, and their products with a `Scatter`'s factor."""

    vectors: np.ndarray
    products: np.ndarray


class Scatter:
    """The matrix C = RᵀR + ridge I, for residuals R, factored on the shorter side of R."""

    def __init__(self, residuals: np.ndarray, ridge: float) -> None:
        rows, size = residuals.shape
        self._ridge = ridge
        self._low_rank = rows < size
        if not self._low_rank:
            self._factor, self.log_determinant = whitening_of(residuals.T @ residuals, ridge)
        elif ridge > 0:  # Woodbury: C⁻¹ = (I - Rᵀ(RRᵀ + ridge I)⁻¹R) / ridge
            whitening, log_determinant = whitening_of(residuals @ residuals.T, ridge)
            self._factor = residuals.T @ whitening
            self.log_determinant = log_determinant + (size - rows) * np.log(ridge)
        else:
            raise AsklessError(SINGULAR)

    def project(self, vectors: np.ndarray) -> Projected:
        """Make columns of vectors ready for `inner`."""
        return Projected(vectors, self._factor.T @ vectors)

    def inner(self, u: Projected, v: Projected) -> np.ndarray:
        """uᵀC⁻¹v, column by column."""
        projected = np.einsum("ij,ij->j", u.products, v.products)
        if not self._low_rank:
            return projected
        return (np.einsum("ij,ij->j", u.vectors, v.vectors) - projected) / self._ridge


def whitening_of(scatter: np.ndarray, ridge: float) -> tuple[np.ndarray, float]:
    """For C = scatter + ridge I, a matrix F with FFᵀ = C⁻¹, and log det C. The scatter is overwritten."""
    if not len(scatter):
        return scatter, 0.0
    least_pivot = 0 if ridge else ROUNDING * scatter.max()
    try:
        whitening = inverse_cholesky(scatter, ridge).T
    except np.linalg.LinAlgError:
        raise AsklessError(SINGULAR) from None
    pivots = whitening.diagonal() ** -2
    if pivots.min() <= least_pivot:
        raise AsklessError(SINGULAR)
    return whitening, float(np.log(pivots).sum())
