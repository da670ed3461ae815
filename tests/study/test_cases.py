"""Cases that break tools of this kind. Those with kills and several processes are in test_nothing_lost.py."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from askless import AsklessError, Costs, Study
from askless.querying import STRATEGIES
from askless.tables.files import parquet


def test_ids_are_shown_and_stored_not_positions(start, tmp_path):
    table = pd.DataFrame({"id": [10, 20, 30, 40], "x": [0.0, 0.5, 5.0, 10.0]})
    study = start(table, tmp_path / "s.study", id="id")
    study.tell({10: "good", 40: "bad"})
    assert study.ask(1).index.tolist() == [30]
    study.tell({30: "bad"})
    with Study.open(study.path) as again:
        assert again.labels().to_dict() == {10: "good", 40: "bad", 30: "bad"}
    with pytest.raises(AsklessError, match="No row has the id '1'"):
        study.tell({1: "bad"})


@pytest.mark.parametrize(
    ("model", "strategy"),
    [*(("auto", name) for name in STRATEGIES), *((name, "value") for name in ("neighbors", "gaussian", "quadratic"))],
)
def test_questions_come_from_no_labels_to_a_class_of_one_row(start, model, strategy):
    study = start(classes=["a", "b", "c", "never"], model=model, strategy=strategy)
    with pytest.raises(AsklessError, match="no labels"):
        study.predict()
    for label in "aabc":
        (row,) = study.ask(1).index
        study.tell({row: label})
        decisions = study.predict()
        assert set(decisions["label"]) <= set(study.labels())
        assert np.allclose(decisions.filter(like="p_").sum(axis=1), 1)
        assert decisions.query("source == 'predicted'")["p_never"].between(0.01, 0.5).all()
    assert len(study.labels()) == 4
    assert len(study.ask(5)) == 5


def test_a_batch_larger_than_what_is_left(start, loans):
    study = start(loans.iloc[:5])
    study.tell({loans.index[0]: "good"}, skip=[loans.index[1]])
    rows = study.ask(10)
    assert set(rows.index) == set(loans.index[2:5])
    study.tell(dict.fromkeys(rows.index, "bad"))
    nothing = study.ask(10)
    assert nothing.empty
    assert nothing.columns.tolist() == loans.columns.tolist()
    assert nothing.attrs["note"] == "No row is left to ask about: the study has 5 (4 labelled, 1 skipped)."


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_rows_are_offered_though_every_prediction_is_sure(start, strategy):
    x = np.r_[np.linspace(0, 1, 30), np.linspace(100, 101, 30)]
    study = start(x[:, None], model="neighbors", strategy=strategy)
    study.tell({row: "good" if row < 30 else "bad" for row in range(0, 60, 2)})
    assert study.predict()["expected_cost"].max() < 1e-6
    assert len(study.ask(10)) == 10


def test_a_skipped_row_makes_way_and_can_be_labelled_later(start, oracle):
    study = start()
    study.run(oracle, 20)
    (top,) = study.ask(1).index
    study.skip([top])
    assert top not in study.ask(100).index
    assert study.skipped().tolist() == [top]
    study.tell({top: "bad"})
    assert study.skipped().empty
    assert study.labels()[top] == "bad"


@pytest.mark.parametrize("form", ["frame", "array", "polars"])
def test_the_callers_table_and_the_studys_are_apart(start, loans, form):
    numbers = loans[["income", "debt"]].fillna(0).reset_index(drop=True)
    make = {
        "frame": numbers.copy,
        "array": lambda: numbers.to_numpy(copy=True),
        "polars": lambda: pl.DataFrame(numbers),
    }
    table, labels = make[form](), pd.Series(np.where(numbers["income"] > 0, "good", "bad"))[:30]
    study = start(table, encoder=None)
    study.tell(labels)
    for rows in (study.ask(), study.audit(), study.rows(range(5)), next(study.export()), study.predict(table)):
        rows.iloc[:, -1] = rows.iloc[0, -1]
    study.classifier().predict(table)
    assert np.array_equal(table, make[form]())
    assert len(labels) == 30
    if form != "polars":
        table *= 0
    assert np.array_equal(study.rows(range(300)), numbers)


def test_columns_are_matched_by_name(start, loans, oracle):
    study = start()
    study.run(oracle, 30)
    shuffled = loans[["region", "debt", "income"]].assign(extra=1).rename(columns={"debt": " DEBT"})
    pd.testing.assert_frame_equal(study.predict(shuffled), study.predict(loans))
    with pytest.raises(AsklessError, match="'debt'"):
        study.predict(loans.drop(columns="debt"))


def test_a_category_that_the_pool_lacked(start, loans, oracle):
    study = start()
    study.run(oracle, 30)
    assert set(study.predict(loans.assign(region="moon"), force=True)["label"]) == {"good", "bad"}
    one_new = loans.assign(region=["moon", *loans["region"][1:]])
    assert study.predict(one_new)[1:].equals(study.predict(loans)[1:])


def test_a_large_batch_on_a_large_pool_takes_bounded_memory_and_shows_progress(start):
    table, heard = np.random.default_rng(0).normal(size=(200_000, 5)), []
    study = start(table, model="auto", strategy="value", progress=lambda *call: heard.append(call))
    study.tell({row: "good" if table[row, 0] > 0 else "bad" for row in range(60)})
    study.refit()
    tracemalloc.start()
    rows = study.ask(100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows.index.nunique() == 100
    assert peak < 200 * 2**20
    assert [done for _, done, _ in heard] == [0, 1, 2, 3]


@pytest.mark.parametrize("classes", [[20, 10], ["z", "a"], [True, False], [2.5, "a"]])
def test_decisions_are_the_users_labels_and_costs_follow_the_names(start, loans, truth, classes):
    study = start(classes=classes, costs=Costs.miss({classes[1]: 1000}))
    study.tell({row: classes[label == "bad"] for row, label in truth[:40].items()})
    decided = study.predict(loans)["label"].tolist()
    assert decided.count(classes[1]) > 250
    assert {(label, type(label)) for label in study.labels().tolist()} == {(name, type(name)) for name in classes}
    assert {type(label) for label in decided} <= set(map(type, classes))


def test_a_model_that_fails_to_fit_says_so(tmp_path, start, truth):
    start(path=tmp_path / "s.study", model=LogisticRegression())
    study = Study.open(tmp_path / "s.study", model=LogisticRegression(C=-1))
    study.tell(truth[:20])
    for call in (study.ask, study.predict, study.audit):
        with pytest.raises(AsklessError, match="LogisticRegression could not be fitted on 20 labels"):
            call()
    assert study.status().open == 0


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_an_oracle_that_sorts_its_rows_in_place_answers_in_that_order():
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=40)})

    def oracle(rows):
        rows.sort_values("x", inplace=True)
        return [bool(x > 0) for x in rows["x"]]

    study = Study.create(None, table, classes=[False, True], model="neighbors", strategy="random")
    study.run(oracle, budget=10)
    assert study.labels().tolist() == (table["x"][study.labels().index] > 0).tolist()


def test_a_files_rows_have_the_numbers_that_pandas_gives_them(start_each, tmp_path):
    pd.DataFrame({"x": np.tile([0.0, 9.0], 50) + np.arange(100) / 100}).to_csv(tmp_path / "t.csv", index=False)
    frame = pd.read_csv(tmp_path / "t.csv")
    truth = frame["x"].gt(5).map({False: "good", True: "bad"})
    study = start_each(tmp_path / "t.csv", tmp_path / "s.study")
    study.tell(truth[:6])
    study.run(lambda rows: truth[rows.index], budget=10)
    with Study.open(study.path) as again:
        for decisions in (again.predict(), again.predict(tmp_path / "t.csv")):
            assert frame.assign(d=decisions["label"])["d"].tolist() == truth.tolist()
    assert start_each(tmp_path / "t.csv", count_from=1).ids[0] == 1


def test_labels_and_history_need_no_parquet_pool(start, loans, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "LARGE", 100)
    loans[:200].reset_index().to_parquet(tmp_path / "pool.parquet")
    loans[200:].assign(source="branch").reset_index().to_parquet(tmp_path / "more.parquet")
    study, id = start(tmp_path / "pool.parquet", tmp_path / "s.study", id="loan"), loans.index[0]
    study.add(tmp_path / "more.parquet")
    study.tell({id: "good"})
    study.note(id, "Sure.")
    for name in ("pool", "more"):
        (tmp_path / f"{name}.parquet").unlink()
    with Study.open(study.path) as again:
        assert again.labels().to_dict() == {id: "good"}
        assert again.history()[["label", "note"]].to_numpy().tolist() == [["good", "Sure."]]
        assert (again.own_name("label"), again.own_name("source")) == ("label", "askless_source")
        assert tmp_path / "pool.parquet" in again.sources
        with pytest.raises(AsklessError, match="missing"):
            again.ask()


def test_a_leak_and_a_respelled_column_are_remarked_on_when_rows_come_in(start, loans, truth):
    table = loans.assign(risk=truth, outcome=truth.map({"good": "repaid", "bad": "written off"}))
    assert "'outcome'" in start(table, label="risk").remarks[-1]
    study = start(table[:100].assign(risk=None), label="risk")
    assert study.remarks == []
    study.add(table[100:].assign(region=loans["region"].str[0]))
    assert ["'region'" in study.remarks[0], "'outcome'" in study.remarks[1]] == [True, True]
    assert study.importance().index[0] == "outcome"
