"""Where the rows of a round lie, for the strategies that weigh how near one row is to another."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askless.numerics.distances import as_float32, kernel_scale, matern
from askless.numerics.rows import strided_sample
from askless.querying.strategy import Round

# Bounds on the work of a round, set by hand.
KNOWN_ROWS = 600  # Only the latest labels count as near a row.
_SCALE_ROWS = 500  # The features' scale is measured on this many rows.
# Set by hand with the default model, and no sweep is recorded.
_LOCALITY = 1.4  # The kernel's length is this many times shorter than in the default model.
_FLAG_WEIGHT = 1.4  # Features of 0 and 1 are not standardised, and would count for too little.


class Covariance(NamedTuple):
    """Of some rows, before any label. `between` gives a new float32 matrix for two runs of them."""

    between: Callable[[slice, slice], np.ndarray]
    variances: np.ndarray


def prior_covariance(round: Round, positions: np.ndarray) -> Covariance:
    """The Matérn kernel of the features, and for texts and pictures the model's own kernel."""
    likeness = round.likeness
    if likeness is None:
        rows = kernel_rows(round, positions)
        return Covariance(lambda first, second: matern(rows[first], rows[second]), np.ones(len(rows), np.float32))
    matrix = as_float32(likeness.share * likeness.among(positions))
    if likeness.share < 1:
        rows = kernel_rows(round, positions)
        matrix += (1 - likeness.share) * matern(rows, rows)
    return Covariance(lambda first, second: matrix[first, second].copy(), matrix.diagonal())


def kernel_rows(round: Round, positions: np.ndarray) -> np.ndarray:
    """The rows at these positions, centred and stretched by how much each feature matters, for the Matérn kernel."""
    sample = strided_sample(round.features, _SCALE_ROWS)
    flags = ((sample == 0) | (sample == 1)).all(axis=0)
    unit = np.abs(sample).max() + 1e-300  # Dividing by it keeps squares from overflowing or vanishing.
    sample = sample / unit
    scales = np.where(flags, _FLAG_WEIGHT, 1)
    if round.column_weights is not None:
        scales *= np.sqrt(round.column_weights)
    scales *= _LOCALITY * kernel_scale(sample.var(axis=0) * scales**2)
    centred = round.features[positions] / unit - sample.mean(axis=0)
    return as_float32((centred * scales).clip(-1e6, 1e6))
