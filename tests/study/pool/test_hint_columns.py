"""Hints that are read from the columns of a table."""

import pickle

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.study.pool.hint_columns import HintColumns
from askless.tables import read_table


@pytest.fixture
def table(loans, truth):
    return loans.assign(old=truth, sure=np.linspace(0.5, 1, len(loans)))


def sources(study):
    return study._workspace.fits.hints(study._workspace.current_training())


def test_hint_columns_are_not_learned_from_flagged_or_shown(start, table, truth):
    study = start(table.assign(y=truth[:150]), label="y", hint="OLD", hint_confidence="sure")
    shown = ["income", "debt", "region"]
    assert study.remarks == study.leaks() == []
    assert [column.name for column in study.columns] == shown
    assert list(study.ask(3)) == list(study.audit(3)) == list(study.rows(table.index[:2])) == shown
    seen = []
    study.run(lambda rows: seen.extend(rows) or truth[rows.index], 3)
    assert set(seen) == set(shown)
    assert list(next(study.export()))[-2:] == ["old", "sure"]


def test_cells_are_matched_as_labels_are_and_strays_are_counted(start, loans):
    study = start(loans[:8].assign(old=["good", " BAD ", "", None, "n/a", "unknown", "meh", "meh"]), hint="old")
    assert study.remarks == ["Of the hints in the column 'old', 2 cells named no class and gave no hint: 'meh'."]
    (hints,) = sources(study)
    assert (hints.rows.tolist(), hints.codes.tolist()) == ([0, 1], [0, 1])


@pytest.mark.parametrize(
    ("cells", "classes"),
    [([1.0, np.nan, 0.0], [0, 1]), ([True, None, False], [False, True]), (["1,0", "", "0"], [0, 1])],
)
def test_classes_that_are_not_text(start, loans, cells, classes):
    (hints,) = sources(start(loans[:3].assign(old=cells), hint="old", classes=classes))
    assert hints.at(np.arange(3))[0].tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    "cells",
    [
        [0.9, 1, None, 0.125],
        ["0.9", "1", "", "0.125"],
        ["0,9", "1,000", "n/a", "0,125"],
        ["90%", "100 %", None, "12,5%"],
        [90, 100, None, 12.5],
        ["90", "100%", "NA", "12.500"],
        ["90%", 1, None, 0.125],
    ],
)
def test_confidences_as_people_write_them(start, table, cells):
    (hints,) = sources(start(table[:4].assign(sure=cells), hint="old", hint_confidence="sure"))
    np.testing.assert_allclose(hints.confidences, [0.9, 1, np.nan, 0.125])


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"old": "goood"}, {}, "300 out of 300 are no class, such as 'goood'. The nearest is 'good'"),
        ({"sure": "high"}, {}, "'high' in the column 'sure', in row 1 of the table, is no confidence"),
        ({"sure": -0.2}, {}, "from 0 to 1"),
        ({"sure": 150}, {}, "from 0 to 100"),
        ({"sure": 5}, {}, "neither out of 1 nor out of 100"),
        ({}, {"hint": "olde"}, "The nearest is 'old'"),
        ({}, {"label": "old"}, "is the label"),
        ({}, {"hint": ["old", "region"]}, "2 columns of hints and 1 of confidences"),
        ({}, {"hint": None}, "0 columns of hints"),
        ({}, {"hint_confidence": "old"}, "both hints and their confidences"),
        ({}, {"kinds": {"old": "text"}}, "is for hints"),
    ],
)
def test_a_wrong_column_is_refused(start, table, cells, options, message):
    with pytest.raises(AsklessError, match=message):
        start(table.assign(**cells), **{"hint": "old", "hint_confidence": "sure"} | options)


def test_set_replaces_the_columns_and_keeps_the_labels(start, table, truth, tmp_path):
    study = start(table.assign(rule="bad"), tmp_path / "s.study")
    study.tell(truth[:30])
    study.audit(5)
    study.set(hint="old", hint_confidence="sure")
    assert study.audit_progress().stale
    study.set(hint=["rule", "old"])
    with Study.open(study.path) as again:
        assert again.hint_columns == {"rule": None, "old": "sure"}
        assert [hints.source for hints in sources(again)] == ["rule", "old"]
    study.drop_hints("old")
    assert (study.hint_columns, study.ignored, len(study.labels())) == ({"rule": None}, ["old", "sure"], 30)
    study.set(hint="old")
    assert (study.hint_columns, study.ignored) == ({"old": None}, ["sure", "rule"])


def test_added_tables_bring_their_hints_or_are_said_to_lack_them(start, table):
    study = start(table[:100], hint="old", hint_confidence="sure")
    study.add(table[100:200].drop(columns="old"))
    assert study.remarks == ["There is no column 'old' in the table, so its rows go without those hints."]
    with pytest.raises(AsklessError, match="from 0 to 1"):
        study.add(table[200:].assign(sure=90))
    study.add(table[200:].rename(columns=str.upper))
    (hints,) = sources(study)
    assert hints.rows.tolist() == [*range(100), *range(200, 300)]
    np.testing.assert_array_equal(hints.confidences, table["sure"].iloc[hints.rows])


def test_the_reader_of_new_tables_can_be_pickled(start, table, truth):
    study = start(table.assign(rule="bad", sure=90), hint=["rule", "old"], hint_confidence={"old": "sure"})
    reader = pickle.loads(pickle.dumps(HintColumns.of(study._settings)))
    (hints,) = reader.read(read_table(pd.DataFrame({"Old": [None, "bad"], "sure": [50, 1]})))
    assert (hints.source, hints.rows.tolist(), hints.confidences.tolist()) == ("old", [1], [0.01])
    study.tell(truth[:30])
    assert len(study.predict(table[:1].assign(sure=7))) == 1
    with pytest.raises(AsklessError, match="confidences are out of 100"):
        study.predict(table)
