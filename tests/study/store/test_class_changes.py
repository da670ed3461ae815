"""Renaming, merging, removing, adding and describing classes, and undoing each."""

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Costs, Study
from askless.goals import LowestCost

CLASSES = ["low", "middle", "high", "unused"]
PAIRS = Costs.from_matrix([[0, 2, 3, 4], [5, 0, 6, 7], [8, 9, 0, 10], [11, 12, 13, 0]], CLASSES, rows="true")


@pytest.fixture
def grades(loans):
    return pd.cut(loans["income"], [-9, -0.5, 0.5, 9], labels=CLASSES[:3]).astype(str)


@pytest.fixture
def study(start, loans, grades, tmp_path):
    study = start(loans[:250].assign(grade=None), tmp_path / "s.study", classes=CLASSES, label="grade", costs=PAIRS)
    study.run(lambda rows: grades[rows.index], 40)
    return study


def everything(study):
    with Study.open(study.path) as again:
        assert again.history().equals(study.history())
        return again.class_ids, again.descriptions, again.costs, again.labels().to_dict(), again.predict().to_dict()


def test_a_renaming_changes_nothing_but_the_name(start_each, loans, grades):
    study = start_each(classes=CLASSES, costs=Costs.miss({"low": 3}), descriptions={"LOW": "Little income."})
    study.run(lambda rows: grades[rows.index], 30)
    study.tell(grades[study.audit(20).index])
    waiting, before, figure = study.ask(3).index, study.predict(), study.quality()
    study.rename_class("low", "poor")
    assert (study.classes[0], study.descriptions) == ("poor", {"poor": "Little income."})
    assert (study.costs, study.former_names) == (Costs.miss({"poor": 3}), {"low": "poor"})
    assert study.predict().equals(before.rename(columns={"p_low": "p_poor"}).replace("low", "poor"))
    assert set(study.history()["label"]) == {"poor", "middle", "high"}
    assert (study.quality().error, study.quality().stale) == (figure.error, False)
    assert study.ask(3).index.equals(waiting)
    assert study.tell({waiting[0]: "Low"}).told == {waiting[0]: "poor"}


def test_a_merged_study_decides_like_one_that_never_had_the_class(start_each, loans, grades):
    merged = start_each(classes=CLASSES, costs=Costs.miss({"low": 3, "high": 2}))
    merged.tell(grades[:40])
    merged.predict()
    merged.set(merge_classes={"low": "middle"}, remove_classes=["unused"])
    plain = start_each(classes=["middle", "high"], costs=Costs.miss({"high": 2}))
    plain.tell(grades[:40].replace("low", "middle"))
    pd.testing.assert_frame_equal(merged.predict(), plain.predict())
    assert merged.ask(5).index.equals(plain.ask(5).index)
    merged.tell(grades[merged.audit(30).index])
    plain.tell(grades[plain.audit(30).index].replace("low", "middle"))
    assert merged.quality() == plain.quality()


def test_the_history_keeps_what_was_said_and_shows_the_merge(study):
    before, low = study.history(), study.labels()[lambda labels: labels == "low"].index
    study.merge_class("low", "high", asker="tab")
    assert study.remarks[0].startswith(
        "The class 'high' keeps its own costs, not those of 'low'. Missing it costs 9 to 10"
    )
    study.undo(asker="tab")
    history = study.history()
    pd.testing.assert_frame_equal(history[: len(before)], before)
    added = list(history[len(before) :][["action", "label", "asker"]].itertuples(name=None))
    assert added == [(id, "merge", "high", "tab") for id in low] + [(id, "undo", "low", "tab") for id in low]


