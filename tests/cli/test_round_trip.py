"""Questions go out to a spreadsheet and come back. No label may land on the wrong row."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest


@pytest.fixture
def filled(askless, study, truth):
    """Twelve questions with their true labels."""
    questions = askless.table("ask", study, "-n", 12)
    return questions.assign(label=questions["id"].map(truth))


def answers(questions):
    return dict(zip(questions["id"], questions["label"], strict=True))


def save(questions, name="questions.csv", **options):
    questions.to_csv(name, index=False, **options)
    return name


def test_a_workbook_has_a_drop_down_and_is_read_back(askless, study, truth):
    askless("ask", study, "-n", 4, "-o", "questions.xlsx")
    book = openpyxl.load_workbook("questions.xlsx")
    sheet = book.active
    assert [cell.value for cell in sheet[1]] == ["id", "label", "income", "region", "years", "opened", "askless_check"]
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B2:B5", '"good,bad,?"')
    ids = [cell.value for cell in sheet["A"][1:]]
    sheet["B2"], sheet["B3"], sheet["B4"] = "good", " BAD", "?"
    book.save("questions.xlsx")

    askless("tell", study, "questions.xlsx")
    assert askless.labels() == {ids[0]: "good", ids[1]: "bad"}
    assert askless.status()["skipped"] == 1
    again = askless.table("ask", study, "-n", 4)["id"].tolist()
    assert again[0] == ids[3]
    assert not set(again) & set(ids[:3])

    askless("undo", study)
    assert (askless.labels(), askless.status()["skipped"]) == ({}, 0)


def as_excel_shows_it(questions):
    return questions.assign(
        id=questions["id"].astype(int),
        income=questions["income"].astype(float).map("{:,.1f}".format),
        years=questions["years"].replace({"5-9": "09-May", "10-14": "Oct-14"}),
        opened=pd.to_datetime(questions["opened"]).dt.strftime("%m/%d/%y"),
    )


SAVED = {
    "respelled": lambda questions: save(as_excel_shows_it(questions)),
    "german": lambda questions: save(
        questions.astype({"income": float}), sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"
    ),
    "unicode text": lambda questions: save(questions, "questions.txt", sep="\t", encoding="utf-16"),
    "sorted": lambda questions: save(questions.sort_values("region")),
    "columns added": lambda questions: save(questions.assign(remark="checked", who="me").iloc[:, ::-1]),
    "columns deleted": lambda questions: save(questions[["id", "label", "income"]]),
    "headers": lambda questions: save(questions.rename(columns=lambda name: f" {name.upper()}")),
    "through pandas": lambda questions: save(pd.read_csv(save(questions))),
    "plain": lambda questions: save(questions[["label", "id"]]),
    "plain with other names": lambda questions: save(questions[["id", "label"]], header=["loan", "verdict"]),
    "plain with no header": lambda questions: save(questions[["id", "label"]], header=False),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_still_matches(askless, study, filled, way):
    askless("tell", study, SAVED[way](filled))
    assert askless.labels() == answers(filled)


def test_a_workbook_with_typed_cells_still_matches(askless, study, filled):
    typed = filled.astype({"id": int, "income": float}).assign(opened=pd.to_datetime(filled["opened"]))
    with pd.ExcelWriter("questions.xlsx") as book:
        pd.DataFrame({"How to label": ["Good means repaid."]}).to_excel(book, sheet_name="Notes", index=False)
        typed.to_excel(book, sheet_name="Rows", index=False, startrow=2)
    askless("tell", study, "questions.xlsx")
    assert askless.labels() == answers(filled)


def test_sorting_only_some_columns_is_refused(askless, study, filled):
    rng = np.random.default_rng(0)
    others = filled.columns.drop("label")
    for bits in range(1, 2 ** len(others) - 1, 3):
        moved = [name for place, name in enumerate(others) if bits >> place & 1]
        shuffled = as_excel_shows_it(filled)
        shuffled[moved] = shuffled[moved].iloc[rng.permutation(len(filled))].set_axis(filled.index)
        assert "of questions.csv" in askless.refuses("tell", study, save(shuffled))


def test_a_swap_is_seen_on_lines_that_have_no_label(askless, study, filled):
    filled.loc[1:, "label"] = ""
    filled.loc[[4, 5], "income"] = filled.loc[[5, 4], "income"].to_numpy()
    message = askless.refuses("tell", study, save(filled))
    assert "line 6" in message
    assert "'income'" in message


@pytest.mark.parametrize("columns", [None, ["id", "label", "askless_check"], ["id", "label", "income"]])
def test_the_questions_of_another_table_are_refused(askless, filled, columns):
    table = askless.read("loans.csv")
    table.assign(id=np.roll(table["id"], 1)).to_csv("other.csv", index=False)
    askless("start", "other.csv", "--classes", "good,bad", "--id", "id")
    assert "another study's" in askless.refuses("tell", "other.study", save(filled[columns or filled.columns]))


@pytest.mark.parametrize(
    ("ids", "saved"),
    [
        (["007", "7", "07"], ["7", "7", "7"]),
        (["1234567890123456781", "1234567890123456782", "1234567890123456783"], ["1.23457E+18"] * 3),
        (["1-2", "1-3", "1-4"], ["02-Jan", "03-Jan", "04-Jan"]),
    ],
)
def test_the_check_finds_a_row_whose_id_was_ruined(askless, ids, saved):
    pd.DataFrame({"id": ids, "age": [30, 40, 50]}).to_csv("loans.csv", index=False)
    askless("start", "loans.csv", "--classes", "a,b,c", "--id", "id", "--strategy", "random")
    questions = askless.table("ask", "loans.study").assign(label=["a", "b", "c"])
    askless("tell", "loans.study", save(questions.assign(id=questions["id"].map(dict(zip(ids, saved, strict=True))))))
    assert {str(row): label for row, label in askless.labels().items()} == answers(questions)


def test_a_line_added_by_hand_and_rows_added_meanwhile(askless, study, filled, truth):
    extra = next(row for row in truth if row not in answers(filled))
    Path("more.csv").write_text("id,income,region,years,opened,branch\n900,5,Bern,0-4,2024-05-06,north\n")
    askless("add", study, "more.csv")
    askless("tell", study, save(pd.concat([filled, pd.DataFrame({"id": [extra], "label": ["bad"]})])))
    assert askless.labels() == answers(filled) | {extra: "bad"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,label\n001,good\n002,godo\n", ["line 3", "'godo'", "nearest is 'good'"]),
        ("id,label\n001,good\n999,bad\n", ["line 3", "no row '999'"]),
        ("id,label\n001,good\n,bad\n", ["line 3", "id is missing"]),
        ("id,label\n001,good\n002,bad\n1,bad\n", ["line 2", "line 4"]),
        ("id,label\n001,good\n001,?\n", ["line 2", "line 3"]),
        ("id,verdict,remark\n001,good,x\n", ["no column 'label'"]),
        ("income,label\n1,good\n2,bad\n", ["no column 'id'"]),
    ],
)
def test_one_bad_line_refuses_the_file(askless, study, text, words):
    Path("answers.csv").write_text(text)
    message = askless.refuses("tell", study, "answers.csv")
    assert [word for word in words if word not in message] == []


def test_a_first_answer_is_never_lost_as_a_header(askless):
    Path("loans.csv").write_text("id,age\nann,30\nbob,40\ncy,50\n")
    Path("answers.csv").write_text("ann,good\nbob,bad\n")
    askless("start", "loans.csv", "--classes", "good,bad", "--id", "id")
    assert "--header 0" in askless.refuses("tell", "loans.study", "answers.csv")
    askless("tell", "loans.study", "answers.csv", "--header", 0)
    assert askless.labels() == {"ann": "good", "bob": "bad"}


def test_contradicting_a_stored_label_needs_replace(askless, study, tell):
    tell({"001": "good", "002": "bad"})
    tell({"001": "good", "003": "bad"})
    Path("late.csv").write_text("id,label\n004,good\n002,good\n")
    message = askless.refuses("tell", study, "late.csv")
    assert "line 3 of late.csv" in message
    assert "--replace" in message
    askless("tell", study, "late.csv", "--replace")
    assert askless.labels() == {"001": "good", "002": "good", "003": "bad", "004": "good"}


def test_a_file_that_was_not_saved_changes_nothing(askless, study, tell):
    tell({"001": "good"})
    askless("ask", study, "-o", "questions.xlsx")
    assert "save the file" in askless("tell", study, "questions.xlsx").stderr
    askless("undo", study)
    assert askless.labels() == {}


def test_labels_in_the_wrong_column_are_pointed_out_and_kept(askless, study, filled):
    assert "'verdict'" in askless.refuses("tell", study, save(filled.assign(verdict=filled["label"], label="")))
    assert "told" in askless.refuses("ask", study, "-o", "questions.csv")
    assert "'label'" in askless.refuses("tell", study, save(filled.rename(columns={"label": "verdict"})))
    assert "told" in askless.refuses("ask", study, "-o", "questions.csv")


def test_the_users_column_names_stay_and_ours_take_a_prefix(askless):
    table = pd.DataFrame({"row": [9, 3, 5, 1], "label": list("xyxy"), "source": list("ppqq")})
    table.to_csv("loans.csv", index=False)
    askless("start", "loans.csv", "--classes", "good,bad", "--model", "logistic", "--strategy", "random")
    questions = askless.table("ask", "loans.study", "-n", 2)
    assert list(questions) == ["askless_row", "askless_label", "row", "label", "source", "askless_check"]
    askless("tell", "loans.study", save(questions.assign(askless_label=["good", "bad"])))
    assert askless.labels() == dict(zip(questions["askless_row"].astype(int), ["good", "bad"], strict=True))

    decisions = askless.table("predict", "loans.study")
    ours = ["askless_row", "askless_label", "p_good", "p_bad", "expected_cost", "askless_source"]
    assert list(decisions) == [*ours, *table]
    assert decisions[list(table)].equals(askless.read("loans.csv"))
    assert {"askless_row", "askless_label", "askless_source"} <= set(askless.table("history", "loans.study"))
    Path("answers.csv").write_text("row,label\n3,good\n1,bad\n")
    assert "'askless_row'" in askless.refuses("tell", "loans.study", "answers.csv")
