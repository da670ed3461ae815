"""The main directions of a large matrix."""

from __future__ import annotations

import numpy as np
from scipy import linalg, sparse

# What scikit-learn's `randomized_svd` takes when many directions are wanted.
_SPARE_VECTORS = 10
_POWER_ITERATIONS = 4


def truncated_svd(matrix: sparse.csr_array | np.ndarray, count: int, negligible: float, seed: int) -> np.ndarray:
    """As columns, up to `count` right singular vectors, whose values are over `negligible` times the largest.

    This is the method of Halko, Martinsson and Tropp (2011), and gives what `randomized_svd` does. It is quicker on a
    float32 matrix that is far from square, since it factors only on the short side.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if is_wide else matrix
    short = np.random.RandomState(seed).normal(size=(tall.shape[1], count + _SPARE_VECTORS)).astype(np.float32)
    for _ in range(_POWER_ITERATIONS):
        short, _ = linalg.qr(tall.T @ (tall @ short), mode="economic", check_finite=False)
    basis = _orthonormal(tall @ short, negligible)
    short_vectors, _, rotation = linalg.svd(tall.T @ basis, full_matrices=False)
    short_vectors = short_vectors[:, :count]
    long_vectors = basis @ rotation[:count].T
    left, right = (short_vectors, long_vectors) if is_wide else (long_vectors, short_vectors)
    largest_entries = left[np.abs(left).argmax(axis=0), np.arange(left.shape[1])]
    return right * np.sign(largest_entries)


def _orthonormal(columns: np.ndarray, negligible: float) -> np.ndarray:
    """A basis of their span, from their products with each other, without the directions that are `negligible`."""
    precise = columns.astype(np.float64)
    squares, directions = np.linalg.eigh(precise.T @ precise)
    kept = squares > negligible**2 * squares[-1]
    return columns @ (directions[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
