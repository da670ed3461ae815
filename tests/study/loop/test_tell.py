import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, ConflictError, Costs, Study
from askless.study.loop import tell
from askless.study.pool import ids as ids_module

TABLE = pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5]})


def test_a_tell_is_all_or_nothing(start):
    study = start(TABLE)
    with pytest.raises(AsklessError, match=r"'god', for the row 1, is not a class. The nearest is 'good'"):
        study.tell({0: "good", 1: "god"})
    for labels, skip in [
        ({0: "good", 9: "bad"}, []),
        ({0: "good", "0": "bad"}, []),
        ({0: "good"}, [0]),
        ({0: None}, []),
    ]:
        with pytest.raises(AsklessError):
            study.tell(labels, skip=skip)
    assert study.history().empty


def test_case_spaces_and_the_spelling_of_a_number_do_not_matter(start):
    assert start(TABLE).tell({0: " GOOD ", np.int64(1): np.str_("Bad")}).told == {0: "good", 1: "bad"}
    assert start(TABLE, classes=[10, 20]).tell({"0": "10", 1.0: 20.0}).told == {0: 10, 1: 20}
    assert start(TABLE, classes=["1.1", "1.10"]).tell({0: " 1.10", 1: 1.1}).told == {0: "1.10", 1: "1.1"}
    assert start(TABLE, costs=Costs.miss({"BAD": 5})).costs == Costs.miss({"bad": 5})


@pytest.mark.parametrize("classes", [["a"], ["a", "A "], [1, "1"], [1, True], ["a", ""], ["a", "?"], ["a", None], "ab"])
def test_classes_that_cannot_be_told_apart_are_refused(start, classes):
    with pytest.raises(AsklessError):
        start(TABLE, classes=classes)


def test_a_correction_can_be_refused(start):
    study = start(TABLE)
    study.tell({0: "good", 1: "bad"})
    with pytest.raises(ConflictError) as caught:
        study.tell({0: "bad", 1: "bad", 2: "bad"}, replace=False)
    assert pickle.loads(pickle.dumps(caught.value)).conflicts == {0: "good"}
    revision = study.revision
    assert study.tell({0: "good"}, skip=[1], replace=False).unchanged == [0, 1]
    assert study.revision == revision
    assert study.tell({0: "bad"}).corrected == {0: "good"}


def test_undo_takes_back_the_askers_own_steps_and_says_what_they_were(start):
    study = start(TABLE)
    study.tell({0: "good", 1: "good"}, skip=[2])
    study.tell({1: "bad", 3: "bad"}, asker="tab")
    undone = study.undo()
    assert (undone.told, undone.skipped, undone.unchanged) == ({0: "good"}, [2], [1])
    assert str(undone) == "1 label ('0: good'); 1 row skipped ('2'); 1 row left unchanged ('1')."
    with pytest.raises(AsklessError, match="nothing to undo"):
        study.undo()
    assert study.undo(asker="tab").corrected == {1: "good"}
    assert study.labels().to_dict() == {1: "good"}


def test_history_only_grows_and_says_how_each_row_was_chosen(start):
    study = start(TABLE.assign(y=["good", None, None, None]), label="y", strategy="random")
    study.tell({1: "bad"})
    (asked,) = study.ask(1).index
    study.skip([asked])
    before = study.history()
    study.undo()
    assert study.ask(1).index.tolist() == [asked]
    study.tell({asked: "bad", 0: "bad"})
    history = study.history()
    pd.testing.assert_frame_equal(history[:3], before)
    assert list(history[["action", "label", "source"]].itertuples(name=None)) == [
        (0, "label", "good", "imported"),
        (1, "label", "bad", "volunteered"),
        (asked, "skip", None, "random"),
        (asked, "undo", None, "random"),
        (asked, "label", "bad", "random"),
        (0, "label", "bad", "imported"),
    ]
    assert abs(history["time"].iloc[-1] - pd.Timestamp.now("UTC")) < pd.Timedelta(minutes=10)


