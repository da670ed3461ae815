"""A label column that was sorted or shifted without the rest, so that predictions would pass for corrections."""

from __future__ import annotations

import numpy as np

BLANK = 0
# Judgements, not tuned.
_FEWEST_MOVED = 10  # Fewer changes than this can look like a sort or a shift by chance.
_LONGEST_SHIFT = 5  # lines


def how_misplaced(shown: np.ndarray, written: np.ndarray) -> str | None:
    """Either "sorted", "shifted" or None, from a number for each line's label as it is shown and as it was written.

    An empty label has the number BLANK.
    """
    if np.count_nonzero(shown != written) < _FEWEST_MOVED:
        return None
    if _is_sorted_alone(shown, written):
        return "sorted"
    if np.array_equal(shown[shown != BLANK], written[written != BLANK]):  # the empty cells were deleted
        return "shifted"
    for lines in range(1, _LONGEST_SHIFT + 1):
        if _is_shifted_up(shown, written, lines) or _is_shifted_up(shown[::-1], written[::-1], lines):
            return "shifted"
    return None


def _is_sorted_alone(shown: np.ndarray, written: np.ndarray) -> bool:
    """Each label is in one run, and there just as often as it was written."""
    runs = np.count_nonzero(np.diff(shown)) + 1
    return runs == len(np.unique(shown)) and np.array_equal(np.sort(shown), np.sort(written))


def _is_shifted_up(shown: np.ndarray, written: np.ndarray, lines: int) -> bool:
    """Over some stretch, every line has the label that was written so many lines below it."""
    below = written[lines:]
    would_differ = below != written[:-lines]
    has_moved = (shown[:-lines] == below)[would_differ]
    breaks = np.flatnonzero(np.concatenate([[True], ~has_moved, [True]]))
    return bool(np.diff(breaks).max() > _FEWEST_MOVED)
