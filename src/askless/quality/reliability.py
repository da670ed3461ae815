"""How reliable each person is, and what their votes then say about a row.

The model is that of Dawid and Skene (1979), fitted by expectation-maximisation. Each person has an accuracy on each
true class, which is drawn towards the team's. Mistakes are spread over the other classes as the team's are.
A classifier's held-out probabilities can serve as each row's prior, as in Raykar et al. (2010).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askless.numerics.softmax import softmax_in_place

UNSETTLED = -1
_ROUNDS = 25  # Of expectation-maximisation. Twice as many gain nothing in benchmarks/votes.py.
# Before any evidence, this share of the votes is taken to be a guess by the classes' shares. With two even classes a
# vote is then 90% right: in the tables of benchmarks/votes.py it is 79% to 95%.
_GUESSES = 0.2
_TEAM_VOTES = 10.0  # How many votes that figure counts for, in the team's accuracy on a class. Not tuned.
_PERSON_VOTES = 15.0  # The same for the team's accuracy, in a person's. Tuned on two tables of benchmarks/votes.py.
_CLASS_VOTES = 6.0  # The same for a person's accuracy, in theirs on one class. Tuned likewise.
_SLOPE_PRECISION = 30.0  # Of the normal prior on the trust in a classifier. Tuned likewise.
_CORRELATION = 0.3  # Between two people's mistakes on one row. Tuned likewise; the error is flat from 0 to 0.4.
_ENOUGH_COMPARED = 200  # Rows with several votes at which lone ones count in full. Chosen between 100 and 300.
_FLOOR = 1e-4  # The least probability that a classifier is believed to give a class.


class Votes(NamedTuple):
    """Votes on n rows. The first three have an entry for each vote.

    Attributes:
        places: The row's number, from 0 to n - 1.
        people: The person's number.
        settled: For each row, the class that it was settled as, or UNSETTLED.
    """

    places: np.ndarray
    people: np.ndarray
    codes: np.ndarray
    settled: np.ndarray
    n_people: int
    n_classes: int

    def counts(self) -> np.ndarray:
        """n by K: each row's votes for each class."""
        cells = self.places * self.n_classes + self.codes
        return np.bincount(cells, minlength=len(self.settled) * self.n_classes).reshape(-1, self.n_classes)

    def of_rows(self, is_kept: np.ndarray) -> Votes:
        kept = is_kept[self.places]
        places = (np.cumsum(is_kept) - 1)[self.places[kept]]
        return self._replace(
            places=places, people=self.people[kept], codes=self.codes[kept], settled=self.settled[is_kept]
        )


@dataclass(frozen=True, eq=False)
class Reliability:
    """What the votes show of the people.

    Attributes:
        accuracies: People by K: the chance that a person's vote is right, by the true class.
        mistakes: K by K: for each true class, the share of the wrong votes that goes to each other class.
        shares: The share of each class among the rows.
    """

    accuracies: np.ndarray
    mistakes: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, votes: Votes) -> Reliability:
        """From the votes alone."""
        beliefs = _by_majority(votes)
        for _ in range(_ROUNDS):
            reliability = cls.given(votes, beliefs)
            beliefs = reliability.beliefs(votes)
        return reliability

    @classmethod
    def given(cls, votes: Votes, beliefs: np.ndarray, weights: np.ndarray | float = 1.0) -> Reliability:
        """If each row were of each class with these probabilities. `weights` says how much each row counts, n by 1."""
        n_classes = votes.n_classes
        shares = (beliefs.sum(axis=0) + 1) / (len(beliefs) + n_classes)
        of_vote = (weights * beliefs)[votes.places]
        seen = _sums(votes.people, of_vote, votes.n_people)
        cells = votes.people * n_classes + votes.codes
        right = np.bincount(cells, of_vote[np.arange(len(cells)), votes.codes], seen.size).reshape(seen.shape)

        team = _shrunk(right.sum(axis=0), seen.sum(axis=0), 1 - _GUESSES * (1 - shares), _TEAM_VOTES)
        # A person's odds of being right, as a multiple of what the team's would be on the same rows.
        total = seen.sum(axis=1)
        expected = _shrunk(seen @ team, total, team.mean(), 1.0)
        own = _shrunk(right.sum(axis=1), total, expected, _PERSON_VOTES)
        odds = np.outer(_odds(own) / _odds(expected), _odds(team))
        accuracies = _shrunk(right, seen, odds / (1 + odds), _CLASS_VOTES)

        mistakes = _sums(votes.codes, of_vote, n_classes).T + shares
        np.fill_diagonal(mistakes, 0)
        return cls(accuracies, _normalised(mistakes), shares)

    def evidence(self, votes: Votes) -> np.ndarray:
        """n by K: the log-likelihood of each row's votes, by its true class."""
        chances = (1 - self.accuracies)[votes.people] * self.mistakes.T[votes.codes]
        chances[np.arange(len(chances)), votes.codes] = self.accuracies[votes.people, votes.codes]
        return _sums(votes.places, np.log(chances), len(votes.settled))

    def beliefs(self, votes: Votes) -> np.ndarray:
        """n by K: the probability of each class, given a row's votes."""
        return _with_settled(votes, _softmax(self.evidence(votes) + np.log(self.shares)))

    def verdicts(self, votes: Votes) -> np.ndarray:
        """For each row that is not settled, the most probable of the classes that someone voted for."""
        return np.where(votes.counts() > 0, self.beliefs(votes), -1).argmax(axis=1)