def test_an_asker_may_be_a_number(start, tmp_path):
    study = start(TABLE, tmp_path / "s.study")
    asked = study.ask(2, asker=1).index
    study.tell({asked[0]: "good"}, asker=1)
    with Study.open(study.path) as again:
        assert again.undo(asker=1).told == {asked[0]: "good"}
        assert again.ask(2, asker=1).index.equals(asked)


def test_a_mask_is_not_taken_for_ids(start):
    study = start(TABLE)
    study.ask(4)
    with pytest.raises(AsklessError, match="No row has the id"):
        study.skip(TABLE["x"] > 1)


def test_a_set_of_classes_has_one_order(start):
    assert start(TABLE, classes=set("hgfedcba")).classes == list("abcdefgh")


def test_notes(start, tmp_path):
    study = start(TABLE, tmp_path / "s.study")
    for row, text in [(0, "first"), ("1", "'; DROP TABLE notes"), (0, ""), (2, None)]:
        study.note(row, text)
    with Study.open(study.path) as again:
        assert again.notes().to_dict() == {1: "'; DROP TABLE notes"}


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["007", "7", "a b", "É"]),
        pd.Index([-5, 2**62, 0, 3]),
        pd.Index([0.5, 1.0, 2.5, 3.0]),
        pd.Index([1, "a", 2.5, datetime.date(2020, 1, 1)]),
        pd.date_range("2024-03-30", periods=4, tz="Europe/Zurich"),
        pd.MultiIndex.from_product([["a", "b"], [1, 2]]),
        pd.CategoricalIndex(["w", "x", "y", "z"]),
        pd.Index([2**63 + 1, 1, 2, 3], dtype="uint64"),
    ],
    ids=lambda index: str(index.dtype),
)
def test_ids_of_any_type_come_back_as_they_were(start, tmp_path, index):
    ids, path = index.tolist(), tmp_path / "s.study"
    start(TABLE.set_axis(index), path).tell({ids[0]: "good", ids[1]: "bad"})
    with Study.open(path) as study:
        study.skip([ids[2]])
        assert study.ask().index.tolist() == [ids[3]]
        assert study.labels().index.tolist() == ids[:2]
        assert study.predict().index.tolist() == ids
        assert study.find([*map(str, ids), "none", None]) == [*ids, None, None]


@pytest.mark.parametrize("listed", [2, 1000])
def test_an_id_is_found_in_another_spelling_only_if_that_is_unambiguous(start, monkeypatch, listed):
    monkeypatch.setattr(ids_module, "_LISTED", listed)
    study = start(TABLE.set_axis(["007", "08", "008", "Ab"]))
    assert study.find([7, "7.0", 8, "08", " aB", "70"]) == ["007", "007", None, "08", "Ab", None]
    assert study.find(["008"]) == ["008"]
    for table in (TABLE, TABLE.set_axis(["1", "2", "3", "x"])):
        assert start(table).find(["1,000", "1.000"]) == [None, None]


def test_a_note_never_drops_one_that_its_writer_has_not_seen(start):
    study = start(TABLE)
    study.note(0, "From one tab.", seen="")
    for text in ("From another.", ""):
        with pytest.raises(ConflictError) as caught:
            study.note(0, text, seen="")
        assert caught.value.conflicts == {0: "From one tab."}
    study.note(0, "From one tab.", seen="")  # sent twice
    study.note(0, "Both.", seen="From one tab.")
    assert study.notes().to_dict() == {0: "Both."}


def test_a_label_goes_on_no_other_row_when_its_own_is_taken_out_meanwhile(start, monkeypatch):
    study = start(TABLE)
    study.add(TABLE.set_axis([10, 11, 12, 13]))

    def locate_and_lose(*arguments):
        monkeypatch.undo()
        rows = tell.locate(*arguments)
        study.undo()
        study.add(TABLE.set_axis([20, 10, 22, 23]) + 0.25)
        return rows

    monkeypatch.setattr(tell, "locate", locate_and_lose)
    study.tell({10: "good"})
    assert study.ask(10).index.sort_values().tolist() == [0, 1, 2, 3, 20, 22, 23]
