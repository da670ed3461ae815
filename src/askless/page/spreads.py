"""Where a number lies in its column."""

from __future__ import annotations

import numpy as np

BINS = 24
TAIL = 0.005  # the share of rows at each end that joins the last bar, so that one outlier cannot flatten the rest


class Spread:
    """The numbers of one column, from a sample of the rows that holds at least one.

    Attributes:
        histogram: The height of each of its `bars`, and the numbers at its `ends`.
    """

    def __init__(self, sample: np.ndarray) -> None:
        self._sorted = np.sort(sample[np.isfinite(sample)])
        low, high = np.quantile(self._sorted, [TAIL, 1 - TAIL], method="nearest")
        if low == high:
            low, high = self._sorted[[0, -1]]
        if max(-low, high) < 2**53 and (self._sorted % 1 == 0).all():
            # Each bar takes equally many whole numbers, or the bars would look like a comb.
            self._edges = np.arange(low, high + 1, np.ceil((high - low + 1) / BINS))[1:]
        else:
            self._edges = np.linspace(low, high, BINS + 1)[1:-1]
        bars = np.bincount(self._edges.searchsorted(self._sorted, "right"), minlength=len(self._edges) + 1)
        self.histogram = {"bars": bars.tolist(), "ends": [_rounded(low, 3), _rounded(high, 3)]}

    def place(self, value: float) -> dict[str, float | str] | None:
        """The value's bar, the share of rows below it, and its rounding. None for a gap."""
        if not np.isfinite(value):
            return None
        bar, below = self._edges.searchsorted(value, "right"), self._sorted.searchsorted(value) / len(self._sorted)
        return {"bar": int(bar), "below": round(float(below), 3), "short": f"≈{_rounded(value, 5)}"}


def _rounded(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"