def beliefs_with_model(votes: Votes, held_out: np.ndarray) -> np.ndarray:
    """n by K: the probability of each class, given a row's votes and a classifier that was fitted without the row.

    A row's prior is softmax(slope * log(held_out) + offsets). The slope says how far the classifier is trusted.
    A hard row misleads several people at once, so in the end m votes count as m / (1 + correlation * (m - 1)),
    by the design effect of Kish (1965).
    """
    scores = np.log(np.maximum(held_out, _FLOOR))
    slope = 1.0
    offsets = np.zeros(votes.n_classes)
    beliefs = _by_majority(votes)
    sizes = votes.counts().sum(axis=1, keepdims=True)
    is_compared = sizes + (votes.settled != UNSETTLED)[:, None] > 1
    # Lone votes cannot tell people's mistakes from the classes, unless the classifier has skill or other rows have
    # several votes. Those rows were often chosen by their first vote, so the lone ones must then count in full.
    lone_weight = min(1.0, _skill(held_out, beliefs) + is_compared.sum() / _ENOUGH_COMPARED)
    weights = np.where(is_compared, 1.0, lone_weight)
    for done in range(_ROUNDS):
        # In the first round a lone vote would only prove itself right.
        evidence = Reliability.given(votes, beliefs, weights if done else lone_weight * is_compared).evidence(votes)
        beliefs = _with_settled(votes, _softmax(evidence + slope * scores + offsets))
        slope, offsets = _recalibrated(scores, beliefs, slope, offsets)
    design_effects = 1 + _CORRELATION * (sizes - 1)
    return _with_settled(votes, _softmax(evidence / design_effects + slope * scores + offsets))


def _skill(held_out: np.ndarray, beliefs: np.ndarray) -> float:
    """Brier's skill score, from 0 to 1: how much of the variance of the labels the classifier explains."""
    variance = ((beliefs - beliefs.mean(axis=0)) ** 2).sum()
    return max(0.0, 1 - ((beliefs - held_out) ** 2).sum() / variance) if variance else 0.0


def _recalibrated(
    scores: np.ndarray, beliefs: np.ndarray, slope: float, offsets: np.ndarray
) -> tuple[float, np.ndarray]:
    """A Newton step for the slope, whose prior is normal about 1, and one of iterative scaling for the offsets."""
    priors = _softmax(slope * scores + offsets)
    centred = scores - (priors * scores).sum(axis=1, keepdims=True)
    gradient = (beliefs * centred).sum() - _SLOPE_PRECISION * (slope - 1)
    slope = max(0.0, slope + gradient / ((priors * centred**2).sum() + _SLOPE_PRECISION))
    priors = _softmax(slope * scores + offsets)
    return slope, offsets + np.log((beliefs.sum(axis=0) + 1) / (priors.sum(axis=0) + 1))


def _by_majority(votes: Votes) -> np.ndarray:
    return _with_settled(votes, _normalised(votes.counts()))


def _with_settled(votes: Votes, beliefs: np.ndarray) -> np.ndarray:
    is_settled = votes.settled != UNSETTLED
    beliefs[is_settled] = np.eye(votes.n_classes)[votes.settled[is_settled]]
    return beliefs


def _shrunk(right: np.ndarray, seen: np.ndarray, prior: np.ndarray | float, weight: float) -> np.ndarray:
    return (right + weight * prior) / (seen + weight)


def _odds(chance: np.ndarray) -> np.ndarray:
    return chance / (1 - chance)


def _sums(groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """The sum of the rows of `values` in each group."""
    return np.column_stack([np.bincount(groups, column, n_groups) for column in values.T])


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)


def _softmax(scores: np.ndarray) -> np.ndarray:
    return softmax_in_place(scores.T.copy()).T
