"""Testing, for each threshold of a frozen model's confidence, whether the rows that reach it are safe to decide.

The held-out rows stand in a random order. Each has its weight times (allowed error - mistake) as its value, whose mean
is above 0 exactly if new rows that reach the threshold are wrong less often than is allowed. Every bet is fixed with
the model, so the rows can be answered in any order: a threshold's test runs as far as its own rows have answers.

The thresholds are taken from the highest down, and one that passes hands its part of the chance of a wrong claim to
the next: the fallback procedure of Wiens (2003).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Frozen, Guesses, Ledger, Trial
from askless.quality.sequence import Steps

# These were set by hand.
_QUANTILES = np.arange(36) / 36  # Of the confidences of other rows, at which there are thresholds.
_ROUND_THRESHOLDS = np.linspace(0.5, 0.98, 17)  # Questions have taken the doubtful ones from among those other rows.
_LEAST_CHANCE = 0.5  # Of being asked about, for a row that the model is sure of.
_ALWAYS_ASKED = 0.6  # A row is, if its chance of a mistake is this part of the allowed error, or more.
_BET = 0.6  # Of the wealth, lost by the heaviest mistake. Best where mistakes are 40% of what is allowed.
# Where the testing may begin, as parts of the share that the model expects to decide, and the stake on each.
_STARTS = {0.75: 0.6, 0.45: 0.25, 0.2: 0.15}
_LEAST_EXPECTED = 0.25  # A model that expects less may be too modest.


def fewest_rows(error: float, alpha: float, mistakes: int = 0) -> int:
    """How many rows it takes to pass a test at this `alpha`, if all are asked about and so many are wrong."""
    evidence = -math.log(alpha) - mistakes * math.log1p(-_BET)
    return mistakes + math.ceil(evidence / math.log1p(_BET * error / (1 - error)))


def plan_trial(
    held_out: Guesses,
    risks: np.ndarray,
    others: np.ndarray,
    error: float,
    alpha: float,
    size: float,
    expected: float,
    n_classes: int,
    rng: np.random.Generator,
) -> Trial:
    """The tests of a model that is being frozen.

    Args:
        held_out: Its guesses on the held-out rows, in their order.
        risks: The chance that each of them is wrong.
        others: Its confidences on other rows, over which the thresholds are spread.
        error: The share of mistakes that is allowed.
        alpha: The chance of a wrong claim that the check may take.
        size: How many rows the check is planned for. Where few are held out, more of the sure ones are taken.
        expected: The share of rows that it is expected to decide.
        n_classes: A row whose classes are all equally likely, as without its picture, reaches no threshold.
        rng: Tosses each row's coin.
    """
    quantiles = np.quantile(np.append(others, 0), _QUANTILES, method="lower")
    # A little lower, so that rounding puts no equal row below its threshold.
    thresholds = np.union1d(quantiles, _ROUND_THRESHOLDS)[::-1] * (1 - 1e-9)
    thresholds = np.maximum(thresholds, (1 + 1e-9) / n_classes)
    shares = np.mean(held_out.confidences[:, None] >= thresholds, axis=0)
    least_chance = np.clip(size / len(risks), _LEAST_CHANCE, 1)
    stakes = np.zeros(len(thresholds))
    for part, stake in _STARTS.items():
        # A stake is lost on a threshold that too few rows reach.
        least_share = fewest_rows(error, stake * alpha, mistakes=1) / (least_chance * len(risks))
        share = max(part * max(expected, _LEAST_EXPECTED), least_share)
        stakes[np.searchsorted(shares, min(share, shares[-1]))] += stake
    chances = np.clip(np.sqrt(risks / (_ALWAYS_ASKED * error)), least_chance, 1)
    heaviest = np.array([1 / chances[held_out.confidences >= one].min(initial=1) for one in thresholds])
    places = np.flatnonzero(rng.random(len(chances)) < chances)
    rows, decisions, confidences = (field[places] for field in held_out)
    return Trial(
        thresholds, shares, stakes, heaviest, len(risks), places, rows, decisions, confidences, 1 / chances[places]
    )


@dataclass(frozen=True, eq=False)
class ThresholdTests:
    """How one check stands.

    Attributes:
        error: The share of mistakes that is allowed.
        alpha: The chance of a wrong claim that the check may take.
    """

    frozen: Frozen
    trial: Trial
    ledger: Ledger
    error: float
    alpha: float

    @cached_property
    def answers(self) -> np.ndarray:
        return self.ledger.answers(self.trial.rows)

    @cached_property
    def passed(self) -> int:
        """The number, from 1, of the lowest threshold that has been shown to be safe. 0 if none has."""
        # A row with no answer counts as a mistake, so nothing is gained beyond the last answer.
        end = int(np.flatnonzero(self.answers != UNANSWERED).max(initial=0)) + 1
        return self._passed_with(self.answers[:end] != self.trial.decisions[:end])

    @cached_property
    def can_pass(self) -> bool:
        """Whether any threshold would pass if every row that can still get an answer were right."""
        return self._passed_with(self._is_settled & (self.answers != self.trial.decisions)) > 0

    @cached_property
    def _is_settled(self) -> np.ndarray:
        """Which rows are labelled or skipped."""
        return (self.answers != UNANSWERED) | np.isin(self.trial.rows, list(self.ledger.skipped))

    def _passed_with(self, mistakes: np.ndarray) -> int:
        """What `passed` would be, if these were the mistakes among the first rows."""
        evidence = self._steps(mistakes).log_wealths(0).max(axis=0, initial=0)
        passed = 0
        alpha = 0.0
        for place, stake in enumerate(self.trial.stakes.tolist()):
            alpha += stake * self.alpha
            if alpha and evidence[place] >= -np.log(alpha):
                passed = place + 1
            else:
                alpha = 0.0
        return passed

    def forecast(self, risks: np.ndarray, is_free: np.ndarray) -> np.ndarray:
        """Rows by thresholds: the free rows that it should take to pass each. One that is out of reach takes none.

        `risks` are the chances that the rows without an answer are wrong.
        """
        trial = self.trial
        risks = np.where(self._is_settled, self.answers != trial.decisions, risks)
        right = self._steps(np.zeros(len(risks), bool))
        evidence = right.expected_log_wealths(self._steps(np.ones(len(risks), bool)), risks[:, None])
        places = np.arange(len(risks))
        wanted = np.zeros(evidence.shape, bool)
        chains: list[tuple[float, np.ndarray]] = []  # for each start that is in reach, its alpha and its rows so far
        for place, stake in enumerate(trial.stakes.tolist()):
            if stake:
                chains = [(alpha + stake * self.alpha, rows) for alpha, rows in [*chains, (0.0, places < 0)]]
            passing = [(alpha, rows, evidence[:, place] >= -np.log(alpha)) for alpha, rows in chains]
            chains = [
                (alpha, rows | (is_free & self._reaches[:, place] & (places <= is_enough.argmax())))
                for alpha, rows, is_enough in passing
                if is_enough.any()
            ]
            wanted[:, place] = min((rows for _, rows in chains), key=np.sum, default=False)
        return wanted

    @property
    def share(self) -> float:
        """Of new rows, that are decided."""
        return float(self.trial.shares[self.passed - 1]) if self.passed else 0.0

    @property
    def referred(self) -> Estimate:
        """The share of new rows that are referred, give or take two standard errors."""
        referred = 1 - self.share
        margin = 2 * (self.share * referred / self.trial.counted) ** 0.5
        return Estimate(referred, max(referred - margin, 0), min(referred + margin, 1))

    @property
    def checked(self) -> np.ndarray:
        """Which rows have an answer, of those that are decided."""
        return self._reaches[:, self.passed - 1] & (self.answers != UNANSWERED)

    @property
    def accuracy(self) -> float:
        """The weighted share of the checked rows that were right."""
        return float(np.average(self.answers == self.trial.decisions, weights=self.trial.weights * self.checked))

    @cached_property
    def _reaches(self) -> np.ndarray:
        """Rows by thresholds."""
        return self.trial.confidences[:, None] >= self.trial.thresholds

    def _steps(self, mistakes: np.ndarray) -> Steps:
        """For the first rows, if these are the mistakes among them."""
        first = slice(len(mistakes))
        surprises = self._reaches[first] * (self.trial.weights[first] * (self.error - mistakes))[:, None]
        falls = (1 - self.error) * self.trial.heaviest[None]
        return Steps(np.zeros(surprises.shape), surprises, falls, _BET / falls)
