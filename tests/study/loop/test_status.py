"""Probabilities and advice as a user meets them, under the default model and strategy."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, make_blobs
from sklearn.pipeline import make_pipeline

from askless import Costs, Study
from askless.models import AutoClassifier, registry


def labelled(X, y, budget, path=None, **options):
    y = np.asarray(y)
    study = Study.create(path, X, **{"classes": sorted(set(y.tolist()))} | options)
    study.run(lambda rows: y[rows.index], budget)
    return study


def implied_and_true_error(study, y):
    decided = study.predict().query("source == 'predicted'")
    return decided["expected_cost"].mean(), np.mean(decided["label"] != y[decided.index])


def separable(rows=1500):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    y = (X[:, 0] > 0).astype(int)
    X[:, 0] += 4 * y
    return X, y


def test_on_random_labels_the_error_is_a_half_and_nothing_is_being_learnt():
    errors, reasons = [], []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(1000, 8)), rng.integers(2, size=1000)
        study = labelled(X, y, 150, seed=seed)
        errors.append(implied_and_true_error(study, y)[0])
        reasons.append(study.advice().reason)
    assert np.median(errors) > 0.45
    assert sum("nothing is being learnt" in reason for reason in reasons) >= 4


def test_on_imported_random_labels_the_error_is_about_a_half():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 8)), rng.integers(2, size=1000)
    study = Study.create(None, X, classes=[0, 1])
    study.tell(dict(enumerate(y[:150].tolist())))
    assert implied_and_true_error(study, y)[0] > 0.42


def test_a_model_with_skill_is_checked_only_a_few_times():
    study = labelled(*separable(), 200)
    with study._workspace.store.reading() as state:
        assert sum(question.purpose == "check" for question in state.answered.values()) <= 10


@pytest.mark.parametrize(("budget", "most_doubt"), [(60, 0.3), (200, 0.1)])
def test_the_probabilities_hold_with_150_classes(budget, most_doubt):
    X, y = make_blobs(2000, n_features=10, centers=150, cluster_std=2.5, random_state=0)
    study = Study.create(None, X, classes=range(150))
    study.run(lambda rows: y[rows.index], budget, batch=budget // 4)
    implied, true = implied_and_true_error(study, y)
    assert true - 0.05 < implied < true + most_doubt  # With one label of most classes, it errs toward doubt.
    decided = study.predict().query("source == 'predicted' and expected_cost <= 0.01")
    assert np.sum(decided["label"] != y[decided.index]) <= 0.02 * len(decided)


@pytest.mark.parametrize("model", [AutoClassifier(), make_pipeline(AutoClassifier())])
def test_the_default_model_is_calibrated_however_it_is_passed(model):
    X, y = np.random.default_rng(0).normal(size=(400, 4)), np.arange(400) % 2
    pd.testing.assert_frame_equal(labelled(X, y, 70, model=model).predict(), labelled(X, y, 70).predict())


def test_a_dear_class_not_yet_seen_has_a_cost_and_is_named():
    X = np.random.default_rng(0).normal(size=(2000, 3))
    study = labelled(X, ["fine"] * 2000, 50, classes=["fine", "fraud"], costs=Costs.miss({"fraud": 100}))
    decided = study.predict().query("source == 'predicted'")
    assert set(decided["label"]) == {"fine"}
    assert 1500 < decided["expected_cost"].sum() < 3000  # as if 1% were fraud
    advice = study.advice()
    assert not advice.stop
    assert "No row has been labelled 'fraud' yet" in advice.reason
    assert advice.missed == {"fraud": pytest.approx(decided["p_fraud"].sum())}


@pytest.mark.parametrize(("cost", "stop"), [(1, True), (1000, False)])
def test_a_third_class_not_yet_seen_holds_up_the_stop_only_if_it_is_dear(cost, stop):
    advice = labelled(*separable(), 100, classes=[0, 1, 2], costs=Costs.miss({2: cost})).advice()
    assert advice.stop is stop
    assert "labelled '2' yet" in advice.reason


CHANGES = {
    "rows": lambda study: study.add(np.random.default_rng(1).normal(9, 1, size=(500, 3))),
    "columns": lambda study: study.set(ignore=[study.columns[0].name]),
    "costs": lambda study: study.set_costs(Costs.miss({1: 50})),
    "classes": lambda study: study.add_class(2),
    "volunteered": lambda study: study.tell({study.predict().query("source == 'predicted'").index[0]: 1}),
    "corrected": lambda study: study.tell(1 - study.labels().iloc[:5]),
    "undone": lambda study: study.undo(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_moves_the_model_voids_the_advice(change):
    study = labelled(*separable(), 70)
    assert study.advice().stop
    CHANGES[change](study)
    advice = study.advice(price=1e9)
    assert (advice.stop, advice.gain) == (False, None)
    assert "changed" in advice.reason


def test_one_round_renews_the_advice_after_a_correction_and_a_rename_leaves_it():
    X, y = separable()
    study = labelled(X, y, 70)
    gain = study.advice().gain
    study.rename_class(0, "low")
    assert study.advice().gain == gain
    study.tell({study.predict().query("source == 'predicted' and label == 1").index[0]: 1})
    study.ask(1)
    assert study.advice().stop


def test_another_version_of_the_model_voids_the_advice(tmp_path, monkeypatch):
    labelled(*separable(), 70, path=tmp_path / "s.study").close()
    with Study.open(tmp_path / "s.study") as study:
        assert study.advice().stop
    monkeypatch.setitem(registry.MODELS, "auto", registry.BuiltIn("AutoClassifier", version=99))
    with Study.open(tmp_path / "s.study") as study:
        assert study.advice().gain is None


def with_a_rare_class(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2500, 4))
    y = np.where(X[:, 0] + rng.normal(0, 0.7, 2500) > 2.4, "include", "exclude")
    return labelled(X, y, 150), y


def test_the_count_of_a_rare_class_that_is_missed_is_typically_within_three_times_the_truth():
    ratios = []
    for study, y in map(with_a_rare_class, range(5)):
        missed = np.sum((y == "include") & (study.predict()["label"] != "include"))
        ratios.append(study.advice().missed["include"] / missed)
    assert 1 / 3 < np.median(ratios) < 3, ratios


def test_it_does_not_stop_while_labels_turn_up_a_rare_class():
    study, y = with_a_rare_class(0)
    advice = study.advice()
    assert advice.gain < 0.005 * 2350  # too little, by the mistakes alone
    assert not advice.stop
    assert "may still turn up more of 'include'" in advice.reason
    while not study.advice().stop:
        study.run(lambda rows: y[rows.index], 50, batch=50)
    assert np.sum(y[study.ask(50).index] == "include") <= 2


def test_it_stops_when_only_copies_of_labelled_rows_are_left():
    rng = np.random.default_rng(0)
    X = np.tile(rng.normal(size=(100, 5)), (20, 1))
    y = np.tile(X[:100, 0] + rng.normal(size=100) > 0, 20).astype(int)
    study = labelled(X, y, 90)
    assert not study.advice().stop
    study.run(lambda rows: y[rows.index], 10)
    assert study.advice().reason == "Stop: every row that is left is a copy of a labelled one."
    imported = Study.create(None, X, classes=[0, 1])
    imported.tell(dict(enumerate(y[:100].tolist())))
    assert imported.advice().reason == study.advice().reason


def test_the_gain_is_one_that_the_mistakes_left_can_bear():
    X, y = load_breast_cancer(return_X_y=True)
    y = np.array(["malignant", "benign"])[y]
    studies = [labelled(X, y, 60, seed=seed) for seed in range(5)]
    gains = np.array([study.advice().gain for study in studies])
    mistakes = np.array([np.sum(study.predict()["label"] != y) for study in studies])
    assert round(gains[0]) <= mistakes[0]  # the default seed
    assert gains.sum() <= mistakes.sum()
    assert (gains < [study.predict()["expected_cost"].sum() / 2 for study in studies]).all()


def test_an_audit_that_contradicts_the_model_ends_the_stop():
    X, y = separable()
    study = labelled(X, y, 70)
    assert study.advice().stop
    rows = study.audit(60).index
    study.tell(pd.Series(y[rows] ^ (np.arange(60) % 3 == 0), rows))
    assert not study.advice().stop
    assert study.status().advice.gain == pytest.approx(50 * study.quality().low)


def test_an_unseen_class_is_named_without_a_count_where_no_question_bears_on_it():
    X, y = separable()
    imported = Study.create(None, X, classes=[0, 1, "fraud"])
    imported.tell(dict(enumerate(y[:100].tolist())))
    grown = labelled(X, y, 70, classes=[0, 1, "fraud"])
    assert "fraud" in grown.advice().missed
    grown.add(X + 20)
    for advice in (imported.advice(), grown.advice()):
        assert "labelled 'fraud' yet" in advice.reason
        assert not advice.missed


def test_a_dear_rare_class_does_not_take_the_table():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.01).astype(int)
    X = rng.normal(size=(3000, 4)) + 1.8 * y[:, None]
    study = labelled(X, y, 0, costs=Costs.miss({1: 100}))
    study.tell({int(np.argmax(y)): 1, int(np.argmin(y)): 0})
    study.run(lambda rows: y[rows.index], 200, batch=25)
    decided = study.predict()["label"]
    assert decided.mean() < 0.15
    assert decided[y == 1].mean() > 0.85


def test_empty_rows_are_not_taken_for_copies_that_need_no_label():
    X, y = separable(120)
    X[80:] = np.nan
    assert "copy" not in labelled(X, y, 90).advice().reason


@pytest.mark.parametrize("seed", range(4))
def test_finding_more_of_a_rare_class_than_expected_does_not_give_it_every_row(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(2000) < 0.05
    X = rng.normal(size=(2000, 40)) + np.outer(y, [4] * 3 + [0] * 37)
    study = Study.create(None, X, classes=[False, True], costs=Costs.miss({True: 5}), seed=seed)
    for _ in range(12):
        study.run(lambda rows: y[rows.index], 10, batch=10)
        if study.labels().sum() >= 5:
            assert study.predict()["label"].mean() < 0.5
