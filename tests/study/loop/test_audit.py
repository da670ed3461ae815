"""An audit freezes the decisions that it measures."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Costs, Study
from askless.models import registry
from askless.quality.sampling import FLOOR


@pytest.fixture
def study(start_each, loans, oracle):
    study = start_each(loans[:250])
    study.run(oracle, 30)
    return study


def unlabelled(study):
    return study.predict().query("source == 'predicted'").index.difference(study.open_rows())


def test_an_audit_of_every_row_finds_the_true_error(study, truth):
    decided = study.predict().query("source == 'predicted'")["label"]
    rows = study.audit(1000)
    assert (set(rows.index), study.quality()) == (set(decided.index), None)
    assert "Only 220 rows" in rows.attrs["note"]
    study.tell(truth[rows.index])
    assert study.quality().error == pytest.approx((decided != truth[decided.index]).mean())
    assert set(study.history()["source"][30:]) == {"audit"}
    assert study.audit().empty


def test_answers_do_not_train_until_something_else_changes(study, loans, truth):
    other = loans[250:]
    frozen, rows = study.predict(other), study.audit(40).index
    study.tell(truth[rows])
    study.tell({rows[0]: "bad", rows[1]: "good"})
    study.skip(study.ask(2).index)
    study.set(price=3, costs=Costs.miss({"bad": 1}))
    pd.testing.assert_frame_equal(study.predict(other), frozen)
    assert not study.quality().stale
    assert set(study.predict()["source"][rows]) == {"told"}
    study.set_costs(Costs.miss({"bad": 2}))
    assert not study.predict(other)["p_bad"].equals(frozen["p_bad"])


@pytest.mark.parametrize(
    "change",
    [
        lambda study, loans: study.tell({unlabelled(study)[0]: "bad"}),
        lambda study, loans: study.tell(study.labels()[:1].map({"good": "bad", "bad": "good"})),
        lambda study, loans: [study.undo(), study.undo()],
        lambda study, loans: study.add(loans[250:]),
        lambda study, loans: study.add_class("unsure"),
        lambda study, loans: study.withdraw_audit(),
        lambda study, loans: study.set_costs(Costs.miss({"bad": 2})),
        lambda study, loans: study.set(ignore=["region"]),
    ],
    ids=["label", "correction", "undo", "rows", "class", "withdrawn", "costs", "columns"],
)
def test_what_makes_it_stale(study, loans, truth, change):
    rows = study.audit(40).index
    study.tell(truth[rows[:20]], asker="auditor")
    study.tell(truth[rows[20:21]])
    study.tell(truth[rows[21:]], asker="auditor")
    change(study, loans)
    assert study.quality().stale
    assert study.status().audit.stale


def test_undoing_a_stray_label_brings_the_audit_back(study, loans, truth):
    frozen = study.predict(loans[250:])
    study.tell(truth[study.audit(40).index])
    before = study.quality()
    study.tell({unlabelled(study)[0]: "bad"})
    study.predict()
    study.undo()
    assert study.quality() == before
    pd.testing.assert_frame_equal(study.predict(loans[250:]), frozen)


def test_audits_add_up_only_on_the_same_decisions(study, truth):
    study.tell(truth[study.audit(30).index])
    first = study.quality()
    study.tell(truth[study.audit(60).index])
    second = study.quality()
    assert second.answered == 90
    assert second.high - second.low < first.high - first.low
    study.tell(truth[study.ask(1).index])
    rows = study.audit(20).index
    assert (study.quality().answered, study.quality().stale) == (90, True)
    study.tell(truth[rows])
    assert (study.quality().answered, study.quality().stale, study.quality().rows) == (20, False, 129)


def test_unanswered_rows_widen_the_interval(study, truth):
    rows = study.audit(40).index
    study.tell(truth[rows[:30]], skip=rows[30:35])
    partial = study.quality()
    assert (partial.answered, partial.unanswered) == (30, 10)
    assert study.audit(7).index[:5].tolist() == rows[35:].tolist()
    study.tell(truth[[*rows[30:], *study.open_rows()]])
    assert study.quality().unanswered == 0
    assert study.quality().high < partial.high


def test_ask_never_returns_an_open_audit_row(study, truth):
    held = study.ask(100).index
    rows = study.audit(60).index
    assert len(held.intersection(rows))
    study.tell(truth[rows[:1]])
    study.undo()
    everything = study.ask(1000)
    assert (len(everything), len(everything.index.intersection(rows))) == (220 - 60, 0)
    assert "60 waiting for an audit's answers" in everything.attrs["note"]


def test_a_skipped_question_that_the_audit_then_draws_stays_the_audits(study):
    study.audit(5)
    study.skip(study.ask(100).index)
    study.audit(1000)
    study.undo()
    assert (study.status().audit.open, len(study.open_rows())) == (220, 220)
    assert study.ask().empty


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_a_live_audit_measures_the_decisions_that_it_froze(start, loans, truth, seed):
    table, rng = loans[:80], np.random.default_rng(seed)
    study = start(table, seed=seed)
    study.tell(truth[:10], asker="import")
    study.audit(4)
    other = loans[80:]
    frozen, live_steps = study.predict(other), 0
    calls = [
        lambda: study.skip(study.ask(3).index[:2]),
        lambda: study.tell(truth[study.ask(1).index]),
        lambda: study.tell(truth[study.audit(2, draw=False).index]),
        lambda: study.skip(study.audit(1, draw=False).index),
        lambda: [study.skip(study.ask(1).index), study.undo()],
        lambda: study.undo() if len(study.labels()) > 10 else None,
        lambda: study.audit(5),
    ]
    for call in rng.choice(calls, 50):
        planning = call is calls[-1] and study.status().audit.stale
        before = study.predict(other) if planning else frozen
        call()
        frozen = before
        assert study.ask(4).index.intersection(study.audit(80, draw=False).index).empty
        if not study.status().audit.stale:
            live_steps += 1
            assert study.predict(other).equals(frozen)
    assert 10 < live_steps < 50


def test_no_error_is_shown_before_an_audit(study):
    status = study.status()
    assert (study.quality(), status.quality, status.to_dict()["quality"]) == (None, None, None)
    assert "not measured" in study._repr_html_()


def test_rows_skipped_before_they_are_drawn_count_as_unanswered(study, truth):
    study.tell(truth[study.audit(10).index])
    rest = unlabelled(study)
    study.skip(rest[5:])
    rows = study.audit(5).index
    assert set(rows) == set(rest[:5])
    study.tell(truth[rows])
    assert study.quality().answered == 15
    assert study.quality().unanswered > 50


def test_tabs_share_an_audit_begun_elsewhere(study):
    rows = set(study.audit(10).index)
    first, second = (set(study.audit(6, asker=tab, lease=60, draw=False).index) for tab in "ab")
    assert (len(first), first | second, first & second) == (6, rows, set())
    study.audit(6, asker="a", lease=0, draw=False)
    assert set(study.audit(20, asker="b", lease=60, draw=False).index) == rows
    assert study.status().audit.drawn == 10


def test_there_is_nothing_to_audit_without_labels(start):
    with pytest.raises(AsklessError, match="no labels"):
        start().audit()


@pytest.mark.parametrize("end", [lambda study: study.withdraw_audit(), lambda study: study.set(ignore=["region"])])
def test_an_audit_that_is_over_gives_its_rows_back_and_keeps_its_figure(study, loans, truth, end):
    rows = study.audit(40, asker="tab", lease=600).index
    study.tell(truth[rows[:10]])
    frozen, figure = study.predict(loans[250:]), study.quality()
    end(study)
    assert (study.open_rows().empty, study.audit(draw=False).empty) == (True, True)
    assert not study.predict(loans[250:]).equals(frozen)
    asked = study.ask(1000).index
    assert (len(asked), set(rows[10:]) <= set(asked)) == (210, True)
    study.tell(truth[rows[10:]])
    progress, now = study.audit_progress(), study.quality()
    assert (progress.drawn, progress.answered, progress.open, progress.stale) == (40, 10, 0, True)
    assert (now.low, now.high, now.answered, now.stale) == (figure.low, figure.high, 10, True)


def test_a_file_of_audit_rows_still_counts_after_the_audit_went_stale(study, truth):
    rows = study.audit(20).index
    study.tell({unlabelled(study)[0]: "bad"})
    study.tell(truth[rows])
    assert (study.quality().answered, study.quality().stale) == (20, True)


def test_an_audit_is_resumed_where_it_was_left_and_withdrawn_once(study, truth):
    with pytest.raises(AsklessError, match="no audit to withdraw"):
        study.withdraw_audit()
    rows = study.audit(20).index
    study.tell(truth[rows[:5]])
    study.ask(3)
    assert study.audit(100, asker="later", draw=False).index.tolist() == rows[5:].tolist()
    assert (study.quality().under_way, study.audit_progress().withdrawn) == (True, False)
    study.withdraw_audit()
    assert (study.quality().under_way, study.audit_progress().withdrawn) == (False, True)
    with pytest.raises(AsklessError, match="no audit to withdraw"):
        study.withdraw_audit()
    assert len(study.audit(10)) == study.audit_progress().open == 10


@pytest.mark.parametrize("name", [None, "s.study"])
def test_a_change_that_would_end_an_audit_can_be_tried_first(start, loans, oracle, truth, tmp_path, name):
    study = start(loans[:250], name and tmp_path / name)
    study.run(oracle, 30)
    study.tell(truth[study.audit(20).index])
    status, frozen = study.status(), study.predict(loans[250:])
    with pytest.raises(InterruptedError), study.transaction():  # noqa: PT012
        study.set_costs(Costs.miss({"bad": 50}))
        assert study.status().audit.stale
        raise InterruptedError
    assert study.status() == status
    study.set_costs(Costs.miss({"good": 50}))  # It gets the step number of the change that was taken back.
    assert (study.predict(loans[250:])["label"] == "good").sum() > (frozen["label"] == "good").sum()


def test_audits_do_not_pay_for_copies(start, loans, truth):
    table = pd.concat([loans[:60]] * 10, ignore_index=True)
    labels = pd.concat([truth[:60]] * 10, ignore_index=True)
    study = start(table)
    study.tell(labels[:20])
    decided = study.predict()["label"]
    rows = study.audit(1000).index
    assert sorted(rows % 60) == list(range(20, 60))
    study.tell(labels[rows])
    unknown = table.index % 60 >= 20
    assert study.quality().rows == 400
    assert study.quality().error == pytest.approx((decided != labels)[unknown].mean())
    study.withdraw_audit()
    assert "copy of a labelled row" in study.audit().attrs["note"]


def test_each_audit_row_keeps_its_chance_of_being_drawn(start, loans, oracle, tmp_path):
    study = start(loans[:250], tmp_path / "s.study")
    study.run(oracle, 30)
    study.audit(40)
    with closing(sqlite3.connect(study.path)) as database:
        chances = dict(database.execute("SELECT source, sum(1 / chance) FROM questions GROUP BY source"))
    # Weighted by the inverse of their chances, the drawn rows stand for about all that were undecided.
    assert chances["audit"] == pytest.approx(220, rel=0.1)
    assert chances["asked"] is None


def test_withdrawing_further_rows_leaves_a_finished_audit_standing(study, truth):
    study.tell(truth[study.audit(30).index])
    finished = study.quality()
    further = study.audit(20).index
    study.withdraw_audit()
    assert study.quality() == finished
    assert study.open_rows().empty
    assert study.audit(20).index.equals(further)
    study.tell(truth[further[:1]])
    study.withdraw_audit()
    assert str(study.quality()).startswith("This is stale: the audit was withdrawn.")


def test_an_audit_that_another_model_ended_still_counts_its_answers(start, loans, truth, oracle, tmp_path, monkeypatch):
    study = start(loans, tmp_path / "s.study")
    study.run(oracle, 30)
    rows = study.audit(20).index
    monkeypatch.setitem(registry.MODELS, "logistic", registry.BuiltIn("LogisticClassifier", version=99))
    with Study.open(tmp_path / "s.study") as upgraded:
        upgraded.tell(truth[rows])
        assert upgraded.quality().answered == 20
        assert str(upgraded.quality()).startswith("This is stale: the model is another version")


def test_the_default_models_floors_do_not_flatten_the_draw(start, loans):
    study = start(model="auto")
    study.run(lambda rows: np.where(rows["income"] > 0, "good", "bad"), 60)
    study.audit(10)
    with study._store.reading() as state:
        plan = state.live_audit.stored_plan
    assert plan.rows / plan.draws.heaviest == pytest.approx(FLOOR)
