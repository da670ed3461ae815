"""How far a row lies from every label, and so how little the model can know of it."""

from __future__ import annotations

import numpy as np

from askless.numerics.distances import as_float32, kernel_scale, matern
from askless.numerics.rows import spread_sample

# Bounds on the work for each row, set by hand.
_LANDMARKS = 100  # Rows of the pool that a row's distance is ranked among.
_EARLY_LABELS = 50  # The first labels all count, since a study spreads its first questions over the pool.
_LATER_LABELS = 150
# Read off the errors of models fitted on the top tenth of one column, on the sets that benchmarks/calibration.py
# tunes on: half of a model's lead over guessing is gone where this share of the pool is nearer than any label.
_HALFWAY_SHARE = 0.2
_FAINT = 0.2  # The kernel's value at twice the usual distance between two rows. Set by hand.


class Remoteness:
    """From 0, for a row among the labels, to 1, for a row that they say nothing about.

    Distances alone differ little in many dimensions, so a row is judged by the share of the pool that is nearer to it
    than any label. With n labels drawn at random that is about 1/n. A row outside the pool altogether is remote too.
    All features count alike: labels from one end of a column cannot show whether it matters at the other.

    Args:
        labelled: The labelled rows, oldest first.
        pool: A sample of the pool, in random order.
    """

    def __init__(self, labelled: np.ndarray, pool: np.ndarray) -> None:
        self._scale = kernel_scale(pool.var(axis=0))
        later = labelled[_EARLY_LABELS:]
        labelled = np.vstack([labelled[:_EARLY_LABELS], later[spread_sample(len(later), _LATER_LABELS)]])
        self._labelled = as_float32(labelled * self._scale)
        self._landmarks = as_float32(pool[:_LANDMARKS] * self._scale)

    def of(self, rows: np.ndarray) -> np.ndarray:
        rows = as_float32(rows * self._scale)
        to_nearest_label = matern(rows, self._labelled).max(axis=1)
        share_nearer = np.mean(matern(rows, self._landmarks) > to_nearest_label[:, None], axis=1)
        within_pool = share_nearer**3 / (share_nearer**3 + _HALFWAY_SHARE**3)
        outside_pool = 1 - (to_nearest_label / _FAINT) ** 2
        return np.maximum(within_pool, outside_pool)
