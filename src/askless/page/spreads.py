"""Where a number lies in its column."""

from __future__ import annotations

import numpy as np

BINS = 24  # for a histogram about 200 pixels wide; not tuned
TAIL = 0.005  # the share of rows at each end that joins the last bar, so that one outlier cannot flatten the rest
_AXIS_DIGITS = range(3, 7)  # significant digits; more would not fit under a histogram
_LARGEST_EXACT_INTEGER = 2**53
_LARGE_UNITS = {"million": 1e6, "billion": 1e9, "trillion": 1e12, "quadrillion": 1e15}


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
        if max(-low, high) < _LARGEST_EXACT_INTEGER and (self._sorted % 1 == 0).all():
            # Each bar takes equally many whole numbers, or the bars would look like a comb.
            bar_width = np.ceil((high - low + 1) / BINS)
            self._edges = np.arange(low, high + 1, bar_width)[1:]
        else:
            self._edges = np.linspace(low, high, BINS + 1)[1:-1]
        bars = np.bincount(self._edges.searchsorted(self._sorted, "right"), minlength=len(self._edges) + 1)
        self.histogram = {"bars": bars.tolist(), "ends": _axis_labels(low, high)}

    def place(self, value: float) -> dict[str, float] | None:
        """The value's bar, and the share of rows below it. None for a gap."""
        if not np.isfinite(value):
            return None
        bar = self._edges.searchsorted(value, "right")
        below = self._sorted.searchsorted(value) / len(self._sorted)
        return {"bar": int(bar), "below": round(float(below), 3)}


def _axis_labels(low: float, high: float) -> list[str]:
    """The two ends, with the fewest digits that tell them apart."""
    for digits in _AXIS_DIGITS:
        labels = [_axis_label(low, digits), _axis_label(high, digits)]
        if labels[0] != labels[1]:
            return labels
    return labels if low == high else ["lowest", "highest"]


def _axis_label(value: float, digits: int) -> str:
    """`0.0786`, `2035`, `5.07 billion`: short, and readable by someone who does not know exponents."""
    for word, unit in _LARGE_UNITS.items():
        if unit <= abs(value) < 1000 * unit:
            return f"{_axis_label(value / unit, digits)} {word}"
    if 10 ** (digits - 1) <= abs(value) < 1e6:
        return f"{value:.0f}"
    return f"{value:.{digits}g}"
