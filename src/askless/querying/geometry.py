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
# Chosen with benchmarks/paired.py, on the tables that it tunes on.
_FIRST_LINEAR_SHARE = 0.75  # Of the prior variance, before any label.
_LINEAR_LABELS = 100  # With so many, that share has halved.
_LOCALITY = 1.8  # The Matérn kernel's length is this many times shorter than the usual one.
# Set by hand.
_LINEAR_CONSTANT = 0.5  # The variance of the linear kernel's intercept.
_LONGEST_ROW = 4  # In the linear kernel, where a usual row has about 1. A wild one would swamp float32.
_FLAG_WEIGHT = 1.4  # Features of 0 and 1 are not standardised, and would count for too little.


class Covariance(NamedTuple):
    """Of some rows, before any label. `between` gives a new float32 matrix for two runs of them."""

    between: Callable[[slice, slice], np.ndarray]
    variances: np.ndarray


def prior_covariance(round: Round, positions: np.ndarray) -> Covariance:
    """A Matérn and a linear kernel of the features, and for texts and pictures the model's own kernel."""
    likeness = round.likeness
    if likeness is None:
        linear_share = _FIRST_LINEAR_SHARE * _LINEAR_LABELS / (_LINEAR_LABELS + len(round.labelled))
        return _of_table(kernel_rows(round, positions), linear_share)
    matrix = as_float32(likeness.share * likeness.among(positions))
    if likeness.share < 1:
        rows = kernel_rows(round, positions)
        matrix += (1 - likeness.share) * matern(rows, rows)
    return Covariance(lambda first, second: matrix[first, second].copy(), matrix.diagonal())


def _of_table(rows: np.ndarray, linear_share: float) -> Covariance:
    """The Matérn part favours rows with many neighbours, and the linear part rows far out along the main axes."""
    constant = np.full((len(rows), 1), _LINEAR_CONSTANT**0.5, np.float32)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    bounded = rows / np.maximum(lengths / _LONGEST_ROW, _LOCALITY)
    linear = np.hstack([bounded, constant]) * np.float32(linear_share**0.5)

    def between(first: slice, second: slice) -> np.ndarray:
        matrix = matern(rows[first], rows[second])
        matrix *= np.float32(1 - linear_share)
        matrix += linear[first] @ linear[second].T
        return matrix

    return Covariance(between, np.square(linear).sum(axis=1) + np.float32(1 - linear_share))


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
