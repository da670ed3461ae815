"""Which labels look wrong."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

# On 11 benchmark tables with 5% of the labels flipped, the labels that were contradicted less firmly than this were
# flipped no more often than any other. No other value was tried.
_LEAST_ODDS = 2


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

    A label is listed if the other rows are against it by 2 to 1: for one other class, or for each other on average.
    The only row of a class is never listed, because a model that has not seen the class contradicts it regardless.
    """
    given = held_out[np.arange(len(labels)), labels]
    likeliest = held_out.max(axis=1)
    class_sizes = np.bincount(labels)
    other_classes = np.count_nonzero(class_sizes) - 1
    has_clear_rival = likeliest >= _LEAST_ODDS * (1 - likeliest)
    is_implausible = 1 - given >= _LEAST_ODDS * other_classes * given
    is_contradicted = (given < likeliest) & (has_clear_rival | is_implausible)
    rows = np.flatnonzero(is_contradicted & (class_sizes[labels] > 1))
    rows = rows[np.lexsort((-likeliest[rows], given[rows]))]
    return Doubts(rows, held_out[rows].argmax(axis=1), given[rows], likeliest[rows])
