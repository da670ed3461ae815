"""Reloads, other tabs, other writers, lost connections and killed servers."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from browsing import Tab, loans, serving, small_study
from playwright.sync_api import expect

from askless import AsklessError, Study


def test_the_next_row_waits_neither_for_the_disk_nor_for_the_model(visit):
    study, tab = visit(labels=4)
    tab.row()
    release_answers, release_questions = tab.hold("answer"), tab.hold("questions")
    rows = [tab.press("1") for _ in range(3)]
    assert len({*rows, tab.row()}) == 4
    expect(tab["#saving"]).to_have_text("Saving…")
    expect(tab["#recent .progress"]).to_have_text(["Saving…"] * 3)
    assert len(study.labels()) == 4

    release_answers()
    expect(tab["#recent .progress"]).to_have_text(["Saved"] * 3)
    assert study.labels().index[4:].tolist() == [int(row) for row in rows]
    release_questions()


def test_a_reload_keeps_the_row_the_unsent_answer_and_the_undo(visit):
    study, tab = visit()
    tab.row()
    tab.page.on("dialog", lambda warning: warning.accept())
    tab.page.evaluate("void (fetch = () => new Promise(() => {}))")  # Nothing more gets out before the reload.
    answered, waiting = tab.press("2"), tab.row()
    expect(tab["#saving"]).to_have_text("Saving…")
    assert study.labels().empty
    tab.page.reload()
    assert tab.row() == waiting
    tab.saved()
    assert study.labels().to_dict() == {int(answered): "bad"}
    tab.press("u")
    expect(tab["#row-name"]).to_have_text(f"Row {answered}")
    assert study.labels().empty


def test_an_answer_that_the_first_release_left_unsent_is_saved(visit):
    study, tab = visit()
    tab.row()
    tab.page.evaluate("""() => {
      const key = `unsaved/${document.body.dataset.study}/1`;
      const body = { id: "139", label: 1, seen: null };
      localStorage[key] = JSON.stringify({ key, time: 1, tab: sessionStorage.tab, action: "answer", body, what: "it" });
    }""")
    tab.page.reload()
    expect(tab["#recent li"]).to_have_text(["Row 139 badSaved"])
    assert study.labels().to_dict() == {139: "bad"}


def test_two_tabs_get_different_rows_and_undo_their_own(visit):
    study, first = visit(loans(12))
    first.row()
    second = Tab(first.page.context, first.page.url)
    mine, theirs = [], []
    for _ in range(4):
        mine.append(int(first.press("1")))
        theirs.append(int(second.press("2")))
    first.saved()
    second.saved()
    assert study.labels().to_dict() == dict.fromkeys(mine, "good") | dict.fromkeys(theirs, "bad")
    assert len(study.labels()) == 8

    first.button("Undo").click()
    expect(second["#labelled"]).to_have_text("7")
    assert mine[-1] not in study.labels().index


def test_a_label_from_another_program_is_a_visible_conflict(visit):
    study, tab = visit()
    for choice, kept in [("Keep the other", "bad"), ("Use mine", "good")]:
        row = int(tab.row())
        with Study.open(study.path) as other:
            other.tell({row: "bad"})
        assert int(tab.press("1")) == row
        expect(tab["#notices"]).to_contain_text(f"Not saved: “good” for row {row}. It was labelled “bad” meanwhile")
        assert study.labels()[row] == "bad"
        tab.button(choice).click()
        tab.saved()
        assert study.labels()[row] == kept


def test_an_answer_that_cannot_be_written_is_kept_to_try_again(visit, monkeypatch):
    def disk_is_full(*_, **__):
        raise AsklessError("The disk is full.")

    study, tab = visit()
    with monkeypatch.context() as patch:
        patch.setattr(study, "tell", disk_is_full)
        row = tab.press("2")
        expect(tab["#notices"]).to_contain_text(f"Not saved: “bad” for row {row}. The disk is full.")
    expect(tab["#saving"]).to_have_text("1 not saved")
    tab.button("Try again").click()
    tab.saved()
    assert study.labels().to_dict() == {int(row): "bad"}


def test_a_lost_connection_is_shown_and_the_answer_is_saved_after_it(visit):
    study, tab = visit()
    expect(tab["#map path"]).to_be_visible()

    def arrives_but_the_reply_is_lost(route):
        route.fetch()
        tab.page.context.set_offline(True)
        route.abort()

    tab.page.route("**/api/answer?*", arrives_but_the_reply_is_lost, times=1)
    answered = tab.press("1")
    expect(tab["#notices"]).to_contain_text("The connection to askless is lost")
    expect(tab["#saving"]).to_have_text("1 not saved")
    waiting = tab.press("2")
    assert tab.row() == waiting

    tab.page.context.set_offline(False)
    tab.saved()
    expect(tab["#notices"]).to_be_empty()
    assert study.history()["label"].to_dict() == {int(answered): "good"}
    assert len(study.history()) == 1


def test_a_tab_that_stayed_open_carries_on_with_a_restarted_server(context, tmp_path):
    with small_study(tmp_path / "loans.study") as study:
        with serving(study, port=None) as address:
            old = Tab(context, address)
            old.row()
            release = old.hold("answer")
            answered = old.press("1")
        release()
        expect(old["#saving"]).to_have_text("1 not saved")
        with serving(study, port=None) as address:
            expect(old["#notices"]).to_contain_text("askless was restarted")
            Tab(context, address)
            old.saved()
            assert study.labels().to_dict() == {int(answered): "good"}


@contextmanager
def askless(*words, **options):
    """A command that serves the page, and the address that it prints."""
    command = [sys.executable, "-m", "askless", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


def test_a_killed_server_and_a_closed_tab_lose_no_answer(context, tmp_path):
    with small_study(tmp_path / "loans.study", strategy="random") as study:
        with askless("label", study.path, "--no-browser") as (_, address):
            tab = Tab(context, address)
            saved = tab.press("1")
            tab.saved()
            tab.hold("answer")
            unsent = tab.press("2")
        tab.page.close()
        assert study.labels().to_dict() == {int(saved): "good"}

        with askless("label", study.path, "--no-browser") as (_, address):
            expect(Tab(context, address)["#labelled"]).to_have_text("2")
            assert study.labels().to_dict() == {int(saved): "good", int(unsent): "bad"}


def test_the_demo_opens_a_browser_and_keeps_its_labels_after_ctrl_c(context, tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background would pass on "ignore".
    with askless("demo", "--label", cwd=tmp_path, env=os.environ | {"BROWSER": "echo opened %s"}) as (server, address):
        assert server.stdout.readline().split() == ["opened", address]
        tab = Tab(context, address)
        row = tab.press("2")
        tab.saved()
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0
    with Study.open(tmp_path / "askless-demo.study") as study:
        assert study.labels().to_dict() == {int(row): "payment"}
