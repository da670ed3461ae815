"""Testing, for each threshold of a frozen model's confidence, whether the rows that reach it are safe to decide.

A drawn row has its weight times (allowed error - mistake) as its value. The mean of that is above 0 exactly if new rows
that reach the threshold are wrong less often than is allowed. The thresholds are tested from the highest down, and one
that passes hands its part of the chance of a wrong claim to the next: the fallback procedure of Wiens (2003).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.goals.stated import Scene
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Frozen, Ledger, Move
from askless.quality.sequence import Steps

_THRESHOLDS = 100
_SAMPLE_ROWS = 2_000  # That the thresholds are spread over, and their shares counted on.
# Where the testing may begin, as parts of the share that the model expects to decide, and the stake on each.
_STARTS = {0.7: 0.7, 0.35: 0.15, 0.15: 0.1, 0.05: 0.05}
_LEAST_EXPECTED = 0.25  # A model that expects less may be too modest.


def with_thresholds(scene: Scene, frozen: Frozen, held_out: np.ndarray, expected_share: float) -> Frozen:
    """The model with its thresholds, which are set on other rows than those that will test them."""
    others = scene.shuffled[~np.isin(scene.shuffled, np.concatenate([held_out, frozen.rows]))]
    confidences = scene.guess(frozen, others[:_SAMPLE_ROWS]).confidences
    quantiles = np.quantile(np.append(confidences, 0), np.arange(_THRESHOLDS) / _THRESHOLDS, method="lower")
    thresholds = np.unique(quantiles * (1 - 1e-9))[::-1]  # so that rounding puts no equal row below its threshold
    new_rows = scene.guess(frozen, held_out[:_SAMPLE_ROWS]).confidences
    shares = np.mean(new_rows[:, None] >= thresholds, axis=0)
    stakes = np.zeros(len(thresholds))
    for part, stake in _STARTS.items():
        stakes[np.searchsorted(shares, part * max(expected_share, _LEAST_EXPECTED))] += stake
    return frozen._replace(thresholds=thresholds, shares=shares, stakes=stakes, counted=len(new_rows))


@dataclass(frozen=True, eq=False)
class ThresholdTests:
    """How one check stands.

    Attributes:
        alpha: Its chance of a wrong claim.
        evidence: By threshold, the log wealth now.
        most_evidence: The highest that it has been.
        weights: Draws by thresholds: the weight of each draw that tests a threshold, and otherwise 0.
        mistakes: Which draws count as mistakes.
    """

    frozen: Frozen
    alpha: float
    evidence: np.ndarray
    most_evidence: np.ndarray
    weights: np.ndarray
    mistakes: np.ndarray

    @classmethod
    def of_new(cls, frozen: Frozen, alpha: float) -> ThresholdTests:
        none = np.zeros(len(frozen.thresholds))
        return cls(frozen, alpha, none, none, np.empty((0, len(none))), np.empty(0, bool))

    @classmethod
    def of(cls, ledger: Ledger, check: Sequence[Move], error: float, alpha: float, hopeful: bool) -> ThresholdTests:
        """A row with no answer counts as a mistake, unless it may still get one and the tests are to be `hopeful`."""
        frozen = check[0].frozen
        assert frozen is not None
        places = np.arange(len(frozen.thresholds))
        lines = []
        for move in check:
            if move.walk and move.guesses and move.wager:
                rows, decisions, confidences = move.guesses
                answers = ledger.answers(rows)
                is_awaited = (answers == UNANSWERED) & ~np.isin(rows, list(ledger.skipped))
                tested = (confidences[:, None] >= frozen.thresholds) & (places < move.walk.reach)
                weights = tested * (move.walk.weights * ~(is_awaited & hopeful))[:, None]
                limits = np.full((len(rows), 2), [(1 - error) * move.walk.heaviest, move.wager.bet])
                lines.append((weights, answers != decisions, limits))
        weights, mistakes, limits = map(np.concatenate, zip(*lines, strict=True))
        if not len(mistakes):
            return cls.of_new(frozen, alpha)
        surprises = weights * (error - mistakes[:, None])
        evidence = Steps(np.zeros(surprises.shape), surprises, limits[:, :1], limits[:, 1:]).log_wealths(0)
        return cls(frozen, alpha, evidence[-1], evidence.max(axis=0), weights, mistakes)

    @cached_property
    def passed(self) -> int:
        """The number, from 1, of the lowest threshold that has been shown to be safe. 0 if none has."""
        passed = 0
        alpha = 0.0
        for place, stake in enumerate(self.frozen.stakes.tolist()):
            alpha += stake * self.alpha
            if alpha * np.exp(min(self.most_evidence[place], 100)) >= 1:
                passed = place + 1
            else:
                alpha = 0.0
        return passed

    @property
    def missing_evidence(self) -> np.ndarray:
        """By threshold, about how much more log wealth it takes, if the tests from the last start before it pass."""
        stakes = self.frozen.stakes
        last_starts = np.maximum.accumulate(np.where(stakes > 0, np.arange(len(stakes)), 0))
        return np.maximum(-np.log(np.maximum(self.alpha * stakes[last_starts], 1e-300)) - self.evidence, 0.1)

    @property
    def drawn(self) -> int:
        return len(self.mistakes)

    @property
    def share(self) -> float:
        """Of new rows, that are decided."""
        return float(self.frozen.shares[self.passed - 1]) if self.passed else 0.0

    @property
    def referred(self) -> Estimate:
        """The share of new rows that are referred, give or take two standard errors."""
        margin = 2 * np.sqrt(self.share * (1 - self.share) / self.frozen.counted)
        return Estimate(1 - self.share, *np.clip([1 - self.share - margin, 1 - self.share + margin], 0, 1).tolist())

    @property
    def checked(self) -> int:
        """How many draws were among the rows that are decided."""
        return int(np.count_nonzero(self.weights[:, self.passed - 1]))

    @property
    def accuracy(self) -> float:
        """The weighted share of those draws that were right."""
        return float(np.average(~self.mistakes, weights=self.weights[:, self.passed - 1]))
