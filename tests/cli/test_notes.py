"""Whatever is typed beside a row is never overwritten, and becomes the row's note."""

import openpyxl
import pytest
from openpyxl.comments import Comment

from askless import Study


def notes():
    with Study.open("loans.study") as study:
        return study.notes().to_dict()


def put_note(row, text):
    with Study.open("loans.study") as study:
        study.note(row, text)


@pytest.fixture(params=["ask", "predict"])
def write(request, askless, study, taught):
    """The words of a command that writes a file, but for the file's name."""
    return request.param, study, "-o"


def test_question_marks_are_kept_until_they_are_told(askless, study, sheet):
    askless("ask", study, "-o", "questions.xlsx")
    questions = sheet("questions.xlsx")
    questions.type("label", dict.fromkeys(questions.cells["id"][:2], "?")).save()
    assert "2 ? marks" in askless.refuses("ask", study, "-o", "questions.xlsx")
    askless("tell", study, "questions.xlsx")
    askless("ask", study, "-o", "questions.xlsx")


def test_a_remark_in_an_added_column_comes_back_as_a_note(askless, study, sheet, write):
    askless(*write, "out.csv")
    out = sheet("out.csv")
    row = out.cells["id"][3]
    out.type("remark", {row: "ring, then decide"}).save()
    assert "1 note " in askless.refuses(*write, "out.csv")
    for _ in range(2):
        askless("tell", study, "out.csv")
    askless(*write, "out.csv")
    assert sheet("out.csv")[row, "note"] == notes()[row] == "remark: ring, then decide"


def test_an_edited_note_replaces_only_the_text_that_its_writer_saw(askless, study, sheet, write):
    askless(*write, "out.csv")
    edited, raced, untouched = sheet("out.csv").cells["id"][:3]
    for row in (edited, raced, untouched):
        put_note(row, "first")
    askless(*write, "out.csv")
    sheet("out.csv").type("note", {edited: "mine", raced: "mine"}).save()
    put_note(raced, "theirs")
    put_note(untouched, "")
    assert "2 notes" in askless.refuses(*write, "out.csv")
    askless("tell", study, "out.csv")
    assert notes() == {edited: "mine", raced: "theirs\nmine"}
    askless(*write, "out.csv")


def test_a_comment_on_a_cell_becomes_a_note(askless, study, write):
    askless(*write, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["C4"].comment = Comment("Is this monthly?", "Ann")
    book.save("out.xlsx")
    assert "1 note " in askless.refuses(*write, "out.xlsx")
    askless("tell", study, "out.xlsx")
    assert notes() == {book.active["A4"].value: "Is this monthly?"}
    askless(*write, "out.xlsx")


def add_sheet(book):
    book.create_sheet("Thoughts")["A1"] = "Ask the branch"


def add_title(book):
    book.active.insert_rows(1, 2)
    book.active["A1"] = "Checked by Ann"


def add_footer(book):
    book.active.cell(book.active.max_row + 2, 1, "Ask the branch about these")


def comment_on_header(book):
    book.active["C1"].comment = Comment("Monthly?", "Ann")


def edit_cell(book):
    column = [cell.value for cell in book.active[1]].index("region") + 1
    book.active.cell(3, column, "Bern")


@pytest.mark.parametrize("edit", [add_sheet, add_title, add_footer, comment_on_header, edit_cell])
def test_typing_that_has_no_place_in_a_study_is_never_overwritten(askless, write, edit):
    askless(*write, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    edit(book)
    book.save("out.xlsx")
    assert "another name" in askless.refuses(*write, "out.xlsx")


def test_a_column_of_figures_is_no_note_and_keeps_its_file(askless, study, sheet, write):
    askless(*write, "out.csv")
    out = sheet("out.csv")
    out.cells["order"] = range(len(out.cells))
    assert "no place for the added column 'order'" in askless("tell", study, out.save()).stderr
    assert notes() == {}
    assert "'order'" in askless.refuses(*write, "out.csv")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_blank_questions_of_another_study_can_go(askless, study, sheet, suffix):
    askless.read("loans.csv").iloc[::-1, 1:].assign(more="x").to_csv("other.csv", index=False)
    askless("start", "other.csv", "--classes", "a,b", "--strategy", "random")
    for path in (study, "other.study", study):
        askless("ask", path, "-o", f"questions{suffix}")
    questions = sheet(f"questions{suffix}")
    askless.refuses("ask", "other.study", "-o", questions.type("remark", {questions.cells["id"][0]: "hm"}).save())


def test_two_columns_of_any_name_are_kept_until_told(askless, study, tmp_path):
    (tmp_path / "mine.csv").write_text("loan,verdict\n001,good\n002,bad\n")
    assert "2 labels" in askless.refuses("ask", study, "-o", "mine.csv")


@pytest.mark.parametrize("command", ["predict", "history"])
def test_notes_are_exported(askless, study, taught, command):
    put_note("002", "phoned twice")
    exported = askless.table(command, study).set_index("id")["note"]
    assert exported[exported != ""].to_dict() == {"002": "phoned twice"}
