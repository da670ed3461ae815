"""The page never waits for the model. These tests hold it back for as long as they like, and so time nothing."""

import threading
from contextlib import contextmanager

import pytest
from browsing import Tab, loans, truth
from playwright.sync_api import expect

from askless.goals import Accuracy, Count, Find, LowestCost, Route
from askless.page import questions, spares
from askless.study.learning.fit_cache import FitCache


@pytest.fixture(autouse=True)
def no_spares(monkeypatch):
    """In place of the folder's fixture: a few, so that they must be renewed."""
    monkeypatch.setattr(spares, "SPARES", 6)


@contextmanager
def held_back(monkeypatch, step):
    """A step of learning takes until the block ends."""
    released = threading.Event()
    original = getattr(FitCache, step)

    def late(*arguments):
        released.wait()
        return original(*arguments)

    monkeypatch.setattr(FitCache, step, late)
    try:
        yield
    finally:
        released.set()


@pytest.mark.parametrize("goal", [LowestCost(), Accuracy(0.9), Route(0.9), Find("bad"), Count()], ids=lambda g: g.name)
def test_answers_go_on_during_the_first_fit_and_the_goal_then_takes_over(visit, monkeypatch, goal):
    with held_back(monkeypatch, "_fit"):
        study, tab = visit(loans(200), goal=goal)
        answered = []
        while len(answered) < 20 or (study.history()["source"] == "volunteered").sum() <= spares.SPARES:
            answered.append(int(tab.answer_truly()))
        tab.saved()
        assert study.labels().to_dict() == {row: truth(row) for row in answered}
        assert len(set(answered)) == len(answered)
    while int(tab.row()) not in study.open_rows():
        tab.answer_truly()
        tab.saved()
    assert len(study.open_rows()) <= questions.MOST_AHEAD


def test_two_tabs_get_different_rows_while_the_pool_is_still_being_read(visit, monkeypatch):
    with held_back(monkeypatch, "features"):  # where a sentence or picture model does its work
        study, first = visit(loans(200))
        second = Tab(first.page.context, first.page.url)
        answered = {tab.answer_truly() for _ in range(8) for tab in (first, second)}
        first.saved()
        second.saved()
        assert len(answered) == len(study.labels()) == 16
        assert study.open_rows().empty


def test_no_spare_row_is_shown_in_an_audit(visit):
    study, tab = visit(loans(200), labels=10)
    tab.row()
    audited = set(study.audit(20, lease=0).index)
    expect(tab["#row-badge"]).to_contain_text("Audit")
    tab.row()
    tab.hold("questions")
    while tab["#row"].is_visible():
        assert int(tab.answer_truly()) in audited
    tab.saved()
    assert not study.audit_progress().stale
