import numpy as np
import pandas as pd
import pytest
from references import classical as plain
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import LeaveOneOut
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from askless import AsklessError, Costs, leave_one_out, log_evidence, mean_loss
from askless.models import NeighborsClassifier
from askless.selection.forward import forward_selection
from askless.selection.greedy import log_sets


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    return rng.choice([-1, 1], size=(rows, columns)), rng.permutation(np.resize([-1, 1], rows))


def test_by_leave_one_out_it_picks_what_scikit_learn_picks():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(24, 4))
    y = X[:, 1] + X[:, 3] > 0
    theirs = SequentialFeatureSelector(KNeighborsClassifier(3), n_features_to_select=2, cv=LeaveOneOut()).fit(X, y)
    ours = forward_selection(NeighborsClassifier(3), X, y, score="leave-one-out", loss="0/1", size=2, shuffles=0)
    assert sorted(ours.columns) == theirs.get_support(indices=True).tolist()


@pytest.mark.parametrize(
    ("model", "loss"), [("gaussian", "log"), ("logistic", Costs.miss({1: 3})), (GaussianNB(), "squared")]
)
def test_by_leave_one_out_it_equals_the_plain_search(model, loss):
    X, y = plain.blobs(16, 3, 2, seed=0)
    score = lambda columns: -mean_loss(y, leave_one_out(model, X[:, columns], y), [0, 1], loss)  # noqa: E731
    found = forward_selection(model, X, y, score="leave-one-out", loss=loss, size=2, shuffles=0)
    assert found.columns == plain.forward(score, 3, 2)
    assert found.scores[-1] == pytest.approx(-score(found.columns))


@pytest.mark.parametrize("model", ["vote", "gaussian", "logistic"])
def test_by_evidence_it_equals_the_plain_search(model):
    X, y = plain.blobs(40, 5, 2, seed=0)
    found = forward_selection(model, X, y, size=3, shuffles=0)
    assert found.columns == plain.forward(lambda columns: log_evidence(model, X[:, columns], y), 5, 3)
    assert found.scores == pytest.approx([log_evidence(model, X[:, found.columns[:m]], y) for m in range(4)])


@pytest.mark.parametrize("score", ["evidence", "leave-one-out"])
def test_a_planted_column_is_found_by_name(score):
    X, y = noise(100, 6, seed=0)
    X[:, 1] = y
    found = forward_selection("vote", pd.DataFrame(X, columns=list("abcdef")), y, score=score)
    assert (found.columns, found.luck) == (["b"], 1 / 40)
    assert "Chose 'b'" in str(found)


def test_a_majority_is_found_although_no_column_alone_beats_the_empty_set():
    X, _ = noise(400, 10, seed=0)
    found = forward_selection("vote", X, np.sign(X[:, :7].sum(axis=1)), shuffles=0)
    assert found.scores[1] < found.scores[0]
    assert set(found.columns) <= set(range(7))
    assert len(found.columns) >= 3


@pytest.mark.parametrize("score", ["evidence", "leave-one-out"])
def test_nothing_is_chosen_from_500_columns_of_noise(score):
    found = forward_selection("single-feature", *noise(20, 500, seed=0), score=score)
    assert found.path
    assert found.columns == []
    assert found.luck > 0.2


@pytest.mark.parametrize("seed", range(5))
def test_the_price_alone_stops_the_evidence_from_climbing_on_noise(seed):
    found = forward_selection("vote", *noise(100, 10, seed), shuffles=0)
    assert found.scores[-1] > found.scores[1]
    assert found.columns == []


@pytest.mark.parametrize("model", ["vote", "gaussian", "logistic"])
@pytest.mark.parametrize("score", ["evidence", "leave-one-out"])
def test_a_constant_column_is_not_chosen(model, score):
    assert forward_selection(model, np.ones((6, 1)), list("aaabbb"), score=score).columns == []


def test_a_group_of_features_is_one_column():
    X = np.random.default_rng(0).normal(size=(120, 4))
    found = forward_selection("quadratic", X, X[:, 0] * X[:, 3] > 0, groups=["pair", "b", "c", "pair"], shuffles=0)
    assert found.columns == ["pair"]


def test_the_price_counts_the_sets():
    assert [log_sets(10, size) for size in (0, 1, 2, 10)] == pytest.approx(np.log([1, 11, 56, 1024]))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"score": "aic"}, "no score"), ({"size": 4}, "3 columns"), ({"groups": [1]}, "1 names"), ({"shuffles": 5}, "19")],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(AsklessError, match=message):
        forward_selection("vote", *noise(10, 3, seed=0), **options)
