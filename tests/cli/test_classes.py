"""Classes come from a file, change, and stay readable when there are many."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from askless import Study


def described(path="loans.study"):
    with Study.open(path) as study:
        return {name: study.descriptions.get(name, "") for name in study.classes}


def test_a_classes_file_starts_a_study_and_its_descriptions_reach_the_workbook(askless, truth):
    Path("classes.csv").write_text("good,=Repaid\nbad\n")
    askless(
        "start", "loans.csv", "--id", "id", "--classes-file", "classes.csv", "--lowest-cost", "--strategy", "random"
    )
    assert described() == {"good": "=Repaid", "bad": ""}
    for _ in range(2):
        askless("ask", "loans.study", "-n", 1, "-o", "questions.xlsx")
    book = openpyxl.load_workbook("questions.xlsx")
    assert list(book["Classes"].values) == [("class", "description"), ("good", "=Repaid"), ("bad", None)]
    book.active["B2"] = "bad"
    book.save("questions.xlsx")
    assert "--sheet" not in askless("tell", "loans.study", "questions.xlsx").stderr
    assert list(askless.labels().values()) == ["bad"]
    askless("ask", "loans.study", "-o", "questions.xlsx")


def test_a_classes_file_on_set_adds_and_describes(askless, study):
    askless("set", study, "--describe", "good=Repaid")
    Path("classes.csv").write_text("class,description\nGood,\nfraud,Never meant to pay\n")
    askless("set", study, "--classes-file", "classes.csv", "--lowest-cost")
    assert described() == {"good": "Repaid", "bad": "", "fraud": "Never meant to pay"}


def test_names_and_texts_may_hold_commas_and_equals_signs(askless, study):
    askless("set", study, "--rename-class", "good=<=50K", "--rename-class", "bad=late, or never")
    askless("set", study, "--describe", "<=50K=low, i.e. income<=50K", "--add-class", '"x, y"')
    askless("set", study, "--rename-class", "<=50K=a=b", "--remove-class", "x, y")
    assert described() == {"a=b": "low, i.e. income<=50K", "late, or never": ""}
    askless("set", study, "--describe", "a=b=")
    assert described()["a=b"] == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--rename-class", "good"), "OLD=NEW"),
        (("--rename-class", "godo=fine"), "nearest is 'good'"),
        (("--rename-class", "good=a", "--rename-class", "good=b"), "twice"),
        (("--rename-class", "good=bad"), "'bad'"),
        (("--merge-class", "good=bda"), "'bad'"),
        (("--add-class", "fraud", "--remove-class", "bad"), "label"),
    ],
)
def test_a_faulty_change_is_refused(askless, study, taught, options, cause):
    assert cause in askless.refuses("set", study, *options)


def test_questions_that_went_out_before_a_change_can_be_told(askless, study, sheet):
    askless("set", study, "--add-class", "late,fraud")
    askless("ask", study, "-o", "questions.xlsx")
    questions = sheet("questions.xlsx")
    rows = questions.cells["id"][:3].tolist()
    askless("set", study, "--rename-class", "good=repaid", "--merge-class", "late=bad", "--remove-class", "fraud")
    assert "was removed" in askless.refuses("tell", study, questions.type("label", {rows[0]: "fraud"}).save())
    askless("tell", study, questions.type("label", dict(zip(rows, ["Good", "late", "repaid"], strict=True))).save())
    assert askless.labels() == dict(zip(rows, ["repaid", "bad", "repaid"], strict=True))


def test_a_name_that_another_class_has_taken_is_told_only_from_a_later_file(askless, study, sheet):
    askless("ask", study, "-n", 1, "-o", "before.csv")
    askless("set", study, "--rename-class", "good=repaid")
    askless("set", study, "--add-class", "good")
    askless("ask", study, "-n", 1, "-o", "after.csv")
    answer = {sheet("after.csv").cells["id"][0]: "good"}
    assert "another class" in askless.refuses("tell", study, sheet("before.csv").type("label", answer).save())
    askless("tell", study, sheet("after.csv").type("label", answer).save())
    assert askless.labels() == answer


def test_undo_says_what_it_took_back(askless, study, taught):
    Path("more.csv").write_text("id,income,region,years,opened\n900,5,Bern,0-4,2024-05-06\n")
    askless("add", study, "more.csv")
    askless("set", study, "--rename-class", "good=repaid")
    assert "'repaid'" in askless("undo", study).stderr
    assert "1 row" in askless("undo", study).stderr
    assert (askless.labels(), askless.status()["rows"]) == (taught, 120)


def test_the_costs_of_a_new_class_are_shown(askless, study):
    askless("set", study, "--miss", "good=200,bad=1000")
    said = askless("set", study, "--add-class", "fraud").stderr
    with Study.open(study) as opened:
        missing_fraud = opened.costs.matrix(opened.classes)[0, 2]
    assert 200 <= missing_fraud <= 1000
    assert f"'fraud' costs {missing_fraud:,.10g}" in said


def test_77_classes_stay_readable(askless):
    names = [f"card_payment_problem_{number}" for number in range(77)]
    codes = np.arange(600) % 77
    table = pd.DataFrame({"size": codes + np.random.default_rng(0).normal(0, 0.3, 600), "truth": np.take(names, codes)})
    table.assign(truth=table["truth"][:200]).to_csv("cards.csv", index=False)
    Path("classes.txt").write_text("\n".join(names))
    options = ("--label", "truth", "--classes-file", "classes.txt", "--model", "neighbors")
    outputs = [
        askless("start", "cards.csv", *options).output,
        askless("set", "cards.study", "--miss", ",".join(f"{name}=3" for name in names[:40])).output,
        askless("predict", "cards.study", "-o", "decisions.csv").output,
        askless("status", "cards.study").output,
    ]
    for output in outputs:
        assert len(output.splitlines()) < 25
        assert sum(f"{name}'" in output or f"{name}," in output for name in names) < 20
    assert set(names) <= set(askless("set", "cards.study").stderr.split())

    audit = askless.table("audit", "cards.study")
    audit.assign(label=table["truth"][audit["row"].astype(int) - 1].to_numpy()).to_csv("audit.csv", index=False)
    askless("tell", "cards.study", "audit.csv")
    by_class = askless("status", "cards.study").stdout.partition("\n\n")[2]
    assert set(names) <= {word.strip("',.") for word in by_class.split()}
    assert max(map(len, by_class.splitlines())) <= 100
