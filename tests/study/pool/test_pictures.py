"""How a study keeps its pictures. What it learns from them is tested in tests/torch."""

import os
import shutil
from importlib.util import find_spec

import openpyxl
import pandas as pd
import pytest
from painting import SHAPES, UNSEEING, paint, photos

from askless import AsklessError, Study, limits
from askless.exchange.questions_file import write_questions


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return photos(tmp_path / "project" / "photos")


def start(table, path="project/a.study", **options):
    return Study.create(path, table, **{"classes": SHAPES} | UNSEEING | options)


def faults(path):
    with Study.open(path, encoder=UNSEEING["encoder"]) as study:
        return study.picture_faults()["fault"].to_dict()


def test_a_folder_gives_a_row_for_each_picture_and_nothing_of_its_subfolders(folder):
    (folder / "notes.txt").write_text("x")
    (folder / "disc" / "._00.png").write_text("what a Mac leaves on a stick")
    (folder / "disc" / "again").symlink_to(folder)
    paint(folder / "Größe 1,5.JPG", "disc")
    with start(folder) as study:
        assert study.rows([0, 1]).to_dict("list") == {"picture": ["photos/Größe 1,5.JPG", "photos/disc/00.png"]}
        assert (len(study), len(study.labels())) == (13, 0)
        assert study.remarks == ["Left out 1 file of photos that askless does not read as a picture: 'notes.txt'."]


def test_subfolders_are_labels_on_request(folder):
    paint(folder / "unsorted.png", "disc")
    paint(folder / "disc" / "monday" / "a.png", "disc")
    with start(folder, label="folder", classes=None) as study:
        assert study.labels().value_counts().to_dict() == {"disc": 7, "square": 6}
        assert [column.name for column in study.columns] == ["picture"]
    with pytest.raises(AsklessError, match="give --label folder"):
        start(folder, None, label="shape")


def test_an_unusable_file_is_named_and_keeps_its_row(folder):
    (folder / "disc" / "02.png").write_text("no picture")
    table = pd.DataFrame({"photo": ["photos/disc/00.png", "photos/disc/02.png", "photos/gone.png", None]})
    table.assign(size=range(4)).to_csv("project/a.csv", index=False)
    with start("project/a.csv") as study:
        (remark,) = study.remarks
        assert "photos/disc/02.png is not a JPEG" in remark
        assert "photos/gone.png is missing" in remark
        assert (len(study), list(study.picture_faults().index)) == (4, [1, 2])


@pytest.mark.parametrize(
    "spelling", ["photos/disc/{}", r" photos\disc\{} ", "project/photos/disc/{}", "{root}/disc/{}"]
)
def test_paths_may_be_written_in_several_ways(folder, spelling):
    names = sorted(path.name for path in (folder / "disc").iterdir())
    pd.DataFrame({"photo": [spelling.format(name, root=folder) for name in names]}).to_excel("project/a.xlsx")
    with start("project/a.xlsx") as study:
        assert study.pictures([0]).loc[0, "photo"].path == folder / "disc" / "00.png"
    shutil.move("project", "moved")
    assert faults("moved/a.study") == {}


def test_an_accent_may_be_encoded_otherwise_than_in_the_files_name(folder):
    paint(folder / "caf\u00e9.png", "disc")
    with start(pd.DataFrame({"photo": [f"{folder}/cafe\u0301.png"]})) as study:
        assert study.pictures([0]).loc[0, "photo"].open().size == (64, 48)


def test_names_of_pictures_that_are_not_there_are_no_feature():
    table = pd.DataFrame({"photo": [f"my pet {name}.jpg" for name in ["cat", "dog"] * 10], "age": [1.5, 3, 2, 7] * 5})
    study = Study.create(None, table, classes=["cat", "dog"])
    assert [column.name for column in study.columns if column.used] == ["age"]
    for options in ({"ignore": ["age"]}, {"kinds": {"photo": "picture"}}):
        with pytest.raises(AsklessError, match="none was found from"):
            Study.create(None, table, classes=["cat", "dog"], **options)


def test_a_changed_or_missing_file_is_noticed_and_a_touched_one_is_not(folder):
    start(folder).close()
    paint(folder / "disc" / "00.png", "square")
    (folder / "disc" / "02.png").unlink()
    os.utime(folder / "disc" / "04.png", (1, 1))
    assert faults("project/a.study") == {0: "has changed since the study took it in", 1: "is missing"}


def test_a_copied_study_goes_by_the_copied_folder(folder):
    start(folder).close()
    shutil.copytree("project", "copy", copy_function=shutil.copy)
    os.remove("copy/photos/disc/00.png")  # noqa: PTH107
    assert faults("copy/a.study") == {0: "is missing"}
    assert faults("project/a.study") == {}


def test_a_study_finds_its_folder_where_it_was_or_beside_itself(folder, tmp_path):
    start(folder, "a.study").close()
    photos(tmp_path / "other" / "project" / "photos", seed=100)
    shutil.move("a.study", "other")
    assert faults("other/a.study") == {}
    shutil.move(folder, "other")
    assert faults("other/a.study") == {}


def test_a_column_that_became_pictures_later_moves_with_the_study_too():
    pd.DataFrame({"photo": ["photos/disc/00.png", "photos/disc/02.png"], "age": [3, 5]}).to_csv("project/a.csv")
    with start("project/a.csv", ignore=["photo"]) as study:
        study.set(ignore=[])
        assert list(study.pictures([0])) == ["photo"]
    shutil.move("project", "moved")
    assert faults("moved/a.study") == {}


def test_adding_a_folder_again_adds_what_is_new_or_changed(folder, tmp_path):
    with start(folder, label="folder") as study:
        with pytest.raises(AsklessError, match="has all the pictures"):
            study.add(folder)
        paint(folder / "disc" / "00.png", "disc", seed=50)
        paint(folder / "square" / "new.png", "square")
        added = study.add(folder)
        assert study.labels()[added].tolist() == ["disc", "square"]
        assert list(study.picture_faults().index) == [0]
        assert len(study.add(photos(tmp_path / "april" / "photos", seed=100))) == 12


def test_too_many_pictures_are_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "PICTURES", 11)
    with pytest.raises(AsklessError, match="the limit is 11"):
        start(folder)


def test_a_workbook_of_questions_has_a_thumbnail_in_each_row(folder, tmp_path):
    (folder / "disc" / "02.png").write_text("no picture")
    with start(folder) as study:
        write_questions(study, study.rows([0, 1, 6])[[]], tmp_path / "q.xlsx")
    sheet = openpyxl.load_workbook("q.xlsx").active
    assert [(image.anchor._from.row, image.anchor.to.row) for image in sheet._images] == [(1, 1), (3, 3)]
    assert {(image.anchor._from.col, image.anchor.to.col) for image in sheet._images} == {(2, 2)}
    assert sheet["C2"].value == "photos/disc/00.png"
    assert sheet.row_dimensions[2].height > 100


@pytest.mark.skipif(find_spec("transformers") is not None, reason="The images extra is installed.")
def test_without_the_extra_the_message_says_what_to_install(folder):
    with pytest.raises(AsklessError, match="images extra"):
        Study.create("a.study", folder, classes=SHAPES)
    assert not os.path.exists("a.study")  # noqa: PTH110
