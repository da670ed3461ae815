"""Hints from end to end on a plain table: before the first label, under every goal, and on every path to a decision."""

import pickle

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from askless import AsklessError, Study
from askless.goals import Accuracy, Count, Find, Route
from askless.study.pool import parts
from askless.tables.files import parquet

ROWS = 600
CLASSES = ["low", "high", "rare"]


@pytest.fixture(scope="module")
def labelled():
    """`kind` follows the columns but for a tenth of the rows, which only the hints in `old` know about."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=ROWS), "z": rng.normal(size=ROWS)})
    kind = pd.Series(np.where(table["x"] > 1.3, "rare", np.where(table["z"] > 0, "high", "low")))
    kind = kind.where(rng.random(ROWS) > 0.1, kind.replace({"high": "low", "low": "high"}))
    return table.assign(old=kind.where(rng.random(ROWS) > 0.05, rng.choice(CLASSES, ROWS)), kind=kind)


@pytest.fixture
def table(labelled):
    return labelled.drop(columns="kind")


@pytest.fixture
def kinds(labelled):
    return labelled["kind"]


def accuracy(decisions, kinds):
    return (decisions["label"].to_numpy() == kinds.to_numpy()).mean()


def test_it_decides_with_no_label_and_with_one_class_and_says_so(start_each, table, kinds):
    study = start_each(table, classes=CLASSES, hint="old")
    alone = (table["old"] == kinds).mean()
    for grounds in ("rest on no label, only on the hints of 'old'", "Every label so far is 'low'"):
        study.ask(10)
        decisions = study.predict()
        assert grounds in decisions.attrs["note"] == study.status().rests_on
        assert accuracy(decisions, kinds) > alone - 0.05
        assert decisions.filter(like="p_")[decisions["source"] == "predicted"].max(axis=None) < 1
        assert "No decision is" not in str(study.advice())
        assert study.doubts().empty
        study.tell(kinds[kinds == "low"][:3])


def test_hints_of_one_class_decide_nothing_and_an_unhinted_class_is_named(start, table):
    study = start(table.drop(columns="old"), classes=CLASSES)
    study.hint({0: "low", 1: "low"})
    assert (study.can_decide, study.rests_on) == (False, "")
    with pytest.raises(AsklessError, match="no row can be decided"):
        study.predict()
    study.hint({2: "high"})
    assert "rare" not in set(study.predict()["label"])
    assert "No row has been labelled 'rare' yet. No decision is for that class." in str(study.advice())


def test_an_audit_before_any_label_waits_for_people_and_measures_the_decisions(start, table, kinds):
    study = start(table, classes=CLASSES, hint="old")
    error = 1 - accuracy(study.predict(), kinds)
    rows = study.audit(80)
    assert (study.audit_progress().open, study.quality()) == (80, None)
    study.tell(kinds[rows.index])
    assert study.quality().error == pytest.approx(error, abs=0.08)
    assert not study.quality().stale


@pytest.mark.parametrize("goal", [Accuracy(0.93), Route(0.9), Count(0.05), Find("rare", recall=0.9)], ids=repr)
def test_a_goal_claims_nothing_on_hints_alone_and_is_reached_truly(start, table, kinds, goal):
    study = start(table, classes=CLASSES, hint="old", goal=goal)
    study.ask(20)
    assert not study.outcome().reached
    assert study.run(lambda rows: kinds[rows.index], 450, batch=20) < 450
    outcome = study.outcome()
    assert outcome.reached
    decisions = study.predict()
    if isinstance(goal, Count):
        shares = kinds.value_counts(normalize=True)
        assert all(figure.low <= shares[name] <= figure.high for name, figure in outcome.figures.items())
    elif isinstance(goal, Find):
        assert (study.labels() == "rare").sum() >= goal.recall * (kinds == "rare").sum()
    else:
        counted = decisions["source"].isin(["predicted"] if isinstance(goal, Route) else ["predicted", "told"])
        assert accuracy(decisions[counted], kinds[counted]) >= goal.level

    labels = study.labels()
    study.hint(kinds[:50], source="late")
    assert study.outcome().reached == isinstance(goal, Count | Find)  # Their evidence holds under any model.
    pd.testing.assert_series_equal(study.labels(), labels)


def test_a_search_begins_with_the_rows_that_are_hinted_to_be_sought(start, table, kinds):
    study = start(table, classes=CLASSES, hint="old", goal=Find("rare"))
    assert (kinds[study.ask(20).index] == "rare").mean() > 0.5


def test_added_rows_other_tables_and_the_classifier_go_by_their_own_hints(start, table, kinds):
    study = start(table[:400], classes=CLASSES, hint="old")
    study.tell(kinds[:100])
    new = table[400:]
    decisions = study.predict(new)
    classifier = pickle.loads(pickle.dumps(study.classifier()))
    assert classifier.predict(new).tolist() == decisions["label"].tolist()
    assert accuracy(decisions, kinds[400:]) > accuracy(study.predict(new.drop(columns="old")), kinds[400:]) + 0.03
    assert len(classifier.predict(new[:1].assign(old="meh"))) == 1
    with pytest.warns(UserWarning, match="no column 'old'"):
        classifier.predict(new.drop(columns="old"))
    study.add(new)
    assert accuracy(study.predict(ids=new.index), kinds[400:]) > accuracy(decisions, kinds[400:]) - 0.02


def test_another_table_is_said_to_lack_the_stored_hints(start, table):
    study = start(table.drop(columns="old"), classes=CLASSES)
    study.hint(table["old"], source="vendor")
    study.predict(table[:30].drop(columns="old"))
    assert study.remarks[0].startswith("The hints of 'vendor' are about the study's own rows.")


def test_a_parquet_pool_and_a_cluster_give_the_decisions_of_a_loaded_table(start, table, kinds, tmp_path, monkeypatch):
    table = table.assign(sure=np.where(table["old"] == kinds, "90%", "60%"))

    def study_of(source, path=None):
        study = start(source, path, classes=CLASSES, hint="old", hint_confidence="sure")
        study.hint(kinds[3::7], source="vendor")
        study.tell(kinds[:40])
        return study

    expected = study_of(table).predict()
    monkeypatch.setattr(parquet, "LARGE", 0)
    monkeypatch.setattr(parquet, "_MIN_BLOCK_ROWS", 70)
    monkeypatch.setattr(parquet, "BLOCK_BYTES", 1)
    monkeypatch.setattr(parts, "BLOCK_ROWS", 110)
    table.to_parquet(tmp_path / "pool.parquet", row_group_size=90)
    study = study_of(tmp_path / "pool.parquet", tmp_path / "s.study")
    pd.testing.assert_frame_equal(study.predict(), expected)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client, Study.open(study.path, client=client) as shared:
        pd.testing.assert_frame_equal(shared.predict(), expected)


def test_class_names_are_said_to_be_the_grounds_only_if_they_are_words():
    rng = np.random.default_rng(0)
    fillers = ["please", "today", "again", "my", "the", "about", "help", "with", "thanks", "soon"]
    topics = rng.choice(["refund", "delivery"], 200)
    texts = pd.DataFrame({"text": [" ".join([*rng.choice(fillers, 7), topic]) for topic in topics]})
    with Study.create(None, texts, classes=["refund", "delivery"]) as study:
        decisions = study.predict()
        assert decisions.attrs["note"].startswith("The decisions rest on no label, only on the classes' names. ")
        assert (decisions["label"] == topics).mean() > 0.9
    with Study.create(None, texts, classes=[0, 1]) as study:
        assert (study.can_decide, study.rests_on) == (False, "")
        study.set(descriptions={0: "refund", 1: "delivery"})
        assert "only on the classes' names and descriptions" in study.rests_on
