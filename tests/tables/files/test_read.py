import codecs
import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from askless import AsklessError
from askless.features import TableEncoder, describe_columns, typed
from askless.tables import Reading, read_raw, read_table
from askless.tables.files.records import split_records

CASES = Path(__file__).parents[2] / "cases"
ROWS = "1,2.5,Zürich\n2,3.5,Bern\n3,4.5,Bern\n"
PLAIN = "id,size,town\n" + ROWS


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", wanted=(), **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(**options), wanted=wanted)

    return read


def rows(table):
    return [table.names, *table.cells.fillna("").to_numpy().tolist()]


@pytest.mark.parametrize("name", ["semicolons-cp1252.csv", "title-and-blank-rows.csv", "utf16-tabs.txt"])
def test_a_case_reads_as_the_clean_file(name):
    table, clean = read_table(CASES / name), read_table(CASES / "clean.csv")
    pd.testing.assert_frame_equal(typed(table), typed(clean))
    assert table.cells["id"][0] == "001"
    assert table.cells["region"][1] == "NA"
    assert np.array_equal(TableEncoder().fit_transform(table), TableEncoder().fit_transform(clean))


@pytest.mark.parametrize(("name", "place"), [("open-quote.csv", "line 4 of"), ("ragged.csv", "line 6 of")])
def test_a_broken_case_is_refused_by_line(name, place):
    with pytest.raises(AsklessError, match=place):
        read_table(CASES / name)


def test_points_have_no_header():
    table = read_table(CASES / "points.dat")
    assert (table.names, len(table), table.named) == (["x1", "x2", "x3"], 6, False)
    assert typed(table)[table.find("3")].tolist() == [0, 1, 0, 1, 0, 1]