CHANGES = {
    "the class 'low' renamed to 1": {"rename_classes": {"low": 1}},
    "the class 'low' renamed to 'high'; the class 'high' renamed to 'low'": {
        "rename_classes": {"low": "high", "high": "low"}
    },
    "the class 'low' merged into 'high'": {"merge_classes": {"low": "high"}},
    "the class 'unused' removed": {"remove_classes": ["unused"]},
    "the class 'new' added": {"add_classes": "new", "descriptions": {"new": "Odd."}},
    "a new description of the class 'low'": {"descriptions": {"low": "Little."}},
    "the class 'low' merged into 'all'; the class 'middle' merged into 'all'; the class 'all' added": {
        "add_classes": ["all"],
        "merge_classes": {"middle": "all", "low": "middle"},
        "costs": Costs.miss({"all": 4}),
    },
}


@pytest.mark.parametrize("said", CHANGES)
def test_each_change_is_undone_whole_and_brings_the_audit_back(study, grades, said):
    study.tell(grades[study.audit(20).index])
    before, figure = everything(study), study.quality()
    study.set(**CHANGES[said])
    assert everything(study) != before
    assert study.quality().answered == 20
    (foreseen,) = study.undoable(1)
    assert (str(foreseen), foreseen.number) == (f"{said}.", study.revision)
    assert study.undo() == foreseen
    assert (everything(study), study.quality()) == (before, figure)


def test_stored_probabilities_follow_the_classes(study):
    def stored():
        with study._store.reading() as state:
            questions = [question.probabilities for _, question in sorted(state.questions.by_row.items())]
        return np.array([np.frombuffer(one) for one in questions if one]), study._store.snapshots()[-1].probabilities

    study.ask(3, lease=60)
    before = stored()
    study.set(merge_classes={"low": "high"}, remove_classes=["unused"], add_classes=["new"])
    for old, new in zip(before, stored(), strict=True):
        assert np.array_equal(new, np.column_stack([old[:, 1], old[:, 0] + old[:, 2], 0 * old[:, 0]]))
    study.ask(3, lease=120)  # Renewing a hold must not write the merged probabilities back.
    study.undo()
    with Study.open(study.path) as study:
        for old, new in zip(before, stored(), strict=True):
            np.testing.assert_array_equal(new, old)


