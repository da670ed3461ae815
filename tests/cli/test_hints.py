"""Hints in the shell: from columns and from files, and what is said of them."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from askless import Study

QUICK = "--classes", "good,bad", "--id", "id", "--model", "logistic", "--strategy", "margin"


@pytest.fixture
def ruled(askless, truth):
    """Gives loans.csv a rule that is wrong on every fourth row, its score, and a second source."""
    table = askless.read("loans.csv")
    other = {"good": "bad", "bad": "good"}
    table["rule"] = [other[label] if place % 4 == 0 else label for place, label in enumerate(truth.values())]
    table.assign(score="75%", vendor=["GOOD"] * 119 + ["fine"]).to_csv("loans.csv", index=False)


def stored(source="guesses"):
    with Study.open("loans.study") as study, study._store.reading() as state:
        given = state.hints.of(source)
        lines = zip(study.ids[given.rows], given.class_ids.tolist(), given.confidences.tolist(), strict=True)
        return {id: (class_id, None if pd.isna(share) else share) for id, class_id, share in lines}


@pytest.mark.usefixtures("ruled")
def test_start_names_the_columns_and_questions_leave_them_out(askless, sheet, truth):
    said = askless("start", "loans.csv", *QUICK, "--hint", "rule,vendor", "--hint-confidence", "rule=score").stderr
    assert "1 cell named no class and gave no hint: 'fine'" in said
    assert ["score", "confidence"] in [line.split()[:2] for line in said.splitlines()]
    askless("ask", "loans.study", "-n", "20", "-o", "questions.xlsx")
    questions = sheet("questions.xlsx")
    assert not {"rule", "score", "vendor"} & set(questions.cells)
    askless("tell", "loans.study", questions.type("label", truth).save())
    rule, vendor = askless.status()["hints"]
    assert (rule["source"], rule["rows"], rule["labelled"], vendor["rows"]) == ("rule", 120, 20, 119)
    assert f"'rule': {rule['summary']}" in askless("status", "loans.study").stdout


@pytest.mark.usefixtures("ruled")
def test_decisions_before_the_first_label_say_so_and_never_become_labels(askless):
    grounds = "The decisions rest on no label, only on the hints of 'rule'."
    assert grounds in askless("start", "loans.csv", *QUICK, "--hint", "rule").stderr
    assert grounds in askless("predict", "loans.study", "-o", "decisions.xlsx").stderr
    assert grounds in askless("status", "loans.study").stdout
    askless("tell", "loans.study", "decisions.xlsx")
    assert askless.labels() == {}


@pytest.mark.usefixtures("ruled")
def test_files_that_are_out_can_be_told_after_the_hint_columns_change(askless, study, taught, sheet, truth):
    askless("ask", study, "-o", "before.csv")
    askless("predict", study, "-o", "decisions.csv")
    askless("set", study, "--hint", "rule")
    askless("ask", study, "-n", "12", "-o", "between.csv")
    askless("predict", study, "-o", "hinted.csv")
    assert "Recorded: 10 labels" in askless("tell", study, sheet("before.csv").type("label", truth).save()).stderr
    for name in ("decisions.csv", "hinted.csv"):
        assert "has no label changed, so nothing has changed" in askless("tell", study, name).stderr
    assert "now ignored" in askless("hint", study, "--drop", "rule").stderr
    assert "Recorded: 2 labels" in askless("tell", study, sheet("between.csv").type("label", truth).save()).stderr


@pytest.mark.usefixtures("ruled")
def test_set_adds_to_the_hint_columns(askless, study):
    assert "Name their column too" in askless.refuses("set", study, "--hint-confidence", "score")
    askless("set", study, "--hint", "rule")
    askless("set", study, "--hint-confidence", "score")
    askless("set", study, "--hint", "vendor")
    with Study.open(study) as opened:
        assert opened.hint_columns == {"rule": "score", "vendor": None}
    assert "--hint-confidence rule=score" in askless.refuses("set", study, "--hint-confidence", "score")
    assert "askless hint --drop" in askless.refuses("set", study, "--ignore", "rule")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,hint,confidence\n001,good,0.9\n002,bad,\n003,meh,0.5\n", []),
        ("Confidence;Class;ID\n0,9;GOOD;1\n;Bad ;2\n0,5;;3\n", []),
        ("001,good,90\n002,bad,\n003,n/a,50\n", ["--header", "0"]),
        ("id,a,b,c\n001,good,90%,x\n002,bad,,x\n003,,50%,x\n", ["--hint", "a", "--hint-confidence", "3"]),
    ],
)
def test_a_file_of_hints(askless, study, text, options):
    Path("guesses.csv").write_text(text)
    said = askless("hint", study, "guesses.csv", *options).stderr
    assert "Recorded: 2 hints from 'guesses'; 1 row without a hint." in said
    assert stored() == {"001": (0, 0.9), "002": (1, None), "003": (-1, 0.5)}
    assert askless.labels() == {}
    assert "Nothing new" in askless("hint", study, "guesses.csv", *options).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,hint\n001,good\n999,bad\n", "In line 3 of guesses.csv: the study has no row '999'"),
        ("id,hint\n001,goood\n002,baad\n", "The nearest is 'good'"),
        ("id,hint\n001,good\n1,bad\n", "second, different hint in line 3"),
        ("id,hint,confidence\n001,good,high\n", "in line 2 of guesses.csv, is no confidence"),
        ("id,a,b\n001,good,bad\n", "Say with --hint"),
        ("income,hint\n1,good\n", "has no column 'id'"),
    ],
)
def test_a_wrong_file_is_refused(askless, study, text, message):
    Path("guesses.csv").write_text(text)
    assert message in askless.refuses("hint", study, "guesses.csv")


def test_a_file_of_hints_cannot_be_told(askless, study):
    Path("guesses.csv").write_text("id,hint\n001,good\n")
    assert "a hint must not become a label" in askless.refuses("tell", study, "guesses.csv")


def test_decisions_can_be_hints_and_a_source_can_be_dropped(askless, study, taught):
    askless("predict", study, "-o", "decisions.xlsx")
    askless("audit", study, "-n", "5")
    assert "--end-audit" in askless.refuses("hint", study, "decisions.xlsx")
    askless("hint", study, "decisions.xlsx", "--source", "last year", "--end-audit")
    assert "The nearest is 'last year'" in askless.refuses("hint", study, "--drop", "lastyear")
    askless("hint", study, "--drop", "last year")
    assert askless.status()["hints"] == []
    askless("undo", study)
    assert (len(stored("last year")), askless.labels()) == (120, taught)


@pytest.mark.usefixtures("ruled")
def test_predict_says_that_a_table_lacks_the_hints(askless, study, taught):
    askless("set", study, "--hint", "rule")
    askless.read("loans.csv").drop(columns="rule").to_csv("april.csv", index=False)
    assert "There is no column 'rule' in april.csv" in askless("predict", study, "april.csv").stderr


@pytest.mark.usefixtures("ruled")
def test_simulate_says_how_good_the_hints_are_alone(askless, truth):
    table = askless.read("loans.csv")
    table.insert(1, "risk", list(truth.values()))
    table.to_csv("labelled.csv", index=False)
    words = "simulate", "labelled.csv", "--label", "risk", "--id", "id", "--model", "logistic", "--budget", "10"
    said = askless(*words, "--repeats", "2", "--strategy", "margin", "--hint", "7", "--hint-confidence", "8").stderr
    assert "the hints of 'rule' are wrong on 25.0% of 120 rows" in said
    assert "is the label" in askless.refuses(*words, "--hint", "risk")


@pytest.mark.usefixtures("ruled")
def test_status_loads_no_model(askless, study, taught):
    askless("set", study, "--hint", "rule", "--hint-confidence", "score")
    askless("ask", study)
    command = [sys.executable, "-X", "importtime", "-m", "askless", "status", study]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Covers 120 rows" in done.stdout
    assert not {"sklearn", "numba"} & {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
