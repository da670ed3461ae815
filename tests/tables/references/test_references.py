"""One made-up paper, in the form in which each kind of database exports it."""

import pandas as pd
import pytest
import rispy

from askless import AsklessError
from askless.tables import Table, read_table, write_table
from askless.tables.references.papers import first_records

TITLE = "Night shifts and hand hygiene in 12 wards"
ABSTRACT = "We watched nurses. Rates fell by 5% at night."
EXPORTS = {
    "ovid.ris": f"""1.
TY  - JOUR
T1  - {TITLE}
A1  - Müller, A.
A1  - Lee, B.
Y1  - 2019//
N2  - We watched nurses.
Rates fell by 5% at night.
KW  - hygiene
nursing
DO  - https://dx.doi.org/10.5555/Ward.12
DB  - Embase
C1  - kept
ER  -
Link to the full text: none
""",
    "proquest.ris": f"""Provider: A library
Content: text/plain; charset="UTF-8"

TY  - JOUR
AU  - Müller, Anna
TI  - {TITLE}
PY  - 2019
AB  - We watched nurses.
AB  - Rates fell by 5% at night.
DO  - 10.5555/Ward.12
DB  - CINAHL
ER  - """,
    "pubmed.nbib": """
PMID- 123
DP  - 2019 Mar 4
TI  - Night shifts and hand hygiene in
      12 wards
LID - S0000 [pii]
LID - 10.5555/Ward.12 [doi]
AB  - We watched nurses. Rates fell by
      5% at night.
FAU - Müller, Anna
AU  - Müller A
PT  - Journal Article
MH  - Hygiene
""",
    "savedrecs.txt": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Müller, A
   Lee, B
TI Night shifts and hand hygiene in
   12 wards
AB {ABSTRACT}
PY 2019
DI 10.5555/Ward.12
UT WOS:0001
ER

EF""",
    "endnote.enw": f"%0 Journal Article\n%T {TITLE}\n%A Müller, Anna\n%D 2019\n%X {ABSTRACT}\n%R 10.5555/Ward.12\n",
    "refworks.txt": f"RT Journal Article\nA1 Müller,A.\nT1 {TITLE}\nYR 2019\nAB {ABSTRACT}\nDO 10.5555/Ward.12\n",
    "ovid.txt": f"<1>\nTI  - {TITLE}\nAU  - Müller, A\nAB  - {ABSTRACT}\nYR  - 2019\nDO  - 10.5555/Ward.12\n"
    "PT  - Article",
    "cochrane.txt": f"Record #1 of 2\nAU: Müller, A\nTI: {TITLE}\nYR: 2019\nAB: {ABSTRACT}\nDOI: 10.5555/Ward.12\n"
    "PT: Journal article",
    "scopus.bib": r"""Scopus
EXPORT DATE: 1 May 2024

@ARTICLE{Muller2019,
  author = {M{\"u}ller, Anna and Lee, B.},
  title = {Night shifts and {hand hygiene} in
           12 wards},
  year = 2019,
  doi = {10.5555/Ward.12},
  abstract = {We watched {nurses}. Rates fell by 5% at night.}
}
""",
}


@pytest.fixture
def save(tmp_path):
    def save(name, text, **options):
        (tmp_path / name).write_text(text, **{"encoding": "utf-8", **options})
        return tmp_path / name

    return save


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}])
@pytest.mark.parametrize("name", EXPORTS)
def test_each_format_gives_the_same_fields(save, name, options):
    other = EXPORTS[name].replace("Night", "Day").replace("Ward.12", "Other.1")
    cells = read_table(save(name, f"{EXPORTS[name]}\n{other}", **options)).cells
    assert cells["title"].tolist() == [TITLE, TITLE.replace("Night", "Day")]
    assert cells.loc[0, ["abstract", "year", "doi", "type"]].tolist() == [ABSTRACT, "2019", "10.5555/Ward.12", "JOUR"]
    assert cells["authors"][0].startswith("Müller,")


def test_one_paper_from_every_source_is_one_row(save):
    listed = save("list.csv", f"Title,Year,Authors,Cited by\n{TITLE.upper()}.,2020,Muller A.,3\n")
    table = read_table([*(save(name, text) for name, text in EXPORTS.items()), listed])
    assert table.cells[["database", "keywords", "accession", "Cited by"]].to_numpy().tolist() == [
        ["Embase; CINAHL", "hygiene; nursing", "123", "3"]
    ]
    assert "Merged 9 records" in table.notes[-1]


@pytest.mark.parametrize(
    "papers",
    [
        [("Editorial", "", "", ""), ("Editorial", "", "", "")],
        [(TITLE, "10.1/a", "", ""), (TITLE, "10.1/b", "", "")],
        [(TITLE, "", "2010", ""), (TITLE, "", "2019", "")],
        [(TITLE, "", "", "Lee, B."), (TITLE, "", "", "Roy, B.")],
        [(TITLE, "10.1/supplement", "", ""), ("Falls at home after a stroke", "10.1/supplement", "", "")],
        [("", "", "2019", "Lee, B."), ("", "", "2019", "Lee, B.")],
    ],
)
def test_papers_that_only_resemble_each_other_stay_apart(papers):
    assert first_records(Table(pd.DataFrame(papers, columns=["title", "doi", "year", "authors"]))).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXPORTS["ovid.ris"] + "TY  - JOUR\nTI  - Cut sh", "begins in line 16 .* no closing line"),
        (EXPORTS["ovid.ris"].replace("ER  -", "") + EXPORTS["ovid.ris"], "begins in line 2 "),
        (EXPORTS["ovid.ris"] + "TI  - No type\nER  - \n", "ends in line 17"),
        ("Title: One\nAuthor: Lee\n\nTitle: Two\nAuthor: Roy\n", "Export them as RIS"),
        (EXPORTS["scopus.bib"][:-9], "line 4 .* not valid BibTeX"),
    ],
)
def test_a_broken_record_is_refused_by_line(save, text, message):
    with pytest.raises(AsklessError, match=message):
        read_table(save("t.txt", text))


def test_a_table_with_a_reference_in_a_cell_is_a_table(save):
    assert read_table(save("t.csv", 'id,record\n1,"see\nTY  - JOUR\nTI  - A\nER  - "\n')).names == ["id", "record"]


def test_written_ris_has_the_fields_and_the_label(save, tmp_path):
    cells = read_table(save("t.ris", EXPORTS["ovid.ris"])).cells
    write_table(cells.assign(label="include", note="see\nER  - \nTY  - BOOK"), tmp_path / "out.ris")
    (record,) = rispy.load(tmp_path / "out.ris", encoding="utf-8")
    assert (record["authors"], record["custom1"]) == (["Müller, A.", "Lee, B."], "kept")
    assert record["keywords"] == ["hygiene", "nursing", "askless:include"]
    back = read_table(tmp_path / "out.ris").cells
    pd.testing.assert_frame_equal(back.drop(columns=["keywords", "notes"]), cells.drop(columns="keywords"))
