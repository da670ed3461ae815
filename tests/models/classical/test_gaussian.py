from functools import partial

import numpy as np
import pytest
from references import classical as plain

from askless import AsklessError, log_evidence
from askless.models import GaussianClassifier

both_kinds = pytest.mark.parametrize(("covariance", "priors"), [("full", "estimated"), ("shared", "equal")])


def settings(model, columns):
    shared, equal = model.covariance == "shared", model.priors == "equal"
    return {"b": model.shrinkage * columns, "shared": shared, "equal": equal}


@pytest.mark.parametrize("covariance", ["full", "shared"])
@pytest.mark.parametrize("priors", ["estimated", "equal"])
@pytest.mark.parametrize(
    ("rows", "columns", "classes", "shrinkage"),
    [(25, 2, 2, 0), (26, 3, 3, 1), (13, 8, 3, 0.3), (7, 3, 5, 1)],
    ids=["plain", "default", "more columns than a class has rows", "classes of one row"],
)
def test_probabilities_and_leave_one_out_equal_the_definition(covariance, priors, rows, columns, classes, shrinkage):
    X, y = plain.blobs(rows, columns, classes, seed=rows)
    model = GaussianClassifier(covariance, priors, shrinkage).fit(X, y)
    predict, Z = partial(plain.gaussian, classes=classes, **settings(model, columns)), plain.standardised(X)
    np.testing.assert_allclose(model.predict_proba(X), predict(Z, y, Z), atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, Z, y), atol=1e-8, rtol=0)


def test_the_pool_sets_the_scale_and_the_target():
    rng = np.random.default_rng(0)
    pool = rng.normal(size=(208, 3)) @ rng.normal(size=(3, 3))
    y, Z = np.arange(8) % 2, plain.standardised(pool)
    target = (200 * np.corrcoef(pool.T) + 3 * np.eye(3)) / 203
    predict = partial(plain.gaussian, classes=2, b=3, target=target)
    model = GaussianClassifier().fit(pool[:8], y, unlabelled=pool[8:])
    np.testing.assert_allclose(model.predict_proba(pool), predict(Z[:8], y, Z), atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.leave_one_out(), plain.held_out(predict, Z[:8], y), atol=1e-8, rtol=0)


def test_the_plain_fit_has_each_class_s_own_mean_and_covariance():
    X, y = plain.blobs(41, 3, 2, seed=0)
    model = GaussianClassifier(shrinkage=0).fit(X, y)
    np.testing.assert_allclose(model.means_, [X[y == c].mean(axis=0) for c in (0, 1)])
    np.testing.assert_allclose(model.covariances_, [np.cov(X[y == c].T, bias=True) for c in (0, 1)])
    np.testing.assert_allclose(model.priors_, [21 / 41, 20 / 41])


def test_means_and_covariances_keep_the_units_of_doubled_and_constant_columns():
    x, y = np.array([0, 1, 2, 6, 9, 12]), list("aaabbb")
    model = GaussianClassifier(shrinkage=0).fit(np.column_stack([x, 2 * x, np.full(6, 5)]), y)
    np.testing.assert_allclose(model.means_, [[1, 2, 5], [9, 18, 5]])
    np.testing.assert_allclose(model.covariances_, np.multiply.outer([2 / 3, 6], np.outer([1, 2, 0], [1, 2, 0])))


def test_a_redundant_column_does_not_favour_the_larger_class():
    x, y = np.r_[np.linspace(0, 4, 40), 5, 6, 7], np.r_[np.zeros(40), np.ones(3)]
    alone = GaussianClassifier().fit(x[:, None], y).predict_proba(x[:, None])
    X = np.column_stack([x, np.full_like(x, 0.1)])
    np.testing.assert_allclose(GaussianClassifier().fit(X, y).predict_proba(X), alone)


def test_many_more_columns_than_rows():
    X, y = plain.blobs(230, 300, 3, seed=0, gap=12)
    assert GaussianClassifier().fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.95


def test_a_singular_plain_fit_is_refused():
    with pytest.raises(AsklessError, match="too few rows"):
        GaussianClassifier(shrinkage=0).fit([[0], [1], [2], [9]], list("aaab"))
    model = GaussianClassifier(shrinkage=0).fit([[0], [1], [2], [8], [9]], list("aaabb"))
    with pytest.raises(AsklessError, match="too few rows"):
        model.leave_one_out()


@both_kinds
def test_the_evidence_is_the_product_of_predictions_from_earlier_rows(covariance, priors):
    X, y = plain.blobs(16, 3, 3, seed=0)
    model, rng = GaussianClassifier(covariance, priors, shrinkage=2, random_state=5), np.random.default_rng(5)
    orders = [rng.permutation(16) for _ in range(8)]
    expected = plain.gaussian_evidence(plain.standardised(X), y, orders, **settings(model, 3))
    assert log_evidence(model, X, y) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("covariance", ["full", "shared"])
def test_the_evidence_is_not_ruled_by_the_rare_levels_of_a_category(covariance):
    rng = np.random.default_rng(0)
    y = (rng.random(400) < 0.25).astype(int)
    signal = rng.normal(size=400) + 3 * y
    levels_of_one_row = np.eye(400)[:, :5]
    model = GaussianClassifier(covariance)
    evidence = log_evidence(model, np.column_stack([signal, levels_of_one_row]), y)
    assert evidence > log_evidence(model, np.empty((400, 0)), y) + 50


def test_evidence_that_would_take_minutes_is_refused():
    with pytest.raises(AsklessError, match="500 rows of 300 columns"):
        log_evidence("gaussian", *plain.blobs(500, 300, 2, seed=0))


@both_kinds
def test_the_evidence_is_a_distribution_over_the_labels(covariance, priors):
    X, model = plain.blobs(5, 2, 2, seed=0)[0], GaussianClassifier(covariance, priors)
    mixed = [np.exp(log_evidence(model, X, bits >> np.arange(5) & 1)) for bits in range(1, 31)]
    assert sum(mixed) + 2 / 6 == pytest.approx(1)  # Laplace's rule gives five of a kind 1/2 · 2/3 · ... · 5/6.
