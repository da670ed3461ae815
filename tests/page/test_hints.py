"""The page says how far each source of hints has proved right, and never shows a row's own hint."""

from browsing import loans, truth
from playwright.sync_api import expect

SOURCE = "<b>old</b> rule"


def hinted_loans():
    table = loans()
    return table.assign(**{SOURCE: table["id"].map(truth), "sureness": 0.875})


def test_decisions_can_be_had_before_the_first_label_and_say_what_they_rest_on(visit):
    study, tab = visit(hinted_loans(), hint=SOURCE)
    row = tab.row()
    tab.press("g")
    expect(tab["#guess strong"]).to_contain_text(truth(row))
    tab["#open-downloads"].click()
    expect(tab["#rests-on"]).to_have_text(study.rests_on)
    expect(tab['#downloads [value="decisions.csv"]']).to_be_enabled()


def test_the_panel_follows_the_labels_and_the_row_has_no_hint(visit):
    study, tab = visit(hinted_loans(), hint=SOURCE, hint_confidence="sureness")
    expect(tab["#hint-sources li"]).to_have_text(f"{SOURCE}: Covers 40 rows. No label has tested it yet.")
    expect(tab[".cell"]).to_have_count(2)
    assert "0.875" not in tab.page.content()
    tab.answer_truly()
    expect(tab["#hint-sources li"]).to_contain_text("It agrees with 1 of 1 label")
    study.drop_hints(SOURCE)
    expect(tab["#hint-sources"]).to_be_hidden()
