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
        self.bins = np.histogram(self._along(self._sorted), BINS, (0, 1))[0].tolist()

    def place(self, value: float) -> dict[str, float | str] | None:
        """How far along the histogram the value lies, the share of rows below it, and its rounding. None for a gap."""
        if self.bins is None or not np.isfinite(value):
            return None
        below = self._sorted.searchsorted(value) / len(self._sorted)
        return {"along": float(self._along(value)), "below": float(below), "short": f"≈{value:.7g}"}

    def _along(self, values: np.ndarray | float) -> np.ndarray:
        # The ends fall in the middle of their bins, so that the mark of a whole number stands on its own bar.
        return np.interp(values, self._ends, [0.5 / BINS, 1 - 0.5 / BINS])