def test_a_stale_figure_survives_the_removal_of_a_class_that_it_decided(study, grades):
    decided = study.predict()["label"]
    rows = study.audit(1000).index
    study.tell(grades[rows])
    study.tell(study.labels().replace("low", "middle"))
    study.remove_class("low")
    assert study.quality().stale
    assert study.quality().error == pytest.approx((decided != grades.replace("low", "middle")[:250])[rows].mean())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"remove_classes": ["low"]}, r"'low' cannot be removed, because it has \d+ labels. Merge it into another"),
        ({"merge_classes": {"low": "unused"}, "remove_classes": ["unused"]}, "'unused' cannot be removed"),
        ({"merge_classes": {"low": "high"}, "remove_classes": ["low"]}, "both merged and removed"),
        ({"rename_classes": {"low": " High"}}, "a class already. Choose another name, or merge"),
        ({"rename_classes": {"low": "x", "high": "X"}}, "already a class"),
        ({"rename_classes": {"low": "?"}}, "cannot be a class"),
        ({"rename_classes": {"lwo": "x"}}, "The nearest is 'low'"),
        (
            {"rename_classes": {"low": "x"}, "descriptions": {"low": "y"}},
            "not a class any more. Its labels now say 'x'",
        ),
        ({"rename_classes": ["low"]}, "Give a dict"),
        ({"merge_classes": {"low": "low"}}, "into itself"),
        ({"merge_classes": {"low": "high", "high": "low"}}, "into itself"),
        ({"merge_classes": dict.fromkeys(CLASSES[1:], "low")}, "only the class 'low', and a study needs two"),
        ({"descriptions": {"low": 5}}, "Give text"),
        ({"rename_classes": {"low": "x"}, "price": -1}, "price"),
        ({"costs": Costs.miss(dict.fromkeys(CLASSES, 0))}, "no mistake costs more"),
        ({"goal": "lowest-cost"}, "askless.goals"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(study, change, message):
    revision = study.revision
    with pytest.raises(AsklessError, match=message):
        study.set(**change)
    assert (study.revision, study.classes, study.goal) == (revision, CLASSES, LowestCost())


def test_an_undo_leaves_what_others_did_since(study, loans):
    row = study.ask(1).index[0]
    study.merge_class("low", "middle")
    study.tell({row: "low"}, asker="tab")
    study.set(rename_classes={"middle": "mid"}, add_classes=["new"], price=2, asker="tab")
    costs = study.costs
    study.undo()
    assert (study.classes, study.labels()[row], study.price) == (["low", "mid", "high", "unused", "new"], "mid", 2)
    assert study.costs.pairs.items() > costs.pairs.items()
    assert study.costs.pairs["low", "mid"] == 2


def test_a_class_that_comes_back_after_new_costs_gets_costs_on_their_scale(study):
    study.merge_class("low", "middle")
    study.set_costs(Costs.miss({"middle": 100, "high": 200, "unused": 300}))
    study.undo()
    assert study.costs == Costs.miss({"low": 200, "middle": 100, "high": 200, "unused": 300})


def test_an_undo_that_would_lose_a_label_or_clash_is_refused(study):
    row = study.ask(1).index[0]
    study.add_class("new", asker="a")
    study.tell({row: "new"}, asker="b")
    with pytest.raises(AsklessError, match="'new' cannot be removed, because it has 1 label"):
        study.undo(asker="a")
    study.tell({row: "low"}, asker="b")
    study.undo(asker="a")
    with pytest.raises(AsklessError, match="would go back to the class 'new', which has been removed"):
        study.undo(asker="b")
    study.rename_class("low", "poor", asker="a")
    study.add_class("low", asker="b")
    with pytest.raises(AsklessError, match="classes have changed since"):
        study.undo(asker="a")
    assert study.class_ids == {"poor": 0, "middle": 1, "high": 2, "unused": 3, "low": 5}


def test_later_tables_may_use_old_names_unless_that_is_ambiguous(study, loans):
    study.set(rename_classes={"high": "rich"}, merge_classes={"low": "middle"}, remove_classes=["unused"])
    ids = study.add(loans[250:253].assign(grade=["high", "LOW", "middle"]))
    assert study.labels()[ids].tolist() == ["rich", "middle", "middle"]
    assert "Cells of 'grade' that say 'high' count as 'rich': 1." in study.remarks
    study.add_class("high")
    assert study.former_names == {"low": "middle", "high": "rich", "unused": None}
    assert study.match_class("high") == "high"
    study.rename_class("high", "other")
    for label in ("high", "unused"):
        with pytest.raises(AsklessError, match="is not a class"):
            study.add(loans[260:261].assign(grade=label))


@pytest.mark.parametrize(
    "costs", [Costs.miss({"good": 200, "bad": 1000}), Costs.from_pairs({("good", "bad"): 200, ("bad", "good"): 1000})]
)
def test_a_new_class_gets_costs_on_the_scale_of_the_others(start_each, truth, costs):
    study = start_each(costs=costs)
    study.tell(truth[:60])
    study.add_class("unsure")
    assert study.costs.matrix(study.classes).tolist() == [[0, 1000, 200], [200, 0, 200], [200, 1000, 0]]
    assert "Missing it costs 200, and deciding it wrongly costs 200 to 1,000." in study.remarks[0]
    study.tell({truth.index[60]: "unsure"})
    assert (study.predict()["label"] == "unsure").mean() < 0.1


@pytest.mark.parametrize(("costs", "remarks"), [(Costs(), 0), (Costs.miss({"bad": 5}), 1)])
def test_where_other_mistakes_cost_1_so_do_those_of_a_new_class(start, costs, remarks):
    study = start(costs=costs)
    study.add_class("unsure")
    assert (study.costs, len(study.remarks)) == (costs, remarks)
