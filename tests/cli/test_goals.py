"""Stating a goal in the shell, following it to its end, and the files of referred rows."""

import json
from pathlib import Path

import pandas as pd
import pytest

from askless import Study
from askless.goals import Accuracy, Count, Find, LowestCost, Route

START = ["start", "loans.csv", "--classes", "good,bad", "--id", "id", "--model", "logistic", "--strategy", "margin"]


def goal_of(path="loans.study"):
    with Study.open(path) as study:
        return study.goal


def answer_a_round(askless, truth):
    asked = askless("ask", "loans.study", "-o", "questions.csv")
    questions = askless.read("questions.csv")
    questions.assign(label=questions["id"].map(truth)).to_csv("questions.csv", index=False)
    return asked.stderr + askless("tell", "loans.study", "questions.csv").stderr


@pytest.mark.parametrize(
    ("options", "goal"),
    [
        ("--accuracy 98%", Accuracy(0.98)),
        ("--route 98 --confidence 0.9", Route(0.98, confidence=0.9)),
        ("--find BAD", Find("bad")),
        ("--find bad --recall 90%", Find("bad", recall=0.9)),
        ("--count --margin 5%", Count(0.05)),
        ("--lowest-cost", LowestCost()),
    ],
)
def test_start_and_set_state_a_goal_and_say_it_back(askless, truth, options, goal):
    assert goal.title in askless(*START, *options.split()).stderr
    assert goal_of() == goal
    askless("set", "loans.study", "--accuracy", "70%", "--confidence", "80%")
    assert goal.title in askless("set", "loans.study", *options.split()).stderr
    assert goal_of() == goal


@pytest.mark.parametrize(
    ("stated", "adjustment", "goal"),
    [
        ("--route 90%", "--confidence 99%", Route(0.9, confidence=0.99)),
        ("--find bad --confidence 90%", "--recall 80%", Find("bad", recall=0.8, confidence=0.9)),
        ("--count", "--margin 5", Count(0.05)),
    ],
)
def test_a_level_alone_adjusts_the_present_goal(askless, truth, stated, adjustment, goal):
    askless(*START, *stated.split())
    askless("set", "loans.study", *adjustment.split())
    assert goal_of() == goal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--accuracy 98% --count", "--accuracy and --count each state a goal"),
        ("--route 98% --lowest-cost", "one at a time"),
        ("--recall 90%", "--recall goes with --find"),
        ("--accuracy 98% --margin 1%", "--margin goes with --count"),
        ("--confidence 99%", "--confidence goes with"),
        ("--accuracy 100%", "100%"),
        ("--route 0.98%", "Did you mean 98%"),
        ("--find badd", "'bad'"),
    ],
)
def test_an_unclear_goal_is_refused(askless, study, options, message):
    assert message in askless.refuses("set", study, *options.split())
    assert message in askless.refuses(*START, "-o", "other.study", *options.split())


@pytest.mark.parametrize(
    ("options", "result"),
    [
        ("--accuracy 85%", "predict"),
        ("--route 70%", "predict"),
        ("--find bad", "predict"),
        ("--count --margin 15%", "shares"),
    ],
)
def test_the_loop_leads_to_the_goal_with_no_word_of_audits_or_prices(askless, truth, options, result):
    said = askless(*START, *options.split()).stderr
    assert f"[{'.' * 24}] 0 labels" in askless("status", "loans.study").stdout
    Path("first.csv").write_text("\n".join(f"{row},{truth[row]}" for row in list(truth)[:8]))
    said += askless("tell", "loans.study", "first.csv").stderr
    assert "do not rely on the goal" in askless("predict", "loans.study").stderr
    for _ in range(12):
        if not askless.status()["goal"]["reached"]:
            said += answer_a_round(askless, truth)

    status = askless("status", "loans.study")
    assert status.stdout.startswith("Goal ")
    assert f"[{'#' * 24}] reached" in status.stdout
    assert f"askless {result} loans.study" in status.stderr
    assert "The goal is reached" in askless("ask", "loans.study").stderr
    predicted = askless("predict", "loans.study").stderr
    assert "do not rely" not in predicted
    everything = said + status.output + predicted
    assert "audit" not in everything
    assert "price" not in everything
    with Study.open("loans.study") as study:
        assert askless.status()["goal"] == json.loads(json.dumps(study.outcome().to_dict()))


def test_shares_come_as_a_table_a_file_and_json(askless, truth):
    askless(*START, "--count")
    assert "at random" in askless.refuses("shares", "loans.study")
    for _ in range(4):
        answer_a_round(askless, truth)
    with Study.open("loans.study") as study:
        expected = study.shares()
    lines = json.loads(askless("shares", "loans.study", "--json").stdout)["shares"]
    assert lines == expected.reset_index().to_dict("records")
    assert askless.table("shares", "loans.study")["class"].tolist() == ["good", "bad"]
    askless("shares", "loans.study", "--by", "Region", "-o", "shares.xlsx")
    by_region = pd.read_excel("shares.xlsx", engine="openpyxl", keep_default_na=False)
    assert by_region.columns.tolist() == ["region", "class", "share", "low", "high"]
    assert {"Zürich", "Genève"} < set(by_region["region"])
    assert "'region'" in askless.refuses("shares", "loans.study", "--by", "regoin")


