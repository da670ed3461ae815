import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from askless import AsklessError, limits
from askless.tables import read_table


def test_too_many_columns(tmp_path):
    (tmp_path / "wide.csv").write_text(("1," * limits.COLUMNS + "1\n") * 3)
    for source in (tmp_path / "wide.csv", np.zeros((2, limits.COLUMNS + 1))):
        with pytest.raises(AsklessError, match="limit of 20,000"):
            read_table(source)


@pytest.mark.parametrize("before", ["", "A title\n\n"])
def test_a_cell_at_the_limit_is_read_and_a_longer_one_refused(tmp_path, before):
    cell, path = "é" * limits.CELL_CHARACTERS, tmp_path / "t.csv"
    path.write_text(f"{before}a,b\n1,x\n2,{cell}\n", "utf-8")
    assert read_table(path).cells["b"][1] == cell
    path.write_text(f"{before}a,b\n1,x\n2,{cell}!\n", "utf-8")
    with pytest.raises(AsklessError, match=f"line {3 + before.count(chr(10))} .* longer than the limit"):
        read_table(path)


def test_a_row_at_the_limit_is_read_and_a_far_longer_one_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROW_BYTES", 1000)
    path = tmp_path / "t.csv"
    path.write_text("a,b\n" + f"1,{'x' * 997}\n" * 5)
    assert len(read_table(path)) == 5
    path.write_text("a,b\n" + f"1,{'x' * 3000}\n" * 5)
    with pytest.raises(AsklessError, match=r"A row of t\.csv is longer than the limit"):
        read_table(path)
    path.write_text('a,b\n1,"x\n' + "2,y\n" * 1000)
    with pytest.raises(AsklessError, match="quote opens in line 2"):
        read_table(path)


def test_a_sheet_that_spans_too_many_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write("CV600000", 1)
    with pytest.raises(AsklessError, match="spans 600,000 rows by 100 columns"):
        read_table(tmp_path / "t.xlsx")


def test_a_long_cell_in_a_frame():
    with pytest.raises(AsklessError, match="row 2 of the table"):
        read_table(pd.DataFrame({"a": [1, "x" * (limits.CELL_CHARACTERS + 1)]}))


def test_a_workbook_that_unpacks_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**21)
    with pytest.raises(AsklessError, match="unpacks to 2 MiB"):
        read_table(tmp_path / "t.xlsx")


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from askless import AsklessError
from askless.tables import read_table
for path in sys.argv[1:]:
    try:
        read_table(path)
    except AsklessError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_small_files_that_would_take_gigabytes_are_refused_under_a_cap(tmp_path):
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" ")
        archive.infolist()[0].file_size = 2 * limits.WORKBOOK_BYTES  # Spares the test the packing.
    with xlsxwriter.Workbook(tmp_path / "corner.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    (tmp_path / "wide.csv").write_text(("1," * 2_000_000 + "1\n") * 2)
    causes = {"packed.xlsx": "unpacks to 2,048", "corner.xlsx": "far from the table", "wide.csv": "limit of 20,000"}
    alone = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    result = subprocess.run([sys.executable, "-c", CAPPED, *causes], cwd=tmp_path, env=alone, capture_output=True)
    assert result.returncode == 0, result.stderr
    for cause, message in zip(causes.values(), result.stdout.decode().splitlines(), strict=True):
        assert cause in message


def test_a_far_cell_that_is_only_formatted_does_not_count(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active.append([1, 2])
    book.active["XFD1048576"].number_format = "0.0"
    book.save(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx")) == 1


@pytest.mark.parametrize(("check", "most"), [(limits.check_classes, 1000), (limits.check_quadratic, 100)])
def test_counts_are_refused_just_past_their_limit(check, most):
    check(most)
    with pytest.raises(AsklessError, match="the limit is"):
        check(most + 1)


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text("utf-8")
    for name in filter(str.isupper, vars(limits)):
        assert f"{getattr(limits, name):,}" in page, name
