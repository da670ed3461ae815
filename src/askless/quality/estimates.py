"""What the answers on a sample say about all rows.

A row may have no answer, and those that people leave are the hard ones. So nothing is estimated from the answered rows
alone: each bound allows an unanswered row whatever class moves that bound furthest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askless.quality.intervals import TAILS, mean_interval, share_interval
from askless.quality.sampling import Sample

UNANSWERED = -1


class Estimate(NamedTuple):
    """A figure and its 95% interval.

    While sampled rows have no answer, only the bounds are a result. `value` is then the worst case if the figure judges
    decisions, and None if it does not.
    """

    value: float | None
    low: float
    high: float

    def text(self, show: Callable[[float], str], *, bounds_only: bool) -> str:
        """`12% (5% to 21%)`, or `between 5% and 21%`. `show` writes one number."""
        if bounds_only or self.value is None:
            return f"between {show(self.low)} and {show(self.high)}"
        return f"{show(self.value)} ({show(self.low)} to {show(self.high)})"


def mean_loss(
    sample: Sample, decisions: np.ndarray, answers: np.ndarray, losses: np.ndarray, tails: tuple[float, float] = TAILS
) -> tuple[float, float, float]:
    """The mean over all rows of losses[decision, truth], in the worst case, and its bounds."""
    possible = losses[decisions]
    answered = answers != UNANSWERED
    actual = possible[np.arange(len(answers)), answers]
    best = np.where(answered, actual, possible.min(axis=1))
    worst = np.where(answered, actual, possible.max(axis=1))
    low, high = mean_interval(best, sample.weights, sample.seen, losses.max(), tails)
    if not answered.all():
        high = mean_interval(worst, sample.weights, sample.seen, losses.max(), tails)[1]
    return _around(np.average(worst, weights=sample.weights), low, high)


def best_single_decision(sample: Sample, answers: np.ndarray, losses: np.ndarray) -> tuple[int, Estimate]:
    """The class that loses least when every row gets it, and that mean loss."""
    answered = answers != UNANSWERED
    best = int(np.argmin(losses[:, answers[answered]] @ sample.weights[answered]))
    # The best of K on this sample looks better than it is, so the upper bound is one that holds for all K at once.
    tails = (TAILS[0], 1 - TAILS[0] / len(losses))
    return best, _mean_by_class(sample, answers, losses[best], tails)


def class_shares(sample: Sample, answers: np.ndarray, class_count: int) -> list[Estimate]:
    """Each class's share of all rows."""

    def share(code: int) -> Estimate:
        is_the_class = 1.0 * (np.arange(class_count + 1) == code)
        if sample.weights[answers == code].sum() <= 0.5:
            return _mean_by_class(sample, answers, is_the_class)
        # The interval is tightest for what is rare, so the majority goes by the share of the other classes.
        others, low, high = _mean_by_class(sample, answers, 1 - is_the_class)
        return Estimate(None if others is None else 1 - others, 1 - high, 1 - low)

    # With many classes most are never met. The estimate for a class beyond the last serves them all.
    met = set(answers.tolist())
    unmet_share = share(class_count)
    return [share(code) if code in met else unmet_share for code in range(class_count)]


def precision(sample: Sample, decisions: np.ndarray, answers: np.ndarray, code: int) -> Estimate:
    """Of the rows decided to be of a class, the share that are."""
    decided = decisions == code
    hits = decided & (answers == code)
    unknown = decided & (answers == UNANSWERED)
    return _hit_rate(sample, hits, decided & ~hits & ~unknown, may_hit=unknown, may_miss=unknown)


def recall(sample: Sample, decisions: np.ndarray, answers: np.ndarray, code: int) -> Estimate:
    """Of the rows of a class, the share that were decided to be of it."""
    decided = decisions == code
    truly = answers == code
    unknown = answers == UNANSWERED
    return _hit_rate(sample, decided & truly, ~decided & truly, may_hit=decided & unknown, may_miss=~decided & unknown)


def _hit_rate(
    sample: Sample, hits: np.ndarray, misses: np.ndarray, *, may_hit: np.ndarray, may_miss: np.ndarray
) -> Estimate:
    """hits / (hits + misses) in the worst case, and its bounds."""
    weights = sample.weights

    def interval(hits: np.ndarray, misses: np.ndarray) -> tuple[float, float]:
        members = hits | misses
        return share_interval(hits[members], weights[members], weights.max(), sample.seen.min())

    low, high = interval(hits, misses | may_miss)
    if may_hit.any() or may_miss.any():
        high = interval(hits | may_hit, misses)[1]
    worst = weights[hits].sum() / weights[hits | misses | may_miss].sum()
    return Estimate(*_around(worst, low, high))


def _mean_by_class(
    sample: Sample, answers: np.ndarray, values: np.ndarray, tails: tuple[float, float] = TAILS
) -> Estimate:
    """The mean over all rows of values[truth]. It judges no decision, so it has no worst case."""
    value, low, high = mean_loss(sample, np.zeros_like(answers), answers, values[None], tails)
    return Estimate(None if UNANSWERED in answers else value, low, high)


def _around(value: float, low: float, high: float) -> tuple[float, float, float]:
    """A value and its bounds, widened where rounding has left the value outside."""
    return float(value), float(min(low, value)), float(max(high, value))
