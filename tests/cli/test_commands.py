"""Each command does what Study does, and says so."""

import re
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from askless import Study
from askless.cli.output import aligned, progress_bars
from askless.tables import read_table


def first(truth, count):
    return dict(islice(truth.items(), count))


def test_the_whole_job_with_the_defaults(askless, truth):
    askless("start", "loans.csv", "--classes", "good,bad", "--id", "id", "--miss", "bad=2")
    assert "no labels" in askless.refuses("predict", "loans.study").lower()
    for _ in range(3):
        askless("ask", "loans.study", "-o", "questions.csv")
        questions = askless.read("questions.csv")
        questions.assign(label=questions["id"].map(truth)).to_csv("questions.csv", index=False)
        askless("tell", "loans.study", "questions.csv")

    decisions = askless.table("predict", "loans.study")
    table = askless.read("loans.csv")
    assert list(decisions) == ["id", "label", "p_good", "p_bad", "expected_cost", "source", *table.columns[1:]]
    assert decisions[list(table)].equals(table)
    assert decisions["source"].value_counts().to_dict() == {"predicted": 90, "told": 30}
    assert (decisions["label"] == decisions["id"].map(truth)).mean() > 0.9
    with Study.open("loans.study") as study:
        assert study.predict()["p_bad"].tolist() == decisions["p_bad"].map(float).tolist()


def test_start_says_what_it_took_each_column_to_be(askless, truth):
    options = ("--classes", "good,bad", "--id", 1, "--ignore", "Region", "--kind", "years=text")
    result = askless("start", "loans.csv", *options)
    taken = dict(re.findall(r"^(id|income|region|years|opened) +(\w+)", result.stderr, re.MULTILINE))
    assert taken == {"id": "id", "income": "number", "region": "ignored", "years": "text", "opened": "date"}
    assert result.stdout == ""


def test_a_class_with_a_comma_is_quoted(askless, truth):
    askless("start", "loans.csv", "--classes", 'good, "late, then paid"', "--add-class", "bad")
    assert askless.status()["classes"] == ["good", "late, then paid", "bad"]


def test_set_changes_the_decisions_and_keeps_the_labels(askless, study, tell, truth):
    tell(first(truth, 30))
    flagged = (askless.table("predict", study)["label"] == "bad").sum()
    result = askless("set", study, "--add-class", "fraud", "--miss", "BAD=20", "--price", "0.5")
    assert "missing a true 'bad' costs 20" in result.stderr
    assert (askless.table("predict", study)["label"] == "bad").sum() > flagged
    status = askless.status()
    assert (status["classes"], status["price"], status["labelled"]) == (["good", "bad", "fraud"], 0.5, 30)
    askless("set", study, "--price", "none")
    revision = askless.status()["revision"]
    assert "missing a true 'bad' costs 20" in askless("set", study).stderr
    assert (askless.status()["price"], askless.status()["revision"]) == (None, revision)


def test_an_ignored_column_stays_ignored_until_it_is_given_a_kind(askless, study):
    def ignored(*options):
        return set(re.findall(r"^(\w+) +ignored", askless("set", study, *options).stderr, re.MULTILINE))

    assert ignored("--ignore", "region") == {"region"}
    assert ignored("--ignore", "years,region") == ignored() == {"region", "years"}
    assert ignored("--kind", "Region=category") == {"years"}


def test_skip_undo_and_history(askless, study, tell):
    asked = askless.table("ask", study, "-n", 2)["id"].tolist()
    other = next(row for row in ("001", "002", "003") if row not in asked)
    askless("skip", study, asked[0].lstrip("0"))
    assert asked[0] not in askless.table("ask", study, "-n", 3)["id"].tolist()
    tell({asked[1]: "good", other: "bad"})
    history = askless.table("history", study)
    assert history[["id", "action", "label"]].to_numpy().tolist() == [
        [asked[0], "skip", ""],
        [asked[1], "label", "good"],
        [other, "label", "bad"],
    ]
    assert history["source"].tolist()[1:] == ["asked", "volunteered"]

    assert "2" in askless("undo", study).stderr
    assert (askless.status()["labelled"], askless.status()["skipped"]) == (0, 1)
    askless("undo", study)
    assert askless.status()["skipped"] == 0
    askless.refuses("undo", study)


