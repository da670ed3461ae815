"""The files in tests/cases, through the command line."""

import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

CASES = Path(__file__).parents[1] / "cases"
OPTIONS = ("--id", "id", "--label", "risk", "--model", "logistic", "--strategy", "margin")


@pytest.mark.parametrize(
    "name", ["semicolons-cp1252.csv", "title-and-blank-rows.csv", "utf16-tabs.txt", "label-spelling.csv"]
)
def test_the_same_study_as_the_clean_file(askless, name):
    askless("start", CASES / "clean.csv", *OPTIONS)
    askless("start", CASES / name, *OPTIONS, "-o", "other.study")
    told = {"001": "low", "002": "high", "004": "high", "005": "low", "007": "high", "009": "low"}
    assert askless.labels("other.study") == askless.labels("clean.study") == told

    clean, other = (askless.table("predict", study) for study in ("clean.study", "other.study"))
    assert other["id"].tolist() == [f"{number:03}" for number in range(1, 13)]
    assert other["region"].tolist().count("NA") == 4
    pd.testing.assert_frame_equal(other.drop(columns="income"), clean.drop(columns="income"))
    assert other["income"].str.replace(",", ".").tolist() == clean["income"].tolist()
    questions = [askless.table("ask", study, "-n", 3)["id"].tolist() for study in ("clean.study", "other.study")]
    assert questions[0] == questions[1]


@pytest.mark.parametrize(
    ("name", "cause"), [("open-quote.csv", "line 4"), ("ragged.csv", "line 6"), ("repeated-id.csv", "003")]
)
def test_a_broken_file_is_refused(askless, name, cause):
    assert cause in askless.refuses("start", CASES / name, *OPTIONS)


def test_formulas_stay_text_in_csv(askless):
    askless("start", CASES / "formulas.csv", *OPTIONS)
    askless("ask", "formulas.study", "-o", "questions.csv")
    questions = askless.read("questions.csv").set_index("id")
    assert questions.loc["5", ["change", "note"]].tolist() == ["-3.0", "'-note"]
    questions.loc[["3", "4", "5"], "label"] = ["+", "'-", "-"]
    questions.to_csv("questions.csv")
    askless("tell", "formulas.study", "questions.csv")
    assert sorted(askless.labels("formulas.study").values()) == ["+", "+", "-", "-", "-"]
    for command in ("predict", "history"):
        cells = {cell for row in csv.reader(askless(command, "formulas.study").stdout.splitlines()) for cell in row}
        assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"-2.5", "-1.0", "-3.0"}
        assert {"'+", "'-"} <= cells


def test_formulas_stay_text_in_a_workbook(askless):
    askless("start", CASES / "formulas.csv", *OPTIONS)
    askless("ask", "formulas.study", "-n", 2, "-o", "questions.xlsx")
    book = openpyxl.load_workbook("questions.xlsx")
    book.active["B2"], book.active["B3"] = "+", "-"
    book.save("questions.xlsx")
    askless("tell", "formulas.study", "questions.xlsx")
    assert list(askless.labels("formulas.study").values()) == ["+", "-", "+", "-"]

    askless("predict", "formulas.study", "-o", "decisions.xlsx")
    sheet = openpyxl.load_workbook("decisions.xlsx").active
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]
    assert [row[-3] for row in sheet.values] == ["note", *askless.read(CASES / "formulas.csv")["note"]]


def test_a_file_with_no_header(askless):
    askless("start", CASES / "points.dat", "--label", 3)
    status = askless.status("points.study")
    assert (status["rows"], status["labelled"], status["counts"]) == (6, 6, {"0": 3, "1": 3})
    decisions = askless.table("predict", "points.study")
    assert decisions["row"].tolist() == list("123456")
    assert decisions["label"].tolist() == list("010101")
    assert list(decisions)[-3:] == ["source", "x1", "x2"]
