"""What is in sight: cells as the file has them, signs of more, the history's list, and a study that cannot decide."""

import numpy as np
import pandas as pd
import pytest
from browsing import loans, truth
from click.testing import CliRunner
from playwright.sync_api import expect

from askless.cli import main

LINES = """(value) => {
  const range = document.createRange();
  range.selectNodeContents(value);
  return new Set([...range.getClientRects()].map((box) => box.top)).size;
}"""
SEARCH = "Find an id, class, note or cell"


def measures(columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(40, columns)).round(2)).add_prefix("measure ")


@pytest.mark.parametrize("other_columns", [0, 8, 30])
def test_numbers_currency_and_long_ids_are_shown_whole_and_on_one_line(visit, tmp_path, other_columns):
    table = pd.DataFrame(
        {
            "id": [str(900_000_000_000_000_100 + n) for n in range(40)],
            "assets": [f"{5_072_033_782.76 + n * 1234.5:,.2f}" for n in range(40)],
            "loan": [f"EUR {2_989_626.88 + n * 77.25:,.2f}" for n in range(40)],
            "account": [str(434_130_000_000_017 + n % 31 * 7919) for n in range(40)],
            "iban": [f"DE8937040044053201{n:04}" for n in range(40)],
        }
    )
    pd.concat([table, measures(other_columns)], axis=1).to_csv(tmp_path / "loans.csv", index=False)
    _, tab = visit(tmp_path / "loans.csv")
    cells = table.set_index("id").loc[tab.row()]
    for name, cell in cells.items():
        value = tab[".cell"].filter(has_text=name).locator(".value")
        expect(value).to_have_text(cell)
        assert value.evaluate(LINES) == 1, name
    assert "e+" not in tab["#cells"].text_content()

    tab.press("1")
    tab.press("h")
    assert tab["#entries strong"].evaluate("(name) => name.scrollWidth <= name.clientWidth")
    expect(tab["#entries li"]).to_contain_text(cells["loan"])


def test_the_next_row_opens_at_its_top(visit):
    _, tab = visit(pd.concat([loans(), measures(120)], axis=1))
    tab.press("PageDown")
    assert tab["#cells"].evaluate("(box) => box.scrollTop") > 0
    tab.press("1")
    tab.row()
    assert tab["#cells"].evaluate("(box) => box.scrollTop") == 0
    expect(tab["#cells + .more"]).to_have_text("↓ More of this row")


def test_17_classes_in_a_low_window_are_in_sight_or_signposted(visit):
    classes = ["good", "bad", *(f"complaint about a matter of kind {letter}" for letter in "abcdefghijklmno")]
    _, tab = visit(classes=classes, labels=6, view={"viewport": {"width": 1366, "height": 640}})
    tab.row()
    expect(tab.button("Start an audit")).to_be_in_viewport(ratio=1)
    expect(tab["#panel + .more"]).to_have_text("↓ Map")
    expect(tab["#counts + .more"]).to_contain_text("more classes")

    frame = tab["#choices"].bounding_box()
    boxes = [button.bounding_box() for button in tab[".choice"].all()]
    hidden = sum(box["y"] + box["height"] > frame["y"] + frame["height"] + 2 for box in boxes)
    expect(tab["#choices + .more"]).to_contain_text(f"↓ {hidden} more class")
    tab["#choices + .more"].click()
    expect(tab[".choice"].last).to_be_in_viewport(ratio=0.99)


def test_the_history_never_lists_what_another_view_or_an_older_study_held(visit):
    study, tab = visit(labels=6)
    study.skip([120])
    tab.press("h")
    expect(tab["#entries li"]).to_have_count(7)
    release = tab.hold("history")
    tab.page.get_by_label("All", exact=True).focus()
    for _ in range(2):
        tab.page.keyboard.press("ArrowRight")
        assert tab["#entries li"].count() == 0
    release()
    expect(tab["#entries strong"]).to_have_text(["Row 120"])
    study.tell({120: "good"})
    expect(tab["#history-hint"]).to_have_text("No row is skipped.")


def test_the_history_finds_notes_and_the_text_of_any_cell(visit):
    table = pd.concat([loans(), measures(40)], axis=1).assign(
        branch=["Zürich" if n == 3 else "Bern" for n in range(40)]
    )
    study, tab = visit(table, labels=6)
    study.note(105, "Phoned twice")
    tab.press("h")
    for wanted, row in [("zürich", 103), ("phoned", 105)]:
        tab.page.get_by_label(SEARCH).fill(wanted)
        expect(tab["#entries strong"]).to_have_text([f"Row {row}"])
        expect(tab["#entries li"]).to_contain_text(wanted, ignore_case=True)


def test_a_study_with_one_class_labelled_offers_no_decision(visit):
    study, tab = visit(labels=1)
    expect(tab["#map .told path"]).to_have_count(1)
    expect(tab["#map .predicted path"]).to_have_attribute("fill", "gray")
    expect(tab["#map .told path"]).not_to_have_attribute("fill", "gray")
    expect(tab["#map-key"]).to_contain_text("not decided yet")
    expect(tab["#open-audit"]).to_be_hidden()
    tab.press("g")
    expect(tab["#guess"]).to_contain_text("no guess until rows of two classes")
    tab.button("Download").click()
    expect(tab['.files [value="decisions.csv"]']).to_be_disabled()
    with tab.page.expect_download():
        tab['.files [value="report.html"]'].click()
    study.tell({139: "bad"})
    expect(tab['.files [value="decisions.csv"]']).to_be_enabled()


def test_the_panel_names_a_column_that_gives_the_label_away(visit):
    table = loans(80).assign(income=np.arange(80) // 2 % 7)
    study, tab = visit(table.assign(outcome=table["id"].map(truth)), labels=60)
    expect(tab["#remarks"]).to_contain_text("outcome")
    study.set(ignore=["outcome"])
    expect(tab["#remarks"]).to_be_hidden()


def test_the_downloaded_decisions_have_the_notes_and_can_be_corrected_and_told(visit, tmp_path):
    study, tab = visit(labels=6)
    study.note(130, "Phoned twice")
    tab.row()
    tab.button("Download").click()
    with tab.page.expect_download() as download:
        tab['.files [value="decisions.csv"]'].click()
    decisions = pd.read_csv(download.value.path(), dtype=str, keep_default_na=False).set_index("id")
    assert decisions.loc["130", "note"] == "Phoned twice"

    decisions.loc["130", "label"] = "bad"
    decisions.to_csv(tmp_path / "decisions.csv")
    result = CliRunner().invoke(main, ["tell", str(study.path), str(tmp_path / "decisions.csv")])
    assert result.exit_code == 0, result.output
    assert study.labels()[6:].to_dict() == {130: "bad"}