@pytest.mark.parametrize("name", ["class", "low"])
def test_shares_by_a_column_that_has_one_of_our_names(askless, truth, name):
    askless.read("loans.csv").rename(columns={"years": name}).to_csv("loans.csv", index=False)
    askless(*START, "--count")
    answer_a_round(askless, truth)
    table = askless.table("shares", "loans.study", "--by", name)
    assert set(table[name]) == {"0-4", "5-9", "10-14"}
    assert f"askless_{name}" in table


@pytest.fixture(params=[["good", "bad"], [0, 1], [True, False]], ids=["words", "numbers", "booleans"])
def routed(request, askless):
    """loans.study under Route, with told, predicted and referred rows. Gives its decisions."""
    classes = request.param
    table = pd.DataFrame({"id": range(1000, 1900), "income": [(37 * row) % 900 for row in range(900)]})
    is_first = (table["income"] > 600) | ((table["income"] > 300) & (table["id"] % 2 == 0))
    hidden = pd.Series([classes[0] if first else classes[1] for first in is_first], table["id"])
    with Study.create("loans.study", table, classes=classes, id="id", model="logistic", goal=Route(0.9)) as study:
        study.run(lambda rows: hidden[rows.index], budget=500, batch=50)
        decisions = study.predict()
    assert set(decisions["source"]) == {"told", "predicted", "referred"}
    return decisions


@pytest.mark.parametrize("name", ["decisions.csv", "decisions.tsv", "decisions.xlsx", "decisions.parquet"])
def test_only_the_referred_rows_that_were_filled_in_become_labels(askless, routed, sheet, name):
    referred = routed.index[routed["source"] == "referred"]
    before = askless.labels()
    assert f"and referred {len(referred)}" in askless("predict", "loans.study", "-o", name).stderr
    assert "has no label changed, so nothing has changed" in askless("tell", "loans.study", name).stderr
    askless("predict", "loans.study", "-o", name)

    label = routed["label"].dropna().tolist()[0]
    file = sheet(name)
    assert file.cells["label"].isna().tolist() == (routed["source"] == "referred").tolist()
    file.cells.loc[routed.index.isin(referred[:12]), "label"] = label
    file.save()
    assert "not been told" in askless.refuses("predict", "loans.study", "-o", name)
    askless("tell", "loans.study", name)
    assert askless.labels() == before | dict.fromkeys(referred[:12], label)


@pytest.mark.parametrize("routed", [["good", "bad"]], indirect=True)
def test_deleting_the_empty_cells_makes_no_prediction_a_label(askless, routed, sheet):
    askless("predict", "loans.study", "-o", "decisions.csv")
    file = sheet("decisions.csv")
    file.cells["label"] = file.cells["label"].dropna().reset_index(drop=True)
    assert "shifted" in askless.refuses("tell", "loans.study", file.save(), "--replace")


@pytest.mark.parametrize("routed", [["good", "bad"]], indirect=True)
def test_piped_decisions_are_replaced_only_while_their_referred_rows_are_empty(askless, routed):
    piped = askless.table("predict", "loans.study")
    piped.to_csv("piped.csv", index=False)
    askless("predict", "loans.study", "-o", "piped.csv")
    line = piped.index[piped["source"] == "referred"][0]
    piped.loc[line, "label"] = "good"
    piped.to_csv("piped.csv", index=False)
    assert "no marks" in askless.refuses("predict", "loans.study", "-o", "piped.csv")


def test_simulate_takes_a_goal(askless, truth):
    table = askless.read("loans.csv")
    table.assign(risk=table["id"].map(truth)).to_csv("labelled.csv", index=False)
    command = ["simulate", "labelled.csv", "--label", "risk", "--id", "id", "--model", "logistic", "--repeats", 2]
    done = askless(*command, "--accuracy", "85%", "--json", "-o", "goal.html")
    runs = json.loads(done.stdout)["runs"]
    assert [(run["seed"], run["reached"], run["met"]) for run in runs] == [(0, True, True), (1, True, True)]
    assert "reached in 2 of 2 replays" in done.stderr
    assert "The claim was true in 2 of 2" in Path("goal.html").read_text(encoding="utf-8")
    assert askless.table(*command, "--count", "--budget", 20)["met"].tolist() == [""] * 4
    assert "one strategy" in askless.refuses(*command, "--count", "--strategy", "value,margin")
