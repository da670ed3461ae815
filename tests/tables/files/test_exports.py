"""Files as survey tools, spreadsheets, databases and archivers write them."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from askless import AsklessError, limits
from askless.features import describe_columns, read_values
from askless.tables import Reading, read_table, table_from_bytes, table_to_bytes, write_table
from askless.tables.files.parquet import ParquetPool

CASES = Path(__file__).parents[2] / "cases"
PLAIN = "id,size,town\n1,2.5,Zürich\n2,3.5,Bern\n3,4.5,Bern\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(**options))

    return read


def text_of(table):
    stream = io.StringIO()
    write_table(table.cells, stream)
    return stream.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "rows", "kinds", "note"),
    [
        ("refs.ris", 12, {"title": "text", "abstract": "text"}, "12 references"),
        ("survey-three-headers.csv", 30, {"StartDate": "date", "Q1": "number"}, "more of the header, and 1 more"),
        ("typed-headers.csv", 30, {"length": "number", "kind": "category"}, "more of the header, and 1 more"),
        ("tabs-open-quote.txt", 30, {"TI": "text", "PY": "number"}, ""),
        ("cp1251.csv", 30, {"text": "text"}, "Windows-1251"),
        ("merged.xlsx", 24, {"region": "category"}, "3 merged ranges"),
        ("subtotals.csv", 24, {"sales": "number"}, "which is a total"),
        ("quantities.csv", 30, {"level": "number", "call": "number", "followers": "number"}, ""),
        ("zone-names.csv", 30, {"Timestamp": "date"}, ""),
    ],
)
def test_a_case_has_its_rows_and_kinds_and_no_gaps(name, rows, kinds, note):
    table = read_table(CASES / name)
    columns = [column for column in describe_columns(table) if column.name in kinds]
    assert (len(table), {column.name: column.kind for column in columns}) == (rows, kinds)
    assert note in " ".join(table.notes)
    assert not read_values(table, columns).drop(columns="kind", errors="ignore").isna().any(axis=None)


def test_a_file_of_tabs_keeps_its_bare_quotes():
    titles = read_table(CASES / "tabs-open-quote.txt").cells["TI"]
    assert titles[[3, 9]].tolist() == ['"Nobody asked us: views of night nurses', '"It just hurts": a diary study']


ANSWERS = "".join(f"{100 + n},2024-03-{n + 1:02},{n % 5},{('fine', 'slow')[n % 2]}\n" for n in range(12))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("V1,V8,Q1,Q2\nResponse ID,Start Date,Would you come back?,Why?\n", "V1,V8,Q1,Q2"),
        ("id,day,stars,word\nint64,datetime64[ns],float64,object\n", "id,day,stars,word"),
        ("id,day,stars,word\n<int>,<date>,<dbl>,<chr>\n", "id,day,stars,word"),
        ("id,day,stars,word\nc,t,c,d\nmeta,,,class\n", "id,day,stars,word"),
        ("id,day,stars,word\nc,t,c,fine slow\n,,,class\n", "id,day,stars,word"),
        ("ID,Start,Rate us,Why?\n,,Response,Open-Ended Response\n", "ID,Start,Rate us,Why?"),
        ("ID,Start,Rate us,\n,,Staff,Speed\n", "ID,Start,Rate us: Staff,Rate us: Speed"),
    ],
)
def test_further_header_rows_are_not_data(read, header, names):
    table = read(header + ANSWERS)
    assert text_of(table) == f"{names}\n{ANSWERS}"
    assert "more of the header" in table.notes[0]


def test_a_question_above_short_answers_is_not_data(read):
    answers = "".join(f"R_{n},{('Yes', 'No')[n % 2]}\n" for n in range(12))
    assert len(read(f"id,Q1\nRespondent,Would you come back?\n{answers}")) == 12


@pytest.mark.parametrize("first", ["x7,unknown,refused,fine", "new,,,odd", "pending,pending,pending,odd", ",,,odd"])
def test_an_odd_first_row_is_data(read, first):
    assert len(read(f"id,day,stars,word\n{first}\n{ANSWERS}")) == 13


GROUPS = {"north": [("a", 10), ("b", 25), ("c", 7)], "south": [("a", 40), ("b", 2)], "west": [("a", 9)]}


@pytest.mark.parametrize(
    ("above", "below", "last"),
    [
        ("", "{group} Total,,{sum}\n", "Grand Total,,93\n"),
        ("", "{group},Subtotal,{sum}\n", ""),
        ("", "Total for {group},,{sum}\n\n", "Report total,,93\n\nPrinted by the finance office\n"),
        ("", "{group} Ergebnis,,{sum}\n", "Gesamtergebnis,,93\n"),
        ("", "{group} Average,,{mean}\n{group} Total,,{sum}\n", ""),
        ("", "{group} 集計,,{sum}\n", "総計,,93\n"),
        ("", ",,{sum}\n", ""),
        ("", "{group} Count,,{count}\n", "Grand Count,,6\n"),
        ("{group},,\n", "Total for {group},All shops,{sum}\n", "TOTAL,,93\n"),
        ("{group},Total,{sum}\n", "", ""),
    ],
)
def test_subtotals_are_not_rows(read, above, below, last):
    report = clean = "region,shop,sales\n"
    for group, shops in GROUPS.items():
        total = sum(sales for _, sales in shops)
        figures = {"group": group, "sum": total, "count": len(shops), "mean": total / len(shops)}
        rows = "".join(f"{group},{shop},{sales}\n" for shop, sales in shops)
        report += above.format(**figures) + rows + below.format(**figures)
        clean += rows
    table = read(report + last)
    assert text_of(table) == clean
    assert "which is a total" in table.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        "film,stars\nUp,2\nHer,4\nTotal Recall,3\nJaws,5\nMean Girls,1\nAlien,4\n",
        "test,value\nSodium,140\nTotal protein,7\nAlbumin,7\nTotal bilirubin,1\nUrea,30\n",
    ],
)
def test_a_row_that_is_only_named_like_a_total_is_kept(read, content):
    assert text_of(read(content)) == content


def test_short_rows_are_noted_by_line(read):
    assert "Lines 3, 4 of t.csv have too few cells" in read("a,b,c,d\n1,2,3,4\n5,7,8\n6,7,9\n").notes[0]


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp1250", "przesyłka dotarła późno i była uszkodzona"),
        ("cp1251", "курьер опоздал и посылка пришла мятая"),
        ("cp1252", "la livraison était très lente à Besançon"),
        ("cp1253", "το δέμα έφτασε αργά και ήταν σπασμένο"),
        ("cp1254", "kargo çok geç geldi ve kırılmıştı"),
        ("cp932", "配送が遅くて箱が壊れていました"),
        ("gbk", "快递很慢而且包装已经破损了"),
        ("cp949", "배송이 너무 느리고 상자가 망가졌어요"),
        ("utf-16-le", "Zürich, but with no mark".replace(",", "")),
    ],
)
def test_a_local_encoding_is_found(read, encoding, sentence):
    content = "id,text\n" + "".join(f"{n},{sentence} {n}\n" for n in range(20))
    assert text_of(read(content.encode(encoding))) == content


def test_the_encoding_can_be_named(read):
    data = "unit,n\nµm °C,1\n".encode("cp1252")
    table = read(data, encoding="windows-1252")
    assert (table.cells["unit"][0], table.notes) == ("µm °C", ())
    for encoding, message in [("utf-8", "Line 2 of t.csv is not in the encoding utf-8"), ("klingon", "no encoding")]:
        with pytest.raises(AsklessError, match=message):
            read(data, encoding=encoding)


def test_a_letter_far_down_decides_the_encoding(read):
    assert read(PLAIN.replace("ü", "u") + "4,5.5,Bern\n" * 30_000 + "5,1,東京\n").cells["town"].iloc[-1] == "東京"


RECORDS = [{"id": 1, "size": 2.5, "town": "Zürich"}, {"id": 2, "size": 3.5, "town": "Bern"}]
RECORDS.append({"town": "Bern", "size": 4.5, "id": 3})
LINES = "\r\n".join(map(json.dumps, RECORDS)) + "\r\n\r\n"


def tarred(name, content):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


PACKED = {
    "t.jsonl": LINES,
    "t.json": json.dumps(RECORDS, indent=2),
    "reply.json": json.dumps({"count": 3, "page": {"results": RECORDS}}),
    "t.csv.gz": gzip.compress(PLAIN.encode()),
    "t.jsonl.bz2": bz2.compress(LINES.encode()),
    "t.csv.xz": lzma.compress(PLAIN.encode("utf-16")),
    "t.csv.zst": pa.compress(PLAIN.encode(), "zstd", asbytes=True),
    "t.tar.gz": tarred("./data/t.csv", PLAIN.encode()),
    "t.zip": zipped({"t.csv": PLAIN, "__MACOSX/._t.csv": "\0\0", "README.txt": "Hello", "codebook.pdf": "%PDF-"}),
    "months.zip": zipped({"1.csv": PLAIN[: PLAIN.index("3,4")], "2.csv": "Town,size,id\nBern,3.5,2\nBern,4.5,3\n"}),
}


@pytest.mark.parametrize("name", PACKED)
def test_json_and_compressed_files_give_the_plain_table(read, name):
    assert text_of(read(PACKED[name], name)) == PLAIN


def test_json_keeps_nested_fields_and_long_ids(read):
    table = read('{"id": 9007199254740993, "by": {"name": "Ann"}}\n\n{"by": null, "late": true}\n', "t.jsonl")
    assert text_of(table) == "id,by.name,late\n9007199254740993,Ann,\n,,True\n"
    assert table.place(1) == "row 3 of t.jsonl"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES[:-9], "Line 3 of t is not valid JSON"),
        (LINES + "5\n", "Row 5 of t is no record"),
        ('{"a": {"0": 1}, "b": {"0": 2}}', "no list of records"),
        (PACKED["t.csv.gz"][:-12], "Cannot unpack"),
        (zipped({"a.jpg": "", "b.jpg": ""}), "no table in t"),
        (zipped({"a.csv": PLAIN, "b.csv": "x,y\n1,2\n"}), "differ in the columns .* --sheet"),
    ],
)
def test_a_damaged_or_unclear_file_is_refused(read, content, message):
    with pytest.raises(AsklessError, match=message):
        read(content, "t")


def test_a_file_in_an_archive_can_be_chosen(read):
    assert text_of(read(zipped({"a.csv": PLAIN, "b.csv": "x,y\n1,2\n"}), "t.zip", sheet="a.csv")) == PLAIN


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.xz", "t.csv.zst", "t.zip", "t.tar.gz"])
def test_unpacking_stops_at_the_limit(read, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20)
    with pytest.raises(AsklessError, match="unpacks to more than the limit"):
        read(PACKED[name], name)


def test_a_folder_or_list_of_files_is_one_table(tmp_path):
    header, *rows = PLAIN.splitlines(keepends=True)
    paths = [tmp_path / f"part-{number}.csv" for number in range(3)]
    for path, row in zip(paths, rows, strict=True):
        path.write_text(header + row, "utf-8")
    (tmp_path / "_SUCCESS").touch()
    assert text_of(read_table(tmp_path)) == text_of(read_table(list(map(str, paths)))) == PLAIN


def test_merged_cells_fill_the_table_but_not_its_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Sales by quarter")
        sheet.merge_range("A3:A4", "region")
        sheet.merge_range("B3:C3", "sales")
        sheet.write_row("B4", ["Q1", "Q2"])
        sheet.merge_range("A5:A6", "north")
        sheet.write_row("B5", [1, 2])
        sheet.merge_range("B6:C6", 3)
        sheet.write_row("A7", ["south", 5, 6])
        sheet.set_row(6, options={"hidden": True})
    table = read_table(tmp_path / "t.xlsx")
    assert text_of(table) == "region,Q1,Q2\nnorth,1,2\nnorth,3,3\nsouth,5,6\n"
    assert "1 hidden row, read like the others: 7." in table.notes[-1]


def test_an_open_document_sheet_has_merges_and_hidden_rows(read):
    def cell(text, marks=""):
        return f'<table:table-cell office:value-type="string" {marks}><text:p>{text}</text:p></table:table-cell>'

    rows = [cell("region") + cell("shop"), cell("north", 'table:number-rows-spanned="2"') + cell("a")]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += f'<table:table-row table:visibility="filter"><table:covered-table-cell/>{cell("b")}</table:table-row>'
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="s">{body}</table:table></office:spreadsheet>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document {spaces}><office:body>{sheet}</office:body></office:document>",
    }
    table = read(zipped(parts), "t.ods", header=1)
    assert text_of(table) == "region,shop\nnorth,a\nnorth,b\n"
    assert "1 hidden row" in table.notes[-1]


@pytest.mark.parametrize("last", [1e7, "not timed"])
def test_a_workbooks_durations_are_seconds(tmp_path, last):
    days = [number / 8 for number in range(-1, 30)]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["took", *days, last], book.add_format({"num_format": "[h]:mm:ss"}))
    table = table_from_bytes(table_to_bytes(read_table(tmp_path / "t.xlsx")))
    assert read_values(table, describe_columns(table))["took"][:-1].tolist() == [day * 86_400 for day in days]


def test_a_formula_that_was_never_worked_out_is_refused(tmp_path):
    rows = [["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "empty.xlsx")
    for name, value in [("zeros.xlsx", 0), ("saved.xlsx", 4)]:
        with xlsxwriter.Workbook(tmp_path / name) as other:
            sheet = other.add_worksheet()
            sheet.write_row(0, 0, rows[0])
            for number, (cell, formula) in enumerate(rows[1:], 1):
                sheet.write(number, 0, cell)
                sheet.write_formula(number, 1, formula, None, value)
    for name in ("empty.xlsx", "zeros.xlsx"):
        with pytest.raises(AsklessError, match=r"row 2 .* recalculate and save"):
            read_table(tmp_path / name)
    assert read_table(tmp_path / "saved.xlsx").cells["b"].tolist() == [4, 4]


def test_a_cell_of_emoji_is_whole_or_refused(tmp_path):
    write_table(pd.DataFrame({"a": ["😀" * 16_000]}), tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").cells["a"][0] == "😀" * 16_000
    with pytest.raises(AsklessError, match="has one of 40,000"):
        write_table(pd.DataFrame({"a": ["😀" * 20_000]}), tmp_path / "t.xlsx")


def test_a_parquet_folder_has_the_union_of_its_schemas(tmp_path):
    files = {
        "zip=00501/year=2023": {"n": [1], "late": [None], "kind": pa.array(["a"]).dictionary_encode()},
        "zip=10001/year=2024": {"kind": ["b"], "n": [2.5], "late": [0.5], "new": ["x"]},
    }
    for folder, columns in files.items():
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(pa.table(columns), tmp_path / folder / "part.parquet")
    expected = "n,late,kind,new,zip,year\n1,,a,,00501,2023\n2.5,0.5,b,x,10001,2024\n"
    assert text_of(read_table(tmp_path)) == text_of(ParquetPool(tmp_path).take(pd.RangeIndex(2).to_numpy())) == expected
    assert "lack 'new'" in read_table(tmp_path).notes[0]
    pq.write_table(pa.table({"n": ["many"]}), tmp_path / "more.parquet")
    with pytest.raises(AsklessError, match="Field n has incompatible types"):
        read_table(tmp_path)


def test_int96_holds_the_last_day(tmp_path):
    last = datetime.datetime(9999, 12, 31)
    pq.write_table(pa.table({"until": [last]}), tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "t.parquet").cells["until"][0] == read_table(tmp_path).cells["until"][0] == last


def test_repeated_texts_count_at_their_size_in_memory(tmp_path):
    codes = pa.array([0] * 50_000 + [1] * 150_000, pa.int32())
    texts = pa.DictionaryArray.from_arrays(codes, ["short", "long " * 800])
    pq.write_table(pa.table({"text": texts}), tmp_path / "t.parquet", store_schema=False)
    assert ParquetPool(tmp_path / "t.parquet").size == pytest.approx(150_000 * 4_000, rel=0.01)


def test_a_stored_table_remembers_the_type_of_its_decimals(tmp_path):
    pq.write_table(pa.table({"a": pa.array([Decimal("1.50")], pa.decimal128(18, 2))}), tmp_path / "t.parquet")
    assert table_from_bytes(table_to_bytes(read_table(tmp_path / "t.parquet"))).types == {"a": pa.decimal128(18, 2)}
