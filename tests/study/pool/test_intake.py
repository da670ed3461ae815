from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from askless import AsklessError, Costs, Study

CASES = Path(__file__).parents[2] / "cases"


def csv(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_rows_without_ids_count_from_0(start, tmp_path):
    file = csv(tmp_path, "a.csv", "row,x\n5,0.5\n3,1.5\n")
    for table, ids, name in [
        (file, [0, 1], "askless_row"),
        (np.eye(2), [0, 1], "row"),
        (pl.read_csv(file), [0, 1], "askless_row"),
    ]:
        study = start(table)
        assert (sorted(study.ask().index), study.id_name) == (ids, name)
        assert study.add(pl.read_csv(file) if table is file else table).tolist() == [ids[1] + 1, ids[1] + 2]


def test_a_file_without_ids_is_not_taken_in_twice(start, tmp_path):
    study = start(csv(tmp_path, "a.csv", "x,y,risk\n0.5,u,\n1.5,,\n"), tmp_path / "s.study", label="risk")
    assert study.add(csv(tmp_path, "b.csv", "x,y\n0.5,u\n2.5,v\n3.5,v\n")).tolist() == [2, 3]
    with Study.open(study.path) as reopened:
        assert reopened.add(csv(tmp_path, "c.csv", "Y;X;risk\nu;0.5;good\n;1.5;\nw;9.5;\n")).tolist() == [4]
        assert "Labels that differ from the study's: 1." in reopened.remarks[0]
        with pytest.raises(AsklessError, match="has all the rows"):
            reopened.add(tmp_path / "b.csv")
    assert len(study) == 5


def test_the_id_the_label_and_ignored_columns_are_never_features(start, loans, truth):
    plain = start()
    plain.tell(truth[:30])
    table = loans.assign(leak=truth, risk=truth[:30])
    for frame, id in [(table.reset_index(), "LOAN"), (table, "loan"), (table.assign(loan=table.index), None)]:
        study = start(frame, id=id, label="risk", ignore="leak")
        assert [column.name for column in study.columns] == ["income", "debt", "region"]
        assert study.ask(1).columns.tolist() == ["income", "debt", "region", "leak"]
        pd.testing.assert_frame_equal(study.predict(), plain.predict())


def test_classes_come_from_the_label_column(start):
    study = start(CASES / "label-spelling.csv", id="id", label="risk", classes=None, add_classes=["unsure"])
    assert study.classes == ["high", "low", "unsure"]
    assert study.labels().to_dict() == start(CASES / "clean.csv", id=1, label=5, classes=None).labels().to_dict()
    with pytest.raises(AsklessError, match="nothing to undo"):
        study.undo()
    table = pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5, 4.5], "y": ["None", "NA", "?", " ", "#N/A"]})
    assert start(table, label="y", classes=None).labels().tolist() == ["None", "NA"]
    assert start(CASES / "points.dat", label=3, classes=None).classes == [0, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\n1,0.5\n,1.5\n", {"id": "id"}, "id is missing in line 3 of a.csv"),
        ("id,x\na,0.5\nb,1.5\na,2.5\n", {"id": "id"}, "id a in line 4 of a.csv is also in line 2.* in 'id'"),
        ("x,y\n0.5,good\n1.5,bda\n", {"label": "y"}, "'bda' in line 3 of a.csv is not a class. The nearest is 'bad'"),
        ("x,y\n0.5,good\n1.5,\n", {"label": "y", "classes": None}, "only the class 'good'"),
        ("x,y\n", {"label": "y", "classes": None}, "no rows"),
        ("x,y\n0.5,low\n1.5,high\n2.5,High.\n", {"label": "y", "classes": None}, "'high' and 'High.' look like one"),
        ("x,y\n" + "".join(f"{n % 3},{n}\n" for n in range(30)), {"label": "y", "classes": None}, "30 different"),
        ("x,y\n0.5,a\n1.5,b\n", {"id": "y", "label": "y"}, "both the id and the label"),
        ("x,y\n0.5,a\n1.5,b\n", {"ignore": ["x", "y"]}, "left to learn from"),
        ("x,y\n0.5,a\n1.5,b\n", {"encoder": None}, "'y' has 'a' in line 2"),
        ("x\n0.5\n1.5\n", {"costs": Costs.miss({"bed": 2})}, "'bed', in the costs, is not a class"),
        ("x\n0.5\n1.5\n", {"model": "logistik"}, "nearest is 'logistic'"),
        ("x\n0.5\n1.5\n", {"strategy": object()}, "method choose"),
        ("x\n0.5\n1.5\n", {"seed": -1}, "seed"),
        ("x\n0.5\n1.5\n", {"price": -1}, "price"),
    ],
)
def test_a_refused_start_leaves_nothing_behind(start, tmp_path, text, options, message):
    with pytest.raises(AsklessError, match=message):
        start(csv(tmp_path, "a.csv", text), tmp_path / "a.study", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_too_many_features_for_the_quadratic_model_are_refused_before_any_label(start):
    wide = np.random.default_rng(0).normal(size=(20, 101))
    with pytest.raises(AsklessError, match="quadratic"):
        start(wide, model="quadratic")
    study = start(wide, model="quadratic", ignore=[1])
    with pytest.raises(AsklessError, match="quadratic"):
        study.set(ignore=[])


def test_the_study_holds_its_own_copy_and_replaces_no_file(start, tmp_path):
    file = csv(tmp_path, "a.csv", "id,x\n007,1.50\n008,2\n")
    start(file, tmp_path / "a #?%.study", id="id").close()
    for path in (file, tmp_path / "a #?%.study"):
        with pytest.raises(AsklessError, match="exists already"):
            start(file, path)
    file.unlink()
    with Study.open((tmp_path / "a #?%.study").rename(tmp_path / "moved")) as study:
        assert study.rows([7]).to_dict("index") == {"007": {"x": "1.50"}}
        assert study.ask().sort_index()["x"].tolist() == [1.5, 2]


def test_added_rows_are_as_if_they_had_been_there(start, loans, truth):
    table = loans.assign(risk=truth[::7], branch=["a"] * 200 + ["b"] * 100)
    whole, grown = start(table, label="risk"), start(table[:200], label="risk")
    later = table[200:].iloc[:, ::-1].rename(columns=str.upper).assign(extra=1.5)
    assert grown.add(later).tolist() == loans.index[200:].tolist()
    pd.testing.assert_frame_equal(grown.predict(), whole.predict())
    rows = grown.rows(loans.index[[250, 0]])
    assert rows.columns.tolist() == ["income", "debt", "region", "branch", "extra"]
    assert rows["income"].tolist() == loans["income"].iloc[[250, 0]].tolist()


def test_each_added_file_keeps_its_own_spelling(start, tmp_path):
    study = start(csv(tmp_path, "a.csv", "id,day,x\n1,01/31/2024,1.5\n2,01/02/2024,2.5\n"), id="id")
    study.add(csv(tmp_path, "b.csv", "id;day;x\nA3;31/01/2024;1,5\n04;01/02/2024;oops\n"))
    assert study.values([2, 4])["day"].dt.month.tolist() == [1, 2]
    assert study.find(["2", "a3", 4]) == [2, "A3", "04"]
    assert "'oops' in line 3 of b.csv" in study.remarks[0]


def test_a_refused_add_changes_nothing(start, loans, tmp_path):
    study = start(loans[:100].assign(risk=None), label="risk")
    refusals = {
        "is also in the study": loans[99:].assign(debt=1.0),
        "'debt'": loans[100:].drop(columns="debt"),
        "not a class": loans[100:].assign(risk="fine"),
        "no rows": loans[:0],
    }
    for message, table in refusals.items():
        with pytest.raises(AsklessError, match=message):
            study.add(table)
    assert (len(study), study.revision) == (100, 1)
    study = start(csv(tmp_path, "a.csv", "id,x\n1,0.5\n2,1.5\n"), id="id")
    with pytest.raises(AsklessError, match=r"id 2 in line 3 of b\.csv"):
        study.add(csv(tmp_path, "b.csv", "id,x\na,0.5\n2,7.5\n"))


def test_a_file_without_a_header_is_matched_by_position(start, tmp_path):
    study = start(csv(tmp_path, "a.dat", "1 0.5 0.1\n-1 1.5 0.3\n1 0.4 0.2\n"), label=1, classes=None)
    study.add(csv(tmp_path, "b.dat", "2.5 0.7\n3.5 0.9\n"))
    assert study.values([0, 3]).to_numpy().tolist() == [[0.5, 0.1], [2.5, 0.7]]
    assert study.predict(np.array([[0.4, 0.1], [3.0, 0.8]]))["label"].tolist() == [1, -1]


def test_set_is_all_or_nothing(start, loans, truth):
    study = start(costs=Costs.from_matrix([[0, 4], [2, 0]], ["good", "bad"], rows="predicted"), price=2)
    with pytest.raises(AsklessError, match="no column 'incme'"):
        study.set(add_classes=["unsure"], price=1, ignore=["incme"])
    assert (study.classes, study.price, study.revision) == (["good", "bad"], 2, 1)
    study.set(add_classes=["unsure"], ignore=["REGION"], clear_price=True)
    assert study.costs.matrix(study.classes).tolist() == [[0, 4, 2], [2, 0, 2], [2, 4, 0]]
    assert (study.ignored, study.price) == (["region"], None)
    study.tell(truth[:30])
    assert len(study.predict(loans.drop(columns="region"))) == 300
    study.set(ignore=[], kinds={"debt": "category"})
    assert [column.kind for column in study.columns] == ["number", "category", "category"]
    with pytest.raises(AsklessError, match="already a class"):
        study.add_class("GOOD")
