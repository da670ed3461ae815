"""Several people in one study: their votes, their questions, and how far they agree."""

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.goals import Accuracy, Count, Route
from askless.study.results import ConflictError

ROWS = 200
TABLE = pd.DataFrame({"x": np.linspace(-1, 1, ROWS), "z": np.random.default_rng(0).normal(size=ROWS)})
TRUTH = pd.Series(np.where(TABLE["x"] > 0, "high", "low"))
OTHER = {"low": "high", "high": "low"}


def start(path=None, **options):
    return Study.create(path, TABLE, classes=["low", "high"], **{"model": "logistic"} | options)


def answer(study, by, count=10):
    rows = study.ask(count, by=by).index
    study.tell(TRUTH[rows], by=by)
    return set(rows)


def test_every_vote_is_kept_and_a_person_replaces_only_their_own():
    study = start()
    study.tell({0: "low"}, by="Ann Lee")
    assert study.tell({0: "high"}, by="Bob", replace=False).corrected == {}
    assert study.tell({0: "high"}, by=" ann  LEE").corrected == {0: "low"}
    assert study.votes()[["by", "label"]].to_numpy().tolist() == [["Bob", "high"], ["Ann Lee", "high"]]
    assert study.people == ["Ann Lee", "Bob"]
    with pytest.raises(ConflictError):
        study.tell({0: "low"}, by="Bob", replace=False)


def test_nothing_that_a_person_is_told_gives_anothers_answer_away():
    study = start()
    study.tell({0: "low", 1: "low"}, by="Ann")
    study.note(0, "surely low", by="Ann")
    step = study.tell({0: "low", 1: "high"}, by="Bob")
    assert (step.corrected, step.unchanged) == ({}, [])
    assert study.undo(by="Bob").corrected == {}
    assert study.notes(by="Bob").empty
    assert study.labels(by="Bob").empty
    assert set(study.history(by="Bob")["by"]) == {"Bob"}
    assert study.votes()["note"].tolist() == ["surely low", ""]


def test_undo_takes_back_a_vote_that_others_have_followed():
    study = start()
    study.tell({0: "low"}, by="Ann")
    study.tell({0: "high"}, by="Bob")
    assert study.undo(by="ann").told == {0: "low"}
    assert study.votes()["by"].tolist() == ["Bob"]
    with pytest.raises(AsklessError, match="nothing to undo"):
        study.undo(by="Ann")


def test_people_get_different_rows_and_keep_their_own():
    study = start()
    anns, bobs = study.ask(10, by="Ann").index, study.ask(10, by="Bob").index
    assert not set(anns) & set(bobs)
    assert study.ask(10, by="ANN").index.equals(anns)


def test_a_skipped_row_goes_to_the_next_person():
    study = start()
    row = study.ask(1, by="Ann").index[0]
    study.skip([row], by="Ann")
    assert row not in study.ask(5, by="Ann").index
    assert row in study.ask(5, by="Bob").index
    assert row not in study.ask(5, by="Cy").index
    study.tell({row: "low"}, by="Bob")
    assert study.skipped().empty
    assert study.skipped(by="Ann").tolist() == [row]


def test_a_settled_label_stands_until_it_is_undone():
    study = start()
    for by, label in [("Ann", "low"), ("Bob", "low"), ("Cy", "high")]:
        study.tell({0: label}, by=by)
    assert study.agreement().disputes.loc[0, "votes"] == {"Ann": "low", "Bob": "low", "Cy": "high"}
    study.tell({0: "high"}, by="Ann", final=True)
    study.tell({0: "low"}, by="Di")
    assert study.labels()[0] == "high"
    assert study.agreement().disputes.empty
    study.undo(by="Ann")
    assert study.labels()[0] == "low"


def test_a_label_without_a_name_corrects_the_row():
    study = start()
    study.tell({0: "low"}, by="Ann")
    study.tell({0: "low"}, by="Bob")
    assert study.tell({0: "high"}).corrected == {0: "low"}
    assert study.labels()[0] == "high"


def test_the_reliable_person_prevails_also_in_a_reopened_study(tmp_path):
    with start(tmp_path / "s.study") as study:
        study.tell(TRUTH[::2], by="Ann")
        study.tell(TRUTH[::4], by="Bob")
        study.tell(TRUTH[::2].where(np.arange(100) % 3 > 0, TRUTH[::2].map(OTHER)), by="Careless")
        assert study.labels().equals(TRUTH[::2].rename("label").astype(study.labels().dtype))
        reliability = study.agreement().people["reliability"]
        assert reliability["Careless"] < 0.8 < reliability["Ann"]
        with Study.open(study.path) as again:
            assert again.labels().equals(study.labels())


def test_the_overlap_is_that_share_of_the_rows_and_alone_gives_alpha(tmp_path):
    with start(tmp_path / "s.study", overlap=0.2) as study:
        anns, bobs = study.ask(20, by="Ann").index, study.ask(20, by="Bob").index
        assert len(set(anns) & set(bobs)) in range(4, 9)
        with Study.open(study.path) as again:
            assert set(again.ask(20, by="Bob").index) == set(bobs)
        study.tell(TRUTH[anns], by="Ann")
        study.tell(TRUTH[bobs], by="Bob")
        for by in ["Ann", "Bob"] * 3:
            answer(study, by)
        found = study.agreement()
        assert found.rows == pytest.approx(0.2 * len(study.labels()), abs=3)
        assert found.low < found.alpha == 1
        chosen = study.history().query("source == 'asked'").index.unique()
        study.tell(TRUTH[chosen].map(OTHER), by="Cy")
        assert study.agreement().rows <= found.rows + 2


