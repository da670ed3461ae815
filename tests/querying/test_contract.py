"""What every strategy in the registry does. A new one is tested here as soon as it has its line."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from references.rounds import round_on
from scipy.special import softmax

from askless import AsklessError
from askless.querying import STRATEGIES, Strategy, make_strategy


def awkward_round(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.choice([8, 40, 900]), rng.integers(2, 6)
    features = rng.integers(rng.choice([1, 2, 99]), size=(rows, rng.integers(1, 6))) * 10.0 ** rng.choice(
        [-200, 0, 200]
    )
    probabilities = softmax(rng.normal(size=(rows, classes)) * rng.choice([0, 1, 1e4]), axis=1)
    known = rng.integers(6)
    costs = (1 - np.eye(classes)) * rng.choice([0, 1, 50], (classes, classes))
    round = round_on(features, probabilities, range(known), rng.integers(classes, size=known), costs, seed)
    return replace(round, probabilities=None) if len(set(round.labels)) < 2 else round


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_strategy_picks_different_candidates_and_can_be_replayed(name):
    for seed in range(60):
        round = awkward_round(seed)
        count = min([1, 3, 25, 900][seed % 4], len(round.candidates))
        picks = make_strategy(name).choose(round, count)
        assert len(picks) == len(set(picks) & set(round.candidates)) == count
        np.testing.assert_array_equal(make_strategy(name).choose(awkward_round(seed), count), picks)


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_strategy_changes_nothing_in_the_round_but_its_generator(name):
    strategy = make_strategy(name)
    assert isinstance(strategy, Strategy)
    for seed in range(10):
        round = awkward_round(seed)
        before = deepcopy(round)
        strategy.choose(round, 2)
        np.testing.assert_equal(vars(replace(round, rng=None)), vars(replace(before, rng=None)))


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_strategy_breaks_ties_by_the_seed_and_not_by_position(name):
    rounds = [round_on(np.ones((50, 2)), np.full((50, 2), 0.5), [0, 1], [0, 1], seed=seed) for seed in range(10)]
    assert len({make_strategy(name).choose(round, 1)[0] for round in rounds}) > 3


def test_a_misspelt_strategy_is_named():
    with pytest.raises(AsklessError, match=r"no strategy 'margn'.*'margin'"):
        make_strategy("margn")
