"""Keeping a fitted model's pickle to what predicting needs."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class HeldOutStaysBehind:
    """A pickled copy lacks `held_out`. Only the fit reads those scores, and they hint at each training row's label."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "held_out"}


class Packed(NamedTuple):
    """A matrix without its rows of zeros, in single precision."""

    is_filled: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> Packed:
        is_filled = np.count_nonzero(matrix, axis=1) > 0
        return cls(is_filled, matrix[is_filled].astype(np.float32))

    def unpacked(self) -> np.ndarray:
        matrix = np.zeros((len(self.is_filled), self.rows.shape[1]))
        matrix[self.is_filled] = self.rows
        return matrix


def packable(matrix: np.ndarray) -> np.ndarray:
    """Rounded so that packing loses nothing, and a pickled model gives the very same results."""
    return matrix.astype(np.float32).astype(np.float64)
