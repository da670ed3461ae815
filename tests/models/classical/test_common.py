"""What every classical model does, whatever its formula."""

import pickle

import numpy as np
import pandas as pd
import pytest
from references.classical import blobs
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from askless import AsklessError, forward_selection, leave_one_out
from askless.models import (
    FeatureVoteClassifier,
    GaussianClassifier,
    KernelClassifier,
    LogisticClassifier,
    NeighborsClassifier,
    SingleFeatureClassifier,
)

MODELS = [
    NeighborsClassifier(),
    NeighborsClassifier(k="auto"),
    GaussianClassifier(),
    GaussianClassifier(covariance="shared", priors="equal"),
    LogisticClassifier(),
    LogisticClassifier(degree=2),
    KernelClassifier(),
    SingleFeatureClassifier(),
    FeatureVoteClassifier(),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)
x = np.array([0.0, 1, 2, 8, 9, 10])


@pytest.mark.parametrize(
    "model", [NeighborsClassifier(k="auto"), GaussianClassifier(covariance="shared", priors="equal")], ids=repr
)
def test_other_settings_pass_scikit_learns_checks(model):
    results = check_estimator(model, on_skip=None)
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize(
    ("model", "name", "bad", "good"),
    [
        (NeighborsClassifier(), "k", 60, 3),
        (GaussianClassifier(), "shrinkage", 1e9, 1),
        (LogisticClassifier(), "degree", 1, 2),
        (KernelClassifier(), "width", 100, 1),
    ],
)
def test_grid_search_finds_the_setting_that_sees_a_ring(model, name, bad, good):
    X = np.random.default_rng(0).normal(size=(90, 2))
    key = f"{type(model).__name__.lower()}__{name}"
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {key: [bad, good]}, cv=3)
    assert search.fit(X, (X**2).sum(axis=1) > 1.4).best_params_ == {key: good}


@pytest.mark.parametrize("model", [SingleFeatureClassifier(), FeatureVoteClassifier()])
def test_grid_search_finds_the_label_noise(model):
    rng = np.random.default_rng(0)
    X = rng.choice([-1, 1], size=(300, 1))
    y = np.where(rng.random(300) < 0.25, -X[:, 0], X[:, 0])
    key = f"{type(model).__name__.lower()}__noise"
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {key: [0.05, 0.25, 0.45]}, scoring="neg_log_loss")
    assert search.fit(X, y).best_params_ == {key: 0.25}


@every_model
@pytest.mark.parametrize(
    "columns",
    [lambda x: [x, 2 * x], lambda x: [x, np.full_like(x, 0.1)], lambda x: [x / 1000], lambda x: [x + 1e9]],
    ids=["doubled", "constant", "small units", "far from zero"],
)
def test_a_redundant_or_rescaled_column_changes_no_class(model, columns):
    new = np.array([-1, 0.5, 3, 7, 9.5, 11])
    model = clone(model).fit(np.column_stack(columns(x)), list("aaabbb"))
    assert model.predict(np.column_stack(columns(new))).tolist() == list("aaabbb")


@every_model
def test_a_class_of_one_row_keeps_its_column_in_leave_one_out(model):
    held_out = leave_one_out(model, [[0], [1], [2], [9]], list("aaab"))
    assert held_out.shape == (4, 2)
    assert held_out[3].tolist() == [1, 0]
    np.testing.assert_allclose(held_out.sum(axis=1), 1)


@every_model
def test_a_constant_column_predicts_nothing(model):
    model = clone(model).fit(np.ones((6, 1)), list("aaabbb"))
    np.testing.assert_allclose(model.predict_proba([[1], [5]]), 0.5, atol=1e-12)


@every_model
def test_one_class_is_certain(model):
    model = clone(model).fit(x[:, None], ["a"] * 6)
    assert model.predict_proba([[3]]).tolist() == [[1]]
    assert model.leave_one_out().tolist() == [[1]] * 6


@every_model
def test_class_names_and_row_order_do_not_matter(model):
    X, y = blobs(30, 3, 2, seed=1)
    plain = clone(model).fit(X, y)
    turned = clone(model).fit(X[::-1], np.where(y[::-1], "a", "b"))
    np.testing.assert_allclose(turned.predict_proba(X + 0.1)[:, ::-1], plain.predict_proba(X + 0.1), atol=1e-10)


@every_model
def test_takes_frames_leaves_them_unchanged_and_pickles(model):
    X, y = blobs(30, 3, 2, seed=2)
    frame = pd.DataFrame(X.copy(), columns=list("uvw"))
    model = clone(model).fit(frame, pd.Series(y))
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict_proba(frame), model.predict_proba(frame))
    assert np.array_equal(copy.leave_one_out(), model.leave_one_out())
    assert np.array_equal(frame, X)


@every_model
def test_forward_selection_finds_the_one_column_that_matters(model):
    X = np.random.default_rng(0).normal(size=(40, 3))
    for score in ["leave-one-out", "evidence"][: 1 + hasattr(model, "log_evidence")]:
        assert forward_selection(model, X, X[:, 1] > 0, score=score, size=1, shuffles=0).columns == [1]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (NeighborsClassifier(k=0), "k is 0"),
        (NeighborsClassifier(k=2.5), "whole number"),
        (GaussianClassifier(covariance="tied"), "'full', 'shared'"),
        (GaussianClassifier(shrinkage=-1), "shrinkage is -1"),
        (LogisticClassifier(degree=3), "degree is 3"),
        (LogisticClassifier(penalty=np.nan), "penalty is nan"),
        (KernelClassifier(width=0), "width is 0"),
        (FeatureVoteClassifier(noise=0.6), "from 0 to 0.5"),
    ],
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(AsklessError, match=message):
        model.fit(x[:, None], list("aaabbb"))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("model", [GaussianClassifier(), LogisticClassifier(degree=2)])
def test_values_whose_squares_overflow_are_refused(model):
    with pytest.raises(AsklessError, match="too large to square"):
        model.fit(1e200 * x[:, None], list("aaabbb"))
    with pytest.raises(AsklessError, match="too large to square"):
        model.fit(x[:, None] ** 2, list("aaabbb")).predict_proba([[1e200]])
