"""The commands that study labelled rows, and the demo."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from askless import Study
from askless.cli.simulate import side_by_side
from askless.page.server import Server
from askless.simulation.replay import Simulation

QUICK = {
    "simulate": ["--model", "logistic", "--strategy", "margin", "--repeats", 2, "--budget", 20],
    "compare": ["--model", "logistic,gaussian"],
    "columns": [],
}


@pytest.fixture
def labelled(askless, truth):
    """Writes labelled.csv, in which the income decides the risk, and gives the words that name it."""
    table = askless.read("loans.csv")
    table.assign(risk=table["id"].map(truth).mask(table.index < 5, "")).to_csv("labelled.csv", index=False)
    return "labelled.csv", "--label", "risk", "--id", "id"


def test_simulate_gives_curves_and_a_verdict(askless, labelled):
    result = askless("simulate", *labelled, *QUICK["simulate"], "--miss", "bad=5", "--json", "-o", "curves.csv")
    assert json.loads(result.stdout)["measure"] == "cost"
    assert pd.read_csv("curves.csv").groupby("strategy")["labels"].max().to_dict() == {"margin": 20, "random": 20}
    assert "no label: 5" in result.stderr
    assert "random labelling" in result.stderr


def test_compare_takes_groups_and_a_test_file_spelled_otherwise(askless, labelled):
    table = askless.read("labelled.csv")
    table.assign(risk=table["risk"].str.upper()).iloc[:, ::-1].to_csv("test.csv", index=False)
    options = "--group", "years", "--test", "test.csv", "--json"
    found = json.loads(askless("compare", *labelled, *QUICK["compare"], *options).stdout)
    best, *_, worst = found["models"]
    assert (best["model"], worst["model"], best["log_evidence"]) == (found["winner"], "majority", None)
    assert best["test_error"] == best["training_error"] < 0.15


def test_columns_names_the_column_unless_it_is_ignored(askless, labelled):
    assert askless.table("columns", *labelled)["column"].tolist() == ["income"]
    assert askless.table("columns", *labelled, "--ignore", "income").empty


def test_a_study_gives_errors_until_a_strategy_has_chosen_its_labels(askless, study, truth, tell):
    tell(dict(list(truth.items())[:40]))
    assert "error" in askless.table("compare", study, *QUICK["compare"])
    tell({row: truth[row] for row in askless.table("ask", study)["id"]})
    assert "error" not in askless.table("compare", study, *QUICK["compare"])
    found = json.loads(askless("columns", study, "--json").stdout)
    assert (found["columns"], found["error"], found["rows"]) == (["income"], None, 50)


@pytest.mark.parametrize("command", QUICK)
def test_each_writes_a_page_and_refuses_mistakes(askless, labelled, command):
    askless(command, *labelled, *QUICK[command], "-o", "found.html")
    assert "labelled.csv" in Path("found.html").read_text(encoding="utf-8")
    assert "--label" in askless.refuses(command, "labelled.csv")
    assert "'risk'" in askless.refuses(command, "labelled.csv", "--label", "risc")
    assert "labelled.csv" in askless.refuses(command, *labelled, "-o", "labelled.csv")


def test_the_demo_compares_with_random_and_ends_with_an_audit_and_a_report(askless, monkeypatch):
    monkeypatch.setattr("askless.cli.demo.REPEATS", 2)
    shown = askless("demo").stdout
    assert re.search(r"error with askless +error with random", shown)
    low, high, true = map(float, re.search(r"interval (\S+)% to (\S+)%.*\nThe true error.* (\S+)%", shown).groups())
    assert max(low, true) < min(high, 8)
    assert f"{high}%" in Path("askless-demo.html").read_text(encoding="utf-8")


def test_the_demo_page_has_a_task_that_explains_itself_and_needs_no_pretrained_model(askless, monkeypatch):
    serve = Server.run
    monkeypatch.setattr(Server, "run", lambda server: (server.stop(), serve(server)))
    askless("demo", "--label", "--no-browser")
    with Study.open("askless-demo.study") as study:
        assert study.instructions
        assert list(study.descriptions) == study.classes
        assert [(column.kind, column.is_slow_to_encode) for column in study.columns] == [("text", False)]


def test_each_point_of_a_curve_is_shown_under_its_strategy_and_labels():
    curves = {"value": np.array([[3.0, 2, 1]] * 2), "random": np.array([[6000.0, 5, 4]] * 2)}
    shown = side_by_side(Simulation(np.array([10, 20, 30]), curves, curves, "cost", {}, []))
    assert list(shown.to_dict().items()) == [
        ("cost with value", {10: "3 ± 0", 20: "2 ± 0", 30: "1 ± 0"}),
        ("cost with random", {10: "6,000 ± 0", 20: "5 ± 0", 30: "4 ± 0"}),
    ]
