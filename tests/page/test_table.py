"""What the owner does to the table from the page."""

import pandas as pd
from browsing import loans, truth
from playwright.sync_api import expect


def open_dialog(tab, name, table=None, path=None):
    tab.button("Table").click()
    tab[f"#open-{name}"].click()
    if table is not None:
        table.to_csv(path, index=False)
        tab[f"#{name} [type=file]"].set_input_files(path)


def test_rows_are_added_with_consent_during_an_audit_and_undone(visit, tmp_path):
    study, tab = visit(labels=10)
    study.audit(5, lease=0)
    expect(tab["#row-badge"]).to_contain_text("Audit")
    open_dialog(tab, "add-rows", loans(50)[40:], tmp_path / "april.csv")
    tab.button("Add the rows").click()
    tab.button("Keep the audit").click()
    expect(tab["#add-rows"]).to_have_attribute("aria-busy", "false")
    assert len(study) == 40
    tab.button("Add the rows").click()
    tab.button("End the audit").click()
    expect(tab["#notices"]).to_contain_text("Added 10 rows")
    expect(tab["#pool"]).to_have_text("of 50 rows")
    tab.press("u")
    expect(tab["#pool"]).to_have_text("of 40 rows")


def test_a_column_is_ignored_and_a_column_of_guesses_leaves_the_card(visit):
    study, tab = visit(loans().assign(old=lambda rows: rows["id"].map(truth)))
    expect(tab["#cells"]).to_contain_text("old")
    open_dialog(tab, "columns")
    tab.page.get_by_label("How to read region").select_option("ignored")
    tab.page.get_by_label("How to read old").select_option("hint")
    tab.button("Save the columns").click()
    expect(tab["#cells dt"]).to_have_text(["income", "region"])
    assert (study.ignored, list(study.hint_columns)) == (["region"], ["old"])
    open_dialog(tab, "columns")
    tab.page.get_by_label("How to read region").select_option("category")
    tab.button("Save the columns").click()
    expect(tab["#columns"]).to_be_hidden()
    assert (study.ignored, list(study.hint_columns)) == ([], ["old"])


def test_hints_are_taken_from_a_file_and_are_no_labels(visit, tmp_path):
    study, tab = visit()
    hints = pd.DataFrame({"id": study.ids, "hint": map(truth, study.ids)})
    open_dialog(tab, "hints", hints, tmp_path / "old model.csv")
    tab.button("Take the hints").click()
    expect(tab["#hint-sources"]).to_contain_text("old model")
    assert study.labels().empty


def test_a_new_table_is_decided_or_refused_with_the_cause(visit, tmp_path):
    study, tab = visit(labels=10)
    new = loans(60)[40:]
    open_dialog(tab, "decide", new.drop(columns="income"), tmp_path / "wrong.csv")
    tab.button("Decide and download").click()
    expect(tab["#decide .fault"]).to_contain_text("income")
    new.to_csv(tmp_path / "may.csv", index=False)
    tab["#decide [name=path]"].fill(str(tmp_path / "may.csv"))
    with tab.page.expect_download() as download:
        tab.button("Decide and download").click()
    assert download.value.suggested_filename == "may-decisions.xlsx"
    assert pd.read_excel(download.value.path(), engine="calamine")["label"].tolist() == [
        truth(row) for row in new["id"]
    ]
    assert len(study) == 40
