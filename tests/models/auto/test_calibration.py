import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import make_blobs

from askless.models import AutoClassifier
from askless.models.auto.calibration import Calibration, held_out_log_factor
from askless.models.auto.remoteness import Remoteness


@pytest.mark.parametrize("factor", [0.5, 1, 2])
def test_the_held_out_scores_give_their_temperature(factor):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2000, 3))
    codes = rng.multinomial(1, softmax(factor * scores, axis=1)).argmax(axis=1)
    assert np.exp(held_out_log_factor(scores, codes)) == pytest.approx(factor, rel=0.15)


def test_with_no_held_out_scores_the_temperature_is_the_priors():
    assert held_out_log_factor(np.empty((0, 40)), np.empty(0, int)) == pytest.approx(0)


def test_one_label_of_each_class_is_enough_to_tell_clear_classes_apart():
    X, y = make_blobs(800, n_features=8, centers=40, random_state=0)
    firsts = np.unique(y, return_index=True)[1]
    assert AutoClassifier().fit(X[firsts], y[firsts], unlabelled=X).score(X, y) > 0.95


@pytest.mark.parametrize("n_classes", [2, 5, 150])
def test_calibrating_keeps_the_most_probable_class(n_classes):
    rng = np.random.default_rng(n_classes)
    held_out, pool = rng.normal(size=(2, 300, n_classes)) * rng.exponential(size=(300, 1))
    probabilities = Calibration.fit(held_out, rng.integers(n_classes, size=300), pool, 300).probabilities(pool)
    assert np.mean(probabilities.argmax(axis=1) == pool.argmax(axis=1)) > 0.99
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_no_row_of_a_noisy_table_is_certain_and_a_rare_class_keeps_a_low_floor():
    rng = np.random.default_rng(0)

    def least_probabilities(lead):
        scores = np.column_stack([np.zeros(400), rng.normal(-lead, 1.5, 400)])
        codes = rng.binomial(1, softmax(scores, axis=1)[:, 1])
        return Calibration.fit(scores, codes, scores, 400).probabilities(np.array([[50.0, 0], [0, 50.0]])).min(axis=1)

    assert least_probabilities(lead=0).min() > 0.02
    assert least_probabilities(lead=6)[0] < 0.001


def test_remoteness_is_that_of_a_plain_count():
    pool = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    labelled, rows = pool[pool[:, 0] > 1], pool[100:] * 0.5
    to_label = np.linalg.norm(rows[:, None] - labelled, axis=2).min(axis=1)
    share = np.mean(np.linalg.norm(rows[:, None] - pool[:96], axis=2) < to_label[:, None] - 1e-4, axis=1)
    expected = share**3 / (share**3 + 0.2**3)
    np.testing.assert_allclose(np.maximum(*Remoteness(labelled, pool).of(rows)), expected, atol=0.04)


def test_far_from_every_label_the_odds_are_even():
    X = np.random.default_rng(0).normal(size=(2000, 4))
    y = (X[:, 1] > 0) ^ (X[:, 0] < 0)  # The rule turns round where no label is.
    top = np.argsort(X[:, 0])[-150:]
    model = AutoClassifier().fit(X[top], y[top], unlabelled=X)
    sure = model.predict_proba(X).max(axis=1)
    assert sure[X[:, 0] > 1.5].mean() > 0.9
    assert sure[X[:, 0] < -1].mean() < 0.6
    assert model.predict_proba(np.full((1, 4), 50.0)).max() < 0.75


def test_labels_along_the_boundary_do_not_give_a_rare_class_the_far_side_of_the_common_one():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    y = X[:, 0] > 2
    asked = [*range(10), *np.argsort(np.abs(X[:, 0] - 2))[:140]]
    probabilities = AutoClassifier().fit(X[asked], y[asked], unlabelled=X).predict_proba(X)
    assert np.mean(probabilities[X[:, 0] < 0, 1] > 1 / 6) < 0.01
