"""The whole job on the page, in a real browser."""

from pathlib import Path

import numpy as np
import pandas as pd
from browsing import loans, truth
from playwright.sync_api import expect

CASES = Path(__file__).parents[1] / "cases"
INK_AND_PAPER = """() => {
  const rgba = (node, part) => getComputedStyle(node)[part].match(/[\\d.]+/g);
  const paper = (node) => (rgba(node, "backgroundColor")[3] ? paper(node.parentNode) : rgba(node, "backgroundColor"));
  const texts = [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility() && node.innerText);
  return texts.map((node) => [rgba(node, "color"), paper(node)]);
}"""


def test_keys_label_skip_and_undo_in_the_declared_order(visit):
    study, tab = visit(model="auto", strategy="value")
    first, second, third = tab.press("2"), tab.press("1"), tab.press("s")
    tab.saved()
    assert study.labels().to_dict() == {int(first): "bad", int(second): "good"}
    assert study.skipped().tolist() == [int(third)]
    assert set(study.history().query("action == 'label'")["source"]) == {"asked"}
    expect(tab["#counts li"]).to_have_text(["good1", "bad1"])
    expect(tab["#pool"]).to_have_text("of 40 rows, 1 skipped")
    expect(tab["#map .told path"]).to_have_count(2)

    for row, remark in [(third, "Took back the skip"), (second, "Took back “good”")]:
        tab.press("u")
        expect(tab["#row-badge"]).to_have_text(remark)
        assert tab.row() == row
    tab.press("2")
    tab.saved()
    assert study.labels().to_dict() == {int(first): "bad", int(second): "bad"}
    assert study.skipped().empty


def test_the_guess_is_hidden_until_asked_for_and_a_note_is_kept(visit):
    study, tab = visit(labels=10)
    row = tab.row()
    expect(tab["#guess"]).to_be_empty()
    tab.press("g")
    expect(tab["#guess strong"]).to_contain_text(truth(row))

    tab.press("n")
    tab.page.keyboard.type("says 1, not 2")
    assert tab.press("Enter") == row
    tab.answer_truly()
    assert tab.row() != row
    expect(tab["#guess"]).to_be_empty()
    expect(tab["#note"]).to_be_hidden()
    tab.saved()
    assert study.notes().to_dict() == {int(row): "says 1, not 2"}
    assert len(study.labels()) == 11

    waiting = tab.press("h")
    tab.page.get_by_label("With a note").check()
    expect(tab["#entries li"]).to_contain_text(["says 1, not 2"])
    expect(tab["#entries li"]).to_have_count(1)
    tab["#entries button"].click()
    expect(tab["#note"]).to_have_value("says 1, not 2")
    assert (tab.press("Escape"), tab.row()) == (row, waiting)


def test_history_corrects_doubtful_and_skipped_rows(visit):
    study, tab = visit(labels=20)
    study.tell({104: "bad"})
    question = int(tab.press("s"))
    waiting = tab.press("h")
    expect(tab["#entries li"]).to_have_count(21)
    expect(tab["#entries li"].first).to_contain_text(f"Row {question} skipped")
    income = loans().set_index("id")["income"][question]
    expect(tab["#entries .glimpse"].first).to_contain_text(f"{income:g} · ")

    tab.page.get_by_label("Doubtful").check()
    expect(tab["#entries li"].first).to_contain_text("Row 104 bad looks like good")
    tab["#entries button"].first.click()
    expect(tab["#row-badge"]).to_have_text("Labelled bad")
    assert tab.press("1") == "104"
    assert tab.press("h") == waiting

    tab.page.get_by_label("Skipped").check()
    expect(tab["#entries li"]).to_have_count(1)
    tab["#entries button"].press("Enter")
    expect(tab["#row-badge"]).to_have_text("Skipped")
    tab.press("2")
    tab.saved()
    assert study.labels()[[104, question]].tolist() == ["good", "bad"]


def test_a_long_history_comes_in_pages_and_is_searched_whole(visit):
    _, tab = visit(loans(80), labels=70)
    tab.press("h")
    tab.button("Show more").click()
    expect(tab["#entries strong"]).to_have_text([f"Row {row}" for row in range(169, 99, -1)])
    expect(tab.button("Show more")).to_be_hidden()
    tab.page.get_by_label("Find an id, class, note or cell").fill("101")
    expect(tab["#entries strong"]).to_have_text(["Row 101"])


def test_many_classes_are_searched_by_typing(visit):
    classes = ["good", "bad", *(f"kind {n}" for n in range(6)), "unsure"]
    study, tab = visit(classes=classes)
    tab.press("a")
    tab.page.keyboard.type("Sure")
    tab.page.keyboard.press("Enter")
    expect(tab["#find-class"]).to_be_visible()
    expect(tab["#class"]).to_be_hidden()

    tab.row()
    tab.page.keyboard.type("Su")  # Neither a skip nor an undo now.
    expect(tab[".choice"]).to_have_text(["Sure", "9unsure"])
    searched, keyed, skipped = tab.press("Enter"), tab.press("9"), tab.press("Alt+s")
    tab.saved()
    assert study.labels().to_dict() == {int(searched): "Sure", int(keyed): "unsure"}
    assert study.skipped().tolist() == [int(skipped)]


