"""Keeping a fitted model's pickle to what predicting needs."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class HeldOutStaysBehind:
    """A pickled copy lacks `held_out`. Only the fit reads those scores, and they hint at each training row's label."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "held_out"}


class Packed(NamedTuple):
    """A matrix without its rows of zeros."""

    is_filled: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> Packed:
        is_filled = np.count_nonzero(matrix, axis=1) > 0
        return cls(is_filled, matrix[is_filled])

    def unpacked(self) -> np.ndarray:
        matrix = np.zeros((len(self.is_filled), self.rows.shape[1]), self.rows.dtype)
        matrix[self.is_filled] = self.rows
        return matrix
