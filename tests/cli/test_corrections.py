"""Labels corrected in decisions or history are told, and no prediction ever is."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from askless import Study
from askless.cli import main

OTHER = {"good": "bad", "bad": "good"}
QUICK = ("--model", "logistic", "--strategy", "margin")


def flipped(decisions, count=30):
    """Other labels for some predicted rows."""
    predicted = decisions.cells.query("source == 'predicted'").iloc[::2][:count]
    return dict(zip(predicted.iloc[:, 0], predicted["label"].map(OTHER), strict=True))


@pytest.fixture
def decisions(askless, study, taught, sheet):
    askless("predict", study, "-o", "decisions.csv")
    return sheet("decisions.csv")


@pytest.fixture(params=["loaded", "streamed"])
def any_size(request, monkeypatch):
    """The second time, small files are read as large ones are, in several blocks."""
    if request.param == "streamed":
        monkeypatch.setattr("askless.exchange.returned_file.LOADED_BYTES", 0)
        monkeypatch.setattr("askless.exchange.untold.LOADED_BYTES", 0)
        monkeypatch.setattr("askless.exchange.returned_file._BLOCK_BYTES", 2_000)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_corrections_are_protected_until_they_are_told(askless, study, taught, sheet, suffix):
    name = f"decisions{suffix}"
    for _ in range(2):
        askless("predict", study, "-o", name)
    decisions = sheet(name)
    ours = ["id", "label", "p_good", "p_bad", "expected_cost", "source"]
    assert list(decisions.cells) == [*ours, "income", "region", "years", "opened", "note", "askless_mark"]
    assert "no label changed" in askless("tell", study, name).stderr
    corrections = flipped(decisions)
    decisions.type("label", corrections).save()
    for command in ("predict", "ask", "history"):
        assert "30 corrected labels" in askless.refuses(command, study, "-o", name)
    assert "corrections" in askless.refuses("columns", "loans.csv", "--label", "years", "-o", name)
    assert "Recorded: 30 labels" in askless("tell", study, name).stderr
    assert askless.labels() == taught | corrections
    askless("predict", study, "-o", name)


def test_an_untouched_prediction_stays_one_whatever_the_study_learns(askless, study, taught, decisions, tell, truth):
    corrections = flipped(decisions, 3)
    decisions.type("label", corrections).save()
    contrary = {row: OTHER[label] for row, label in list(truth.items())[60:]}
    tell(contrary)
    askless("set", study, "--miss", "bad=50", "--add-class", "fraud")
    askless("set", study, "--rename-class", "good=repaid")
    askless("tell", study, "decisions.csv")
    expected = taught | contrary | corrections
    assert askless.labels() == {row: label.replace("good", "repaid") for row, label in expected.items()}


def test_a_new_name_put_in_place_of_the_old_corrects_nothing(askless, study, decisions):
    askless("set", study, "--rename-class", "good=repaid")
    before = askless.labels()
    decisions.cells["label"] = decisions.cells["label"].replace("good", "repaid")
    askless("tell", study, decisions.save())
    assert askless.labels() == before


def test_after_a_swap_of_names_predictions_stay_and_corrections_are_unclear(askless, study, decisions):
    for rename in ("good=spare", "bad=good", "spare=bad"):
        askless("set", study, "--rename-class", rename)
    assert "no label changed" in askless("tell", study, "decisions.csv").stderr
    assert "another class" in askless.refuses("tell", study, decisions.type("label", flipped(decisions, 1)).save())


def as_excel_saves_it(cells):
    return cells.assign(
        id=cells["id"].astype(int),
        label=cells["label"].str.upper(),
        p_good=cells["p_good"].astype(float).round(2),
        income=cells["income"].astype(float).round(1),
        years=cells["years"].replace({"5-9": "09-May", "10-14": "Oct-14"}),
    )


SAVED = {
    "sorted": lambda cells: cells.sort_values(["label", "region"]).to_csv("decisions.csv", index=False),
    "reversed": lambda cells: cells.iloc[::-1, ::-1].to_csv("decisions.csv", index=False),
    "filtered": lambda cells: cells.iloc[20::2].to_csv("decisions.csv", index=False),
    "columns deleted": lambda cells: cells[["id", "label", "askless_mark"]].to_csv("decisions.csv", index=False),
    "german": lambda cells: as_excel_saves_it(cells).to_csv(
        "decisions.csv", index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "western": lambda cells: as_excel_saves_it(cells).to_csv("decisions.csv", index=False, encoding="cp1252"),
    "unicode text": lambda cells: cells.to_csv("decisions.csv", index=False, sep="\t", encoding="utf-16"),
}


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_just_the_corrections(askless, study, taught, decisions, way):
    corrections = flipped(decisions, 7)
    SAVED[way](decisions.type("label", corrections).cells)
    assert "7 corrected labels" in askless.refuses("predict", study, "-o", "decisions.csv")
    askless("tell", study, "decisions.csv")
    assert askless.labels() == taught | corrections
    askless("predict", study, "-o", "decisions.csv")


@pytest.mark.usefixtures("any_size")
def test_no_sort_of_some_columns_makes_a_label(askless, study, decisions):
    whole = decisions.cells
    by_label = np.argsort(whole["label"].to_numpy(), kind="stable")
    for moved in (["label"], ["id", "label"], ["askless_mark"], ["label", "askless_mark"], list(whole)[:6]):
        decisions.cells = whole.copy()
        decisions.cells[moved] = whole[moved].iloc[by_label].to_numpy()
        if moved == ["label", "askless_mark"]:  # each label is still beside its mark, so none counts as changed
            assert "no label changed" in askless("tell", study, decisions.save()).stderr
        else:
            assert "sorted without the rest" in askless.refuses("tell", study, decisions.save())


def test_a_line_without_its_mark_is_refused(askless, study, decisions):
    assert "line 51" in askless.refuses("tell", study, decisions.type("askless_mark", {"050": None}).save())


def test_no_edit_of_a_mark_turns_a_prediction_into_a_label(askless, study, taught, decisions):
    mark = decisions["050", "askless_mark"]
    for place in range(len(mark)):
        edited = mark[:place] + ("b" if mark[place] != "b" else "c") + mark[place + 1 :]
        CliRunner().invoke(main, ["tell", study, decisions.type("askless_mark", {"050": edited}).save()])
    assert askless.labels() == taught


@pytest.mark.parametrize("kept", [["source"], ["p_good", "p_bad"], ["p_good", "expected_cost"]])
def test_decisions_that_lost_their_marks_are_refused(askless, study, decisions, kept):
    decisions.cells = decisions.cells[["id", "label", *kept]]
    assert "vouch" in askless.refuses("tell", study, decisions.save())


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("command", ["predict", "history"])
def test_a_file_without_marks_is_replaced_only_if_it_proves_untouched(askless, study, taught, sheet, command):
    def pipe():
        Path("old.csv").write_text(askless(command, study).stdout, encoding="utf-8")
        return sheet("old.csv")

    pipe()
    assert "vouch" in askless.refuses("tell", study, "old.csv")
    askless(command, study, "-o", "old.csv")
    row = "050" if command == "predict" else "005"
    old = pipe()
    for edited in (pipe().type("remark", {row: "ring them"}), old.type("label", {row: OTHER[old[row, "label"]]})):
        assert "may have been corrected" in askless.refuses(command, study, "-o", edited.save())


def test_a_told_label_is_corrected_with_replace(askless, study, taught, decisions):
    correction = {"003": OTHER[taught["003"]]}
    decisions.type("label", correction).save()
    assert "--replace" in askless.refuses("tell", study, "decisions.csv")
    askless("tell", study, "decisions.csv", "--replace")
    assert askless.labels() == taught | correction


def test_going_back_to_an_earlier_label_is_a_correction_too(askless, study, taught, tell, sheet):
    tell({"003": OTHER[taught["003"]]}, "--replace")
    askless("predict", study, "-o", "decisions.csv")
    sheet("decisions.csv").type("label", {"003": taught["003"]}).save()
    assert "1 corrected label " in askless.refuses("predict", study, "-o", "decisions.csv")


def test_a_question_mark_skips_a_prediction_and_a_blank_records_nothing(askless, study, taught, decisions):
    decisions.type("label", {"050": "?", "051": None, "001": None}).save()
    assert "1 ? mark" in askless.refuses("predict", study, "-o", "decisions.csv")
    assert "as on 2 lines, records nothing" in askless("tell", study, "decisions.csv").stderr
    assert (askless.labels(), askless.status()["skipped"]) == (taught, 1)
    askless("predict", study, "-o", "decisions.csv")


@pytest.mark.parametrize(
    ("column", "text", "cause"),
    [("label", "?", "cannot take a label away"), ("label", "godo", "nearest is 'good'"), ("mine", "bad", "'mine'")],
)
def test_what_cannot_be_told_is_refused_and_kept(askless, study, decisions, column, text, cause):
    assert cause in askless.refuses("tell", study, decisions.type(column, {"002": text}).save())
    askless.refuses("predict", study, "-o", "decisions.csv")


def test_an_edited_cell_is_kept(askless, study, decisions):
    decisions.type("region", {"070": "Bern"}).save()
    assert "'region' is 'Bern'" in askless.refuses("predict", study, "-o", "decisions.csv")


def test_history_is_corrected_like_decisions(askless, study, taught, sheet):
    askless("skip", study, "100")
    askless("history", study, "-o", "history.xlsx")
    corrections = {"004": OTHER[taught["004"]], "100": "bad"}
    sheet("history.xlsx").type("label", corrections).save()
    assert "2 corrected labels" in askless.refuses("history", study, "-o", "history.xlsx")
    askless("tell", study, "history.xlsx", "--replace")
    assert askless.labels() == taught | corrections
    askless("history", study, "-o", "history.xlsx")


def test_corrections_for_another_table_wait_until_it_is_added(askless, study, taught, sheet):
    april = askless.read("loans.csv").iloc[50:60]
    april.assign(id="a" + april["id"], label="theirs", extra="x").to_csv("april.csv", index=False)
    for _ in range(2):
        askless("predict", study, "april.csv", "-o", "decisions.csv", "--force")
    decisions = sheet("decisions.csv")
    correction = {"a053": OTHER[decisions["a053", "askless_label"]]}
    decisions.type("askless_label", correction).save()
    assert "askless add" in askless.refuses("tell", study, "decisions.csv")
    askless.refuses("predict", study, "april.csv", "-o", "decisions.csv", "--force")
    askless("add", study, "april.csv")
    askless("tell", study, "decisions.csv")
    assert askless.labels() == taught | correction


@pytest.mark.parametrize("columns", [slice(None), ["id", "label", "askless_mark"]])
@pytest.mark.parametrize("writer", [("loans.study", "other.csv"), ("other.study",)])
def test_another_table_with_the_same_ids_labels_nothing(askless, study, taught, sheet, truth, writer, columns):
    table = askless.read("loans.csv").assign(risk=truth.values())
    table.assign(id=np.roll(table["id"], 1)).drop(columns="risk").to_csv("other.csv", index=False)
    table.assign(id=np.roll(table["id"], 1)).to_csv("other-labelled.csv", index=False)
    askless("start", "other-labelled.csv", "--id", "id", "--label", "risk", "-o", "other.study", *QUICK)
    for command in (writer, (study,), writer):  # Untouched decisions can go, whoever wrote them.
        askless("predict", *command, "-o", "decisions.csv")
    decisions = sheet("decisions.csv")
    decisions.type("label", {"050": OTHER[decisions["050", "label"]]})
    decisions.cells = decisions.cells.loc[:, columns]
    assert "another table" in askless.refuses("tell", study, decisions.save())


@pytest.mark.parametrize(
    ("ids", "saved"),
    [
        (["007", "7", "07", "0007"], ["7"] * 4),
        ([str(1234567890123456780 + last) for last in range(4)], ["1.23457E+18"] * 4),
    ],
)
def test_the_mark_finds_a_row_whose_id_was_ruined_and_a_respelled_class_is_no_change(askless, sheet, ids, saved):
    pd.DataFrame({"id": ids, "age": [1, 9, 2, 8], "band": ["5-9", "old", "", ""]}).to_csv("loans.csv", index=False)
    askless("start", "loans.csv", "--id", "id", "--label", "band", "--model", "neighbors")
    askless("predict", "loans.study", "-o", "decisions.csv")
    decisions = sheet("decisions.csv")
    typed = "5-9" if decisions[ids[3], "label"] == "old" else "old"
    decisions.cells["label"] = decisions.cells["label"].replace("5-9", "09-May")
    decisions.type("label", {ids[3]: typed}).cells["id"] = saved
    askless("tell", "loans.study", decisions.save())
    assert {str(row): label for row, label in askless.labels().items()} == {ids[0]: "5-9", ids[1]: "old", ids[3]: typed}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_untouched_files_of_odd_cells_and_classes_can_be_replaced(askless, suffix):
    table = pd.DataFrame(
        {
            "size": [0.1, 1e300, np.nan, -3.0, 5.0, 2**60],
            "note": ["=1+1", " two\r\nlines ", "'-x", "", "Total", 'say "a;b"'],
            "when": pd.to_datetime(["2024-01-01 10:00:00.123456"] * 6, utc=True),
            "flag": [True, False] * 3,
            "tags": [["a"], [], None, ["b", "c"], ["a"], []],
            "p_x": range(6),
            "kind": ["-", "007", "=true", None, None, None],
        },
        index=pd.Index([1, "b", 2.5, "007", "=x", 6], name="key"),
    )
    with Study.create("odd.study", table, label="kind", ignore=["tags"], model="neighbors") as study:
        study.note(2.5, "=look\nagain")
    for command in ("predict", "predict", "history", "history", "ask", "ask", "predict"):
        askless(command, "odd.study", "-o", f"out{suffix}")


def test_a_workbook_edited_in_place_is_told(askless, study, taught):
    askless("predict", study, "-o", "decisions.xlsx")
    book = openpyxl.load_workbook("decisions.xlsx")
    label = OTHER[book.active["B51"].value]
    book.active["B51"] = label
    book.active.row_dimensions[51].hidden = True  # as a filter leaves it
    book.active.delete_rows(60, 20)
    book.save("decisions.xlsx")
    askless("tell", study, "decisions.xlsx")
    assert askless.labels() == taught | {"050": label}


def test_history_needs_no_table(askless, truth, monkeypatch):
    monkeypatch.setattr("askless.tables.files.parquet.LARGE", 0)
    askless.read("loans.csv").assign(risk=truth.values()).to_parquet("loans.parquet")
    askless("start", "loans.parquet", "--id", "id", "--label", "risk")
    Path("away").mkdir()
    shutil.move("loans.parquet", "away")
    assert "loans.parquet" in askless.refuses("doubts", "loans.study")
    assert askless.table("history", "loans.study").set_index("id")["label"].to_dict() == truth
    for _ in range(2):
        askless("history", "loans.study", "-o", "history.csv")
    assert "120" in askless("status", "loans.study").stdout


def test_untouched_decisions_can_go_after_rows_were_taken_out(askless, study, taught):
    Path("more.csv").write_text("id,income,region,years,opened\n900,5,Bern,0-4,2024-05-06\n")
    askless("add", study, "more.csv")
    askless("predict", study, "-o", "decisions.csv")
    askless("undo", study)
    askless("predict", study, "-o", "decisions.csv")


def test_an_untouched_doubt_does_not_undo_a_later_correction(askless, study, tell, truth):
    richest = pd.read_csv("loans.csv", dtype={"id": str}).head(60).sort_values("income")["id"].iloc[-1]
    tell(dict(list(truth.items())[:60]) | {richest: "bad"})
    askless("doubts", study, "-n", 1, "-o", "doubts.csv")
    assert askless.read("doubts.csv")["id"].tolist() == [richest]
    tell({richest: "good"}, "--replace")
    askless("tell", study, "doubts.csv", "--replace")
    assert askless.labels()[richest] == "good"
    askless("doubts", study, "-o", "doubts.csv")


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("lines", [-1, 1, 3])
def test_a_label_column_that_slipped_is_refused(askless, study, taught, decisions, lines):
    labels = decisions.cells["label"].to_numpy(copy=True)
    labels[20:] = np.roll(labels[20:], lines)
    decisions.cells["label"] = labels
    assert "shifted without the rest" in askless.refuses("tell", study, decisions.save(), "--replace")
    assert askless.labels() == taught


@pytest.mark.parametrize("kept", ["expected_cost", "p_bad", "p_good"])
def test_any_one_of_our_columns_gives_trimmed_decisions_away(askless, study, taught, decisions, kept):
    decisions.cells = decisions.cells[["id", "label", kept]]
    askless.refuses("tell", study, decisions.save())
    assert askless.labels() == taught
