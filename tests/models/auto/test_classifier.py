import pickle
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_classification
from sklearn.utils.estimator_checks import check_estimator

from askless import AsklessError
from askless.models import AutoClassifier
from askless.models.auto.members import MEMBERS


def problem(rows, classes=2, seed=0):
    return make_classification(
        rows, 8, n_informative=4, n_classes=classes, n_clusters_per_class=1, class_sep=2, flip_y=0, random_state=seed
    )


def test_it_is_a_scikit_learn_classifier():
    results = check_estimator(AutoClassifier(), on_skip=None)
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize("member", MEMBERS)
def test_each_member_learns_alone(member):
    X, y = problem(700, classes=3)
    model = AutoClassifier(members=[member]).fit(X[:100], y[:100], unlabelled=X)
    assert model.score(X[100:], y[100:]) > 0.9
    assert (model.held_out_.argmax(axis=1) == y[:100]).mean() > 0.85


@pytest.mark.parametrize("member", sorted(set(MEMBERS) - {"relevance"}))
def test_held_out_scores_cannot_predict_noise(member):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 10)), rng.integers(2, size=200)
    assert (AutoClassifier(members=[member]).fit(X, y).held_out_.argmax(axis=1) == y).mean() < 0.62


def test_units_make_no_difference():
    X, y = problem(300)
    scaled = X * 2.0 ** np.array([-300, -20, 0, 5, 20, 300, 1, 2])
    plain, other = (
        AutoClassifier().fit(rows[:60], y[:60], unlabelled=rows).predict_proba(rows) for rows in (X, scaled)
    )
    np.testing.assert_allclose(other, plain, atol=1e-6)


def test_a_row_gets_the_same_probabilities_in_any_company_and_after_pickling():
    X, y = problem(2000, classes=3)
    model = AutoClassifier().fit(X[:80], y[:80], unlabelled=X[:500])
    whole = model.predict_proba(X)
    np.testing.assert_allclose(
        np.vstack([model.predict_proba(X[i : i + 1]) for i in range(20)]), whole[:20], atol=1e-12
    )
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), whole)


def test_the_unlabelled_rows_help():
    X, y = load_digits(return_X_y=True)
    with_pool, without = (AutoClassifier().fit(X[:30], y[:30], unlabelled=pool).score(X, y) for pool in (X, None))
    assert 1 - with_pool < 0.7 * (1 - without)


def test_it_finds_the_columns_that_matter():
    X = np.random.default_rng(0).normal(size=(1150, 30))
    y = X[:, 3] + X[:, 17] > 0
    model = AutoClassifier().fit(X[:150], y[:150], unlabelled=X)
    assert set(np.argsort(model.column_weights_)[-2:]) == {3, 17}
    assert model.score(X[150:], y[150:]) > 0.93


@pytest.mark.parametrize("seed", range(12))
def test_awkward_tables_give_probabilities(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(2, 30), rng.integers(2, 6)
    columns = [np.ones(60), rng.integers(2, size=60), rng.standard_cauchy(60) ** 3, np.arange(60) // 50 * 1e300]
    X = np.column_stack([columns[i] for i in rng.integers(4, size=rng.integers(1, 5))])
    y = np.arange(rows) % classes
    probabilities = AutoClassifier().fit(X[:rows], y, unlabelled=X if seed % 2 else None).predict_proba(X)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_many_labels_need_no_matrix_of_labels_by_labels():
    X, y = problem(8000)
    AutoClassifier().fit(X[:50], y[:50])  # loads the kernels
    tracemalloc.start()
    model = AutoClassifier().fit(X[:7000], y[:7000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7000**2 * 4
    assert model.score(X[7000:], y[7000:]) > 0.97


def test_mistakes_are_named():
    X, y = problem(20)
    with pytest.raises(AsklessError, match=r"no member 'forrest'.*'forest'"):
        AutoClassifier(members=["forrest"]).fit(X, y)
    with pytest.raises(AsklessError, match="each of 8 features"):
        AutoClassifier(groups=[0, 1]).fit(X, y)
