"""Where a number lies in its column."""

from __future__ import annotations

import numpy as np

BINS = 24
TAIL = 0.005  # the share of rows at each end that joins the last bin, so that one outlier cannot flatten the rest


class Spread:
    """The numbers of one column, from a sample of the rows."""

    def __init__(self, sample: np.ndarray) -> None:
        self._sorted = np.sort(sample[np.isfinite(sample)])
        if not len(self._sorted):
            self.bins = None
            return
        self._ends = np.quantile(self._sorted, [TAIL, 1 - TAIL], method="nearest")
        if self._ends[0] == self._ends[1]:
            self._ends = self._sorted[[0, -1]]
        self.bins = np.bincount(self._bin(self._sorted), minlength=BINS).tolist()

    def place(self, value: float) -> dict[str, float | str] | None:
        """The value's bar in the histogram, the share of rows below it, and its rounding. None for a gap."""
        if self.bins is None or not np.isfinite(value):
            return None
        below = self._sorted.searchsorted(value) / len(self._sorted)
        return {"bin": int(self._bin(value)), "below": round(float(below), 3), "short": f"≈{value:.7g}"}

    def _bin(self, values: np.ndarray | float) -> np.ndarray:
        return np.interp(values, self._ends, [0, BINS - 1]).round().astype(int)
