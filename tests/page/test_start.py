"""The start screen: from a file to the first row, with no shell."""

import threading

import pandas as pd
import pytest
from browsing import Tab, loans, serving, small_study, truth
from painting import photos
from playwright.sync_api import expect

from askless import Study
from askless.goals import Find
from askless.page import sources
from askless.page.start import StartScreen
from askless.study.pool import pictures
from askless.tables.files import parquet

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def start(context, tmp_path):
    """The start screen of an empty folder."""
    with StartScreen(tmp_path) as screen, serving(screen.routes) as address:
        tab = Tab(context, address)
        expect(tab["#no-studies"]).to_be_visible()
        yield tab


def give_path(tab, path):
    tab["[name=path]"].fill(str(path))
    tab.page.keyboard.press("Enter")


def read_as(tab, column, role):
    with tab.page.expect_response("**/api/inspect?*"):
        tab.page.get_by_label(f"How to read {column}").select_option(role)


def name_classes(tab, *names):
    for place, name in enumerate(names, 1):
        tab.page.get_by_label(f"Class {place}", exact=True).fill(name)


def test_a_dropped_file_becomes_a_study_as_its_owner_describes_it(start, tmp_path):
    table = loans().assign(risk=["good", "bad", *[None] * 38], code=[1, 2, 3, 4] * 10)
    table[MARKUP] = "x" * 60_000  # so that the file goes in two pieces
    start.page.evaluate(DROP, ["données.csv", table.to_csv(index=False, sep=";", decimal=",")])
    expect(start["#table-summary"]).to_contain_text("données.csv has 40 rows")
    expect(start.page.get_by_label("How to read income")).to_have_value("number")
    expect(start["#column-list"]).to_contain_text(MARKUP)
    for column, role in {"id": "id", "risk": "label", "code": "category", "region": "ignored"}.items():
        read_as(start, column, role)
    expect(start.page.get_by_label("Class 1", exact=True)).to_have_value("bad")
    start.page.get_by_label("What class 1 means").fill("Not repaid")
    start.button("Add a class").click()
    start.page.keyboard.type("fraud")
    start.page.get_by_label("Instructions").fill(MARKUP)
    start.page.get_by_label("Find nearly all").check()
    start.page.get_by_label("The class to find").select_option("fraud")
    start.button("Begin").click()
    row = start.press("3")
    start.saved()
    expect(start["#instructions-text"]).to_have_text(MARKUP)
    expect(start["#choices"]).to_contain_text("Not repaid")
    with Study.open(tmp_path / "données.study") as study:
        assert study.labels().to_dict() == {100: "good", 101: "bad", int(row): "fraud"}
        assert (study.goal, study.ignored) == (Find("fraud"), ["region"])
        assert [column.kind for column in study.columns] == ["number", "category", "constant"]
    # The server may be storing the next questions, and SQLite has a journal for that long.
    assert {path.name.removesuffix("-journal") for path in tmp_path.iterdir()} == {"données.study"}


def test_the_folders_studies_are_listed_and_none_is_overwritten(start, tmp_path):
    small_study(tmp_path / "loans.study", labels=2).close()
    (tmp_path / "broken.study").write_text("not a study")
    loans().to_csv(tmp_path / "loans.csv", index=False)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    start.page.reload()
    give_path(start, "lons.csv")
    expect(start["#reading"]).to_contain_text("There is no file or folder 'lons.csv'")
    give_path(start, '"loans.csv"')
    expect(start["[name=study]"]).to_have_value("loans-2")
    name_classes(start, "good", "bad")
    for name, fault in {"loans": "exists already", "../loans": "cannot be called"}.items():
        start["[name=study]"].fill(name)
        start.button("Begin").click()
        expect(start["#creating"]).to_contain_text(fault)
    start["#studies button"].filter(has_text="broken").click()
    expect(start["#opening"]).to_contain_text("not an askless study")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    start["#studies button"].filter(has_text="loans").click()
    expect(start["#labelled"]).to_have_text("2")


def test_a_misread_file_is_put_right_and_the_remarks_come_before_the_first_row(start, tmp_path):
    table = loans().assign(risk=lambda rows: rows["id"].map(truth))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="March", index=False)
        table.assign(copy=table["risk"]).to_excel(book, sheet_name="April", index=False)
    start["[type=file]"].set_input_files(tmp_path / "book.xlsx")
    expect(start["#reading"]).to_contain_text("has tables on the sheets")
    start.page.get_by_text("If the file is misread").click()
    start.page.get_by_label("Sheet").fill("April")
    start.page.keyboard.press("Tab")
    read_as(start, "risk", "label")
    expect(start.page.get_by_label("Class 2", exact=True)).to_have_value("good")
    start.button("Begin").click()
    expect(start["#start-remarks"]).to_contain_text("'copy'")  # It gives the label away.
    start.page.keyboard.press("Enter")
    expect(start["#labelled"]).to_have_text("40")


def test_a_folder_of_pictures_shows_its_progress(start, tmp_path, monkeypatch):
    seen = threading.Event()
    record = pictures.record

    def slow_record(*arguments):
        remarks = record(*arguments)
        seen.wait()
        return remarks

    monkeypatch.setattr(pictures, "record", slow_record)
    monkeypatch.setattr(pictures, "checked_name", str)  # Loading the model takes PyTorch, as tests/torch has it.
    give_path(start, photos(tmp_path / "photos"))
    expect(start["#picture-model"]).to_be_visible()
    start.page.get_by_label("The subfolders' names").check()
    expect(start.page.get_by_label("Class 2", exact=True)).to_have_value("square")
    start.button("Begin").click()
    try:
        expect(start["#creating"]).to_contain_text("Reading pictures")
    finally:
        seen.set()
    expect(start["#labelled"]).to_have_text("12")


def test_a_file_that_cannot_be_kept_as_a_copy_is_refused_with_the_remedy(start, tmp_path, monkeypatch):
    loans().to_parquet(tmp_path / "loans.parquet")
    for module, limit in ((sources, "UPLOAD_BYTES"), (parquet, "LARGE")):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 100)
            with start.page.expect_response(lambda response: response.status == 400):
                start["[type=file]"].set_input_files(tmp_path / "loans.parquet")
            expect(start["#reading"]).to_contain_text("Give its path instead")