def test_an_empty_batch_says_why(askless, study, tell, truth):
    tell(first(truth, 118))
    assert askless.table("ask", study)["id"].sort_values().tolist() == ["119", "120"]
    tell(truth)
    result = askless("ask", study)
    assert result.stdout == "id,label,income,region,years,opened,askless_check\n"
    assert "label" in result.stderr


def test_an_audit_puts_quality_in_the_status(askless, study, tell, truth):
    tell(first(truth, 20))
    status = askless.status()
    assert (status["rows"], status["labelled"], status["skipped"], status["quality"]) == (120, 20, 0, None)
    assert status["advice"]["reason"].split()[0] in askless("status", study).stdout
    assert "not measured" in askless("status", study).stdout

    decisions = askless.table("predict", study).query("source == 'predicted'")
    error = (decisions["label"] != decisions["id"].map(truth)).mean()
    questions = askless.table("audit", study)
    assert len(questions) == 60
    questions.assign(label=questions["id"].map(truth)).to_csv("audit.csv", index=False)
    told = askless("tell", study, "audit.csv")
    quality = askless.status()["quality"]
    assert f"{quality['high']:.1%}" in told.stderr
    assert "stale" in askless("ask", study).stderr
    assert quality["low"] <= error <= quality["high"] < 0.4
    assert f"{quality['high']:.1%}" in askless("status", study).stdout
    assert not quality["stale"]
    askless("set", study, "--miss", "bad=3")
    assert "stale" in askless("status", study).stdout
    assert "stale" not in askless("ask", study).stderr


def test_tell_says_what_is_new_and_whether_to_go_on(askless, tell):
    said = tell({"001": "good", "002": "bad", "003": ""}).stderr
    assert re.match(r"Recorded: 2 labels .* 1 line had no label.\nThe study has 2 labels", said)
    assert askless.status()["advice"]["reason"] in said
    assert tell({"001": "good"}).stderr.startswith("Nothing new")


def test_the_suggested_commands_lead_to_decisions(askless, study, tell, truth):
    def follow(said):
        words = said.stderr.splitlines()[-1].split()[1:]
        askless(*words)
        return words[0], read_table(words[-1]).cells["id"].tolist()

    askless("set", study, "--price", "100")
    steps, ids = [], list(first(truth, 10))
    while "predict" not in steps and len(steps) < 15:
        answered = ids[:40]  # so the audit is left unfinished once
        step, ids = follow(tell({id: truth[id] for id in answered}))
        steps.append(step if step != "audit" else f"audit {len(ids)}")
    assert set(steps[:-3]) == {"ask"}
    assert steps[-3:] == ["audit 60", "audit 20", "predict"]


def test_large_costs_are_written_in_full(askless, study):
    said = askless("set", study, "--miss", "bad=1234567", "--price", "2000000").stderr
    assert "costs 1,234,567;" in said
    assert "2,000,000 a label" in said


