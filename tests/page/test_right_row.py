"""A key or a click answers the row that the person was looking at, or none."""

from playwright.sync_api import expect

PRESS = "(key) => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"


def test_a_held_key_answers_one_row(visit):
    study, tab = visit()
    keyboard = tab.page.keyboard
    for held, key in enumerate(["1", "Enter"], start=1):
        tab.button("good").focus()
        for _ in range(4):
            tab.row()
            keyboard.down(key)  # After the first, these are the repeats of a held key.
        keyboard.up(key)
        tab.saved()
        assert len(study.labels()) == held

    # A remote desktop repeats a key as a release and a press, and does not mark it as a repeat.
    row = tab.row()
    tab.page.evaluate("""() => ["keyup", "keydown"]
        .map((type) => new KeyboardEvent(type, {key: "1", bubbles: true}))
        .map((event) => Object.defineProperty(event, "timeStamp", {value: 1e9}))
        .forEach((event) => document.body.dispatchEvent(event))""")
    assert tab.row() == row


def test_a_row_that_was_never_drawn_is_not_answered(visit):
    study, tab = visit()
    tab.row()
    tab.page.evaluate(f"['1', '2'].forEach({PRESS})")
    tab.row()
    tab.button("good").evaluate("(button) => { button.click(); button.click(); }")
    tab.saved()
    assert study.labels().tolist() == ["good"] * 2


def test_the_space_bar_does_not_repeat_a_click(visit):
    study, tab = visit()
    tab.row()
    tab.button("bad").click()
    assert tab.press("Space") == tab.row()
    tab.saved()
    assert study.labels().tolist() == ["bad"]


def test_a_key_meant_for_a_row_that_is_on_its_way_does_not_answer_the_one_on_show(visit):
    study, tab = visit(labels=4)
    waiting = tab.press("h")
    release = tab.hold("row")
    tab["#entries button"].first.click()
    assert tab.press("1") == tab.row() == waiting
    release()
    expect(tab["#row-name"]).to_have_text("Row 103")
    assert len(study.labels()) == 4


def test_typing_a_class_that_is_a_number_chooses_that_class(visit):
    study, tab = visit(classes=range(20))
    row = tab.row()
    tab.page.keyboard.type("12")
    assert tab.press("Enter") == row
    tab.saved()
    assert study.labels().to_dict() == {int(row): 12}


def test_an_audit_begun_elsewhere_waits_for_a_note_to_be_finished(visit):
    study, tab = visit(labels=6)
    row = tab.press("n")
    tab.page.keyboard.type("says ")
    with tab.page.expect_response(lambda reply: "/api/questions" in reply.url and reply.json()["auditing"]):
        study.audit(5)
    tab.page.keyboard.type("1 or 2")
    tab.page.keyboard.press("Enter")
    expect(tab["#row-badge"]).to_have_text("Audit: 5 to go")
    assert study.notes().to_dict() == {int(row): "says 1 or 2"}
    assert len(study.labels()) == 6
