"""The rare classes: how many of their rows the decisions miss, and whether labels are still turning them up.

The mistakes on a rare class are few among all rows, so a forecast of the total hides them.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from askless.costs import cheapest
from askless.quality.history import History
from askless.quality.snapshots import Snapshot

# These say what is promised.
_RARE = 0.5  # A class is rare with under this part of an equal share: a quarter of the rows, with two classes.
_FEW_FINDS = 2  # The next labels may hold this many rows of a rare class, or a two-hundredth of it if that is more.
_FEW_OF_CLASS = 0.005
# These were chosen on other seeds of the sets of benchmarks/screening.py. A risk of 2.5% let 1 run in 15 stop early.
_RISK = 0.01  # Of more finds, at each look. It is well under the 5% promised, since the advice is read in every round.
_FORESEEN = 0.8  # A row that the model gave this probability of its class is no find. From 0.6 to 1 did alike.
_SAFE_MEAN = 0.4  # A Poisson number with the mean 0.4 × 2 passes 2 less than 5% of the time.
_WINDOWS = (50, 100, 150, 200, 300)  # Numbers of latest answers from which the rate of finds may be judged.


class RareClass(NamedTuple):
    """One rare class that has a label.

    Attributes:
        missed: About how many of its rows are decided to be something else, by the model's probabilities.
        size: About how many rows it has in all.
        turning_up: Whether the next labels may well hold more than a few of its rows.
    """

    name: Any
    missed: float
    size: float
    turning_up: bool


def rare_classes(history: History, latest: Snapshot) -> list[RareClass]:
    """Those with the largest share missed come first."""
    if not len(latest.probabilities):
        return []
    probabilities = latest.probabilities.astype(float)
    decisions = history.decidable[cheapest(probabilities, history.costs[history.decidable])[0]]
    sizes = history.counts + history.remaining * probabilities.mean(axis=0)
    missed = history.remaining * np.mean(probabilities * (decisions[:, None] != np.arange(len(sizes))), axis=0)
    found = []
    for code in history.seen[sizes[history.seen] < _RARE * sizes.mean()]:
        few = max(_FEW_FINDS, int(_FEW_OF_CLASS * sizes[code]))
        finds = (history.record.answers == code) & (history.record.probabilities[:, code] < _FORESEEN)
        by_record = chance_of_more_finds(finds, history.ahead, few) > _RISK
        by_model = _expected_finds(probabilities[:, code], history) > few * _SAFE_MEAN
        found.append(RareClass(history.classes[code], float(missed[code]), float(sizes[code]), by_record or by_model))
    return sorted(found, key=lambda rare: -rare.missed / rare.size)


def _expected_finds(probabilities: np.ndarray, history: History) -> float:
    """How many finds the model expects among the likeliest rows that the next labels could go to."""
    unforeseen = np.sort(probabilities[probabilities < _FORESEEN])[::-1]
    n_likeliest = math.ceil(history.ahead * len(probabilities) / history.remaining)
    return float(history.ahead * unforeseen[:n_likeliest].sum() / n_likeliest)


def chance_of_more_finds(finds: np.ndarray, ahead: int, few: int) -> float:
    """The probability that the next `ahead` answers hold more than `few` finds. `finds` marks the earlier ones.

    Finds are taken to come at a steady rate within a window of the latest answers, under Jeffreys's prior, which
    makes their number negative binomial. The likeliest rows are asked first, so the rate only falls: each window gives
    an upper bound, and the lowest is used.
    """
    if few >= ahead:
        return 0.0
    chances = [1.0]
    for window in _WINDOWS:
        latest = finds[-window:]
        shape = latest.sum() + 0.5
        share_ahead = ahead / (ahead + len(latest))
        steps = (shape + np.arange(few)) / np.arange(1, few + 1) * share_ahead  # from P(k finds) to P(k + 1)
        none = (1 - share_ahead) ** shape
        chances.append(1 - none * (1 + np.cumprod(steps).sum()))
    return float(min(chances))