def test_a_long_line_is_folded_under_its_column(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    lines = aligned([("Rows", 120), ("Advice", "Go on: more labels pay.")], wrap=True)
    assert lines == ["Rows    120", "Advice  Go on: more\n        labels pay."]


def test_a_doubtful_label_is_corrected_in_its_file(askless, study, tell, truth):
    richest = pd.read_csv("loans.csv", dtype={"id": str}).head(60).sort_values("income")["id"].iloc[-1]
    tell(first(truth, 60) | {richest: "bad"})
    doubts = askless.table("doubts", study, "-n", 1)
    assert doubts[["id", "label", "suggested"]].to_numpy().tolist() == [[richest, "bad", "good"]]
    doubts.assign(label="good").to_csv("doubts.csv", index=False)
    askless("tell", study, "doubts.csv", "--replace")
    assert askless.labels() == first(truth, 60)


def test_other_rows_are_decided_by_name_and_can_be_added(askless, study, tell, truth):
    tell(first(truth, 40))
    Path("april.csv").write_text(
        "Opened;region;income;years;id;extra\n2024-04-02;Bern;150,5;5-9;a1;x\n2024-04-03;NA;1900,25;0-4;a2;y\n"
    )
    decisions = askless.table("predict", study, "april.csv")
    assert decisions[["id", "label", "extra"]].to_numpy().tolist() == [["a1", "bad", "x"], ["a2", "good", "y"]]
    assert askless.status()["rows"] == 120
    askless("add", study, "april.csv")
    assert (askless.status()["rows"], askless.status()["labelled"]) == (122, 40)
    assert "has all the rows" in askless.refuses("add", study, "april.csv")
    Path("short.csv").write_text("id,region,years,opened\nb1,NA,0-4,2024-04-02\n")
    for command in ("predict", "add"):
        assert "'income'" in askless.refuses(command, study, "short.csv")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_every_format_goes_out_and_comes_back(askless, study, tell, truth, suffix):
    from askless.tables import read_table, write_table

    askless("ask", study, "-o", f"questions{suffix}")
    questions = read_table(f"questions{suffix}").cells
    write_table(questions.assign(label=questions["id"].map(truth)), f"questions{suffix}")
    askless("tell", study, f"questions{suffix}")
    for command, lines in (("history", 10), ("predict", 120)):
        assert askless(command, study, "-o", f"{command}{suffix}").stdout == ""
        assert len(read_table(f"{command}{suffix}")) == lines
    assert read_table(f"predict{suffix}").cells["id"].tolist() == list(truth)


def test_a_cluster_gives_the_same_decisions(askless, study, tell, truth):
    distributed = pytest.importorskip("distributed")
    tell(first(truth, 30))
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        result = askless("predict", study, "--scheduler", cluster.scheduler_address)
        assert any(worker.state.executed_count for worker in cluster.workers.values())
    assert result.stdout == askless("predict", study).stdout
    assert "dask scheduler" in askless.refuses("predict", study, "--scheduler", "nonsense://")


def test_a_column_that_gives_the_label_away_is_named(askless, truth):
    table = askless.read("loans.csv").assign(risk=truth.values())
    table["written_off"] = table["risk"].map({"good": "no", "bad": "yes"})
    table[:80].to_csv("loans.csv", index=False)
    table[80:].to_csv("more.csv", index=False)
    started = askless("start", "loans.csv", "--id", "id", "--label", "risk")
    for result in (started, askless("add", "loans.study", "more.csv"), askless("status", "loans.study")):
        assert "'written_off'" in result.output
    askless("set", "loans.study", "--ignore", "written_off")
    assert "'written_off'" not in askless("status", "loans.study").output


def test_predict_counts_told_rows_apart(askless, study, taught):
    said = askless("predict", study, "-o", "decisions.csv").stderr
    assert "Decided 100 rows, besides the 20 that you labelled. Wrote 120 rows to decisions.csv." in said


@pytest.mark.parametrize(("steps", "is_drawn"), [([0, 3], False), ([0, 2, 3], True)])
def test_a_bar_is_drawn_only_for_work_that_goes_on(steps, is_drawn, monkeypatch, capsys):
    monkeypatch.setattr("askless.cli.output.time", SimpleNamespace(monotonic=count(0, 0.9).__next__))
    with progress_bars() as progress:
        for done in steps:
            progress("Choosing", done, 3)
    drawn = capsys.readouterr().err
    assert ("3/3 [00:01" in drawn) if is_drawn else not drawn


def test_a_table_in_other_units_is_decided_only_by_force(askless, study, taught):
    table = askless.read("loans.csv")
    table.assign(income=table["income"].astype(float) * 1000).to_csv("cents.csv", index=False)
    refusal = askless.refuses("predict", study, "cents.csv")
    assert "'income'" in refusal
    assert "--force" in refusal
    assert "Count of decisions: 120 'good', 0 'bad'" in askless("predict", study, "cents.csv", "--force").stderr
