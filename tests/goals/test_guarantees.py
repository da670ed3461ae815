"""Accuracy, Route and Count through a study: their claims hold whatever the model believes, and whatever users do."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from askless import AsklessError, Costs, Study
from askless.goals import Accuracy, Count, LowestCost, Route

GOALS = [Accuracy(0.95), Route(0.9), Count(0.05)]
each_goal = pytest.mark.parametrize("goal", GOALS, ids=lambda goal: goal.name)


class Sure(ClassifierMixin, BaseEstimator):
    """Decides by the sign of the first column, and is all but certain of every row."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        doubt = 1e-3 / (1 + np.abs(X[:, 0]))
        return np.where(X[:, :1] > 0, np.c_[doubt, 1 - doubt], np.c_[1 - doubt, doubt])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def table(rows=1000, seed=0, noise=0.0, hidden=0.0):
    """The class is the sign of x, but for `noise` anywhere and a `hidden` group among the rows furthest from 0."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["x", "z"])
    flipped = (rng.random(rows) < noise) | ((frame["x"].abs() > 1.28) & (rng.random(rows) < 5 * hidden))
    return frame, pd.Series(np.where((frame["x"] > 0) ^ flipped, "b", "a"))


def start(frame, goal, path=None, **options):
    return Study.create(
        path, frame, classes=["a", "b"], goal=goal, **{"model": "logistic", "strategy": "margin"} | options
    )


def run(study, truth, budget=10_000, batch=25):
    return study.run(lambda rows: truth[rows.index], budget, batch)


def holds(study, truth):
    """Whether what the study has shown so far is true."""
    outcome = study.outcome()
    if outcome.name == "count":
        return all(low <= np.mean(truth == name) <= high for name, (_, low, high) in outcome.figures.items())
    decisions = study.predict()
    decided = decisions if outcome.name == "accuracy" else decisions.query("source == 'predicted'")
    return not len(decided) or np.mean(decided["label"] == truth[decided.index]) >= outcome.accuracy.low


@each_goal
def test_the_default_model_reaches_each_goal_with_few_labels(goal):
    frame, truth = table()
    study = start(frame, goal, model="auto", strategy="value")
    assert not study.outcome().reached
    assert run(study, truth) < 300
    outcome = study.outcome()
    assert (outcome.reached, outcome.labels_needed, study.advice().stop) == (True, 0, True)
    assert holds(study, truth)
    assert "95% confidence" in outcome.statement
    assert "arXiv" in outcome.statement
    assert run(study, truth) == 0


@each_goal
@pytest.mark.parametrize("fault", [{"noise": 0.12}, {"hidden": 0.12}], ids=["confidently wrong", "hidden subgroup"])
def test_a_model_that_is_sure_and_wrong_does_not_make_the_claim_wrong(goal, fault):
    failures = 0
    for seed in range(10):
        frame, truth = table(600, seed, **fault)
        study = start(frame, goal, model=Sure(), encoder=None, seed=seed)
        looks = [holds(study, truth) for _ in range(6) if run(study, truth, 70, 70)]
        failures += not all(looks)
    assert failures <= 1


def test_accuracy_fails_no_more_often_than_its_confidence_allows():
    """The model is just short of the level, and the confidence so low that a wrong bound would show."""
    failures = []
    for seed in range(120):
        frame, truth = table(3000, seed, noise=0.11)
        study = start(frame, Accuracy(0.9, confidence=0.6), model=Sure(), encoder=None, seed=seed)
        run(study, truth, 260, 65)
        failures.append(not holds(study, truth))
    assert 0.1 < np.mean(failures) <= 0.45  # A first check may fail in 32% of runs, give or take 4 points here.


@each_goal
def test_skipping_the_mistakes_does_not_hide_them(goal):
    frame, truth = table(noise=0.2)
    plain = np.where(frame["x"] > 0, "b", "a")
    study = start(frame, goal, model=Sure(), encoder=None)
    run(study, truth.where(truth == plain), 600, 50)
    outcome = study.outcome()
    assert not outcome.reached
    assert holds(study, truth)
    assert goal.name == "route" or (outcome.out_of_reach and "Skipped rows" in outcome.summary)
    study.tell(truth[study.skipped()])
    assert holds(study, truth)


@each_goal
@pytest.mark.parametrize("noise", [0, 0.15], ids=["true copies", "equal by chance"])
def test_copies(goal, noise):
    frame, truth = table(150)
    frame, truth = (pd.concat([part] * 6, ignore_index=True) for part in (frame, truth))
    truth = truth.mask(np.random.default_rng(0).random(900) < noise, "a")
    study = start(frame, goal)
    run(study, truth, batch=50)
    assert holds(study, truth)
    assert noise or (study.outcome().reached and len(study.labels()) < 400)


@each_goal
def test_added_rows_withdraw_the_claim_until_it_is_shown_again(goal):
    frame, truth = table()
    study = start(frame, goal)
    run(study, truth)
    more, more_truth = table(400, seed=1)
    study.add(more.assign(z=more["z"] + 2).set_axis(range(1000, 1400)))
    truth = pd.concat([truth, more_truth.replace({"b": "a"})], ignore_index=True)
    assert not study.outcome().reached
    assert holds(study, truth)
    run(study, truth, batch=50)
    assert holds(study, truth)


def test_count_keeps_its_draws_when_a_few_rows_or_a_class_are_added():
    frame, truth = table()
    study = start(frame, Count(0.05))
    run(study, truth)
    before = study.shares()
    study.add(table(5, seed=1)[0].set_axis(range(1000, 1005)))
    study.add_class("c")
    assert np.allclose(study.shares()[:2], before, atol=0.015)
    assert study.shares().loc["c", "high"] < 0.08


@each_goal
def test_corrected_labels_change_the_claim_and_undo_brings_it_back(goal):
    frame, truth = table()
    study = start(frame, goal)
    run(study, truth)
    before = study.outcome()
    study.tell(dict.fromkeys(study.labels().index[-60:], "a"))
    assert study.outcome().figures != before.figures
    assert goal.name == "count" or not study.outcome().reached
    study.undo()
    assert study.outcome() == before


def test_a_change_of_goal_keeps_the_labels_and_what_was_shown():
    frame, truth = table()
    study = start(frame, LowestCost())
    run(study, truth, 100)
    for goal in GOALS:
        study.set(goal=goal)
        run(study, truth)
        assert study.outcome().reached
        assert holds(study, truth)
    study.set(goal=Accuracy(0.94))
    assert study.outcome().reached
    study.set(goal=Accuracy(0.995))
    assert (study.outcome().reached, study.outcome().labels_needed) == (False, None)
    study.set(goal=LowestCost())
    assert "referred" not in set(study.predict()["source"])


@each_goal
def test_a_study_that_is_reopened_at_every_step_goes_the_same_way(goal, tmp_path):
    frame, truth = table(noise=0.02)
    kept_open = start(frame, goal)
    start(frame, goal, tmp_path / "s.study").close()
    while run(kept_open, truth, 40, 40):
        with Study.open(tmp_path / "s.study") as reopened:
            run(reopened, truth, 40, 40)
    with Study.open(tmp_path / "s.study") as reopened:
        assert reopened.outcome() == kept_open.outcome()
        pd.testing.assert_frame_equal(reopened.predict(), kept_open.predict())


@each_goal
@pytest.mark.parametrize("rows", [2, 7, 30])
def test_a_tiny_table_comes_to_an_end(goal, rows):
    frame, truth = table(rows)
    study = start(frame, goal)
    run(study, truth, batch=3)
    assert study.advice().stop
    assert study.outcome().dead_end if goal.refers else holds(study, truth)


def test_accuracy_counts_mistakes_whatever_they_cost():
    frame, truth = table()
    study = start(frame, Accuracy(0.95), costs=Costs.miss({"b": 1000}))
    run(study, truth)
    assert np.mean(study.predict()["label"] == truth) >= 0.95


def test_accuracy_needs_no_second_class():
    frame, _ = table()
    study = start(frame, Accuracy(0.95))
    assert run(study, pd.Series("a", frame.index)) < 300
    assert study.outcome().reached


def test_an_accuracy_that_takes_nearly_every_row_is_called_so_early():
    frame, truth = table(2000, noise=0.4)
    study = start(frame, Accuracy(0.98), model="auto", strategy="value")
    run(study, truth, 150)
    outcome = study.outcome()
    assert (outcome.out_of_reach, study.advice().stop) == (True, False)
    assert "nearly everything" in outcome.summary


@pytest.mark.parametrize("classes", [["a", "b"], [0, 1], [False, True]])
def test_route_refers_the_same_rows_of_a_new_table_in_every_way(classes):
    def noisy(rows, seed):
        frame, _ = table(rows, seed)
        is_second = frame["x"] + np.random.default_rng(seed + 9).normal(0, 0.6, rows) > 0
        return frame, pd.Series(np.array(classes)[is_second.to_numpy(int)])

    frame, truth = noisy(3000, 0)
    study = Study.create(None, frame, classes=classes, goal=Route(0.93), model="logistic", strategy="margin")
    run(study, truth, 50)
    assert set(study.predict()["source"]) == {"told", "referred"}
    run(study, truth)
    new, new_truth = noisy(4000, 1)
    decisions = study.predict(new)
    referred = decisions["source"] == "referred"
    assert study.outcome().referred.low - 0.02 < referred.mean() < study.outcome().referred.high + 0.02 < 0.8
    assert decisions["label"].isna().equals(referred)
    assert np.mean(decisions["label"][~referred] == new_truth[~referred]) >= 0.93
    by_classifier = pickle.loads(pickle.dumps(study.classifier())).predict(new)
    assert by_classifier.tolist() == decisions["label"].astype(object).where(~referred, None).tolist()


def test_route_checks_a_model_on_a_table_that_is_all_labelled():
    frame, truth = table()
    study = start(frame.assign(y=truth), Route(0.95), label="y")
    assert "Ask once more" in study.outcome().summary
    assert study.ask().empty
    assert study.outcome().reached
    assert np.mean(study.predict(table(seed=1)[0])["source"] == "predicted") > 0.9


def test_a_drawn_row_is_asked_until_it_is_answered():
    frame, truth = table()
    study = start(frame, Count())
    dropped = study.ask(4, asker="tab", lease=0).index
    assert study.ask(6, asker="file").index[:4].equals(dropped)
    run(study, truth, 50)
    assert "questions on 6 rows count as the worst case" in study.outcome().summary


def test_shares_say_what_to_do_without_draws():
    frame, truth = table()
    study = start(frame, LowestCost())
    run(study, truth, 25)
    with pytest.raises(AsklessError, match="drawn at random"):
        study.shares()


@each_goal
def test_a_pool_that_is_seen_through_samples(goal, tmp_path):
    frame, truth = table(60_000, noise=0.01)
    frame.to_parquet(tmp_path / "pool.parquet")
    study = start(tmp_path / "pool.parquet", goal)
    assert run(study, truth, batch=50) < 1500
    assert study.outcome().reached
    assert holds(study, truth)
