import threading
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from askless import AsklessError, Study
from askless.models import NeighborsClassifier
from askless.study.loop import view
from askless.study.pool import features
from askless.study.seeds import sample_except


class Spy:
    """Takes the first candidates, and keeps what it was shown."""

    def __init__(self):
        self.rounds = []

    def choose(self, round, count):
        self.rounds.append(round)
        return round.candidates[:count]


def test_asking_again_offers_the_open_questions_first(start):
    study = start()
    first = study.ask(3).index.tolist()
    assert study.ask(2).index.tolist() == first[:2]
    study.tell({first[1]: "bad"})
    assert study.ask(5).index.tolist()[:2] == [first[0], first[2]]
    assert set(study.open_rows()) == set(study.ask(5).index)


def test_askers_get_different_rows_until_a_lease_ends(start, loans, monkeypatch):
    study = start(loans.iloc[:6])
    mine, theirs = set(study.ask(3, asker="a", lease=60).index), set(study.ask(3, asker="b").index)
    assert not mine & theirs
    assert "6 held by another asker" in study.ask(1).attrs["note"]
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 50)
    study.ask(1, asker="a", lease=60)
    monkeypatch.setattr(time, "time", lambda: now + 100)
    assert study.ask(1).empty
    monkeypatch.setattr(time, "time", lambda: now + 200)
    late = mine.pop()
    study.tell({late: "bad"}, asker="a")
    assert study.history()["source"].tolist() == ["asked"]
    assert set(study.ask(6).index) == mine


@pytest.mark.parametrize("view_rows", [10, 10_000])
def test_copies_wait_while_other_rows_remain(start, monkeypatch, view_rows):
    monkeypatch.setattr(view, "VIEW_ROWS", view_rows)
    x = np.random.default_rng(0).permutation(np.r_[np.repeat([0.0, 1.5, 2.5], 300), -0.0, 3.5, 4.5, 5.5])
    study = start(pd.DataFrame({"x": x, "note": np.arange(len(x))}), ignore=["note"])
    study.tell({int(np.argmax(x == 0)): "good"}, skip=[int(np.argmax(x == 1.5))])
    assert sorted(study.ask(4)["x"]) == [2.5, 3.5, 4.5, 5.5]
    assert sorted(study.ask(3, asker="other")["x"]) == [0, 1.5, 2.5]
    assert study.ask(904, asker="last").index.nunique() == 904 - 2 - 4 - 3


@pytest.mark.parametrize(
    ("options", "view_rows"),
    [
        ({"model": "auto", "strategy": "value"}, 10_000),
        ({"model": "neighbors", "strategy": "least-confident"}, 10_000),
        ({"model": ExtraTreesClassifier(5), "strategy": "margin"}, 50),
    ],
)
def test_a_restart_changes_no_question_or_decision(start, loans, truth, tmp_path, monkeypatch, options, view_rows):
    monkeypatch.setattr(view, "VIEW_ROWS", view_rows)
    answer = lambda study, rows: study.tell(truth[rows.index]).told  # noqa: E731
    calls = [
        *[lambda study: answer(study, study.ask(12))] * 3,
        lambda study: study.skip(study.ask(4).index[:2]).skipped,
        lambda study: study.add(loans.iloc[200:]).tolist(),
        lambda study: study.tell({study.labels().index[0]: "bad", study.labels().index[1]: "good"}).told,
        lambda study: study.undo().told,
        lambda study: answer(study, study.audit(10)),
        lambda study: study.add_class("unsure"),
        lambda study: answer(study, study.ask(8)),
        lambda study: study.predict().to_dict(),
        lambda study: study.status().to_dict(),
    ]
    steady, path = start(loans.iloc[:200], seed=5, **options), tmp_path / "s.study"
    start(loans.iloc[:200], path, seed=5, **options).close()
    for call in calls:
        with Study.open(path, **options) as restarted:
            assert call(restarted) == call(steady)


def test_the_seed_matters(start):
    assert start(seed=1).ask().index.tolist() != start(seed=2).ask().index.tolist()


def test_a_large_pool_is_seen_through_a_fresh_sample_and_is_never_encoded_whole(start, monkeypatch):
    monkeypatch.setattr(view, "VIEW_ROWS", 100)
    table, spy = np.random.default_rng(0).normal(size=(50_000, 2)), Spy()
    study = start(table, strategy=spy, encoder=None)
    encoded, encode = [], features.Features._encode
    monkeypatch.setattr(
        features.Features, "_encode", lambda self, rows: encoded.append(len(rows)) or encode(self, rows)
    )
    study.tell({7: "good", 3: "bad"})
    pending = study.ask(2, asker="other").index
    study.ask(2)
    first, second = spy.rounds
    assert len(second.features) == 104
    assert np.array_equal(second.features[second.labelled], table[[7, 3]])
    assert np.array_equal(second.features[second.pending], table[sorted(pending)])
    assert len(np.intersect1d(first.features[:, 0], second.features[:, 0])) < 10
    assert sum(encoded) < 4_000


def test_features_are_the_same_whether_or_not_they_are_kept(start, oracle, monkeypatch):
    kept = start()
    kept.run(oracle, 30)
    monkeypatch.setattr(features, "_KEPT_CELLS", 0)
    monkeypatch.setattr(features, "_KEPT_ROWS", 0)
    anew = start()
    anew.run(oracle, 30)
    pd.testing.assert_frame_equal(anew.predict(), kept.predict())


