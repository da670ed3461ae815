"""Stating a goal on the page, following it to its end, and what the page keeps out of sight."""

import pandas as pd
from browsing import loans, truth
from playwright.sync_api import expect

from askless.goals import Accuracy, Count, Find, LowestCost, Route
from askless.page import questions


def test_a_goal_is_stated_and_changed_in_the_dialog(visit):
    study, tab = visit(labels=6)
    tab.button("Goal").click()
    expect(tab["[value=lowest-cost]"]).to_be_checked()
    tab.page.get_by_label("Get the table right").check()
    level = tab.page.get_by_label("The share of rows that are right")
    level.fill("100%")
    tab.button("Set the goal").click()
    expect(tab["#goal .fault"]).to_contain_text("Give a little less")
    level.fill("98")
    tab["#confidence"].fill("90%")
    tab.button("Set the goal").click()
    expect(tab["#goal-name"]).to_have_text(Accuracy(0.98).title)
    assert study.goal == Accuracy(0.98, confidence=0.9)
    expect(tab["#advice"]).to_be_hidden()
    expect(tab["#open-audit"]).to_be_hidden()

    tab.button("Goal").click()
    expect(level).to_have_value("98%")
    tab.page.get_by_label("Find nearly all").check()
    tab.page.get_by_label("The class to find").select_option(label="bad")
    tab.button("Set the goal").click()
    expect(tab["#goal-name"]).to_contain_text("bad")
    assert study.goal == Find("bad", confidence=0.9)

    tab.button("Goal").click()
    expect(tab["#goal select option:checked"]).to_have_text("bad")
    tab.page.get_by_label("Decide every row").check()
    tab.button("Set the goal").click()
    expect(tab["#standing"]).to_be_hidden()
    assert study.goal == LowestCost()


def test_the_page_stops_at_the_goal_and_goes_on_when_told_to(visit):
    study, tab = visit(loans(200), goal=Count(0.2))
    expect(tab["#goal-verdict"]).to_have_text("Not reached yet")
    while tab["#no-row-title:visible"].all_text_contents() != ["The goal is reached"]:
        tab.answer_truly()
        tab.saved()
        expect(tab['#row[aria-busy="false"]:visible, #offers [value=more]:visible']).to_have_count(1)
    outcome = study.outcome()
    assert outcome.reached
    assert outcome.labels < 100
    expect(tab["#no-row-reason"]).to_contain_text(outcome.statement)
    expect(tab["#goal-verdict"]).to_have_text("Reached")
    expect(tab["#figures li"]).to_have_text([name + text for name, text in outcome.figure_texts().items()])
    assert len(tab["#course .shown"].get_attribute("points").split()) > 5
    tab.button("Label on").click()
    tab.answer_truly()
    expect(tab["#labelled"]).to_have_text(str(outcome.labels + 1))


def test_a_goal_out_of_reach_says_why_and_offers_another(visit):
    study, tab = visit(loans(200), goal=Count(0.02))
    study.skip(study.ask(20).index)
    expect(tab["#goal-verdict"]).to_have_text("Out of reach")
    expect(tab["#goal-summary"]).to_contain_text("Skipped rows")
    tab["#change-goal"].click()
    expect(tab["[value=count]"]).to_be_checked()


def test_the_guess_stays_hidden_on_a_check_also_once_it_is_skipped(visit):
    study, tab = visit(goal=Count(), labels=6)
    row = tab.press("g")
    expect(tab["#notices"]).to_contain_text("It is a check")
    tab.press("s")
    tab.button("Dismiss").click()
    tab.review(row)
    tab.press("g")
    expect(tab["#notices"]).to_contain_text("It is a check")
    expect(tab["#guess"]).to_be_empty()
    study.tell({int(row): truth(row)})
    assert int(row) not in study.check_rows()


def test_the_checks_of_a_closed_tab_are_asked_again(visit, monkeypatch):
    monkeypatch.setattr(questions, "LEASE", 0)
    study, tab = visit(goal=Count())
    tab.row()
    tab.page.close()
    left_open = set(study.check_rows())
    assert len(left_open) >= questions.AHEAD
    assert set(study.ask(len(left_open)).index) == left_open


def test_referred_rows_show_in_the_guess_the_map_and_the_download(visit):
    _, tab = visit(goal=Route(0.7), labels=6)
    tab.press("g")
    expect(tab["#guess"]).to_contain_text("The model would refer this row")
    expect(tab["#map-key"]).to_contain_text("grey ones are referred")
    tab["#open-downloads"].click()
    with tab.page.expect_download() as download:
        tab["[value='decisions.csv']"].click()
    decisions = pd.read_csv(download.value.path())
    assert (
        decisions["label"].isna().tolist() == (decisions["source"] == "referred").tolist() == [False] * 6 + [True] * 34
    )
