"""Leaving, resuming and withdrawing an audit, and being asked before a change ends one."""

from browsing import loans
from playwright.sync_api import expect


def audited(visit, rows=40, size=4):
    """A page in the middle of an audit, with one of its rows answered."""
    study, tab = visit(loans(rows), labels=6)
    tab.row()
    drawn = set(study.audit(size).index)
    expect(tab["#row-badge"]).to_have_text(f"Audit: {size} to go")
    drawn.remove(int(tab.answer_truly()))
    expect(tab["#row-badge"]).to_have_text(f"Audit: {size - 1} to go")
    return study, tab, drawn


def leave(tab):
    tab.button("Leave the audit").click()
    expect(tab["#consent"]).to_contain_text("That label ends it")
    tab.button("Leave it").click()
    expect(tab["#leave"]).to_be_hidden()


def test_an_audit_that_was_left_is_resumed_or_gives_its_rows_back(visit):
    study, tab, waiting = audited(visit, rows=12)
    leave(tab)
    assert int(tab.row()) not in waiting
    tab.button("Resume the audit").click()
    expect(tab["#row-badge"]).to_have_text("Audit: 3 to go")
    assert not study.audit_progress().stale

    leave(tab)
    answered = {int(tab.answer_truly()) for _ in range(5)}
    expect(tab["#no-row-title"]).to_have_text("Every row is answered")
    assert waiting < answered
    assert study.audit_progress().stale


def test_a_withdrawn_audit_gives_its_rows_back_and_keeps_its_answers(visit):
    study, tab, waiting = audited(visit, rows=10)
    leave(tab)
    expect(tab["#no-row-title"]).to_have_text("The audit holds the last rows")
    tab["#offers [value=withdraw]"].click()
    tab.button("Withdraw it").click()
    assert {int(tab.answer_truly()) for _ in waiting} == waiting
    tab.saved()
    assert study.audit_progress().withdrawn
    assert len(study.labels()) == 10


def test_a_correction_asks_before_it_ends_an_audit(visit):
    study, tab, _ = audited(visit)
    tab.review(100)
    tab.press("2")
    expect(tab["#notices"]).to_contain_text("ends the audit, which has 3 rows to go")
    assert study.labels()[100] == "good"
    assert not study.audit_progress().stale
    tab.button("Save it and end the audit").click()
    tab.saved()
    assert study.labels()[100] == "bad"
    assert study.audit_progress().stale


def test_costs_and_classes_ask_before_they_end_an_audit_but_a_name_or_a_price_does_not(visit):
    study, tab, _ = audited(visit)
    tab.button("Costs").click()
    tab.page.get_by_label("deciding “good” for a row that is truly “bad”").fill("5")
    tab.button("Save the costs").click()
    tab.button("Keep the audit").click()
    tab.page.get_by_label("deciding “good” for a row that is truly “bad”").fill("1")
    tab.page.get_by_label("One more label costs me").fill("2")
    tab.button("Save the costs").click()
    expect(tab["#costs"]).to_be_hidden()
    assert (study.price, study.costs.matrix(study.classes).max()) == (2, 1)

    tab.button("Classes").click()
    tab["#class-entries button"].first.click()
    tab["#edit-class [name=name]"].fill("fine")
    tab.button("Save").click()
    expect(tab["#edit-class"]).to_be_hidden()
    assert not study.audit_progress().stale

    tab.button("Add one").click()
    tab["#class [name=name]"].fill("unsure")
    tab.button("Add it").click()
    expect(tab["#consent"]).to_be_visible()
    assert study.classes == ["fine", "bad"]
    tab.button("End the audit").click()
    expect(tab["#class"]).to_be_hidden()
    assert study.classes == ["fine", "bad", "unsure"]
    assert study.audit_progress().stale


def test_undo_asks_before_it_reaches_back_past_an_audit(visit):
    study, tab = visit(labels=6)
    tab.answer_truly()
    tab.saved()
    study.audit(4)
    expect(tab["#row-badge"]).to_have_text("Audit: 4 to go")
    tab.press("u")
    tab.button("Keep the audit").click()
    assert len(study.labels()) == 7
    tab.press("u")
    tab.button("End the audit").click()
    expect(tab["#labelled"]).to_have_text("6")
