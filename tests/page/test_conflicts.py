"""The page never shows as saved what the study does not hold, and its undo acts on what it shows as last."""

import re

import numpy as np
from browsing import Tab
from playwright.sync_api import expect


def test_a_note_edited_in_two_tabs_is_a_conflict_and_both_texts_can_be_kept(visit):
    study, first = visit(labels=4)
    study.note(101, "called")
    second = Tab(first.page.context, first.page.url)
    for tab, text in [(first, ", no reply"), (second, " twice")]:
        tab.review(101)
        tab.write_note(text)
    first.press("Enter")
    first.saved()
    second.press("Enter")

    notice = "Not saved: the note “called twice” on row 101. The note was changed to “called, no reply” meanwhile."
    expect(second["#notices"]).to_contain_text(notice)
    expect(second["#note"]).to_have_value("called, no reply")
    expect(second["#saving"]).to_have_text("1 not saved")
    assert study.notes()[101] == "called, no reply"

    second.button("Keep both").click()
    second.saved()
    assert study.notes()[101] == "called, no reply\ncalled twice"
    for tab in (first, second):
        expect(tab["#note"]).to_have_value("called, no reply\ncalled twice")


def test_a_note_edited_on_the_card_and_in_the_history_is_one_note(visit):
    study, tab = visit()
    row = tab.write_note("one")
    tab.press("Enter")
    tab.press("h")
    tab.page.get_by_label("With a note").check()
    tab["#entries button"].click()
    expect(tab["#back"]).to_be_visible()
    tab.write_note(" two")
    tab.press("Enter")
    tab.press("Escape")
    expect(tab["#back"]).to_be_hidden()
    expect(tab["#note"]).to_have_value("one two")
    tab.write_note(" three")
    tab.press("Enter")
    tab.saved()
    assert study.notes().to_dict() == {int(row): "one two three"}


def test_escape_cancels_the_edit_of_a_note_and_a_draft_is_not_called_saved(visit):
    study, tab = visit(labels=4)
    study.note(101, "called")
    tab.review(101)
    tab.write_note(" by mistake")
    expect(tab["#saving"]).to_have_text("Writing a note")
    tab.press("Escape")
    expect(tab["#note"]).to_have_value("called")
    assert tab.press("Escape") == "101"
    tab.saved()
    assert study.notes().to_dict() == {101: "called"}


def test_undo_after_an_answer_that_changed_nothing_takes_no_other_label(visit):
    study, tab = visit(labels=4)
    own = tab.press("1")
    tab.review(101)
    tab.press("2")
    expect(tab["#recent li"]).to_contain_text(["Row 101 left as it was", f"Row {own} good"])
    before = study.labels().to_dict()
    tab.press("u")
    expect(tab["#row-badge"]).to_contain_text("Nothing to take back")
    assert tab.row() == "101"
    assert study.labels().to_dict() == before

    expect(tab["#recent li"]).to_contain_text([f"Row {own} good"])
    tab.press("u")
    expect(tab["#row-name"]).to_have_text(f"Row {own}")
    assert len(study.labels()) == 4
    tab.press("u")
    expect(tab["#notices"]).to_contain_text("nothing to undo")


def test_undo_of_a_refused_answer_takes_back_that_answer(visit):
    study, tab = visit()
    own = int(tab.press("1"))
    contested = int(tab.row())
    study.tell({contested: "bad"})
    tab.press("1")
    expect(tab["#recent li"].first).to_have_text(f"Row {contested} goodNot saved")
    tab.press("u")
    expect(tab["#row-name"]).to_have_text(f"Row {contested}")
    expect(tab["#notices"]).to_be_empty()
    tab.saved()
    assert study.labels().to_dict() == {own: "good", contested: "bad"}


def test_the_latest_answers_and_the_row_on_show_follow_the_study(visit):
    study, tab = visit()
    row = int(tab.press("1"))
    tab.saved()
    tab.page.reload()
    expect(tab["#recent li"]).to_have_text([f"Row {row} goodSaved"])
    tab.review(row)
    study.tell({row: "bad"})
    expect(tab["#recent li"]).to_have_text([f"Row {row} changed elsewhere"])
    expect(tab["#row-badge"]).to_have_text("Labelled elsewhere bad")
    tab.press("u")
    expect(tab["#row-badge"]).to_contain_text("Not undone")
    assert study.labels().to_dict() == {row: "bad"}


def test_the_skip_of_a_row_labelled_elsewhere_is_not_shown_as_saved(visit):
    study, tab = visit()
    row = int(tab.row())
    study.tell({row: "bad"})
    tab.press("s")
    expect(tab["#notices"]).to_contain_text(f"Not saved: skipping row {row}. It was labelled “bad” meanwhile")
    expect(tab["#recent li"]).to_have_count(0)
    assert study.labels().to_dict() == {row: "bad"}


def test_a_conflict_goes_once_it_is_settled_here_or_elsewhere(visit):
    study, tab = visit(classes=["good", "bad", "unsure"])

    def contest():
        row = int(tab.row())
        study.tell({row: "bad"})
        tab.press("1")
        expect(tab.button("Use mine")).to_be_visible()
        return row

    row = contest()
    tab.review(row)
    tab.press("3")
    tab.saved()
    expect(tab["#notices"]).to_be_empty()
    assert study.labels()[row] == "unsure"

    row = contest()
    study.tell({row: "unsure"})
    expect(tab["#notices"]).to_contain_text("labelled “unsure” meanwhile")
    study.tell({row: "good"})
    tab.saved()
    expect(tab["#notices"]).to_be_empty()


def test_use_mine_replaces_only_the_label_that_its_notice_names(visit):
    study, tab = visit(classes=["good", "bad", "unsure"])
    row = int(tab.row())
    study.tell({row: "bad"})
    expect(tab["#labelled"]).to_have_text("1")
    tab.press("1")
    expect(tab.button("Use mine")).to_be_visible()
    tab.hold("summary")
    study.tell({row: "unsure"})
    tab.button("Use mine").click()
    expect(tab["#notices"]).to_contain_text("labelled “unsure” meanwhile")
    assert study.labels()[row] == "unsure"


def test_whatever_happens_the_page_comes_to_list_as_saved_only_what_the_study_holds(visit):
    study, tab = visit(classes=["good", "bad", "unsure"], strategy="random")
    rng = np.random.default_rng(0)
    for turn in range(30):
        match rng.choice(["key", "key", "key", "rival", "rival on the last", "rename"]):
            case "key":
                tab.press(str(rng.choice(list("123su"))))
            case "rival":
                study.tell({int(tab.row()): rng.choice(study.classes)})
            case "rival on the last" if len(study.labels()):
                study.tell({study.labels().index[-1]: rng.choice(study.classes)})
            case "rename":
                study.rename_class(rng.choice(study.classes), f"name {turn}")
    for _ in range(3):
        tab.press("1")
    expect(tab["#recent .progress"].filter(has_text="Saving")).to_have_count(0)
    study.rename_class(study.classes[2], "last")  # Once the page shows this, it has caught up with all the rest.
    expect(tab[".choice"].last).to_have_text("3last")

    saved = [re.fullmatch(r"Row (\d+) (.+)Saved", text) for text in tab["#recent li"].all_text_contents()]
    listed = {int(match[1]): match[2] for match in saved if match}
    assert listed
    held = study.labels().to_dict() | dict.fromkeys(study.skipped(), "skipped")
    assert listed == {row: held.get(row) for row in listed}
    counts = study.labels().value_counts()
    expect(tab["#counts li"]).to_have_text([f"{name}{counts.get(name, 0)}" for name in study.classes])