def test_rows_that_were_chosen_for_being_hard_give_no_alpha():
    study = start()
    study.tell(TRUTH[list(answer(study, "Ann"))], by="Bob")
    assert study.agreement().alpha is None
    assert "Set an overlap" in str(study.agreement())


@pytest.mark.parametrize("name", [" ", "*", "a" * 101, "a\0"])
def test_a_name_that_is_none_is_refused(name):
    with pytest.raises(AsklessError, match="person's name"):
        start().tell({0: "low"}, by=name)


def with_one_mistake(**options):
    """Two people have labelled every other row of most of the table. Ann is wrong about row 0, the lowest of all."""
    study = start(**options)
    study.tell(TRUTH[:160:2].to_dict() | {0: "high"}, by="Ann")
    study.tell(TRUTH[1:160:2], by="Bob")
    return study


def test_the_model_overrules_a_vote_in_the_decisions_and_never_in_the_labels():
    study = with_one_mistake()
    decisions = study.predict()
    assert decisions.loc[0, ["label", "source"]].tolist() == ["low", "overruled"]
    assert study.predict(ids=[2, 0]).equals(decisions.loc[[2, 0]])
    assert study.labels()[0] == "high"
    study.tell({0: "high"})
    assert study.predict().loc[0, ["label", "p_high", "source"]].tolist() == ["high", 1, "told"]


def test_nobody_is_overruled_alone_or_under_a_stated_goal():
    alone = start()
    alone.tell(TRUTH[:160].to_dict() | {0: "high"}, by="Ann")
    for study in (alone, with_one_mistake(goal=Accuracy(0.9))):
        assert study.predict().loc[0, ["label", "source"]].tolist() == ["high", "told"]


def test_a_doubted_label_goes_to_another_person_before_easy_new_rows():
    study = with_one_mistake()
    assert 0 not in study.ask(10, by="Ann").index
    assert 0 not in study.ask(10).index
    assert 0 in answer(study, "Bob")
    assert study.agreement().alpha is None


def test_people_share_an_audit_and_the_model_has_no_say_in_it():
    study = with_one_mistake()
    before = study.predict()
    anns, bobs = study.audit(5, by="Ann").index, study.audit(5, by="Bob").index
    assert not set(anns) & set(bobs)
    study.tell(TRUTH[anns[1:]], skip=anns[:1], by="Ann")
    assert anns[0] in study.audit(6, by="Bob", draw=False).index
    study.tell(TRUTH[[anns[0], *bobs]].map(OTHER), by="Bob")
    study.tell(TRUTH[anns[1:]], by="Cy")
    quality = study.quality()
    assert not quality.stale
    assert quality.error > 0.3
    assert "The model has no say" in str(quality)
    assert study.predict().drop([*anns, *bobs]).equals(before.drop([*anns, *bobs]))
    study.withdraw_audit()
    assert not set(bobs) & set(study.ask(ROWS, by="Di").index)


@pytest.mark.parametrize("goal", [Accuracy(0.9), Route(0.7), Count(margin=0.15)], ids=["accuracy", "route", "count"])
def test_a_team_reaches_a_stated_goal(goal):
    study = start(goal=goal, overlap=0.2)
    for by in ["Ann", "Bob"] * 15:
        study.run(lambda rows: TRUTH[rows.index], 10, by=by)
    outcome = study.outcome()
    assert outcome.reached
    assert outcome.labels < ROWS
    assert "label that people gave" in outcome.statement


def test_votes_are_imported_and_undone_in_one_step():
    votes = pd.DataFrame({"id": [0, 0, 1, 1], "Person": ["Ann", "Bob", "ANN", "Bob"], "label": ["low", "high"] * 2})
    study = start()
    assert str(study.import_votes(votes)) == "4 votes of 2 people on 2 rows."
    study.tell({0: "low"}, by="Ann", final=True)
    copy = start()
    copy.import_votes(study.votes())
    assert copy.votes().drop(columns="time").sort_index().equals(study.votes().drop(columns="time").sort_index())
    assert copy.agreement().undrawn == 2
    assert str(copy.undo()) == "5 votes of 2 people on 2 rows."
    assert copy.labels().empty


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ((999, "Bob", "low"), "No row has the id '999', which is in row 2"),
        ((1, None, "low"), "row 2 of the table has no person"),
        ((1, "Bob", "lov"), "row 2"),
        ((0, "ann", "high"), "Ann has two answers"),
    ],
)
def test_one_wrong_line_refuses_all_votes(line, cause):
    study = start()
    with pytest.raises(AsklessError, match=cause):
        study.import_votes(pd.DataFrame([(0, "Ann", "low"), line], columns=["id", "person", "label"]))
    assert study.votes().empty


def test_a_merge_ends_a_dispute_and_an_outvoted_class_cannot_be_removed():
    study = start(add_classes=["middle"])
    for by, label in [("Ann", "middle"), ("Bob", "low"), ("Cy", "low")]:
        study.tell({0: label}, by=by)
    with pytest.raises(AsklessError, match="cannot be removed"):
        study.remove_class("middle")
    study.merge_class("middle", "low")
    assert study.status().disputes == 0
    study.undo()
    assert (study.status().disputes, study.labels()[0]) == (1, "low")
