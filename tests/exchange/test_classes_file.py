import pandas as pd
import pytest

from askless.errors import AsklessError
from askless.exchange.classes_file import read_classes

NAMES = {"good": "", "late, then paid": "", "Zürich": ""}
DESCRIBED = {"good": "", "bad": "Not repaid, or late; see notes", "Zürich": "a=b", "total": ""}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("good\nlate, then paid\nZürich", NAMES),
        ('\ngood \n\n"late, then paid"\nZürich\n\n', NAMES),
        ("```csv\n# Exported: today\ngood\nlate,\xa0then paid\nZürich\n```\n", NAMES),
        ("Class\ngood\nlate, then paid\nZürich\n", NAMES),
        ("good;;\nlate, then paid;;\nZürich;;\n;;\n", NAMES),
        ("class\nSmith, J\nSmith, K\n", {"Smith, J": "", "Smith, K": ""}),
        ("none\n1,000 or more\nfew\n", {"none": "", "1,000 or more": "", "few": ""}),
        ("0\n1\n007\nNA\n", {"0": "", "1": "", "007": "", "NA": ""}),
        ("a, the first\nb, the second\n", {"a": "the first", "b": "the second"}),
        ('good\nbad,"Not repaid, or late; see notes"\nZürich,a=b\n\ntotal\n', DESCRIBED),
        ("good,\nbad,Not repaid, or late; see notes\nZürich,a=b\ntotal,\n", DESCRIBED),
        ('sep=;\ngood;\nbad;"Not repaid, or late; see notes"\nZürich;a=b\ntotal;\n', DESCRIBED),
        ("good\nbad\tNot repaid, or late; see notes\nZürich\ta=b\ntotal\n", DESCRIBED),
        ("Our classes\n\nclass, description\ngood\nbad, Not repaid, or late; see notes\nZürich, a=b\ntotal", DESCRIBED),
        (
            ',n,Meaning,Label name\n,1,,good\n,2,"Not repaid, or late; see notes",bad\n,3,a=b,Zürich\n,4,,total',
            DESCRIBED,
        ),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_list_as_people_type_it(tmp_path, text, expected, encoding, newline):
    path = tmp_path / "classes.csv"
    path.write_text(text, encoding, newline=newline)
    assert list(read_classes(path).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("name\nemail\nphone\n", "line 1"),
        ("good\nlate, then paid\nbad\n", "one name"),
        ("Our list\na,one\nb,two\n", "title"),
    ],
)
def test_a_reading_that_could_be_wrong_is_remarked_on(tmp_path, text, remark):
    (tmp_path / "classes.txt").write_text(text)
    remarks = []
    read_classes(tmp_path / "classes.txt", remarks.append)
    assert len(remarks) == 1
    assert remark in remarks[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("good\nlate, then paid\n", "could be one name"),
        ("good,bad,ugly\n", "one class to a line"),
        ("good\nbad\nGood\n", "lines 1 and 3"),
        ("good,fine\n,not fine\n", "Line 2"),
        ('good\n"bad\nugly\n', "quote opens in line 2"),
        ("good\n\x1b[32mbad\n" + "x" * 99, "control character"),
        ("class,description\n", "no class"),
        ("code,title,description\n1,good,fine\n", "Call it `class`"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, text, cause):
    (tmp_path / "classes.csv").write_text(text)
    with pytest.raises(AsklessError, match=cause):
        read_classes(tmp_path / "classes.csv")


@pytest.mark.parametrize("header", [False, ["Category", "Definition"]])
def test_a_workbook_keeps_its_first_and_last_class(tmp_path, header):
    pd.DataFrame([*DESCRIBED.items(), (7, "")]).to_excel(
        tmp_path / "classes.xlsx", index=False, header=header, startcol=1
    )
    assert read_classes(tmp_path / "classes.xlsx") == DESCRIBED | {"7": ""}
