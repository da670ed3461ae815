"""A mistake gives one plain message and changes nothing."""

import shutil
from pathlib import Path

import pytest

from askless import Study

START = ("start", "loans.csv", "--classes", "good,bad", "-o", "new.study")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("start", "lons.csv", "--classes", "good,bad"), "lons.csv"),
        (("start", "loans.csv", "--classes", "good,bad"), "loans.study"),
        (("start", "loans.csv", "-o", "new.study"), "classes"),
        (("start", "loans.csv", "--classes", "good", "-o", "new.study"), "good"),
        (("start", "loans.csv", "--classes", "good,bad", "-o", "loans.csv"), "loans.csv"),
        (("start", "loans.csv", "--classes", "good,bad", "-o", "questions.xlsx"), "End the name in .study"),
        (("start", "loans.csv", "--classes", "good,bad", "-o", "nowhere/new.study"), "nowhere"),
        (("start", "loans.csv", "--classes-file", "nowhere.txt", "-o", "new.study"), "nowhere.txt"),
        ((*START, "--classes-file", "loans.csv"), "Give one"),
        (("audit", "loans.study", "--withdraw", "-o", "audit.csv"), "one of them"),
        ((*START, "--id", "loan"), "'loan'"),
        ((*START, "--id", "region"), "region"),
        ((*START, "--ignore", "incme"), "'income'"),
        ((*START, "--kind", "income=numeric"), "'number'"),
        ((*START, "--kind", "income"), "COL=KIND"),
        ((*START, "--model", "neighbours"), "'neighbors'"),
        ((*START, "--strategy", "best"), "'value'"),
        ((*START, "--miss", "bda=5"), "'bad'"),
        ((*START, "--miss", "bad"), "CLASS=COST"),
        ((*START, "--miss", "bad=2,5"), "point"),
        ((*START, "--miss", "bad=five"), "'five'"),
        ((*START, "--miss", "bad=-1"), "0 or more"),
        ((*START, "--miss", "bad=1", "--miss", "bad=2"), "twice"),
        ((*START, "--miss", "bad=5", "--costs", "costs.csv"), "one of them"),
        ((*START, "--price", "-1"), "price"),
        ((*START, "--price", "0,5"), "such as 0.5"),
        ((*START, "--text-model", "models/minilm"), "--kind COL=text"),
        (("start", "loans.csv", "--classes", "good", "bad"), "--classes good,bad"),
        (("predict", "loans.study", "decisions.csv"), "give -o"),
        (("set", "loans.study", "--add-class", "fraud", "--miss", "ugly=3"), "'ugly'"),
        (("ask", "loans.csv"), "Did you mean loans.study?"),
        (("ask", "loans"), "Did you mean loans.study?"),
        (("ask", "other.study"), "other.study"),
        (("ask", "loans.study", "-n", "0"), "1 or more"),
        (("ask", "loans.study", "-o", "questions.doc"), ".xlsx"),
        (("ask", "loans.study", "-o", "nowhere/questions.csv"), "nowhere"),
        (("audit", "loans.study"), "label"),
        (("tell", "loans.study", "questions.csv"), "questions.csv"),
        (("skip", "loans.study", "001", "999"), "999"),
        (("stats", "loans.study"), "stats"),
    ],
)
def test_the_message_names_the_cause(askless, study, words, cause):
    assert cause in askless.refuses(*words)


@pytest.mark.parametrize("command", ["ask", "audit", "predict", "history", "doubts"])
def test_no_output_replaces_the_study_or_its_table(askless, study, tell, command):
    tell({"001": "good", "002": "bad"})
    Path("link.csv").symlink_to(study)
    for output in (study, "link.csv", "loans.csv", Path("loans.csv").resolve()):
        assert "overwrite" in askless.refuses(command, study, "-o", output)


def test_no_output_replaces_another_input_or_a_moved_table(askless, study, tell):
    tell({"001": "good", "002": "bad"})
    shutil.copy("loans.csv", "april.csv")
    assert "overwrite" in askless.refuses("predict", study, "april.csv", "-o", "april.csv")
    Path("moved").mkdir()
    for name in (study, "loans.csv"):
        shutil.move(name, "moved")
    assert "overwrite" in askless.refuses("predict", f"moved/{study}", "-o", "moved/loans.csv")


@pytest.mark.parametrize("columns", [None, ["id", "label"]])
def test_no_output_replaces_labels_that_were_not_told(askless, study, columns):
    for _ in range(2):  # Blank questions can go.
        askless("ask", study, "-o", "questions.csv")
    questions = askless.read("questions.csv")
    questions = questions[columns or questions.columns]
    for label in ("good", "godo"):
        questions.assign(label=[label] + [""] * 9).to_csv("questions.csv", index=False)
        for command in ("ask", "history"):
            assert "told" in askless.refuses(command, study, "-o", "questions.csv")
    questions.assign(label="good").to_csv("questions.csv", index=False)
    askless("tell", study, "questions.csv")
    for command in ("ask", "predict", "predict", "history", "ask"):
        askless(command, study, "-o", "questions.csv")


@pytest.mark.parametrize(
    "text",
    [
        "true,predicted,cost\nbad,good,2.5\ngood,bad,1\n",
        "Costs for 2024\n\nCost;Predicted ;TRUE;why\n2,5;Good;BAD;lost\n1;bad;good;\n0;bad;bad;\n",
    ],
)
def test_a_costs_file_is_read_by_name(askless, truth, text):
    Path("costs.csv").write_text(text)
    assert "deciding 'good' for a true 'bad' costs 2.5" in askless(*START, "--costs", "costs.csv").stderr
    with Study.open("new.study") as study:
        assert study.costs.matrix(["good", "bad"]).tolist() == [[0, 2.5], [1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("true,predicted,cost\nbad,good,5\n", "predicting 'bad' for a true 'good'"),
        ("true,predicted,cost\nbad,good,5\ngood,bad,-1\n", "line 3"),
        ("true,predicted,cost\nbad,good,5\ngood,bad,\n", "line 3"),
        ("true,predicted,cost\nbad,good,5\ngood,bad,low\n", "line 3"),
        ("true,predicted,cost\nbad,good,5\ngood,,1\n", "line 3"),
        ("true,predicted,cost\nbad,good,5\ngood,bad,1\nBad,good,4\n", "line 4"),
        ("true,predicted,cost\nbda,good,5\ngood,bad,1\n", "nearest is 'bad'"),
        ("true,predicted,cost\n", "no costs"),
        (",good,bad\ngood,0,1\nbad,5,0\n", "true, predicted and cost"),
    ],
)
def test_a_faulty_costs_file_is_refused(askless, study, text, cause):
    Path("costs.csv").write_text(text)
    assert cause in askless.refuses("set", study, "--costs", "costs.csv")


def test_a_name_cannot_steer_the_terminal(askless):
    Path("odd.csv").write_text("age,\x1b]0;owned\x07name\n30,a\n40,b\n50,a\n")
    assert r"\x1b]0;owned\x07name" in askless("start", "odd.csv", "--classes", "a,b", "--encoding", "utf-8").stderr
