import datetime
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from askless import AsklessError, Study
from askless.goals import Find, LowestCost
from askless.study.loop import search


def blobs(rows=600, finds=60, seed=0):
    """A table in which the class `yes` lies well apart, and its labels."""
    rng = np.random.default_rng(seed)
    is_find = rng.permutation(rows) < finds
    table = pd.DataFrame(rng.normal(size=(rows, 2)) + 5 * is_find[:, None], columns=["x", "y"])
    return table, pd.Series(np.where(is_find, "yes", "no"))


def start(table, path=None, **options):
    defaults = {"classes": ["yes", "no"], "goal": Find("yes"), "model": "logistic"}
    return Study.create(path, table, **defaults | options)


def answer(study, truth, budget=10**6, batch=20):
    study.run(lambda rows: truth[rows.index], budget=budget, batch=batch)
    return study.outcome()


def recall(study, truth):
    return (study.labels() == "yes").sum() / (truth == "yes").sum()


def tell_examples(study, truth, each=2):
    study.tell(truth.groupby(truth).head(each))


@pytest.fixture
def reached():
    table, truth = blobs()
    study = start(table)
    assert answer(study, truth).reached
    return study, truth


class Backwards(LogisticRegression):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


def test_the_class_is_found_from_no_labels_well_before_the_table_ends():
    table, truth = blobs()
    study = start(table, model="auto")
    outcome = answer(study, truth)
    assert outcome.reached
    assert study.advice().stop
    assert recall(study, truth) == 1
    assert outcome.labels < 0.6 * len(table)
    assert 0.95 <= outcome.recall.low <= outcome.recall.value <= 1
    assert "This assumes" in outcome.statement
    assert "times as likely" in outcome.statement
    assert outcome.course.target == 0.95
    assert outcome.course.standings[-1].shown == outcome.recall.low
    assert json.loads(json.dumps(outcome.to_dict()))["parameters"]["name"] == "yes"


def test_the_forecast_is_near_what_it_takes_once_the_finds_have_ended():
    table, truth = blobs()
    study = start(table)
    early = answer(study, truth, budget=160)
    assert early.labels + early.labels_needed == pytest.approx(answer(study, truth).labels, rel=0.25)


def test_a_higher_recall_or_confidence_takes_more_labels(reached):
    study, _ = reached
    for goal in Find("yes", 0.99), Find("yes", confidence=0.999):
        study.set(goal=goal)
        assert not study.outcome().reached
    study.set(goal=Find("yes", "90%"))
    assert study.outcome().reached


def test_texts_are_ranked_by_a_rare_word():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(400)]
    texts = [" ".join(rng.choice(words, 12)) + (" zebras" if row % 2 else " zebra") * (row < 12) for row in range(500)]
    truth = pd.Series(["yes"] * 12 + ["no"] * 488)
    study = start(pd.DataFrame({"text": texts}), model="auto")
    study.tell(truth[[0, 2, 4]])  # and no row of another class
    answer(study, truth, budget=30, batch=5)
    assert recall(study, truth) == 1


def test_a_column_of_idle_text_does_not_hide_what_the_numbers_say():
    table, truth = blobs(400, 20)
    rng = np.random.default_rng(0)
    table["text"] = [" ".join(rng.choice([f"w{number}" for number in range(30)], 6)) for _ in table.index]
    study = start(table, model="auto")
    tell_examples(study, truth)
    answer(study, truth, budget=60, batch=10)
    assert recall(study, truth) >= 0.9  # By chance it would be 0.25.


def test_texts_that_share_no_word_leave_the_ranking_to_the_numbers():
    table, truth = blobs(200, 10)
    table["text"] = [chr(0x4E00 + row) for row in table.index]
    study = start(table, model="auto", kinds={"text": "text"})
    tell_examples(study, truth)
    answer(study, truth, budget=20, batch=10)
    assert recall(study, truth) == 1


def test_a_users_model_ranks_and_when_it_is_confidently_wrong_the_claim_waits():
    table, truth = blobs(finds=30)
    study = start(table, model=Backwards())
    tell_examples(study, truth)
    answer(study, truth, budget=100)
    assert (study.labels() == "yes").sum() == 2
    assert answer(study, truth).reached
    assert recall(study, truth) >= 0.95


def test_a_subgroup_where_the_model_is_surest_that_there_is_nothing_is_found_by_exploring():
    table, truth = blobs(800, 80)
    table.loc[truth.index[truth == "yes"][-16:]] -= 10
    study = start(table, model="auto")
    tell_examples(study, truth)
    assert answer(study, truth).reached
    assert recall(study, truth) >= 0.95


def test_with_no_row_of_the_class_nearly_everything_is_read():
    table, truth = blobs(300, 0)
    study = start(table)
    outcome = answer(study, truth, batch=5)
    assert outcome.reached
    assert outcome.labels >= 285
    assert "no row of the class 'yes' has been found" in outcome.summary
    assert not outcome.figures


def test_skipped_rows_count_as_missed_until_they_are_labelled(reached):
    study, truth = reached
    rows = study.ask(8).index
    study.skip(rows)
    outcome = study.outcome()
    assert not outcome.reached
    assert outcome.out_of_reach
    assert "8 rows skipped" in outcome.summary
    assert outcome.recall.low <= 60 / 68
    study.tell(truth[rows])
    assert study.outcome().reached


def test_open_questions_neither_undo_the_claim_nor_can_be_left_out_of_it():
    table, truth = blobs()
    study = start(table)
    tell_examples(study, truth)
    answer(study, truth, budget=40)
    left_open = study.ask(10, asker="slow").index
    assert set(truth[left_open]) == {"yes"}
    assert not answer(study, truth, budget=400).reached
    study.tell(truth[left_open])
    assert study.outcome().reached
    study.ask(10)
    assert study.outcome().reached


