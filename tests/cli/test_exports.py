"""Real exports through the commands: references in and out, next month's file, and what Excel opens."""

import codecs
import gzip
from decimal import Decimal
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rispy

from askless import Study
from askless.study.pool import parts
from askless.study.store.database import sqlite_uri
from askless.tables import write_table

QUICK = ("--model", "logistic", "--strategy", "margin")
WORDS = ["sleep", "diet", "falls", "pain", "stress", "wounds", "memory", "asthma"]


def paper(number):
    topic, other = WORDS[number % 8], WORDS[number // 8 % 8]
    return f"A trial of {topic} and {other} in older adults", f"We studied {topic} before {other} in a long trial."


def write_ris(name, numbers):
    records = (
        f"TY  - JOUR\nTI  - {title}\nAB  - {text}\nDB  - {name}\nER  - \n" for title, text in map(paper, numbers)
    )
    Path(name).write_text("\n".join(records))


def test_references_from_several_databases_go_in_and_out(askless):
    write_ris("a.ris", range(20))
    Path("b.nbib").write_text("".join("PMID- {}\nTI  - {}.\nAB  - {}\n\n".format(n, *paper(n)) for n in range(15, 30)))
    said = askless("start", "a.ris", "b.nbib", "--classes", "include,exclude", *QUICK, "--text-model", "none").stderr
    assert "with 30 rows" in said
    assert "Merged 5 records" in said
    write_ris("c.ris", range(25, 40))
    assert "Added 10 rows" in askless("add", "a.study", "c.ris").stderr
    with Study.open("a.study") as study:
        assert [column.name for column in study.columns if column.used] == ["title", "abstract"]
        study.tell({id: "exclude" if id % 8 else "include" for id in range(1, 25)})
    for _ in range(2):
        askless("predict", "a.study", "-o", "out.ris")
    records = rispy.load(Path("out.ris"), encoding="utf-8")
    assert (len(records), records[7]["keywords"]) == (40, ["askless:include"])
    assert "askless source: predicted" in records[-1]["notes"]
    assert len(askless.table("predict", "a.study", "a.ris", "c.ris")) == 35
    assert "no column to type" in askless.refuses("ask", "a.study", "-o", "q.ris")
    write_ris("mine.ris", [50])
    assert "in use" in askless.refuses("predict", "a.study", "-o", "c.ris")
    assert "askless did not write" in askless.refuses("predict", "a.study", "-o", "mine.ris")


@pytest.mark.parametrize("columns", [["title", "abstract"], ["title"]])
def test_a_paper_listed_under_two_databases_is_asked_about_once(askless, columns):
    papers = pd.DataFrame([paper(n % 30) for n in range(60)], columns=["title", "abstract"])[columns]
    papers.assign(database=["Embase"] * 30 + ["PubMed"] * 30).rename_axis("id").to_csv("papers.csv")
    askless("start", "papers.csv", "--id", "id", "--classes", "a,b", *QUICK, "--text-model", "none")
    assert askless.table("ask", "papers.study", "-n", 30)["title"].is_unique


@pytest.fixture
def months(askless, truth):
    """march.csv has 30 loans, and `april` is those and 10 more in another order."""
    loans = askless.read("loans.csv")
    loans.head(30).assign(exported="2024-03-31").to_csv("march.csv", index=False)
    return loans.head(40).sample(frac=1, random_state=0).assign(exported="2024-04-30")


@pytest.mark.parametrize("name", ["april.csv", "april.xlsx"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_only_the_new_rows_of_a_newer_export_are_added(askless, months, with_ids, name):
    askless("start", "march.csv", "--classes", "good,bad", *(["--id", "id"] if with_ids else ["--ignore", "id"]))
    write_table(months.astype({"income": float, "opened": "datetime64[s]"}), name)
    said = askless("add", "march.study", name).stderr
    assert f"Left out 30 rows of {name} that the study has already" in said
    with Study.open("march.study") as study:
        assert sorted(map(float, study.rows(study.ids)["income"])) == sorted(map(float, months["income"]))
    assert "has all the rows" in askless.refuses("add", "march.study", name)


def test_a_known_id_with_other_cells_is_refused(askless, months):
    askless("start", "march.csv", "--classes", "good,bad", "--id", "id")
    months.loc[4, "region"] = "Bern"
    months.to_csv("april.csv", index=False)
    assert "The id 005 in line" in (said := askless.refuses("add", "march.study", "april.csv"))
    assert "'region' is 'Bern'" in said


def test_rows_that_are_equal_by_chance_are_added(askless):
    rng = np.random.default_rng(0)
    for name in ("one.csv", "two.csv"):
        pd.DataFrame(rng.choice(["x", "y", "z"], (100, 4)), columns=list("abcd")).to_csv(name, index=False)
    askless("start", "one.csv", "--classes", "good,bad")
    assert "Added 100 rows" in askless("add", "one.study", "two.csv").stderr


def test_questions_open_in_excel_and_come_back_in_any_encoding(askless, study):
    askless("ask", study, "-o", "q.csv")
    assert Path("q.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert not askless("ask", study).stdout.startswith("\ufeff")
    askless.read("q.csv").assign(label="good").to_csv("q.csv", index=False, encoding="cp850")
    askless("tell", study, "q.csv", "--encoding", "cp850")
    assert set(askless.labels().values()) == {"good"}


def test_a_compressed_table_names_its_study(askless, truth):
    Path("old.csv.gz").write_bytes(gzip.compress(Path("loans.csv").read_bytes()))
    assert "Started old.study with 120 rows" in askless("start", "old.csv.gz", "--classes", "good,bad").stderr


def test_decisions_keep_the_types_of_a_parquet_source(askless, monkeypatch):
    monkeypatch.setattr(parts, "BLOCK_ROWS", 20)
    amounts = pa.array([Decimal(n * n) / 4 for n in range(59)] + [Decimal("123456789012.25")], pa.decimal128(18, 2))
    days = pa.array([None] * 30 + list(range(30)), pa.date32())
    source = pa.table({"amount": amounts, "day": days, "risk": ["good", "bad", None] * 20})
    pq.write_table(source, "t.parquet")
    askless("start", "t.parquet", "--label", "risk", *QUICK)
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        askless("predict", "t.study", "-o", name)
    assert pq.read_table("out.parquet").select(["amount", "day"]).equals(source.select(["amount", "day"]))
    assert askless.read("out.csv")["amount"].iloc[-1] == "123456789012.25"


def test_the_address_of_a_study_on_a_windows_share_has_no_host():
    assert sqlite_uri(PureWindowsPath(r"\\server\share\a b.study")) == "file:////server/share/a%20b.study"
    assert sqlite_uri(PureWindowsPath(r"C:\a.study")) == "file:///C:/a.study"


def test_a_study_keeps_the_kind_that_an_earlier_version_gave_a_column(askless, monkeypatch):
    pd.DataFrame({"call": [f"{30 + n % 25}:00" for n in range(200)], "a": 0.5, "b": range(200)}).to_csv("t.csv")
    with monkeypatch.context() as earlier:
        earlier.setattr("askless.features.kinds.number._are_quantities", lambda sample: False)
        askless("start", "t.csv", "--classes", "good,bad")
    with Study.open("t.study") as study:
        study.set(ignore=["a"])
        assert {column.name: column.kind for column in study.columns}["call"] == "category"
        study.set(kinds={"call": "number"})
        assert study.values(study.ids[:1])["call"].tolist() == [1800]