def test_the_tracker_asks_what_refitting_would(start, oracle):
    class Refitted(NeighborsClassifier):
        track = property()

    tracked, refitted = (start(model=model(), strategy="least-confident") for model in (NeighborsClassifier, Refitted))
    for study in (tracked, refitted):
        study.run(oracle, 10)
        study.run(oracle, 30, batch=1)
    pd.testing.assert_series_equal(tracked.labels(), refitted.labels())


def test_samples_leave_out_the_taken_rows_and_are_uniform():
    rng, taken = np.random.default_rng(0), np.array([0, 3, 4, 9])
    assert sample_except(10, taken, 6, rng).tolist() == [1, 2, 5, 6, 7, 8]
    counts = np.bincount(np.concatenate([sample_except(10, taken, 2, rng) for _ in range(3000)]), minlength=10)
    assert not counts[taken].any()
    assert np.abs(np.delete(counts, taken) - 1000).max() < 100


def test_the_model_is_fitted_once_for_each_change(start, loans, truth):
    fits = []

    class Counting(LogisticRegression):
        def fit(self, X, y, unlabelled=None):
            fits.append((len(X), len(unlabelled)))
            return super().fit(X, y)

    study = start(model=Counting())
    fits.clear()  # of the trial on made-up labels
    study.tell(truth[:20])
    study.predict(loans)
    study.skip(study.ask().index[:2])
    study.set(price=1)
    study.note(loans.index[0], "seen")
    study.predict()
    study.tell(truth[20:21])
    study.ask(20)
    assert fits == [(20, 300), (21, 300)]


def test_a_label_does_not_wait_for_a_fit_and_its_row_is_not_offered(start, loans, truth):
    fitting, told = threading.Event(), threading.Event()

    class Slow(LogisticRegression):
        def fit(self, X, y):
            fitting.set()
            assert told.wait(60)
            return super().fit(X, y)

    told.set()  # for the trial on made-up labels
    study, batches = start(model=Slow(), strategy=Spy()), []
    fitting.clear()
    told.clear()
    study.tell(truth[-20:])
    asking = threading.Thread(target=lambda: batches.append(study.ask(3)))
    asking.start()
    assert fitting.wait(60)
    study.tell(truth[:1])
    assert study.status().labelled == 21
    told.set()
    asking.join()
    assert batches[0].index.tolist() == loans.index[1:4].tolist()


@pytest.mark.parametrize("picks", [[0, 0], [0], [0, 299], [0.0, 1.0], None])
def test_a_strategy_that_breaks_its_contract_is_named(start, loans, picks):
    class Broken:
        def choose(self, round, count):
            return picks

    study = start(strategy=Broken())
    study.tell({loans.index[299]: "good"})
    with pytest.raises(AsklessError, match="The strategy Broken"):
        study.ask(2)


@pytest.mark.parametrize("reply", [list, np.array, dict, lambda labels: labels[::-1], lambda s: pd.Series(list(s))])
def test_an_oracle_may_answer_in_order_or_by_id(start, truth, reply):
    study = start()
    assert study.run(lambda rows: reply(truth[rows.index]), budget=25) == 25
    assert study.labels().to_dict() == truth[study.labels().index].to_dict()


def test_a_budget_counts_this_calls_questions(start, loans, oracle):
    study = start(loans.iloc[:30])
    assert study.run(lambda rows: None, budget=2, batch=1) == 0
    assert study.run(lambda rows: "good", budget=3, batch=1) == 3
    assert study.run(oracle, budget=0) == 0
    with pytest.raises(AsklessError, match="1 label for 10 rows"):
        study.run(lambda rows: ["good"], budget=10)
    assert study.run(oracle, budget=100) == 25
    assert len(study.skipped()) == 2


@pytest.mark.parametrize("count", [0, -1, 2.5, "3"])
def test_a_count_must_be_a_positive_whole_number(start, count):
    with pytest.raises(AsklessError, match="whole number"):
        start().ask(count)


@pytest.mark.parametrize(("gap", "in_view"), [(0, 100), (40, 800)])
def test_the_sample_grows_while_it_holds_few_doubtful_rows(start, monkeypatch, gap, in_view):
    monkeypatch.setattr(view, "VIEW_ROWS", 100)
    classes, spy = np.arange(5000) % 2, Spy()
    table = np.random.default_rng(0).normal(size=(5000, 1)) + gap * classes[:, None]
    study = start(table, strategy=spy, classes=[0, 1], model="logistic")
    study.tell(dict(enumerate(classes[:60])))
    study.run(lambda rows: classes[rows.index], budget=20)
    assert [len(round.candidates) for round in spy.rounds] == [100, in_view]


@pytest.mark.parametrize(("strategy", "view_rows"), [("random", 10_000), ("random", 50), ("margin", 10_000)])
def test_a_random_question_keeps_its_chance_of_being_drawn(start, truth, monkeypatch, strategy, view_rows):
    monkeypatch.setattr(view, "VIEW_ROWS", view_rows)
    study = start(strategy=strategy)
    study.tell(truth[:100])
    study.ask(10)
    study.ask(19, asker="other")
    with study._workspace.store.reading() as state:
        chances = [question.chance for question in state.asked()]
    assert chances == ([10 / 200] * 10 + [19 / 190] * 19 if strategy == "random" else [None] * 29)
