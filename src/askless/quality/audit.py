"""How good the decisions are, from rows drawn with known probabilities.

The rows are sorted by predicted error and cut into strata, the doubtful ones smaller. Strata take turns to give a
random row, so any number of draws is a stratified sample. The model only shapes the strata: if it is wrong about
itself, the interval gets wider, and the estimate stays unbiased.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from askless.costs import cheapest
from askless.errors import AsklessError
from askless.notebook import summary
from askless.quality.intervals import TAILS, Estimate, mean_interval, share_interval
from askless.quality.packing import Packed
from askless.wording import counted, rounded

AUDIT_POOL = 20_000  # rows scored to plan an audit; a larger pool is sampled uniformly first
QUEUE = 5_000  # rows that audits of the same decisions can add up to
STRATA = 10
# No row is less likely to be drawn than this, relative to a uniform sample. Mistakes that the model is sure of
# are found only this way, so a lower floor buys a steadier estimate with a wider interval.
FLOOR = 0.6
FEWEST_OF_A_CLASS = 5


@dataclass(frozen=True)
class Quality:
    """What an audit found. Each interval is a 95% one.

    Attributes:
        error: The share of wrong decisions, between `low` and `high`.
        cost: The mean cost of a decision, between `cost_low` and `cost_high`.
        stale: Whether the study has changed since, so that these are no longer its decisions.
        rows: How many decisions the figures describe: the rows neither labelled nor skipped when the audit began.
        answered: Audit rows with a label.
        unanswered: Audit rows without one. They count as right for the lower bound, and wrong for the upper.
        precision: For a class, the share of the rows decided to be of it that are.
        recall: For a class, the share of its rows that were found. Both leave out a class with too few audit rows.
    """

    error: float
    low: float
    high: float
    cost: float
    cost_low: float
    cost_high: float
    stale: bool
    rows: int
    answered: int
    unanswered: int
    precision: dict[Any, Estimate]
    recall: dict[Any, Estimate]

    def to_dict(self) -> dict[str, Any]:
        """The same figures, ready for JSON."""
        by_class = {
            figure: {str(name): estimate._asdict() for name, estimate in getattr(self, figure).items()}
            for figure in ("precision", "recall")
        }
        return asdict(self) | by_class

    def __str__(self) -> str:
        text = (
            f"{self.error:.1%} of {self.rows:,} decisions are wrong "
            f"(95% interval {self.low:.1%} to {self.high:.1%}, from {counted(self.answered, 'audit row')})."
        )
        if (self.cost, self.cost_high) != (self.error, self.high):
            text += f" They cost {rounded(self.cost)} a row ({rounded(self.cost_low)} to {rounded(self.cost_high)})."
        if self.unanswered:
            text += f" Audit rows without an answer widen the interval: {self.unanswered:,}."
        if self.stale:
            text += " This is stale: the study has changed since the audit."
        return text

    def _repr_html_(self) -> str:
        return summary("Quality", str(self))


@dataclass(frozen=True)
class Audit(Packed):
    """Frozen decisions, and the order in which to check them.

    Attributes:
        positions: The queue of rows. Each of its prefixes is a sample.
        decisions: The class decided for each of them.
        strata: The stratum of each.
        shares: Each stratum's share of the rows.
        costs: K by K, the cost of predicting i when the truth is j.
        rows: How many rows the strata stand for.
    """

    positions: np.ndarray
    decisions: np.ndarray
    strata: np.ndarray
    shares: np.ndarray
    costs: np.ndarray
    rows: int

    @classmethod
    def plan(
        cls,
        positions: np.ndarray,
        probabilities: np.ndarray,
        costs: np.ndarray,
        *,
        rows: int,
        count: int,
        rng: np.random.Generator,
    ) -> Audit:
        """Freeze the decisions on `positions`, which are all of the `rows` in question or a uniform sample of them.

        `count` is the size of the first draw, which must reach every stratum.
        """
        if not len(positions):
            raise AsklessError("Every row is labelled or skipped, so there are no decisions to audit.")
        decisions = cheapest(probabilities, costs)[0]
        strata = _stratify(probabilities, decisions, costs, min(STRATA, count))
        sizes = np.bincount(strata)
        shuffled = np.lexsort((rng.random(len(strata)), strata))
        turn = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        queue = shuffled[np.argsort(turn, kind="stable")][:QUEUE]
        return cls(np.asarray(positions)[queue], decisions[queue], strata[queue], sizes / len(strata), costs, rows)

    def quality(self, answers: np.ndarray, classes: Sequence[Hashable], *, stale: bool) -> Quality | None:
        """The figures from the first rows of the queue. `answers` has their classes, or -1 where there is none."""
        answered = int(np.sum(answers >= 0))
        if not answered:
            return None
        # A class added since the audit began was never decided, and costs what a mistake does by default.
        costs = np.pad(self.costs, (0, len(classes) - len(self.costs)), constant_values=1)
        decisions, blank = self.decisions[: len(answers)], answers < 0
        precision, recall = {}, {}
        for code, name in enumerate(classes):
            decided, truly = decisions == code, answers == code
            if np.sum(decided & ~blank) >= FEWEST_OF_A_CLASS:
                precision[name] = self._share(decided & truly, decided & ~truly & ~blank, *[decided & blank] * 2)
            if np.sum(truly) >= FEWEST_OF_A_CLASS:
                recall[name] = self._share(decided & truly, ~decided & truly, decided & blank, ~decided & blank)
        error, cost = self.mean(answers, 1 - np.eye(len(classes))), self.mean(answers, costs)
        return Quality(*error, *cost, stale, self.rows, answered, len(answers) - answered, precision, recall)

    def mean(self, answers: np.ndarray, losses: np.ndarray) -> Estimate:
        """The mean over all rows of losses[decision, truth]."""
        weights, seen = self._weights(len(answers))
        possible, known = losses[self.decisions[: len(answers)]], answers >= 0
        values = possible[np.arange(len(answers)), answers]
        low, high = mean_interval(np.where(known, values, possible.min(axis=1)), weights, seen, losses.max())
        if not known.all():
            high = mean_interval(np.where(known, values, possible.max(axis=1)), weights, seen, losses.max())[1]
        return _within(np.average(values[known], weights=weights[known]), low, high)

    def _share(self, hits: np.ndarray, misses: np.ndarray, may_hit: np.ndarray, may_miss: np.ndarray) -> Estimate:
        """hits / (hits + misses), where unanswered rows may turn out to be either."""
        weights, seen = self._weights(len(hits))

        def interval(hits: np.ndarray, misses: np.ndarray) -> tuple[float, float]:
            return share_interval(hits[hits | misses], weights[hits | misses], weights.max(), seen.min())

        low, high = interval(hits, misses | may_miss)[0], interval(hits | may_hit, misses)[1]
        return _within(weights[hits].sum() / weights[hits | misses].sum(), low, high)

    def _weights(self, drawn: int) -> tuple[np.ndarray, np.ndarray]:
        """The share of all rows that each drawn row stands for, and its probability of having been drawn."""
        strata = self.strata[:drawn]
        weights = self.shares[strata] / np.bincount(strata)[strata]
        return weights, np.minimum(np.round(1 / (weights * self.rows), 12), 1)


def audit_size(width: float, rows: int, error: float = 0.5) -> int:
    """About how many audit rows give an interval `width` wide, from low to high. An `error` of 0.5 takes the most."""
    if not 0 < width < 1:
        raise AsklessError(f"The width is {width!r}. Give a share between 0 and 1: 0.1 is an interval of 10 points.")
    usual = (2 * NormalDist().inv_cdf(TAILS[1]) / width) ** 2 * error * (1 - error)
    # Even with no mistake found, the interval reaches up to 3 / n, with n the effective size in the surest stratum.
    endless = max(usual, 3 / (FLOOR * width))
    return math.ceil(endless * rows / (endless + rows))


def not_measured(rows: int) -> str:
    """What to say before any audit, when `rows` rows have no label."""
    if not rows:
        return "No row is left to decide, so there is nothing to measure."
    return (
        f"Quality is not measured yet. An audit of about {audit_size(0.2, rows):,} rows gives the error to within "
        f"10 points either way, and one of {audit_size(0.1, rows):,} to within 5. A low error takes fewer."
    )


def _stratify(probabilities: np.ndarray, decisions: np.ndarray, costs: np.ndarray, count: int) -> np.ndarray:
    """Each row's stratum, from the surest up. Each stratum deserves the same number of draws."""
    mistakes = 1 - np.eye(len(costs))[decisions]
    variance = np.zeros(len(decisions))
    for losses in (mistakes, costs[decisions]):  # the error and the cost matter equally
        mean = np.sum(probabilities * losses, axis=1)
        spread = np.sum(probabilities * (losses - mean[:, None]) ** 2, axis=1)
        variance += spread / (spread.mean() or 1)
    order = np.argsort(np.sum(probabilities * mistakes, axis=1), kind="stable")
    rates = _rates(np.sqrt(variance[order]))
    strata = np.empty(len(order), dtype=np.intp)
    strata[order] = count * (np.cumsum(rates) - rates / 2) / rates.sum()
    return np.unique(strata, return_inverse=True)[1]


def _rates(deviations: np.ndarray) -> np.ndarray:
    """Neyman's allocation with a floor: max(FLOOR, c · deviation), with the c that makes the mean 1."""
    if not deviations.any():
        return np.ones(len(deviations))
    # If the k largest are above the floor, c is this. The true k gives the least c.
    largest = np.cumsum(np.sort(deviations)[::-1])
    scale = np.min((len(largest) - FLOOR * np.arange(len(largest))[::-1]) / largest)
    return np.maximum(FLOOR, scale * deviations)


def _within(value: float, low: float, high: float) -> Estimate:
    return Estimate(float(value), float(min(low, value)), float(max(high, value)))