def test_an_audit_hides_the_guess_and_stops_before_its_figure_goes_stale(visit):
    study, tab = visit(labels=10)
    expect(tab["#quality"]).to_contain_text("not measured")
    tab.button("Start an audit").click()
    tab.page.get_by_label("Rows to check").fill("6")
    tab.button("Start the audit").click()
    expect(tab["#audit"]).to_be_hidden()
    for left in range(6, 0, -1):
        expect(tab["#row-badge"]).to_have_text(f"Audit: {left} to go")
        expect(tab["#show-guess"]).to_be_disabled()
        expect(tab["#quality"]).not_to_contain_text("%")
        tab.answer_truly()
    expect(tab["#no-row-title"]).to_have_text("The audit is finished")
    quality = study.quality()
    assert (quality.answered, quality.error, quality.stale) == (6, 0, False)
    expect(tab["#quality"]).to_have_text(str(quality))

    study.tell({100: "bad"})
    expect(tab["#notices"]).to_contain_text("the audit is stale")
    study.undo()
    expect(tab["#notices"]).to_be_empty()
    tab["#offers [value=leave]"].click()
    tab.answer_truly()
    expect(tab["#staleness"]).to_have_text("Stale")


def test_costs_are_edited_the_right_way_round_and_results_download(visit):
    study, tab = visit(labels=10)
    tab.row()
    tab.button("Costs").click()
    tab.page.get_by_label("deciding “good” for a row that is truly “bad”").fill("5")
    tab.page.get_by_label("One more label costs me").fill("0.5")
    tab.button("Save the costs").click()
    expect(tab["#costs"]).to_be_hidden()
    assert study.costs.decide([[0.8, 0.2], [0.9, 0.1]], study.classes).tolist() == ["bad", "good"]
    assert study.price == 0.5

    tab.button("Download").click()
    files = {}
    for name in ("decisions.csv", "decisions.xlsx", "report.html"):
        with tab.page.expect_download() as download:
            tab[f'.files [value="{name}"]'].click()
        assert download.value.suggested_filename == f"loans-{name}"
        files[name] = download.value.path()
    expected = study.predict()["label"].to_dict()
    assert pd.read_csv(files["decisions.csv"], index_col="id")["label"].to_dict() == expected
    assert pd.read_excel(files["decisions.xlsx"], index_col="id", engine="openpyxl")["label"].to_dict() == expected
    assert "One label costs 0.5" in files["report.html"].read_text(encoding="utf-8")


def test_cells_and_classes_are_only_ever_text_to_the_last_row(visit):
    markup = "<img src=x onerror=alert(1)>"
    study, tab = visit(CASES / "formulas.csv", classes=["+", "-", markup], label="risk")
    cells = pd.read_csv(CASES / "formulas.csv", dtype=str).set_index("id")
    for key in "123":
        expect(tab[".cell"].filter(has_text="note").locator(".value").first).to_have_text(cells["note"][tab.row()])
        tab.press(key)
    expect(tab["#no-row-title"]).to_have_text("Every row is answered")
    assert study.labels().tolist() == ["+", "-", "+", "-", markup]
    tab.button("History").click()
    expect(tab["#entries li"].first).to_contain_text(markup)
    expect(tab["body :is(b, script, img[src=x])"]).to_have_count(0)
    expect(tab.page).to_have_title("loans · askless")

    tab.page.keyboard.press("Escape")
    tab.button("Download the results").click()
    with tab.page.expect_download() as download:
        tab['.files [value="decisions.csv"]'].click()
    assert pd.read_csv(download.value.path())["note"][:2].tolist() == ["'=1+1", "'@SUM(A1)"]


def test_a_wide_row_fits_a_narrow_window_and_every_control_has_a_name(visit):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 300))).add_prefix("measure ")
    table = pd.concat([loans(), wide], axis=1).assign(
        story=[f"{'A long story. ' * 200}{'x' * 300} {n}" for n in range(40)]
    )
    _, tab = visit(table, view={"viewport": {"width": 360, "height": 640}})
    row = int(tab.row())
    expect(tab[".cell"]).to_have_count(303)
    for name in ("good", "bad", "Skip"):
        expect(tab.button(name)).to_be_in_viewport(ratio=1)
    for selector in ("html", ".top", "#cells"):
        assert tab[selector].evaluate("(box) => box.scrollWidth <= box.clientWidth")

    tab.page.get_by_label("Find a column").fill("INCOME")
    expect(tab[".cell:visible"]).to_have_count(1)
    below = (table["income"] < table.set_index("id")["income"][row]).mean()
    said = tab[".cell:visible .spread"].get_attribute("aria-label")
    assert abs(int(said.removeprefix("Higher than ").removesuffix("% of rows")) - 100 * below) <= 0.5

    nodes = tab.page.context.new_cdp_session(tab.page).send("Accessibility.getFullAXTree")["nodes"]
    controls = [node for node in nodes if node.get("role", {}).get("value") in ("button", "searchbox", "image")]
    assert len(controls) > 10
    assert all(node["name"]["value"].strip() for node in controls)


def test_every_button_is_reached_by_keyboard_and_all_text_is_legible_in_light_and_dark(visit):
    _, tab = visit(labels=6)
    tab.row()
    unreached = set(tab["button:visible"].all_text_contents())
    assert len(unreached) > 10
    for _ in range(len(unreached) + 2):  # The cells and the counts take the focus too, to be scrolled.
        tab.page.keyboard.press("Tab")
        unreached.discard(tab.page.evaluate("document.activeElement.textContent"))
    assert not unreached

    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        ink, paper = luminance(tab.page.evaluate(INK_AND_PAPER)).T + 0.05
        assert ((ink < paper) == (scheme == "light")).all()
        assert np.maximum(ink / paper, paper / ink).min() > 4.5  # WCAG's contrast for small text


def luminance(colours):
    shares = np.array(colours, float) / 255
    return np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
