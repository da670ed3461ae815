"""The leading eigenvectors of a graph."""

from __future__ import annotations

import numpy as np
from scipy import sparse

# Set by hand with the default model, and no sweep is recorded.
_SPARE_VECTORS = 20
_PASSES = 3
_FILTER_DEGREE = 10
# The filter damps the eigenvalues from -1 to 0.8, an interval with this centre and radius.
_DAMPED_CENTRE = -0.1
_DAMPED_RADIUS = 0.9


def leading_eigenpairs(matrix: sparse.csr_array, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Estimates of the `count` largest eigenvalues, ascending, and their eigenvectors as columns.

    The matrix is symmetric and float32, with eigenvalues from -1 to 1. This is subspace iteration with a Chebyshev
    filter. It resolves only the eigenvalues above 0.8, whose vectors vary slowly over a graph: if there are too few
    of them, the other vectors are arbitrary, with small eigenvalues. Unlike ARPACK, it finds every copy of the
    repeated eigenvalue of a graph in many pieces. benchmarks/own_kernels.py times the two.
    """
    size = matrix.shape[0]
    identity = sparse.eye_array(size, dtype=np.float32)
    twice_x = (matrix - _DAMPED_CENTRE * identity) * np.float32(2 / _DAMPED_RADIUS)
    basis = rng.standard_normal((size, min(count + _SPARE_VECTORS, size)), dtype=np.float32)
    for _ in range(_PASSES):
        # Chebyshev's recurrence: T₀ = 1, T₁ = x, and Tₖ₊₁ = 2x Tₖ - Tₖ₋₁.
        previous = basis
        current = twice_x @ basis / 2
        for _ in range(_FILTER_DEGREE - 1):
            previous, current = current, twice_x @ current - previous
        basis = np.linalg.qr(current).Q
    values, rotation = np.linalg.eigh(basis.T @ (matrix @ basis))
    return values[-count:], basis @ rotation[:, -count:]
