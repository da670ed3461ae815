"""The single feature and the vote."""

import itertools
from functools import partial

import numpy as np
import pytest
from references import classical as plain
from scipy.special import logsumexp
from scipy.stats import binom

from askless import AsklessError, leave_one_out, log_evidence, mean_loss
from askless.models import FeatureVoteClassifier, SingleFeatureClassifier
from askless.models.classical.signs.vote_exact import Posterior

ROWS = np.array([(1, 1, -1), (1, -1, -1), (-1, 1, 1), (-1, -1, 1), (1, 1, 1), (-1, 1, -1)])
LABELS = np.array([1, 1, -1, -1, 1, 1])


def signs(rows, columns, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.resize([-1, 1], rows))
    return np.where(rng.random((rows, columns)) < rng.uniform(0.3, 0.7, columns), 1, -1) * y[:, None], y


@pytest.mark.parametrize(
    ("noise", "expected"),
    [
        (0, [-np.inf, -3.465736, -3.352995]),
        (0.1, [-3.522382, -3.664187, -3.606633]),
        (0.4, [-3.983304, -4.119662, -4.119301]),
    ],
)
def test_the_reference_evidence(noise, expected):
    values = [log_evidence(FeatureVoteClassifier(noise), ROWS[:, :m], LABELS) for m in (1, 2, 3)]
    assert values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("model", [SingleFeatureClassifier(), FeatureVoteClassifier()])
def test_the_evidence_of_one_column_and_of_none(model):
    assert log_evidence(model, ROWS[:, :1], LABELS) == pytest.approx(np.log((0.9**5 * 0.1 + 0.1**5 * 0.9) / 2))
    assert log_evidence(model, ROWS[:, :0], LABELS) == pytest.approx(-6 * np.log(2))


@pytest.mark.parametrize("noise", [0, 1e-6, 0.1, 0.4, 0.5])
@pytest.mark.parametrize("columns", [4, 5, 9])
def test_the_vote_equals_enumeration(noise, columns):
    X, y = signs(14, columns, seed=columns)
    model, predict = FeatureVoteClassifier(noise).fit(X, y), partial(plain.vote, noise=noise)
    assert model.log_evidence() == pytest.approx(np.log(plain.vote_likelihoods(X, y, noise)[1].mean()), abs=1e-8)
    np.testing.assert_allclose(model.predict_proba(X), predict(X, y, X), atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, X, y), atol=1e-8, rtol=0)


def test_with_no_possible_signs_predictions_are_the_limit_of_little_noise():
    X = ROWS[:, :1]
    probabilities = FeatureVoteClassifier(noise=0).fit(X, LABELS).predict_proba(X)
    np.testing.assert_allclose(probabilities, plain.vote(X, LABELS, X, 1e-12), atol=1e-8)


def test_the_evidence_is_exact_at_22_columns():
    """When every column is a copy, a θ matters only by how many it keeps, so the sum has 23 terms."""
    x, y = signs(1000, 1, seed=0)
    agree, right = (x[:, 0] == y).sum(), 0.1 + 0.8 * np.arange(23) / 22
    logs = binom.logpmf(np.arange(23), 22, 0.5) + agree * np.log(right) + (1000 - agree) * np.log(1 - right)
    assert log_evidence("vote", np.tile(x, 22), y) == pytest.approx(logsumexp(logs), abs=1e-8)


def test_past_its_limit_the_vote_refuses_evidence_and_still_predicts():
    X, y = signs(400, 40, seed=0)
    model = FeatureVoteClassifier().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.8
    refit = FeatureVoteClassifier().fit(X[1:200], y[1:200])
    np.testing.assert_allclose(model.leave_one_out()[:1], refit.predict_proba(X[:1]), atol=0.02)
    with pytest.raises(AsklessError, match="m = 24 columns, not 40"):
        model.log_evidence()


def test_a_sampled_fit_is_close_to_the_exact_posterior_and_has_its_evidence():
    X, y = signs(60, 19, seed=1)
    exact, sampled = Posterior(y[:, None] == X, np.linspace(0.9, 0.1, 20)), FeatureVoteClassifier().fit(X, y)
    assert 1e-8 < abs(19 * sampled.coef_ - exact.mean_signs()).max() < 0.02
    np.testing.assert_allclose(sampled.leave_one_out()[y[:, None] == [-1, 1]], exact.held_out(), atol=0.02)
    assert sampled.log_evidence() == pytest.approx(exact.log_evidence, abs=1e-8)


@pytest.mark.parametrize("columns", [1, 2, 30])
@pytest.mark.parametrize("seed", range(5))
def test_the_single_feature_equals_its_definition(columns, seed):
    X, y = signs(9 + seed, columns, seed)
    model, predict = SingleFeatureClassifier().fit(X, y), partial(plain.single_feature, noise=0.1)
    np.testing.assert_allclose(model.predict_proba(X), predict(X, y, X), atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, X, y), atol=1e-8, rtol=0)


def test_an_irrelevant_column_fits_perfectly_with_probability_two_to_the_one_minus_n():
    columns = np.array(list(itertools.product([-1, 1], repeat=6)))[..., None]
    perfect = [SingleFeatureClassifier().fit(x, LABELS).score(x, LABELS) == 1 for x in columns]
    assert np.mean(perfect) == 2 ** (1 - 6)


def test_leave_one_out_equals_a_low_training_error():
    y = np.resize([-1, 1], 20)
    x = np.where(np.arange(20) < 3, y, -y)[:, None]
    held_out = leave_one_out(SingleFeatureClassifier(noise=0), x, y)
    assert mean_loss(y, held_out, [-1, 1], "0/1") == mean_loss(y, held_out, [-1, 1], "squared") == 3 / 20


@pytest.mark.parametrize(
    ("column", "expected"),
    [([0, 0, 0, 1], [0, 0, 0, 1]), ([0, 1, 1, 1], [0, 1, 1, 1]), ([5, 7, 8, 90], [0, 0, 1, 1])],
)
def test_other_columns_are_split_without_the_labels(column, expected):
    X = np.array(column)[:, None]
    for y in ([0, 1, 0, 1], [1, 0, 0, 0]):
        assert (np.array(column) > SingleFeatureClassifier().fit(X, y).thresholds_).tolist() == expected


def test_the_pool_places_the_median():
    model = FeatureVoteClassifier().fit([[0], [2]], [0, 1], unlabelled=[[10], [20], [30], [40]])
    assert model.thresholds_.tolist() == [15]
