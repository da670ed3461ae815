"""Centring and factoring matrices."""

from __future__ import annotations

import numpy as np
from scipy.linalg import get_lapack_funcs

from askless.errors import AsklessError
from askless.numerics.rows import row_blocks


def check_squares(sums: np.ndarray) -> np.ndarray:
    """Return these sums of squares, or refuse the rows if a sum has overflowed."""
    if not np.isfinite(sums).all():
        raise AsklessError("Some values are too large to square, at about 1e150 or more. Rescale or drop them.")
    return sums


def centre_columns(X: np.ndarray, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X less its column means, the means, and 1 / standard deviation, which is 0 for a constant column."""
    centred = np.empty(X.shape, order="F") if out is None else out
    block_rows = 2**14 // max(X.shape[1], 1) + 64  # Transposing is quick only within the cache.
    for block in row_blocks(len(X), block_rows):
        centred[block] = X[block]
    centred -= X[0]  # Exactly 0 in a constant column, which X - mean need not be.
    shift = np.ones(len(X)) @ centred / len(X)
    centred -= shift
    sums_of_squares = check_squares(np.vecdot(centred.T, centred.T))
    deviations = np.sqrt(sums_of_squares / len(X))
    scale = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 0)
    return centred, X[0] + shift, scale


def cholesky(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """The lower triangular L with L Lᵀ = matrix + ridge · I. The matrix is overwritten.

    LAPACK is called directly, since on small matrices SciPy's checks and copies take as long as the factoring.
    """
    matrix.flat[:: len(matrix) + 1] += ridge
    factorise = get_lapack_funcs("potrf", [matrix])
    factor, failed = factorise(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


def inverse_cholesky(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """L⁻¹, for the L of `cholesky`. The matrix is overwritten."""
    factor = cholesky(matrix, ridge)
    invert = get_lapack_funcs("trtri", [factor])
    return invert(factor, lower=True, overwrite_c=True)[0]