SAVED = {
    "mark": codecs.BOM_UTF8 + PLAIN.encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 big end": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "   "),
    "comma and space": PLAIN.replace(",", ", "),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Towns, by size\n\n" + PLAIN,
    "title with no gap": "Towns,,\n" + PLAIN,
    "details": "Exported:,2024-05-01\nAuthor:,Finance\n\n" + PLAIN,
    "comments": "# made, on Monday\n# by hand\n" + PLAIN,
    "group names": "About,,Place\n" + PLAIN,
    "units": "id,size,town\n,km,\n" + ROWS,
    "rule under the header": "id,size,town\n---,----,----\n" + ROWS,
    "spaces in names": " id ,size  ,town\n" + ROWS,
    "empty rows": "\n,,\nid,size,town\n\n" + ROWS.replace("\n", "\n , ,\n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in PLAIN.splitlines()),
    "rows end in a comma": "id,size,town\n" + ROWS.replace("\n", ",\n"),
    "total": PLAIN + "Total,10.5,\n",
    "footer": PLAIN + "\nSource: the census\n",
    "row count": PLAIN + "(3 rows)\n",
    "joined files": PLAIN.replace("2,3.5", "id,size,town\n2,3.5"),
    "code fence": f"```csv\n{PLAIN}```\n",
    "end of file mark": PLAIN + "\x1a",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_same_cells(read, form):
    assert rows(read(SAVED[form])) == [line.split(",") for line in PLAIN.splitlines()]


def test_whatever_is_left_out_is_noted(read):
    notes = read("Towns\n\n" + PLAIN + "Total,10.5,\n").notes
    assert notes == (
        "Left out line 1 of t.csv ('Towns'), above the table.",
        "Left out line 7 of t.csv ('Total'), below the table.",
    )


@pytest.mark.parametrize(
    "content",
    [
        "firm,sales\nShell,5\nBP,7\nEni,2\nTotal,9\n",
        "text,label\ngood one,a\nbad one,\nfine,b\n\n#nice one,\n",
        "a,b\nNA,NA\n1,2\n3,4\n5,6\nNA,\n",
        "id,label\n1,a\n2,\n3,\n4,\n",
        "id,label,note\n1,,\n2,,\n",
        "word\nid\nlabel\nword\n",
        "# of rooms,label\n1,\n2,\n3,\n",
        "country,2019,2020\nPeru,5,7\nChad,9,3\n",
        "0,1,2\n0.5,0.1,0.3\n0.2,0.9,0.4\n",
        "400.5,410.5,kind\n" + "0.5,0.25,a\n0.3,0.75,b\n" * 10,
        "tags,size\na;b,1\nc;d,2\n",
    ],
)
def test_rows_that_only_look_odd_are_kept(read, content):
    assert rows(read(content)) == [line.split(",") for line in content.splitlines() if line]


def test_a_total_among_names_is_known_by_its_sum(read):
    assert len(read("firm,sales\nShell,5\nBP,7\nEni,2\nTotal,14\n")) == 3


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("1,2,a\n3,4,b\n", "t.csv", [["1", "2", "a"], ["3", "4", "b"]]),
        ("1,5;2,5\n3,5;4,5\n", "t.csv", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("1,5 2,5\n3,5 4,5\n", "t.dat", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("# two runs\n# of one day each\n1\t 2 0\n 3  4\t1\n", "t.dat", [["1", "2", "0"], ["3", "4", "1"]]),
        ("f,t\nt,f\nf,f\nt,t\n", "t.csv", [["f", "t"], ["t", "f"], ["f", "f"], ["t", "t"]]),
        ("1,2,3,4\n5,6,7,8\n", "t.csv", [["1", "2", "3", "4"], ["5", "6", "7", "8"]]),
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(read, content, name, expected):
    table = read(content, name)
    assert not table.named
    assert rows(table)[1:] == expected


def test_numpys_commented_header_names_the_columns(read):
    assert rows(read("# a b\n1.0 2.0\n3.0 4.0\n", "t.dat")) == [["a", "b"], ["1.0", "2.0"], ["3.0", "4.0"]]


@pytest.mark.parametrize(
    "cells", [["1,5", "2,25", "3"], ["fine, thanks", "well; so so", "one, two, three", "no", "yes"]]
)
def test_one_column_may_hold_bare_commas(read, cells):
    assert rows(read("\n".join(["only", *cells]))) == [["only"], *([cell] for cell in cells)]


def test_options_overrule_the_guess(read):
    assert rows(read("a,b\nc,d\n", header=0)) == [["x1", "x2"], ["a", "b"], ["c", "d"]]
    assert rows(read("a,b\n\n1,2\n3,4\n", header=3)) == [["1", "2"], ["3", "4"]]
    assert rows(read("a:b\n1:2\n", delimiter=":")) == [["a", "b"], ["1", "2"]]


def test_expected_names_find_a_header_below_rows_like_it(read):
    table = read("project,loans\nowner,risk team\n\nid,label\nA,good\n", wanted=["ID", "label"])
    assert rows(table) == [["id", "label"], ["A", "good"]]


def test_empty_and_repeated_names_become_distinct(read):
    table = read(",a,b,a\n0,1,2,3\n1,5,9,2\n")
    assert table.names == ["x1", "a (1)", "b", "a (2)"]
    with pytest.raises(AsklessError, match=r"a \(1\)"):
        table.find("a")


def test_lines_count_breaks_inside_cells(read):
    table = read('id,text\n1,"two\nlines"\n\n2,"say ""hi"""\n3,5" nail\n')
    assert table.cells["text"].tolist() == ["two\nlines", 'say "hi"', '5" nail']
    assert [table.place(row) for row in range(3)] == [f"line {line} of t.csv" for line in (2, 5, 6)]
    assert table.take([2]).place(0) == "line 6 of t.csv"


def test_valid_utf8_is_never_taken_for_windows(read):
    content = (CASES / "formulas.csv").read_text().replace(",-2", ",−2").replace(",-1", ",−1").replace(",-3", ",−3")
    assert typed(read(content))["change"].tolist() == [-2.5, 3, -1, 2.5, -3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("word", ["€", "½ ±", "É", "@#$%", "µm °C", "charset=latin1 ß"])
def test_symbols_come_back_from_every_form_of_unicode(read, encoding, word):
    assert rows(read(f"{word},n\n{word},1\n{word},2\n".encode(encoding)))[:2] == [[word, "n"], [word, "1"]]


def test_a_program_may_leave_off_empty_cells(read):
    assert rows(read("id,size,label\n1,2,a\n2,3\n3,4\n"))[2:] == [["2", "3", ""], ["3", "4", ""]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "nothing in"),
        (",,\n\n", {}, "nothing in"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f", {}, "not a table"),
        ("<html><table>\n<tr><td>1</td></tr>\n<tr><td>2</td></tr>", {}, "not a table"),
        ("%PDF-1.4\n1 0 obj\n", {}, "not a table"),
        (b"PAR1 cut short", {}, "as Parquet"),
        (b"PK\x03\x04 cut short", {}, "as a workbook"),
        (PLAIN + "4,5.", {}, "2 cells in line 5"),
        (PLAIN + "4,5,5,\n", {}, "4 cells in line 5"),
        ("id,size,town\n1,2,Bern\n2,Chur\n3,Bern\n4,5,Chur\n", {}, "2 cells in line 3"),
        (PLAIN + '4,5.5,"Chur\n', {}, "quote opens in line 5"),
        ('a,b\n1,"x\n2,y\n3,"z"\n4,"w\n', {}, "quote opens in line 2"),
        (PLAIN + '4,5.5,"Chur', {}, "quote opens in line 5"),
        (PLAIN + ROWS * 100 + "4,5,5,6\n", {}, "4 cells in line 305"),
        ("size,,,\n1,8,3,4\n5,9,7,1\n", {}, "--header"),
        (PLAIN, {"header": 9}, "Line 9"),
        (PLAIN, {"decimal": "dot"}, "'point', 'comma'"),
        (PLAIN, {"delimiter": "::"}, "one character"),
    ],
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(AsklessError, match=message):
        read(content, **options)


def test_what_is_no_table_is_refused(tmp_path):
    for source, message in [(tmp_path / "no.csv", "No such file"), (tmp_path, "no Parquet"), (5, "cannot be a")]:
        with pytest.raises(AsklessError, match=message):
            read_table(source)
    with pytest.raises(AsklessError, match="two dimensions"):
        read_table(np.zeros((2, 2, 2)))


@pytest.mark.parametrize("seed", range(24))
def test_rows_of_any_width_and_their_lines_agree_with_the_csv_module(seed):
    rng = np.random.default_rng(seed)
    letters = [*'ab1 ,;¦"é', "\n", "\r\n"][: 9 + seed % 2 * 2]
    delimiter = ",;¦"[seed % 3]
    widths = [*rng.integers(2, 5, 250), 6]  # The widest lies past the rows that are measured first.
    cells = [["".join(rng.choice(letters, rng.integers(4))) for _ in range(width)] for width in widths]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, lineterminator="\n" if seed % 4 == 0 else "\r\n").writerows(cells)
    reader = csv.reader(io.StringIO(text.getvalue(), newline=""), delimiter=delimiter)
    last_lines = [reader.line_num for _ in reader]
    records = split_records(text.getvalue(), delimiter, "t")
    padded = zip(*(column.to_pylist() for column in records.columns), strict=True)
    assert [list(row[:width]) for row, width in zip(padded, records.widths, strict=True)] == cells
    assert records.lines.tolist() == [1, *(line + 1 for line in last_lines[:-1])]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('a, b\n1, "x,  y"\n2, "z"\n', [["a", "b"], ["1", "x,  y"], ["2", "z"]]),
        ('a  b c\n 1 2 "x  y" \r\n3\t4 z', [["a", "b", "c"], ["1", "2", "x  y"], ["3", "4", "z"]]),
        ("name, first;age\nLee, Ann;3\nRoy, Bo;4\n", [["name, first", "age"], ["Lee, Ann", "3"], ["Roy, Bo", "4"]]),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00\n", [["when"], ["2024-01-01 10:00"], ["2024-01-02 11:00"]]),
        ('a b\n"2024-01-01 10:00" 5\n"2024-01-02" 7\n', [["a", "b"], ["2024-01-01 10:00", "5"], ["2024-01-02", "7"]]),
        ("a,b\tc\nx,y\t1\nz,w\t2\n", [["a,b", "c"], ["x,y", "1"], ["z,w", "2"]]),
        (
            "2024-01-01 10:00,5\n2024-01-02 11:00,7\n",
            [["x1", "x2"], ["2024-01-01 10:00", "5"], ["2024-01-02 11:00", "7"]],
        ),
    ],
)
def test_a_delimiter_gives_way_where_it_has_a_use_in_the_cells(read, content, expected):
    assert rows(read(content)) == expected


@pytest.mark.parametrize(
    ("content", "offered", "delimiter", "names"),
    [
        ("a;b,c\nx;y,1\nz;w,2\n", "semicolon or --delimiter comma", "comma", ["a;b", "c"]),
        ("a;b|c\n1;2|3\n4;5|6\n", "semicolon or --delimiter '|'", "|", ["a;b", "c"]),
        ("name town\nAnn Bern\nBo Chur\n", "space if it has 2 columns, or --delimiter tab", "space", ["name", "town"]),
        ("full name\nAnn Lee\nBo Roy\n", "tab if it has one", "tab", ["full name"]),
        ("id~town\n1~Bern\n2~Chur\n", "'~' if it has 2 columns", "~", ["id", "town"]),
    ],
)
def test_an_unclear_delimiter_is_refused_with_the_options_that_settle_it(read, content, offered, delimiter, names):
    with pytest.raises(AsklessError, match=re.escape(f"--delimiter {offered}")):
        read(content)
    assert read(content, delimiter=delimiter).names == names


REVIEWS = "".join(f"review number {number} is here,{['good', 'bad'][number % 2]}\n" for number in range(8))


def test_a_first_row_of_words_that_is_like_the_rest_is_not_taken_for_names(read):
    with pytest.raises(AsklessError, match="--header 1 if it is names, or --header 0"):
        read(REVIEWS)
    assert len(read(REVIEWS, header=0)) == 8


@pytest.mark.parametrize(("header", "wanted"), [("text,good", []), ("the text of the review,good", ["good"])])
def test_a_column_may_have_the_name_of_one_of_its_values(read, header, wanted):
    assert read(f"{header}\n{REVIEWS}", wanted=wanted).names == header.split(",")


def test_a_file_that_is_not_unicode_says_how_it_was_read(read):
    assert "Windows-1252" in read(PLAIN.encode("cp1252")).notes[0]
    assert read(PLAIN).notes == read(PLAIN.replace("ü", "u")).notes == ()


def test_a_raw_text_has_every_line_and_no_mark(tmp_path):
    (tmp_path / "t.csv").write_text("Towns\n\n" + PLAIN, "utf-8-sig", newline="")
    assert read_raw(tmp_path / "t.csv").text == "Towns\n\n" + PLAIN


def test_columns_are_found_by_name_or_number():
    table = read_table(pd.DataFrame(columns=["Loan  ID", "a", "A", "1"]))
    assert [table.find(name) for name in (" loan id", "a", "A", "1", 2, "3")] == ["Loan  ID", "a", "A", "1", "a", "A"]
    assert table.get("other") is None
    for wrong, message in [("lone id", "nearest is 'Loan  ID'"), (9, "from 1 to 4"), (" a", "Spell it exactly")]:
        with pytest.raises(AsklessError, match=message):
            table.find(wrong)


def test_a_frame_and_its_table_do_not_share_changes():
    frame, array = pd.DataFrame({"a": [1.0, 2.0]}, index=[7, 9]), np.ones((2, 2))
    tables = read_table(frame), read_table(array)
    frame.iloc[0, 0] = array[0, 0] = 5
    assert [table.cells.iloc[0, 0] for table in tables] == [1, 1]
    assert tables[0].cells.index.tolist() == [7, 9]


def test_polars_and_parquet_keep_large_ids_beside_a_gap(tmp_path):
    frame = pl.DataFrame({"id": [2**60 + 1, None], "kind": pl.Series(["a", "b"], dtype=pl.Categorical)})
    frame.write_parquet(tmp_path / "t.parquet")
    for source in (frame, frame.lazy(), tmp_path / "t.parquet", tmp_path):
        cells = read_table(source).cells
        assert (cells["id"][0], cells["kind"].tolist()) == (2**60 + 1, ["a", "b"])


@pytest.mark.parametrize("ids", [[5, 9, 6], range(10, 40, 10)])
def test_a_named_index_in_parquet_is_a_column(tmp_path, ids):
    frame = pd.DataFrame({"a": [1.5, 2.5, 0.5]}, index=pd.Index(ids, name="loan"))
    frame.to_parquet(tmp_path / "named.parquet")
    frame.rename_axis(None).to_parquet(tmp_path / "bare.parquet")
    assert read_table(tmp_path / "named.parquet").cells["loan"].tolist() == list(ids)
    assert [column.name for column in describe_columns(read_table(tmp_path / "bare.parquet"))] == ["a"]


def test_a_table_without_text_loads_neither_sklearn_nor_scipy():
    code = (
        f"import sys, askless.features as f, askless.tables as t;"
        f"f.TableEncoder().fit_transform({str(CASES / 'clean.csv')!r});"
        "t.write_table; print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
