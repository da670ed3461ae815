"""Distances and similarities between rows, shared by models and strategies."""

from __future__ import annotations

import numpy as np


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """‖a - b‖² for each pair, by one matrix product, in the precision of the inputs.

    Rounding is relative to ‖a‖² + ‖b‖², so centre the rows first, and do not look for exact ties in the result.
    """
    left = np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows), rows.dtype)])
    right = np.column_stack([-2 * others, np.ones(len(others), others.dtype), np.einsum("ij,ij->i", others, others)])
    squares = left @ right.T
    return np.abs(squares, out=squares)


def matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Matérn 3/2 kernel (1 + r) exp(-r), where r is the distance between two rows."""
    distances = squared_distances(rows, others)
    np.sqrt(distances, out=distances)
    decay = np.negative(distances)
    np.exp(decay, out=decay)
    distances += 1
    distances *= decay
    return distances
