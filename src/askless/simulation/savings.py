"""How many labels one way of labelling saves over another, from their learning curves.

`simulate` and the benchmarks share this measure. The levels to reach are the worse curve's scores at a third, two
thirds and all of the budget, and the saving is the geometric mean of the three ratios of labels needed.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import stdtrit

from askless.quality.intervals import TAILS

RESAMPLES = 200  # Enough for a standard deviation to about 5%.
# These three define the measure, and are not tuned: to change one is to change every published saving. A curve near a
# level has reached it, so that a hair's difference on a plateau saves nothing.
_LEVELS = 3
_RELATIVE_SLACK = 1.03
_SLACK_IN_MISTAKES = 0.001


@dataclass(frozen=True)
class Saving:
    """The labels needed to reach scores that both a strategy and random labelling reach.

    Attributes:
        labels: The strategy's, as a geometric mean over those scores.
        random_labels: The same for random labelling.
        ratio: `random_labels` over `labels`, with a 95% interval from `low` to `high`.
        clear: Whether the gain is more than the chance of the repeats.
    """

    labels: int
    random_labels: int
    ratio: float
    low: float
    high: float
    clear: bool

    @classmethod
    def of(cls, counts: np.ndarray, ours: np.ndarray, random: np.ndarray, mistake_cost: float = 1.0) -> Saving:
        """From scores, repeats by `counts` of labels, where lower is better. The two share each repeat's rows.

        `mistake_cost` is what a typical mistake counts for in the scores.
        """
        n_repeats = len(ours)
        means = [ours.mean(axis=0), random.mean(axis=0)]
        labels, random_labels = _labels_needed(counts, means, mistake_cost).tolist()

        def ratio_of(repeats: np.ndarray) -> float:
            return times_fewer_labels(counts, ours[repeats].mean(axis=0), random[repeats].mean(axis=0), mistake_cost)

        ratio = ratio_of(np.arange(n_repeats))
        # Student's interval for the log of the ratio, with its spread from resampling the repeats.
        t_quantile = stdtrit(n_repeats - 1, TAILS[1])
        resamples = np.random.default_rng(0).integers(n_repeats, size=(RESAMPLES, n_repeats))
        spread = np.log([ratio_of(repeats) for repeats in resamples]).std()
        factor = float(np.exp(t_quantile * spread * np.sqrt(n_repeats / (n_repeats - 1))))
        # Where curves are flat, the point at which they cross a level is luck, so ours must stay lower from there on.
        leads = np.mean((random - ours)[:, counts >= round(labels)], axis=1)
        stays_ahead = leads.mean() > t_quantile * leads.std() / np.sqrt(n_repeats - 1)
        clear = bool(ratio > factor and stays_ahead)
        return cls(round(labels), round(random_labels), ratio, ratio / factor, ratio * factor, clear)


def times_fewer_labels(counts: np.ndarray, ours: np.ndarray, theirs: np.ndarray, mistake_cost: float = 1.0) -> float:
    """How many times fewer labels `ours` needs than `theirs`. Swapping the two gives the inverse.

    Each is a mean score at these `counts` of labels, where lower is better. `mistake_cost` is what a typical mistake
    counts for in the scores.
    """
    our_labels, their_labels = _labels_needed(counts, [ours, theirs], mistake_cost)
    return float(their_labels / our_labels)


def _labels_needed(counts: np.ndarray, curves: list[np.ndarray], mistake_cost: float) -> np.ndarray:
    """For each curve, the geometric mean over the levels."""
    # Each is first made to fall, so that one lucky dip does not count as arrival.
    falling = [isotonic_regression(curve, increasing=False).x for curve in curves]
    checkpoints = np.ceil(np.arange(1, _LEVELS + 1) * len(counts) / _LEVELS).astype(int) - 1
    levels = np.max(falling, axis=0)[checkpoints] * _RELATIVE_SLACK + _SLACK_IN_MISTAKES * mistake_cost
    needed = [[_labels_to_reach(counts, curve, level) for level in levels] for curve in falling]
    return np.exp(np.log(needed).mean(axis=1))


def _labels_to_reach(counts: np.ndarray, curve: np.ndarray, level: float) -> float:
    first = int(np.argmax(curve <= level))
    around = [first, max(first - 1, 0)]
    return float(np.interp(level, curve[around], counts[around]))