def test_copies_of_finds_are_asked_and_other_copies_are_not():
    table, truth = blobs(300, 30)
    table, truth = (pd.concat([part] * 3, ignore_index=True) for part in (table, truth))
    study = start(table)
    answer(study, truth, budget=300)
    assert recall(study, truth) == 1
    others = study.labels().index[study.labels() == "no"]
    assert not table.loc[others].duplicated().any()


def test_added_rows_have_to_be_searched_too(reached):
    study, truth = reached
    table, more = blobs(200, 20, seed=1)
    study.add(table.set_axis(table.index + 600))
    assert not study.outcome().reached
    study.undo()
    assert study.outcome().reached
    study.add(table.set_axis(table.index + 600))
    truth = pd.concat([truth, more], ignore_index=True)
    assert answer(study, truth).reached
    assert recall(study, truth) == 1


def test_a_label_corrected_to_the_class_counts_as_a_find_where_it_was_asked(reached):
    study, _ = reached
    study.tell(dict.fromkeys(study.labels().index[-25:-22], "yes"))
    assert not study.outcome().reached
    study.undo()
    assert study.outcome().reached


def test_labels_that_were_not_asked_for_show_nothing_about_the_rest():
    table, truth = blobs()
    study = start(table)
    tell_examples(study, truth)
    answer(study, truth, budget=40)
    study.tell(truth[truth == "no"].iloc[:500])
    assert not study.outcome().reached
    assert study.outcome().recall.low < 0.8
    study.tell(truth)
    assert study.outcome().reached
    assert "counts every row" in study.outcome().statement


def test_questions_that_could_not_reach_some_rows_say_nothing_of_them():
    table, truth = blobs(finds=80)
    study = start(table)
    study.tell(truth[truth == "yes"].iloc[:20], asker="other")
    assert answer(study, truth).reached
    study.undo(asker="other")
    assert not study.outcome().reached


def test_the_evidence_outlasts_other_goals_classes_and_columns_but_not_another_class(reached):
    study, _ = reached
    study.set(goal=LowestCost(), add_classes=["maybe"], ignore=["y"])
    study.set(goal=Find("yes"))
    assert study.outcome().reached
    study.set(goal=Find("maybe"))
    assert len(study.outcome().course.standings) == 1
    study.set(goal=Find("no"))
    assert study.outcome().recall.low == (study.labels() == "no").sum() / 540


def test_a_parquet_pool_is_ranked_by_samples_whose_best_rows_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "VIEW_ROWS", 2_000)
    monkeypatch.setattr(search, "_LEAST_ROWS_ON_DISK", 2_000)
    table, truth = blobs(20_000, 100)
    table.to_parquet(tmp_path / "pool.parquet")
    with start(tmp_path / "pool.parquet", tmp_path / "s.study") as study:
        tell_examples(study, truth, each=5)
        answer(study, truth, budget=8, batch=1)
    with Study.open(tmp_path / "s.study") as study:
        outcome = answer(study, truth, budget=30, batch=30)  # One sample has about 10.
        assert (study.labels() == "yes").sum() == 43
        assert outcome.recall.low < 0.1


def test_the_status_loads_no_model(tmp_path):
    table, truth = blobs()
    with start(table, tmp_path / "s.study") as study:
        answer(study, truth, budget=60)
    script = (
        "import sys, askless; print(askless.Study.open(sys.argv[1]).outcome());"
        "assert not {'scipy', 'sklearn', 'numba'} & set(sys.modules)"
    )
    assert "is found" in subprocess.check_output([sys.executable, "-c", script, tmp_path / "s.study"], text=True)


def test_the_arguments_are_read_as_people_write_them():
    assert Find(name="a", recall="90%", confidence=99) == Find("a", 0.9, confidence=0.99) != Find("b", 0.9)
    for arguments, message in [(("a", "100%"), "a little less"), (("a", "0.95%"), "95%"), ((["a"],), "one class")]:
        with pytest.raises(AsklessError, match=message):
            Find(*arguments)


def test_the_class_is_checked_and_may_have_any_letter_case():
    table, _ = blobs(50)
    with pytest.raises(AsklessError, match=r"'yess', the class to find, is not a class.*'yes'"):
        start(table, goal=Find("yess"))
    study = start(table, goal=Find(" YES"))
    with pytest.raises(AsklessError, match=r"'noo'.*'no'"):
        study.set(goal=Find("noo"))
    assert study.goal == Find("yes")


@pytest.mark.parametrize(("given", "classes"), [("1", [1, 0]), (True, [True, False]), ("2020-01-01", None)])
def test_a_class_that_is_no_text_is_stored(tmp_path, given, classes):
    classes = classes or [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]
    start(blobs(50)[0], tmp_path / "s.study", classes=classes, goal=Find(given)).close()
    with Study.open(tmp_path / "s.study") as study:
        assert study.goal.sought == classes[0]


def test_the_goal_follows_its_class(reached):
    study, _ = reached
    study.set(rename_classes={"yes": "no", "no": "yes"}, add_classes=["wanted"])
    assert study.goal == Find("no")
    assert study.outcome().reached
    study.merge_class("no", "wanted")
    assert study.goal == Find("wanted")
    study.undo()
    assert study.goal == Find("no")
    assert study.outcome().reached
    study.undo()
    assert study.goal == Find("yes")


def test_its_class_cannot_be_removed_unless_the_goal_changes_too():
    study = start(blobs(50)[0], classes=["yes", "no", "maybe"])
    with pytest.raises(AsklessError, match="the goal is to find it"):
        study.remove_class("yes")
    study.set(remove_classes=["yes"], goal=Find("maybe"))
    study.undo()
    assert study.goal == Find("maybe")
