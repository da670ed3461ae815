"""An audit under way is shown, and is never ended by accident."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from askless.cli import main

ENDINGS = [
    ("set", "loans.study", "--miss", "bad=5"),
    ("set", "loans.study", "--ignore", "region"),
    ("add", "loans.study", "more.csv"),
    ("tell", "loans.study", "stray.csv"),
    ("undo", "loans.study"),
]


@pytest.fixture
def audited(askless, study, taught, truth):
    """Draws an audit of 30 rows, and gives their true labels."""
    rows = askless.table("audit", study, "-n", 30)["id"].tolist()
    stray = next(row for row in truth if row not in taught and row not in rows)
    Path("stray.csv").write_text(f"id,label\n{stray},{truth[stray]}\n")
    Path("more.csv").write_text("id,income,region,years,opened\n900,5,Bern,0-4,2024-05-06\n")
    return {row: truth[row] for row in rows}


@pytest.mark.parametrize("words", ENDINGS)
def test_a_command_that_would_end_an_audit_needs_consent(askless, audited, words):
    assert "--end-audit" in askless.refuses(*words)
    askless(*words, "--end-audit")
    assert askless.status()["audit"]["stale"]


@pytest.mark.parametrize("words", ENDINGS[:4])
def test_a_finished_audit_asks_nothing(askless, audited, tell, words):
    tell(audited)
    askless(*words)


def test_changes_that_leave_the_decisions_ask_nothing(askless, study, audited, tell):
    tell(dict(list(audited.items())[:10]))
    askless("set", study, "--price", "2", "--rename-class", "good=repaid", "--describe", "bad=Not repaid")
    shown = askless("status", study)
    assert "under way, with 10 of 30 rows answered" in shown.stdout
    assert "--withdraw" in shown.stderr


@pytest.mark.parametrize(("reply", "stale"), [("y\n", True), ("n\n", False), ("\n", False)])
def test_a_terminal_is_asked(askless, audited, monkeypatch, reply, stale):
    monkeypatch.setattr("askless.cli.audit_guard._has_terminal", lambda: True)
    result = CliRunner().invoke(main, ENDINGS[0], input=reply)
    assert "Go on? [y/N]" in result.stderr
    assert (result.exit_code, askless.status()["audit"]["stale"]) == (0 if stale else 2, stale)


def test_a_withdrawn_audit_gives_its_rows_back(askless, study, audited, tell):
    tell(dict(list(audited.items())[:10]))
    assert "10 answers" in askless("audit", study, "--withdraw").stderr
    assert set(askless.table("ask", study, "-n", 120)["id"]) >= set(list(audited)[10:])
    assert "withdrawn" in askless("status", study).stdout
    assert "no audit" in askless.refuses("audit", study, "--withdraw")
    askless(*ENDINGS[0])


def test_the_status_names_every_class_and_the_baseline(askless, study, taught, tell, truth):
    askless("set", study, "--add-class", "fraud")
    tell({row: truth[row] for row in askless.table("audit", study)["id"]})
    shown = askless("status", study).stdout
    table = shown.partition("\n\n")[2]
    assert [line.split()[0] for line in table.splitlines()[:3]] == ["Class", "good", "bad"]
    assert "too few rows to say: 'fraud'" in table
    assert f"{askless.status()['quality']['baseline']['value']:.1%}" in shown
