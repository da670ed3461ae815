import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from askless import AsklessError, Costs
from askless.models import AutoClassifier, LogisticClassifier


class Mine(AutoClassifier):
    pass


@pytest.mark.parametrize("model", [AutoClassifier(), Mine(), make_pipeline("passthrough", make_pipeline(Mine()))])
def test_the_default_model_is_the_same_however_it_is_passed(start, oracle, model):
    by_name, by_object = (start(model=choice, strategy="value") for choice in ("auto", model))
    for study in (by_name, by_object):
        study.run(oracle, 40)
    pd.testing.assert_frame_equal(by_object.predict(), by_name.predict())
    pd.testing.assert_frame_equal(by_object.doubts(), by_name.doubts())
    assert by_object.overview().column_weights == by_name.overview().column_weights
    assert by_object.overview().member_weights == by_name.overview().member_weights


@pytest.mark.parametrize(("step", "keeps_features"), [(StandardScaler(), True), (PCA(3), False)])
def test_a_pipeline_transforms_the_pool_too_and_gets_groups_only_where_they_fit(start, truth, step, keeps_features):
    class Watched(AutoClassifier):
        def fit(self, X, y, unlabelled=None):
            self.shapes_ = X.shape, unlabelled.shape
            return super().fit(X, y, unlabelled)

    study = start(model=make_pipeline(step, Watched()))
    study.tell(truth[:60])
    final, width = study.classifier().model_[-1], 4 if keeps_features else 3
    assert final.shapes_ == ((60, width), (300, width))
    assert (final.groups is not None) == (study.overview().column_weights is not None) == keeps_features
    assert (study.predict()["label"] == truth).mean() > 0.75


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (SVC(decision_function_shape="ovo"), 3),
        (make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo")), 5),
        (GridSearchCV(SVC(), {"decision_function_shape": ["ovo"]}, cv=2), 3),
        (SVC(probability=True, random_state=0, class_weight={0: 5}), 3),
        (TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2, random_state=0), 2),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.1), 2),
        (KNeighborsClassifier(2), 3),
    ],
)
def test_under_equal_costs_a_model_keeps_its_own_decisions(start, model, classes):
    X, y = make_blobs(400, centers=classes, cluster_std=3, random_state=0)
    study = start(X, classes=list(range(classes))[::-1], model=model, encoder=None)
    study.tell(dict(enumerate(y[:100].tolist())))
    own = clone(model).fit(X[:100], y[:100]).predict(X[100:]).tolist()
    decided = study.predict()[100:]
    assert decided["label"].tolist() == own
    assert study.predict(X[100:])["label"].tolist() == study.classifier().predict(X[100:]).tolist() == own
    assert np.allclose(decided["expected_cost"], [1 - row[f"p_{row['label']}"] for _, row in decided.iterrows()])


def test_unequal_costs_overrule_a_models_threshold(start, truth):
    costs = Costs.miss({"bad": 5})
    study = start(model=FixedThresholdClassifier(LogisticRegression(), threshold=0.01), costs=costs)
    study.tell(truth[:60])
    decided = study.predict()[60:]
    assert decided["label"].tolist() == costs.decide(decided[["p_good", "p_bad"]].to_numpy(), study.classes).tolist()


class FailsOnOneRow(DummyClassifier):
    def fit(self, X, y):
        if (X == 777).any():
            raise ValueError("777 is too large")
        return super().fit(X, y)


def test_a_failure_that_labels_would_not_cure_does_not_blame_them(start):
    study = start(np.arange(5000.0)[:, None], model=FailsOnOneRow(), encoder=None)
    study.tell({777: "good", 1: "bad"})
    for call in (study.predict, study.ask, study.doubts):
        with pytest.raises(AsklessError, match="could not be fitted on 2 labels") as raised:
            call()
        assert "more labels" not in str(raised.value)


def test_a_built_in_models_failure_does_not_blame_the_labels(start, truth, monkeypatch):
    def broken(*_):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(LogisticClassifier, "fit_codes", broken)
    study = start()
    study.tell(truth[:30])
    with pytest.raises(AsklessError, match=r"Ran out of input\.$"):
        study.predict()


def test_a_model_too_large_for_its_own_leave_one_out_still_finds_a_slip(start):
    X, y = make_blobs(240, n_features=160, centers=40, random_state=0)
    study = start(X, classes=list(range(40)))
    study.tell(dict(enumerate(y.tolist())) | {0: int(y[0] + 1) % 40})
    with pytest.raises(AsklessError, match="weights"):
        study.classifier().model_.leave_one_out()
    assert study.doubts().index[0] == 0


@pytest.mark.parametrize("model", ["auto", make_pipeline(StandardScaler(), AutoClassifier())])
def test_questions_follow_a_rare_class_and_not_the_rows_that_are_merely_remote(start, model):
    rng = np.random.default_rng(0)
    common, rare, remote = rng.normal(size=(900, 2)), rng.normal((6, 0), 1, (12, 2)), rng.normal(-30, 1, (900, 2))
    study = start(np.vstack([common, rare, remote]), classes=[0, 1], model=model, strategy="margin")
    study.tell(pd.Series([0] * 60 + [1] * 2, [*range(60), 900, 901]))
    assert study.predict()["p_1"][912:].median() > 0.3
    assert study.ask(10).index.max() < 912


def test_questions_are_chosen_by_probabilities_without_floors(start):
    seen = []

    class Spy:
        def choose(self, round, count):
            seen.append(round.probabilities)
            return round.candidates[:count]

    X, y = make_blobs(300, centers=2, random_state=0)
    study = start(X, classes=[0, 1], model="auto", strategy=Spy())
    study.tell(pd.Series(y[:60]))
    study.ask(1)
    assert seen[0].min() < study.predict().filter(like="p_")[60:].min(axis=None) / 2
