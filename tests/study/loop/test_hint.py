"""Hints that are given to a study, and kept in its file."""

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.goals import Accuracy
from askless.hints import NO_HINT
from askless.study.loop.hint import append_hints
from askless.study.store.records import GivenHints


def sources(study):
    return study._workspace.fits.hints(study._workspace.current_training())


def hinted(study):
    """By source and id, the class of each hint."""
    return {
        hints.source: dict(zip(study.ids[hints.rows], np.take(study.classes, hints.codes), strict=True))
        for hints in sources(study)
    }


def test_a_later_hint_replaces_that_of_its_own_source_and_all_survive_reopening(start, loans, tmp_path):
    a, b, c = loans.index[:3]
    study = start(path=tmp_path / "s.study")
    assert (
        str(study.hint({b: "good", a: " BAD", c: "bad"}, source="rule", confidence={a: 0.9})) == "3 hints from 'rule'."
    )
    study.hint(pd.Series({a: "good"}), source="old model", confidence=0.6)
    study.hint({b: "bad", c: None}, source="rule")
    with Study.open(study.path) as again:
        assert hinted(again) == hinted(study) == {"old model": {a: "good"}, "rule": {a: "bad", b: "bad"}}
        np.testing.assert_equal(sources(again)[1].at(np.array([2, 1, 0])), ([-1, 1, 1], [np.nan, np.nan, 0.9]))


def test_a_hint_is_no_label(start, truth):
    study = start()
    study.hint(truth)
    assert study.labels().empty
    assert study.history().empty
    assert len(study.ask(300)) == 300


def test_a_source_is_the_same_object_until_it_changes(start, loans, truth):
    study = start(loans.assign(old=truth), hint="old")
    study.hint(truth[:5], source="a")
    before = sources(study)
    study.tell(truth[:20])
    study.hint(truth[:5], source="b")
    study.set(descriptions={"good": "repaid"})
    assert sources(study)[:2] == before
    study.hint(truth[5:6], source="a")
    assert sources(study)[0] is before[0]
    assert len(sources(study)[1]) == 6


def test_a_new_hint_makes_an_audit_stale_and_a_repeated_or_empty_one_does_not(start, truth):
    study = start()
    study.tell(truth[:30])
    study.hint(truth[:50])
    study.tell(truth[study.audit(10).index])
    assert study.hint(truth[:50]).number is None
    study.hint({truth.index[60]: None})
    assert not study.audit_progress().stale
    study.hint(truth[:51])
    assert study.audit_progress().stale
    assert len(study.labels()) == 40


def test_a_row_that_got_no_usable_class_is_remembered(start, tmp_path):
    study = start(path=tmp_path / "s.study")
    for row, class_id in [(7, NO_HINT), (3, 1)]:
        with study._store.writing() as state:
            append_hints(study._store, state, GivenHints("llm", np.array([row]), np.array([class_id]), np.ones(1)))
    with Study.open(study.path) as again, again._store.reading() as state:
        assert state.hints.of("llm").rows.tolist() == [3, 7]
        assert sources(again)[0].rows.tolist() == [3]


def test_hints_follow_their_classes(start, loans):
    ids = loans.index[:4]
    guesses = pd.Series(list("abcd"), ids)
    study = start(loans.assign(old=guesses), classes=list("abcd"), hint="old")
    study.hint(guesses)
    study.set(rename_classes={"a": "z"}, merge_classes={"b": "c"}, remove_classes=["d"])
    assert list(hinted(study).values()) == 2 * [dict(zip(ids, "zcc", strict=False))]
    study.undo()
    assert list(hinted(study).values()) == 2 * [guesses.to_dict()]


def test_undo_passes_over_hints_and_brings_dropped_ones_back(start, truth, tmp_path):
    study = start(path=tmp_path / "s.study")
    study.tell(truth[:2])
    study.hint(truth[:5], source="llm")
    assert len(study.undo().told) == 2
    study.drop_hints("llm")
    assert hinted(study) == {}
    study.hint({truth.index[0]: None, truth.index[9]: "bad"}, source="llm")
    assert str(study.undo()) == "the hints of 'llm' dropped."
    with Study.open(study.path) as again:
        assert hinted(again) == hinted(study) == {"llm": truth[1:5].to_dict() | {truth.index[9]: "bad"}}


def test_added_rows_are_not_taken_out_with_their_hints(start, loans, truth):
    study = start(loans[:100])
    study.add(loans[100:])
    study.hint(truth[95:105], source="llm")
    with pytest.raises(AsklessError, match="the hints of 'llm' on those rows would be lost"):
        study.undo()
    study.drop_hints("llm", asker="other")
    study.undo()
    study.undo(asker="other")
    assert hinted(study) == {"llm": truth[95:100].to_dict()}


@pytest.mark.parametrize(
    ("hints", "options", "message"),
    [
        ({1000: "goood"}, {}, "'goood', the hint for the row 1000, is not a class. The nearest is 'good'"),
        ({5: "good"}, {}, "No row has the id '5'"),
        ({1000: "good", "1000": "bad"}, {}, "two different hints"),
        (["good"], {}, "cannot be a list"),
        ({1000: "good"}, {"source": " "}, "Give it a name"),
        ({1000: "good"}, {"source": "old"}, "are a column of the table"),
        ({1000: "good"}, {"confidence": -0.1}, "'-0.1' for the row 1000 is no confidence"),
        ({1000: "good"}, {"confidence": {1000: "high"}}, "'high' for the row 1000 is no confidence"),
        ({1000: "good"}, {"confidence": {0: 0.5}}, "by the same ids"),
        ({1000: "good"}, {"confidence": [0.5]}, "cannot be a list"),
    ],
)
def test_a_wrong_call_stores_nothing(start, loans, truth, hints, options, message):
    study = start(loans.assign(old=truth), hint="old")
    with pytest.raises(AsklessError, match=message):
        study.hint(hints, **options)
    assert study.revision == 1


def test_questions_are_handed_out_while_hints_keep_coming(start, truth):
    """As when another process consults a language model. The questions then count for no check."""

    class Interrupted:
        calls = 0

        def choose(self, round, count):
            self.calls += 1
            assert self.calls < 5
            study.hint(truth[self.calls :][:1])
            return round.candidates[:count]

    study = start(strategy=Interrupted(), goal=Accuracy(0.99))
    study.tell(truth[:10])
    assert len(study.ask(5)) == 5
    assert study.check_rows().empty
