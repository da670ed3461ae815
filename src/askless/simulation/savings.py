"""How many labels a strategy saves, from its learning curves and those of random labelling."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import stdtrit

from askless.quality.intervals import TAILS

RESAMPLES = 200
SLACK = 1.03  # a curve this near a level has reached it, so that a hair's difference on a plateau saves nothing


@dataclass(frozen=True)
class Saving:
    """The labels needed to reach the best score that both a strategy and random labelling reach.

    Attributes:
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
    def of(cls, counts: np.ndarray, ours: np.ndarray, random: np.ndarray) -> Saving:
        """From scores, repeats by `counts` of labels, where lower is better. The two share each repeat's rows."""
        repeats = len(ours)
        labels, random_labels = _needed(counts, ours, random)
        ratio, reach = random_labels / labels, stdtrit(repeats - 1, TAILS[1])
        # Student's interval for the log of the ratio, with its spread from resampling the repeats.
        drawn = np.random.default_rng(0).integers(repeats, size=(RESAMPLES, repeats))
        spread = np.diff(np.log([_needed(counts, ours[some], random[some]) for some in drawn])).std()
        factor = np.exp(reach * spread * np.sqrt(repeats / (repeats - 1)))
        # Where curves are flat, the point at which they cross a level is luck, so ours must stay lower from there on.
        leads = np.mean((random - ours)[:, counts >= round(labels)], axis=1)
        clear = ratio > factor and leads.mean() > reach * leads.std() / np.sqrt(repeats - 1)
        return cls(
            round(labels), round(random_labels), ratio, float(ratio / factor), float(ratio * factor), bool(clear)
        )


def _needed(counts: np.ndarray, *scores: np.ndarray) -> list[float]:
    """Each mean curve is first made to fall, so that one lucky dip does not count as arrival."""
    curves = [isotonic_regression(repeats.mean(axis=0), increasing=False).x for repeats in scores]
    level = SLACK * max(curve[-1] for curve in curves)
    around = [[first := int(np.argmax(curve <= level)), max(first - 1, 0)] for curve in curves]
    return [float(np.interp(level, curve[pair], counts[pair])) for curve, pair in zip(curves, around, strict=True)]
