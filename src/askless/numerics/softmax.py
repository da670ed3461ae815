"""From log scores to probabilities."""

from __future__ import annotations

import numpy as np

_LARGEST_EXPONENT = 700  # exp overflows in double precision at 709.8.


def softmax_in_place(scores: np.ndarray) -> np.ndarray:
    """Turn log scores into probabilities along the first axis, and return the same array.

    Classes come first because NumPy reduces a short last axis ten times more slowly.
    """
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores


def from_log_odds(log_odds: np.ndarray) -> np.ndarray:
    """n by 2 probabilities, from the log odds of the second class: the softmax of two classes, at half the cost."""
    probabilities = np.empty((2, len(log_odds)))
    first, second = probabilities
    np.negative(log_odds, out=first)
    np.minimum(first, _LARGEST_EXPONENT, out=first)
    np.exp(first, out=first)  # The odds of the first class.
    np.add(first, 1, out=second)
    np.reciprocal(second, out=second)
    first *= second
    return probabilities.T
