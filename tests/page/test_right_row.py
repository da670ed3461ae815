"""A key or a click answers the row that the person was looking at, or none."""

import pytest
from browsing import loans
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


def test_a_double_click_is_one_action_wherever_it_is(visit):
    study, tab = visit(labels=4, view={"viewport": {"width": 800, "height": 800}})
    for _ in range(3):
        tab.press("1")
    tab.saved()
    tab.double_click(tab.button("Undo"), pause=300)
    expect(tab["#labelled"]).to_have_text("6")
    tab.row()
    tab.double_click(tab.button("bad"))
    expect(tab["#labelled"]).to_have_text("7")

    tab.press("h")
    close, behind = tab["#history [data-close]"].bounding_box(), tab["#choices button"].last.bounding_box()
    assert behind["y"] < close["y"] + close["height"] / 2 < behind["y"] + behind["height"]
    tab.double_click(tab["#history [data-close]"], pause=600)
    expect(tab["#history"]).to_be_hidden()
    tab.saved()
    assert len(study.labels()) == 7


def test_a_double_click_settles_one_conflict_and_not_the_next(visit):
    study, tab = visit()
    for waiting in (1, 2):
        study.tell({int(tab.row()): "bad"})
        tab.press("1")
        expect(tab.button("Use mine")).to_have_count(waiting)
    tab.double_click(tab.button("Use mine").first)
    expect(tab["#saving"]).to_have_text("1 not saved")
    assert study.labels().tolist() == ["good", "bad"]


def test_clicking_one_class_row_after_row_is_no_double_click(visit):
    study, tab = visit()
    tab.row()
    tab.double_click(tab.button("bad"), pause=600)
    expect(tab["#labelled"]).to_have_text("2")
    assert study.labels().tolist() == ["bad", "bad"]


@pytest.mark.parametrize(
    ("classes", "chosen"),
    [
        ([0, 1], {"1": 1, "0": 0}),
        (range(10), {"1": 1, "0": 0, "9": 9}),
        (["unsure", "2 stars", "1 star"], {"1": "1 star", "2": "2 stars", "3": "unsure"}),
    ],
)
def test_a_digit_means_the_class_of_that_name(visit, classes, chosen):
    study, tab = visit(classes=classes)
    for digit in chosen:
        tab.press(digit)
    tab.saved()
    assert study.labels().tolist() == list(chosen.values())


def test_keys_stay_with_their_class_and_every_change_is_announced(visit):
    study, tab = visit(classes=list("abcdefghi"))
    tab.row()
    study.remove_class("b")
    expect(tab["#notices"]).to_contain_text("The keys have changed. 2 no longer chooses a class.")
    tab.page.reload()
    assert tab.press("2") == tab.press("3")
    tab.saved()
    assert study.labels().tolist() == ["c"]

    study.set(add_classes=["j", "1"])
    expect(tab["#notices"]).to_contain_text("Typing now searches the classes")
    expect(tab["#notices"]).to_contain_text("1 now chooses “1”.")
    tab.page.goto("about:blank")
    study.add_class("12")
    tab.page.go_back()
    expect(tab["#notices"]).to_contain_text("Digits now search too")


def test_the_keys_work_during_and_after_a_search_of_the_classes(visit):
    table = loans().assign(story=[f"{'A long story. ' * 400}{number}" for number in range(40)])
    study, tab = visit(table, classes=[f"kind {letter}" for letter in "abcdefghijkl"])
    for key in ("k", "Backspace", "ArrowDown"):
        tab.press(key)
    assert tab["#cells"].evaluate("(box) => box.scrollTop") > 0
    first = tab.press("Alt+s")
    tab.press("k")
    second = tab.press("Alt+s")
    tab.saved()
    assert study.skipped().tolist() == [int(first), int(second)]
