import datetime
import zipfile

import openpyxl
import pytest

from askless import AsklessError
from askless.features import describe_columns, read_values
from askless.tables import Reading, read_raw, read_table

LOANS = [["id", "income", "opened"], *([f"{n:03}", n * 1.5, datetime.date(2024, 1, n)] for n in range(1, 13))]
NOTES = [["Read me"], ["Owner", "Finance"], ["Year", 2024]]


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return book


def test_cells_keep_their_types_and_rows_their_numbers(book):
    rows = [[], [None, "Spring"], [], [None, "id", "n", "mixed", "yes"], [None, "007", 7, 1.5, True]]
    table = read_table(book(a=[*rows, [], [None, "008", None, "x", False]]))
    assert table.cells.dtypes.astype(str).tolist() == ["str", "Int64", "object", "bool"]
    assert table.cells.iloc[0].tolist() == ["007", 7, 1.5, True]
    assert table.place(1) == "row 7 of t.xlsx"


def test_notes_and_hidden_sheets_are_passed_over(book):
    table = read_table(book(notes=NOTES, empty=[], loans=LOANS, hidden=LOANS))
    assert (table.names, len(table)) == (LOANS[0], 12)
    assert "'loans'" in table.notes[0]


def test_two_tables_need_a_choice(book):
    path = book(spring=LOANS, autumn=LOANS[:2])
    with pytest.raises(AsklessError, match=r"'spring', 'autumn'.*--sheet"):
        read_table(path)
    assert [len(read_table(path, Reading(sheet=sheet))) for sheet in ("Autumn ", 1, "2")] == [1, 12, 1]
    with pytest.raises(AsklessError, match="nearest is 'autumn'"):
        read_table(path, Reading(sheet="autum"))


def test_a_fault_in_the_tables_sheet_does_not_hand_the_choice_to_the_notes(book):
    with pytest.raises(AsklessError, match="--header"):
        read_table(book(notes=NOTES, loans=[["id"], *LOANS[1:]]))


def test_expected_names_choose_the_sheet(book):
    assert len(read_table(book(loans=LOANS, answers=[["id", "label"], [1, "a"]]), wanted=["id", "label"])) == 1


def test_a_stored_number_is_not_reread_by_the_spelling_of_text_beside_it(book):
    table = read_table(book(a=[["size"], [1.234], ["2,5"], ["1.000"]]))
    assert read_values(table, describe_columns(table))["size"].tolist() == [1.234, 2.5, 1000]


def test_a_raw_sheet_has_every_cell_from_the_corner(book):
    grid = read_raw(book(a=[[], [None, "Total"], ["good", "pays"]]))
    assert grid.cells.to_numpy().tolist() == [[None, None], [None, "Total"], ["good", "pays"]]


def test_an_ods_file_that_starts_away_from_the_corner(tmp_path):
    def row(*cells):
        texts = (
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>' for cell in cells
        )
        return f"<table:table-row><table:table-cell/>{''.join(texts)}</table:table-row>"

    sheet = f'<table:table table:name="a">{row()}{row("id", "size")}{row(1, 2.5)}</table:table>'
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    table = read_table(tmp_path / "t.ods")
    assert (table.cells.to_dict("list"), table.place(0)) == ({"id": ["1"], "size": ["2.5"]}, "row 3 of t.ods")


def test_an_empty_workbook_is_refused(book):
    with pytest.raises(AsklessError, match="nothing in"):
        read_table(book(a=[]))
