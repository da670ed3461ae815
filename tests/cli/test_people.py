"""Several people, each with files of their own."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def disputed(askless, study, truth, sheet):
    """Ann and Bob have answered the same ten rows. Gives the one that Bob got wrong."""
    askless("set", study, "--overlap", "100%")
    askless("ask", study, "--by", "Zoë Ann", "-o", "ann.xlsx")
    rows = sheet("ann.xlsx").cells["id"].tolist()
    sheet("ann.xlsx").type("label", truth).type("remark", {rows[0]: "plainly so"}).save()
    assert "Recorded from Zoë Ann" in askless("tell", study, "ann.xlsx").stderr
    askless("ask", study, "--by", "Bob", "-o", "bob.csv")
    assert not {"good", "bad", "plainly"} & set(Path("bob.csv").read_text().replace(",", " ").split())
    wrong = {"good": "bad", "bad": "good"}[truth[rows[0]]]
    sheet("bob.csv").type("label", truth | {rows[0]: wrong}).save()
    assert "holds 10 labels" in askless.refuses("ask", study, "--by", "Cy", "-o", "bob.csv")
    assert "made for Bob, and not for Cy" in askless.refuses("tell", study, "bob.csv", "--by", "Cy")
    told = askless("tell", study, "bob.csv").stderr
    assert "corrected" not in told
    assert "--by Bob" in told
    return rows[0]


def test_a_dispute_is_shown_and_settled(askless, study, truth, sheet, disputed):
    found = json.loads(askless("agreement", study, "--json", "-o", "disputes.xlsx").stdout)
    assert found["rows"] == 10
    assert found["low"] < found["alpha"] < found["high"]
    assert [one["id"] for one in found["disputes"]] == [disputed]
    assert "Zoë Ann: " in sheet("disputes.xlsx")[disputed, "votes"]
    assert "alpha is" in askless("status", study).stdout
    askless("tell", study, sheet("disputes.xlsx").type("label", truth).save(), "--by", "Bob", "--final")
    assert askless.status()["disputes"] == 0
    assert askless.labels()[disputed] == truth[disputed]
    askless("undo", study, "--by", "bob")
    assert askless.status()["disputes"] == 1


def test_the_report_gives_the_agreement_and_keeps_names_as_text(askless, study, tell, disputed):
    tell({disputed: "good"}, "--by", "<b>Cy</b>")
    askless("report", study, "-o", "report.html")
    report = Path("report.html").read_text()
    assert "alpha is" in report
    assert "&lt;b&gt;Cy" in report


def test_a_file_of_votes_is_told(askless, study):
    Path("votes.csv").write_text("ID;Person;Label\n001;Ann;good\n001;Bob;bad\n002;ann;?\n003;Bob;\n")
    assert "3 votes of 2 people on 2 rows" in askless("tell", study, "votes.csv").stderr
    assert "Nothing new" in askless("tell", study, "votes.csv").stderr
    assert "Leave out --by" in askless.refuses("tell", study, "votes.csv", "--by", "Cy")
    Path("votes.csv").write_text("id,person,label\n001,Ann,bad\n")
    assert "--replace" in askless.refuses("tell", study, "votes.csv")
    askless("tell", study, "votes.csv", "--replace")
    assert askless.labels() == {"001": "bad"}


@pytest.mark.parametrize("share", ["20", "1", "120%", "nan", "some"])
def test_an_unclear_overlap_is_refused(askless, study, share):
    assert "such as 20%" in askless.refuses("set", study, "--overlap", share)
