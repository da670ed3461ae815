"""The dialog of costs, and what the panel says about them."""

from playwright.sync_api import expect

from askless import Costs

MISSING_BAD = "deciding “good” for a row that is truly “bad”"
MISSING_GOOD = "deciding “bad” for a row that is truly “good”"
PRICE = "One more label costs me"


def open_costs(tab):
    tab.row()
    tab.button("Costs").click()
    expect(tab["#cost-grid input:focus"]).to_be_visible()


def type_over(tab, label, text):
    tab.page.get_by_label(label).select_text()
    tab.page.keyboard.type(text)


def save(tab):
    tab.button("Save the costs").click()
    expect(tab["#costs"]).to_be_hidden()


def by_truth(study):
    return study.costs.matrix(study.classes).T.tolist()


def test_a_decimal_comma_is_read_and_doubtful_or_pointless_costs_are_refused(visit):
    study, tab = visit()
    open_costs(tab)
    type_over(tab, MISSING_BAD, "1,000")
    tab.button("Save the costs").click()
    expect(tab["#costs .fault"]).to_have_text("“1,000” can be read in two ways. Write 1000, or 1.")
    type_over(tab, MISSING_BAD, "0")
    type_over(tab, MISSING_GOOD, "0")
    tab.button("Save the costs").click()
    expect(tab["#costs .fault"]).to_contain_text("mistake")
    assert by_truth(study) == [[0, 1], [1, 0]]

    type_over(tab, MISSING_BAD, "2,5")
    type_over(tab, MISSING_GOOD, "1")
    type_over(tab, PRICE, "0,25")
    save(tab)
    assert (by_truth(study), study.price) == ([[0, 1], [2.5, 0]], 0.25)


def test_only_what_was_changed_is_saved(visit):
    study, tab = visit()
    open_costs(tab)
    study.set(costs=Costs.miss({"bad": 9}))
    type_over(tab, PRICE, "3")
    save(tab)
    assert (by_truth(study), study.price) == ([[0, 1], [9, 0]], 3)

    open_costs(tab)
    study.set(costs=Costs.miss({"bad": 7}), price=4)
    type_over(tab, MISSING_GOOD, "2")
    save(tab)
    assert (by_truth(study), study.price) == ([[0, 2], [7, 0]], 4)

    open_costs(tab)
    tab.page.get_by_label(PRICE).clear()
    save(tab)
    assert study.price is None


def test_the_panel_shows_the_costs_given_to_a_new_class(visit):
    study, tab = visit(labels=6, costs=Costs.miss({"good": 200, "bad": 200}))
    tab.press("a")
    tab.page.keyboard.type("fraud\n")
    expect(tab["#remarks"]).to_contain_text("“fraud” has no label yet. Missing it costs 200, and deciding it wrongly")
    assert by_truth(study)[2] == [200, 200, 0]
