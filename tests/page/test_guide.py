"""What the page tells a newcomer to do, and the search for rows."""

import pytest
from browsing import Tab, loans, truth
from playwright.sync_api import expect

from askless.goals import Count


def remarked():
    """Every tenth row speaks of a forgery. The hints and the imported labels are hidden from whoever labels."""
    table = loans(60)
    table["remark"] = [f"The FORGED papers of case {id}" if id % 10 == 9 else f"All is well in {id}" for id in table.id]
    return table.assign(old=table["id"].map(truth), risk=None)


@pytest.fixture
def remarks(visit):
    return visit(remarked(), classes=["good", "bad", "fraud"], kinds={"remark": "text"}, hint="old", label="risk")


def search(tab, words):
    tab.press("f")
    tab.page.keyboard.type(words)


def test_the_next_step_leads_from_the_first_row_past_stop_to_the_download(visit):
    study, tab = visit(loans(200), price=1)
    expect(tab["#step"]).to_contain_text("Read the row")
    tab.answer_truly()
    expect(tab["#step"]).to_contain_text("Keep labelling")
    while not study.advice().stop:
        study.run(lambda rows: list(map(truth, rows.index)), 10)
    expect(tab["#step"]).to_contain_text("You can stop")
    tab.button("Check the decisions").click()
    tab["#audit [name=size]"].fill("3")
    tab.button("Start the audit").click()
    for left in ("3 more rows", "2 more rows", "1 more row"):
        expect(tab["#step"]).to_contain_text(left)
        expect(tab["#row-badge"]).to_contain_text("Audit")
        tab.answer_truly()
    expect(tab["#step"]).to_contain_text("the job is done")
    tab.button("Get the results").click()
    expect(tab["#downloads"]).to_be_visible()


def test_the_owners_instructions_reach_a_labeller_at_once(visit):
    study, owner = visit()
    ann = Tab(owner.page.context, study.invite("ann", address=owner.page.url.partition("/?")[0]))
    ann.row()
    expect(ann["#instructions"]).to_be_hidden()
    owner.button("Table").click()
    owner["#open-edit-instructions"].click()
    owner["#edit-instructions textarea"].fill("<b>Judge</b> by the income.")
    owner.button("Save the instructions").click()
    expect(ann["#instructions-text"]).to_have_text("<b>Judge</b> by the income.")
    expect(ann["#step"]).to_contain_text("Read the row")


def test_a_class_with_no_label_is_started_from_a_search(remarks):
    study, tab = remarks
    question = tab.row()
    study.tell({row: truth(row) for row in study.ids[:20] if row % 10 != 9 and row != int(question)})
    tab.button("Search for it").click()
    tab.page.keyboard.type("papers forged")
    expect(tab["#search-hint"]).to_have_text("Found 6 rows.")
    tab.page.keyboard.press("Enter")
    for place in (1, 2):
        expect(tab["#row-badge"]).to_have_text(f"Found: {place} of 6")
        tab.press("3")
    tab.press("u")
    expect(tab["#row-name"]).to_have_text("Row 119")
    tab.press("3")
    expect(tab["#row-badge"]).to_have_text("Found: 3 of 6")
    tab.press("Escape")
    expect(tab["#back"]).to_be_hidden()
    tab.saved()
    assert study.labels()[lambda labels: labels == "fraud"].index.tolist() == [109, 119]


def test_a_labeller_finds_neither_hidden_cells_nor_the_answers_of_others(remarks):
    study, owner = remarks
    study.tell({109: "fraud", 119: "fraud"}, by="bob")
    study.note(109, "bob's remark", by="bob")
    study.tell({129: "bad"}, by="ann")
    ann = Tab(owner.page.context, study.invite("ann", address=owner.page.url.partition("/?")[0]))
    search(ann, "good")
    expect(ann["#search-hint"]).to_have_text("No row has all these words.")
    with ann.page.expect_response("**/api/search?*forged*") as reply:
        ann["#search [name=words]"].fill("forged")
    rows = [(row["name"], row["label"], row["note"]) for row in reply.value.json()["rows"]]
    assert rows == [*((name, None, "") for name in ("109", "119", "139", "149", "159")), ("129", 1, "")]
    assert "old" not in reply.value.text()


def test_a_found_row_does_not_end_an_audit_unasked(remarks):
    study, tab = remarks
    study.tell({row: truth(row) for row in range(100, 106)})
    audited = study.audit(3, lease=0).index
    expect(tab["#row-badge"]).to_contain_text("Audit")
    other = next(row for row in range(109, 160, 10) if row not in audited)
    search(tab, f"case {other}")
    expect(tab["#search-audit"]).to_be_visible()
    expect(tab["#search-hint"]).to_have_text("Found 1 row.")
    tab["#found button"].click()
    expect(tab["#row-name"]).to_have_text(f"Row {other}")
    tab.press("3")
    expect(tab["#notices"]).to_contain_text("ends the audit")
    assert not study.audit_progress().stale
    tab.button("Discard it").click()


def test_the_next_step_follows_a_stated_goal(visit):
    study, tab = visit(loans(200), goal=Count(0.2), labels=2)
    expect(tab["#step"]).to_contain_text("when the goal is reached")
    study.run(lambda rows: list(map(truth, rows.index)), 200)
    expect(tab["#step"]).to_contain_text("The goal is reached")
    expect(tab.button("Get the results")).to_be_visible()
