"""Whether the model beats guessing, judged by predictions that were made before their answers (Dawid, 1984).

Questions near the boundary cannot tell: a perfect model gets half of them right, and so does one fitted on noise.
Nor can held-out scores, since later questions were chosen by earlier answers. So a few questions are *checks*: rows
that the model is sure of. They go on, as in a sequential test (Wald, 1945), until the matter is settled.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askless.numerics.softmax import softmax_in_place

# Three hypotheses: no skill, a little, and about what the model claims. These were set by hand on shuffled and real
# labels of the noisiest sets that benchmarks/calibration.py tunes on.
_PRIOR = np.array([0.1, 0.1, 0.8])
_CLAIM_HELD = np.array([0, 0.3, 0.7])  # The share of its claimed lead in log odds that the model has under each.
_GUESSING = np.array([1, 0.3, 0])  # The weight of the classes' frequencies in the probabilities under each.
_CHECK_CLAIM = np.log(20)  # A check claims this lead, whatever its probability: its row is among the surest.
_SETTLED = 0.005  # The checks end once no skill is less probable than this, or more probable than 1 less this.
_SUSPECT = 0.15  # From this probability of no skill, the advice mentions it.
# Answers before the first check. Early labels teach the most: beginning at 30 raised the error by about 0.5%, which
# is within the noise of 145 paired runs, and left fewer checks by 150 answers.
_FIRST_CHECK = 100
_EARLY_DOUBT = 0.5  # From this probability of no skill, the checks begin at once. Set by hand.
_TELLING_CHECKS = 20  # So many outweigh what the first answers suggested. Set by hand.
_MOST_CHECKS = 60
# Where one class has more of the answers than this, a guess is nearly always right too, and checks cannot tell.
_LOPSIDED = 0.8


class Record(NamedTuple):
    """The answered questions that had a prediction, oldest first.

    Attributes:
        probabilities: m by K, from when each was asked.
        answers: The classes then told.
        is_check: Which of them were checks.
    """

    probabilities: np.ndarray
    answers: np.ndarray
    is_check: np.ndarray


@dataclass(frozen=True)
class Skill:
    """What the record shows.

    Attributes:
        posterior: The probability of no skill, of a little, and of about what the model claims.
        checks: How many checks have been answered.
        can_tell: Whether the answers are even enough to judge by. If not, `posterior` is the prior.
        is_early: Whether there are few answers and few checks. The first answers can mislead: a model that has one
            row of a rare class finds many more than it expects, and so is wrong on most of them.
    """

    posterior: np.ndarray
    checks: int
    can_tell: bool = True
    is_early: bool = False

    @classmethod
    def of(cls, record: Record) -> Skill:
        """Each prediction is right or wrong. Without skill, it is right as often as its class has been the answer."""
        if np.bincount(record.answers, minlength=1).max() > _LOPSIDED * len(record.answers):
            return cls(_PRIOR, int(record.is_check.sum()), can_tell=False)
        # An answer of a class that the model had not seen says nothing of its skill on those that it had.
        was_seen = record.probabilities[np.arange(len(record.answers)), record.answers] > 0
        probabilities, answers, is_check = (field[was_seen] for field in record)
        predicted = probabilities.argmax(axis=1)
        by_guessing = _log_odds(_earlier_frequencies(predicted, answers, np.count_nonzero(probabilities, axis=1)))
        claimed_lead = np.maximum(_log_odds(probabilities.max(axis=1, initial=0)) - by_guessing, 0)
        claimed_lead[is_check] = _CHECK_CLAIM
        log_odds_right = by_guessing + _CLAIM_HELD[:, None] * claimed_lead
        signs = np.where(predicted == answers, 1, -1)
        log_posterior = np.log(_PRIOR) - np.logaddexp(0, -signs * log_odds_right).sum(axis=1)
        checks = int(record.is_check.sum())
        is_early = len(record.answers) < _FIRST_CHECK and checks < _TELLING_CHECKS
        return cls(softmax_in_place(log_posterior), checks, is_early=is_early)

    @property
    def chance_of_none(self) -> float:
        """The probability that the model does no better than the classes' frequencies."""
        return float(self.posterior[0])

    @property
    def is_suspect(self) -> bool:
        """Whether the answers have raised real doubt that the model beats a guess."""
        return self.chance_of_none > _SUSPECT

    @property
    def guessing(self) -> float:
        """From 0 to 1, the weight to give the classes' frequencies. It takes evidence against the model to pass 0."""
        if self.is_early:
            return 0.0
        at_first = _PRIOR @ _GUESSING
        return float(max(self.posterior @ _GUESSING - at_first, 0) / (1 - at_first))

    def checks_due(self, asked: int, count: int) -> int:
        """How many of the next `count` questions are checks, after `asked` others. Batches of any size get as many."""
        is_settled = not _SETTLED < self.chance_of_none < 1 - _SETTLED
        if is_settled or not self.can_tell or self.checks >= _MOST_CHECKS:
            return 0
        has_begun = self.chance_of_none > _EARLY_DOUBT or (self.checks and self.is_suspect)
        numbers = np.arange(asked if has_begun else max(asked, _FIRST_CHECK), asked + count)
        return int(np.sum(numbers % 2))  # every second question


def _earlier_frequencies(classes: np.ndarray, answers: np.ndarray, n_classes: np.ndarray | int) -> np.ndarray:
    """For each question, the share of the earlier answers that were of the class in `classes`, by Laplace's rule."""
    places = np.arange(len(answers))
    # Sorted by class and then by time, a class's earlier answers lie between two searches.
    keys = np.sort(answers * len(answers) + places)
    starts = classes * len(answers)
    counts = np.searchsorted(keys, starts + places) - np.searchsorted(keys, starts)
    return (counts + 1) / (places + n_classes)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    probabilities = np.clip(probabilities, 1e-3, 1 - 1e-3)
    return np.log(probabilities / (1 - probabilities))
