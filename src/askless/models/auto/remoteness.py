"""How far a row lies from every label, and so how little the model can know of it."""

from __future__ import annotations

import numpy as np

from askless.numerics.distances import as_float32, kernel_scale, rank_of_nearest
from askless.numerics.rows import spread_sample

# Bounds on the work for each row, set by hand.
_LANDMARKS = 96  # Rows of the pool that a row's distance is ranked among.
_EARLY_LABELS = 48  # The first labels all count, since a study spreads its first questions over the pool.
_LATER_LABELS = 80
# Read off the errors of models fitted on the top tenth of one column, on the sets that benchmarks/calibration.py
# tunes on: half of a model's lead over guessing is gone where this share of the pool is nearer than any label.
_HALFWAY_SHARE = 0.2
_OUTSIDE = 3  # A row is outside the pool beyond this distance, twice the usual one between two rows. Set by hand.
# Set by hand. Questions near a boundary leave the far side of a class remote, though that is a small part of the pool.
_UNKNOWN_POOL = 0.3  # With this mean remoteness, the labels say nothing of the classes' shares either.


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

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How remote each row is within the pool, and how far it is outside."""
        ranks, squared_distances = rank_of_nearest(as_float32(rows * self._scale), self._labelled, self._landmarks)
        share_nearer = ranks / len(self._landmarks)
        within_pool = share_nearer**3 / (share_nearer**3 + _HALFWAY_SHARE**3)
        outside_pool = 1 - (_OUTSIDE**2 / np.maximum(squared_distances, _OUTSIDE**2)) ** 2
        return within_pool, outside_pool


def background_of(probabilities: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    """The probabilities of a remote row, from those of a sample of the pool and its remoteness.

    They are the classes' shares of the pool, and approach even odds as more of the pool is remote. Even odds alone
    would give a rare class every remote row, once it is costly to miss.
    """
    evenness = min(remoteness.mean() / _UNKNOWN_POOL, 1) ** 2
    return (1 - evenness) * probabilities.mean(axis=0) + evenness / probabilities.shape[1]
