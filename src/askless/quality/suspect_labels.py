"""Which labels look wrong."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Doubts(NamedTuple):
    """Labels that their held-out predictions contradict, the most doubtful first.

    Attributes:
        rows: Positions among the labels.
        suggested: The class that the other rows point to.
        p_label: The held-out probability of the given label.
        p_suggested: That of the suggested class.
    """

    rows: np.ndarray
    suggested: np.ndarray
    p_label: np.ndarray
    p_suggested: np.ndarray


def find_doubts(held_out: np.ndarray, labels: np.ndarray) -> Doubts:
    """Rank by the held-out probability of the given label: if slips fall at random, that orders their odds.

    The only row of a class is never listed, because a model that has not seen the class contradicts it regardless.
    """
    given, likeliest = held_out[np.arange(len(labels)), labels], held_out.max(axis=1)
    rows = np.flatnonzero((given < likeliest) & (np.bincount(labels)[labels] > 1))
    rows = rows[np.lexsort((-likeliest[rows], given[rows]))]
    return Doubts(rows, held_out[rows].argmax(axis=1), given[rows], likeliest[rows])
