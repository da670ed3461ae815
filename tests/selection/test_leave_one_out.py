import numpy as np
import pandas as pd
import polars as pl
import pytest
from references.classical import blobs
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from askless import AsklessError, Costs, leave_one_out, log_evidence, mean_loss
from askless.models import GaussianClassifier, LogisticClassifier, NeighborsClassifier

X, y = blobs(15, 3, 3, seed=0)
names = np.array(["z", "a", "m"])[y]


@pytest.mark.parametrize(
    "model",
    [GaussianNB(), NeighborsClassifier(3), make_pipeline(SelectKBest(k=1), LogisticClassifier())],
    ids=["any estimator", "closed form", "a pipeline that learns from the labels"],
)
def test_equals_plain_refits(model):
    expected = cross_val_predict(model, X, names, cv=LeaveOneOut(), method="predict_proba")
    np.testing.assert_allclose(leave_one_out(model, X, names), expected, atol=1e-8, rtol=0)
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize("model", [GaussianNB(), GaussianClassifier()])
def test_takes_lists_and_frames(model):
    expected, index = leave_one_out(model, X, y), np.arange(15)[::-1]
    for rows, labels in [
        (X.tolist(), y.tolist()),
        (pd.DataFrame(X, index=index), pd.Series(y, index=index, dtype=object)),
        (pl.DataFrame(X), pl.Series(y)),
    ]:
        np.testing.assert_allclose(leave_one_out(model, rows, labels), expected, atol=1e-12)


def test_a_pipeline_gets_the_frame_s_own_columns():
    frame = pd.DataFrame({"size": X[:, 0], "kind": names})
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LogisticClassifier())
    assert np.array_equal(leave_one_out(model, frame, y).argmax(axis=1), y)
    assert log_evidence(model, frame, y) == pytest.approx(log_evidence("logistic", np.eye(3)[y], y))


def test_a_model_without_probabilities_gives_its_prediction_all_the_weight():
    expected = cross_val_predict(RidgeClassifier(), X, y, cv=LeaveOneOut())
    assert np.array_equal(leave_one_out(RidgeClassifier(), X, y), np.eye(3)[expected])


def test_any_estimator_keeps_a_column_for_a_class_of_one_row():
    assert leave_one_out(LogisticRegression(), [[0], [1], [2], [9]], list("aaab"))[3].tolist() == [1, 0]
    assert leave_one_out(LogisticRegression(), [[0], [1], [5], [8], [9]], list("aabcc"))[2, 1] == 0


def test_groups_are_left_out_together():
    groups, model = [f"patient {row // 3}" for row in range(15)], GaussianClassifier()
    expected = cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut(), method="predict_proba")
    np.testing.assert_allclose(leave_one_out(model, X, y, groups=groups), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: leave_one_out(MultinomialNB(), -np.abs(X), y), "MultinomialNB failed to fit on 14 rows"),
        (lambda: leave_one_out("vote", X, y), "given 3 classes"),
        (lambda: leave_one_out("logistic", X, y[1:]), "one label for each row"),
        (lambda: leave_one_out("logistic", X[:, 0], y), "rows by columns"),
        (lambda: leave_one_out("logistic", X, [None, *y[1:]]), "missing, the first at position 0"),
        (lambda: leave_one_out("logistic", X[:1], y[:1]), "at least 2"),
        (lambda: leave_one_out("logistic", X, y, groups=[1] * 15), "one group"),
        (lambda: log_evidence("neighbors", X, y), "NeighborsClassifier has no marginal likelihood"),
        (lambda: log_evidence(GaussianClassifier(shrinkage=0), X[:, :1], y), "no prior"),
        (lambda: log_evidence(LogisticClassifier(penalty=0), X, y), "no prior"),
        (lambda: log_evidence(make_pipeline(SelectKBest(k=1), LogisticClassifier()), X, y), "without the labels"),
        (lambda: mean_loss(["a"], [[1, 0]], ["a", "b"], "brier"), "no loss 'brier'"),
        (lambda: mean_loss(["c"], [[1, 0]], ["a", "b"]), "'c' is not a class"),
        (lambda: mean_loss(["a"], [1, 0], ["a", "b"]), "a column for each class"),
        (lambda: mean_loss(["a"], [[2, 1]], ["a", "b"]), "sum to 1"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(AsklessError, match=message):
        call()


def test_the_evidence_of_a_pipeline_is_that_of_its_last_step():
    model = make_pipeline(StandardScaler(), GaussianClassifier())
    assert log_evidence(model, X, y) == pytest.approx(log_evidence("gaussian", X, y))


@pytest.mark.parametrize("model", ["gaussian", "logistic", "quadratic"])
def test_a_constant_column_is_worth_no_column(model):
    assert log_evidence(model, np.ones((15, 1)), y) == pytest.approx(log_evidence(model, X[:, :0], y))


@pytest.mark.parametrize("classes", [2, 3])
def test_losses_are_scikit_learns(classes):
    probabilities, labels = np.random.default_rng(0).dirichlet(np.ones(classes), 15), y % classes
    loss = lambda name: mean_loss(labels, probabilities, range(classes), name)  # noqa: E731
    assert loss("squared") == pytest.approx(brier_score_loss(labels, probabilities))
    assert loss("log") == pytest.approx(log_loss(labels, probabilities))
    assert loss("0/1") == loss(Costs()) == (probabilities.argmax(axis=1) != labels).mean()


@pytest.mark.parametrize(("good", "bad"), [(10, 20), ("z", "a")])
def test_the_cost_loss_follows_the_names(good, bad):
    probabilities, labels, costs = np.array([[0.9, 0.1], [0.8, 0.2]]), [bad, good], Costs.miss({bad: 5})
    assert mean_loss(labels, probabilities, [good, bad], costs) == (5 + 1) / 2
    assert mean_loss(labels, probabilities[:, ::-1], [bad, good], costs) == (5 + 1) / 2
