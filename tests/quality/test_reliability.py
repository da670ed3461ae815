"""People's reliabilities are recovered from simulated votes."""

import numpy as np
import pytest

from askless.quality.reliability import UNSETTLED, Reliability, Votes, beliefs_with_model

ROWS = 1500
CLASSES = 4
ACCURACIES = np.array([0.95, 0.8, 0.6, 0.3])


@pytest.fixture
def crowd():
    rng = np.random.default_rng(0)
    truth = rng.integers(CLASSES, size=ROWS)
    places, people = np.divmod(np.arange(ROWS * len(ACCURACIES)), len(ACCURACIES))
    is_wrong = rng.random(len(places)) > ACCURACIES[people]
    codes = (truth[places] + is_wrong * rng.integers(1, CLASSES, len(places))) % CLASSES
    return Votes(places, people, codes, np.full(ROWS, UNSETTLED), len(ACCURACIES), CLASSES), truth


def test_weighed_votes_beat_the_majority(crowd):
    votes, truth = crowd
    reliability = Reliability.of(votes)
    assert reliability.accuracies @ reliability.shares == pytest.approx(ACCURACIES, abs=0.04)
    assert np.mean(reliability.verdicts(votes) != truth) < 0.7 * np.mean(votes.counts().argmax(axis=1) != truth)


def test_a_good_model_helps_and_a_useless_one_does_no_harm(crowd):
    votes, truth = crowd
    rng = np.random.default_rng(1)
    alone = np.mean(Reliability.of(votes).verdicts(votes) != truth)

    def error(signal):
        odds = np.exp(2 * (rng.normal(size=(ROWS, CLASSES)) + signal * np.eye(CLASSES)[truth]))
        return np.mean(beliefs_with_model(votes, odds / odds.sum(axis=1, keepdims=True)).argmax(axis=1) != truth)

    assert error(signal=2) < 0.7 * alone
    assert error(signal=0) < alone + 0.005


@pytest.mark.parametrize("share", [0.03, 0.4])
def test_a_useless_model_overrules_no_lone_vote(share):
    """Each person got a batch with its own mix of classes, which must not pass for a habit of guessing."""
    rng = np.random.default_rng(0)
    people = np.arange(ROWS) // 10
    codes = (rng.random(ROWS) < rng.beta(2 * share, 2 * (1 - share), ROWS // 10)[people]).astype(int)
    votes = Votes(np.arange(ROWS), people, codes, np.full(ROWS, UNSETTLED), ROWS // 10, 2)
    guesses = codes.mean() * rng.uniform(0.8, 1.2, ROWS)
    beliefs = beliefs_with_model(votes, np.column_stack([1 - guesses, guesses]))
    assert (beliefs.argmax(axis=1) == codes).all()


def test_a_class_survives_when_only_its_votes_get_second_opinions():
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.15
    codes = (truth[:, None] ^ (rng.random((ROWS, 3)) < 0.15)).astype(int)
    places, turns = np.nonzero((np.arange(3) == 0) | (codes[:, :1] == 1))
    votes = Votes(places, (places + turns) % 5, codes[places, turns], np.full(ROWS, UNSETTLED), 5, 2)
    beliefs = beliefs_with_model(votes, np.tile([0.85, 0.15], (ROWS, 1)))
    assert np.mean(beliefs.argmax(axis=1) != truth) < 0.1  # Losing the class would be 0.15.
