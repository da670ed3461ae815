"""An audit freezes the decisions that it measures."""

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Costs


@pytest.fixture
def study(start, loans, oracle):
    study = start(loans[:250])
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
    frozen, rows = study.predict(loans), study.audit(40).index
    study.tell(truth[rows])
    study.tell({rows[0]: "bad", rows[1]: "good"})
    study.skip(study.ask(2).index)
    study.set(price=3, costs=Costs.miss({"bad": 1}))
    pd.testing.assert_frame_equal(study.predict(loans), frozen)
    assert not study.quality().stale
    assert set(study.predict()["source"][rows]) == {"told"}
    study.set_costs(Costs.miss({"bad": 2}))
    assert not study.predict(loans)["p_bad"].equals(frozen["p_bad"])


@pytest.mark.parametrize(
    "change",
    [
        lambda study, loans: study.tell({unlabelled(study)[0]: "bad"}),
        lambda study, loans: study.tell(study.labels()[:1].map({"good": "bad", "bad": "good"})),
        lambda study, loans: [study.undo(), study.undo()],
        lambda study, loans: study.add(loans[250:]),
        lambda study, loans: study.add_class("unsure"),
        lambda study, loans: study.set_costs(Costs.miss({"bad": 2})),
        lambda study, loans: study.set(ignore=["region"]),
    ],
    ids=["label", "correction", "undo", "rows", "class", "costs", "columns"],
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
    frozen = study.predict(loans)
    study.tell(truth[study.audit(40).index])
    before = study.quality()
    study.tell({unlabelled(study)[0]: "bad"})
    study.predict()
    study.undo()
    assert study.quality() == before
    pd.testing.assert_frame_equal(study.predict(loans), frozen)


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
    study.tell(truth[held.difference(rows)[:1]])
    everything = study.ask(1000)
    assert (len(everything), len(everything.index.intersection(rows))) == (220 - 61, 0)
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
    frozen, live_steps = study.predict(table), 0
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
        before = study.predict(table) if planning else frozen
        call()
        frozen = before
        assert study.ask(4).index.intersection(study.audit(80, draw=False).index).empty
        if not study.status().audit.stale:
            live_steps += 1
            assert study.predict(table).equals(frozen)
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
