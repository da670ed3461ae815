"""What the default strategy adds to the contract."""

from dataclasses import replace

import numpy as np
import pytest
from references.rounds import round_on

from askless.querying import make_strategy
from askless.querying.value import _greedy


@pytest.mark.parametrize("name", ["value", "margin"])
@pytest.mark.parametrize("miss", [1, 5])
def test_questions_gather_where_the_costs_put_the_boundary(name, miss):
    features = np.random.default_rng(0).uniform(size=(3000, 5))
    round = round_on(
        features, np.column_stack([1 - features[:, 0], features[:, 0]]), [0, 1], [0, 1], [[0, miss], [1, 0]]
    )
    assert features[make_strategy(name).choose(round, 10), 0].mean() == pytest.approx(1 / (1 + miss), abs=0.05)


def blobs(sizes):
    blob = np.repeat(np.arange(len(sizes)), sizes)
    return np.eye(len(sizes))[blob] * 10 + np.random.default_rng(0).normal(size=(len(blob), len(sizes))), blob


def test_value_spreads_a_batch_over_the_doubtful_regions_and_passes_over_an_outlier():
    features, blob = blobs([100, 100, 100, 1])
    picks = make_strategy("value").choose(round_on(features, np.full((301, 2), 0.5)), 3)
    assert sorted(blob[picks]) == [0, 1, 2]


def test_value_keeps_away_from_questions_that_are_waiting():
    features, blob = blobs([100, 100])
    round = round_on(features, np.full((200, 2), 0.5))
    round = replace(round, candidates=np.arange(5, 200), pending=np.arange(5))
    assert blob[make_strategy("value").choose(round, 1)] == [1]


def test_value_searches_for_a_class_that_has_not_been_seen():
    features, blob = blobs([990, 10])
    round = round_on(features, np.full((1000, 2), 0.5), range(20), [0] * 20)
    assert 1 in blob[make_strategy("value").choose(replace(round, probabilities=None), 10)]


def test_greedy_choice_equals_conditioning_from_scratch():
    rng = np.random.default_rng(0)
    roots, stakes = rng.normal(size=(30, 40)) / 6, rng.uniform(size=(20, 30))
    prior, chosen = roots @ roots.T, []
    for _ in range(8):
        noisy = prior[np.ix_(chosen, chosen)] + 0.25 * np.eye(len(chosen))
        covariance = prior - prior[:, chosen] @ np.linalg.solve(noisy, prior[chosen])
        variances = np.diag(covariance) + 0.25
        values = (stakes * covariance[:20] ** 2).sum(axis=1) / variances[:20]
        values[chosen] = -1
        chosen.append(values.argmax())
    parts = (prior[:20], np.diag(prior) + 0.25, stakes)
    assert _greedy(*(part.astype(np.float32) for part in parts), 8).tolist() == chosen


def test_a_wild_row_leaves_the_choice_among_the_others_as_it_was():
    features, blob = blobs([700, 700, 700])
    features[1] = 1e9  # The features' scale is measured on a sample without it.
    round = round_on(features, np.full((2100, 2), 0.5), [1, 2, 3], [0, 1, 0])
    assert sorted(blob[make_strategy("value").choose(round, 2)]) == [1, 2]
