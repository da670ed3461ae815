import csv
import datetime
import io
import sqlite3

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from askless import AsklessError
from askless.tables import read_table, write_table

FORMULAS = ["=1+1", "@SUM(A1)", "+", "-", "-note", "-2+3", "\t=1", " =1", "'=1", "''+a"]
HARMLESS = ["-2.5", "+7", "-1.200,5", "-5%", "-1e-5", "007", "1.10", "it's", "'quoted'", 'a "b", c', "x;=1", "a\nb"]
AWKWARD = ["<r><t>x</t></r>", "{=1}", "http://example.org", "_x0041_", "NA", "é😀"]
FORMATS = ["csv", "tsv", "xlsx", "parquet"]


def test_csv_escapes_formulas_and_nothing_else():
    stream = io.StringIO()
    write_table(pd.DataFrame({"=name": FORMULAS + HARMLESS, "n": -1.5}), stream)
    rows = list(csv.reader(io.StringIO(stream.getvalue(), newline="")))
    assert [row[0] for row in rows] == [f"'{cell}" for cell in ["=name", *FORMULAS]] + HARMLESS
    assert {row[1] for row in rows[1:]} == {"-1.5"}
    assert '"x;=1"' in stream.getvalue()


@pytest.mark.parametrize("suffix", FORMATS)
def test_text_comes_back_as_it_went_in_blocks(tmp_path, suffix):
    cells = FORMULAS + HARMLESS + AWKWARD
    frame = pd.DataFrame({"id": range(len(cells)), "=text": cells})
    write_table([frame[:0], frame[:5], frame[5:]], tmp_path / f"t.{suffix}")
    assert read_table(tmp_path / f"t.{suffix}", escaped=True).cells["=text"].tolist() == cells


def test_apostrophes_are_stripped_only_from_files_that_the_caller_knows(tmp_path):
    for name in ("theirs", "ours"):
        (tmp_path / f"{name}.csv").write_text(f"{name},label\n1,'+\n")
    tables = [read_table(path, escaped=lambda table: "ours" in table.names) for path in sorted(tmp_path.iterdir())]
    assert [table.cells["label"][0] for table in tables] == ["+", "'+"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_numbers_keep_every_digit(tmp_path, suffix):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=50) * 10.0 ** rng.integers(-300, 300, 50), "id": 2**62 + np.arange(50)})
    write_table(frame, tmp_path / f"t.{suffix}")
    cells = read_table(tmp_path / f"t.{suffix}").cells
    assert list(map(float, cells["x"])) == frame["x"].tolist()
    assert list(map(int, cells["id"])) == frame["id"].tolist()


def test_a_workbook_holds_types_and_no_formula(tmp_path):
    day = datetime.datetime(2024, 1, 2, 3, 4)
    cells = ["=1+1", "12", 12, True, day, None, np.inf, datetime.date(1850, 1, 2), pd.Timestamp(day, tz="UTC")]
    spelled = ["1200.50", "007", "1,5", "-3", "1" * 16, *[None] * 4]
    write_table(pd.DataFrame({"a": cells, "b": spelled}), tmp_path / "t.xlsx", numbers=["b"])
    a, b = (column[1:] for column in openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns)
    assert [cell.value for cell in a] == [*cells[:6], "inf", "1850-01-02", "2024-01-02 03:04:00+00:00"]
    assert a[0].data_type == "s"
    assert [cell.value for cell in b[:5]] == [1200.5, "007", "1,5", -3, "1" * 16]
    assert b[0].number_format == "0.00"


@pytest.mark.parametrize("classes", [["good", "bad"], ["+", "-"], ["a, b", "c"], [f"class {n}" for n in range(99)]])
def test_the_drop_down_offers_the_classes(tmp_path, classes):
    write_table(pd.DataFrame({"id": [1, 2], "label": None}), tmp_path / "t.xlsx", choices={"label": classes})
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    listed = (
        [cell.value for cell in book.worksheets[1]["A"]] if "!" in rule.formula1 else rule.formula1[1:-1].split(",")
    )
    assert (str(rule.sqref), listed) == ("B2:B3", classes)
    assert read_table(tmp_path / "t.xlsx").names == ["id", "label"]


def test_further_sheets_follow_the_table_in_a_workbook_only(tmp_path):
    sheets = {"Classes": pd.DataFrame({"class": ["=good"]})}
    for name in ("t.xlsx", "t.csv"):
        write_table(pd.DataFrame({"id": [1]}), tmp_path / name, sheets=sheets)
    _, classes = openpyxl.load_workbook(tmp_path / "t.xlsx").worksheets
    assert (classes.title, classes["A2"].value, classes["A2"].data_type) == ("Classes", "=good", "s")
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "id\n1\n"


def test_parquet_keeps_types_and_writes_a_mixed_column_as_text(tmp_path):
    frame = pd.DataFrame({"n": pd.array([1, None], "Int64"), "day": datetime.date(2024, 1, 2), "mixed": [1.5, "a"]})
    write_table(frame, tmp_path / "t.parquet")
    assert pq.read_table(tmp_path / "t.parquet").to_pylist()[0] == {"n": 1, "day": frame["day"][0], "mixed": "1.5"}


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failure_midway_leaves_the_old_file_and_nothing_else(tmp_path, suffix):
    def blocks():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    path = tmp_path / f"t.{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(blocks(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "old")]


@pytest.mark.parametrize("suffix", FORMATS)
def test_running_out_of_room_is_explained_and_leaves_nothing(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    frame, allowed = pd.DataFrame(np.random.default_rng(0).random((500, 5))), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, allowed[1]))
    try:
        with pytest.raises(AsklessError, match="has room"):
            write_table(frame, tmp_path / f"t.{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, allowed)
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "t.csv").touch(0o600)
    write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("input.csv", "would overwrite"),
        ("link.csv", "would overwrite"),
        ("pool/more.parquet", "would change the folder"),
        ("study.csv", "a study or database"),
        ("no/t.csv", "no folder"),
        ("pool", "not an ordinary file"),
        ("t.docx", "'.xlsx'"),
        ("t.xlsx", "32,767 characters"),
    ],
)
def test_a_refused_output_changes_nothing(tmp_path, name, message):
    (tmp_path / "input.csv").write_text("a\n1\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "input.csv")
    (tmp_path / "pool").mkdir()
    sqlite3.connect(tmp_path / "study.csv").execute("create table t (a)").connection.close()
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with pytest.raises(AsklessError, match=message):
        write_table(
            pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / name, protect=[tmp_path / "input.csv", tmp_path / "pool"]
        )
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before
