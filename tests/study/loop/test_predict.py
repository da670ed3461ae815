import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from askless import AsklessError, Costs, Study
from askless.study.loop import predict
from askless.study.pool import parts
from askless.tables import write_table


def test_decisions_are_those_of_the_model_under_the_costs(start, loans, truth):
    table, costs = loans[["income", "debt"]].fillna(0), Costs.miss({"bad": 5})
    model = LogisticRegression(class_weight={"bad": 2})
    study = start(table, model=model, encoder=None, costs=costs)
    study.tell(truth[:40])
    decided = study.predict()
    assert not hasattr(model, "coef_")
    assert decided.columns.tolist() == ["label", "p_good", "p_bad", "expected_cost", "source"]
    assert decided.index.equals(loans.index)
    expected = clone(model).fit(table[:40], truth[:40]).predict_proba(table[40:])[:, ::-1]
    assert np.allclose(decided[["p_good", "p_bad"]][40:], expected)
    assert decided["label"][40:].tolist() == costs.decide(expected, ["good", "bad"]).tolist()
    assert np.allclose(decided["expected_cost"][40:], np.minimum(5 * expected[:, 1], expected[:, 0]))
    told = decided[:40]
    assert told["label"].tolist() == truth[:40].tolist()
    assert told["p_bad"].tolist() == (truth[:40] == "bad").tolist()
    assert decided["source"].tolist() == ["told"] * 40 + ["predicted"] * 260
    some = loans.index[[200, 3]]
    pd.testing.assert_frame_equal(study.predict(ids=some), decided.loc[some])


def test_the_classifier_gives_the_studys_decisions_without_the_study(start, loans, oracle):
    study = start(model="auto", strategy="value", costs=Costs.miss({"bad": 3}))
    study.run(oracle, 40)
    decided, frozen = study.predict(loans), pickle.dumps(study.classifier())
    study.close()
    classifier = clone(pickle.loads(frozen))
    assert classifier.predict(loans.iloc[:, ::-1]).tolist() == decided["label"].tolist()
    assert classifier.classes_.tolist() == ["bad", "good"]
    assert np.array_equal(classifier.predict_proba(loans), decided[["p_bad", "p_good"]])
    assert classifier.score(loans, decided["label"]) == 1


def test_an_export_has_every_row_in_order_with_its_cells(start, loans, truth, monkeypatch, tmp_path):
    monkeypatch.setattr(parts, "BLOCK_ROWS", 70)
    monkeypatch.setattr(predict, "BLOCK_ROWS", 45)
    table = loans.rename(columns={"region": "source"})
    study = start(table[:200])
    study.add(table[200:].astype({"income": str}).assign(extra="x"))
    study.tell(truth[::9])
    write_table(study.export(), tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet").set_index("loan")
    assert written.columns.tolist()[4:] == ["askless_source", "income", "debt", "source", "extra"]
    assert np.array_equal(written.iloc[:, :5], study.predict())
    pd.testing.assert_frame_equal(written[table.columns].astype({"income": float}), table)


@pytest.mark.parametrize("is_own_table", [True, False])
def test_the_more_classes_there_are_the_fewer_rows_an_export_holds(is_own_table, start, loans, truth, monkeypatch):
    study = start(loans)
    study.tell(truth[::9])
    table = None if is_own_table else loans
    whole = pd.concat(study.export(table), ignore_index=True)
    monkeypatch.setattr(predict, "BLOCK_CELLS", 80)
    blocks = list(study.export(table))
    assert max(map(len, blocks)) == 80 // len(study.classes)
    pd.testing.assert_frame_equal(pd.concat(blocks, ignore_index=True), whole)


def test_another_table_goes_by_its_ids_and_is_never_told(start, loans, truth, tmp_path):
    study = start(loans.reset_index(), id="loan")
    study.tell(truth[:30])
    loans[:3].to_csv(tmp_path / "with.csv")
    loans[:3].to_csv(tmp_path / "without.csv", index=False)
    decided = study.predict(tmp_path / "with.csv")
    assert (decided.index.tolist(), set(decided["source"])) == (loans.index[:3].tolist(), {"predicted"})
    assert next(study.export(tmp_path / "without.csv"))["row"].tolist() == [0, 1, 2]
    assert next(study.export(tmp_path / "without.csv", count_from=1))["row"].tolist() == [1, 2, 3]
    assert study.predict(loans[:0]).shape == (0, 5)
    assert next(study.export(loans[:0])).shape == (0, 9)


@pytest.mark.parametrize("model", [SVC(), RidgeClassifier()])
def test_a_classifier_without_probabilities(start, loans, truth, oracle, model):
    study = start(model=model)
    study.tell(truth[:20])
    study.run(oracle, 30)
    assert (study.predict()["label"] == truth).mean() > 0.8


def test_own_objects_are_passed_again_and_never_stored(start, loans, truth, tmp_path):
    loans.to_csv(tmp_path / "loans.csv")
    encoder = make_column_transformer((StandardScaler(), ["income"]), (OneHotEncoder(), ["region"]))
    own = {"model": LogisticRegression(), "encoder": encoder}
    study = start(tmp_path / "loans.csv", tmp_path / "s.study", id="loan", **own)
    study.tell(truth[:30])
    with Study.open(study.path, **own) as again:
        pd.testing.assert_frame_equal(again.predict(), study.predict())
        assert np.allclose(again.predict(tmp_path / "loans.csv")["p_bad"][30:], study.predict()["p_bad"][30:])
    with Study.open(study.path, encoder=encoder) as bare:
        bare.tell(truth[30:31])
        assert bare.status().model == "LogisticRegression"
        with pytest.raises(AsklessError, match=r"Study.open\(path, model="):
            bare.predict()
    with pytest.raises(AsklessError, match="model is LogisticRegression"):
        Study.open(study.path, model=SVC())
    with pytest.raises(AsklessError, match="not classes"):
        start(model=LinearRegression())


@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
def test_doubts_put_a_slip_first(start, loans, truth, model):
    study, slip = start(model=model), (loans["income"] - loans["debt"])[:40].idxmax()
    assert study.doubts().empty
    study.tell(truth[:40].to_dict() | {slip: "bad"})
    assert next(study.doubts().itertuples())[:3] == (slip, "bad", "good")


def test_an_overview_has_the_sample_and_the_labelled_rows(start, truth):
    study = start(model="auto")
    assert study.overview(50).decisions is None
    study.tell(truth[:40])
    overview = study.overview(50)
    assert set(overview.ids) == {*study.sample(50), *truth.index[:40]}
    assert overview.decisions.tolist() == study.predict()["label"][overview.ids].tolist()
    assert overview.told.sum() == 40
    assert list(overview.column_weights)[-1] == "region"
    assert sum(overview.column_weights.values()) == pytest.approx(1)


def test_advice_learns_from_asked_labels_only(start, truth, oracle):
    imported, asked = start(), start()
    for block in range(0, 100, 10):
        imported.ask(1)
        imported.tell(truth.drop(imported.open_rows())[block : block + 10])
    asked.run(oracle, 100)
    assert (imported.advice(price=1000).stop, imported.advice().gain) == (False, None)
    assert (asked.advice(price=1000).stop, asked.advice(price=0).stop) == (True, False)
    asked.set(price=1000)
    assert json.loads(json.dumps(asked.status().to_dict()))["advice"]["stop"]


def test_keeping_labels_loads_no_model(start, oracle, tmp_path):
    study = start(path=tmp_path / "s.study")
    study.run(oracle, 50)
    script = (
        "import sys, askless; study = askless.Study.open(sys.argv[1]); study.tell({1000: 'bad', 1007: 'good'}); "
        "study.undo(); study.status(); study.history(); print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, study.path], text=True) == "set()\n"


@pytest.mark.parametrize("answered", [0, 3])
def test_labels_of_one_class_that_the_user_picked_decide_nothing(start, loans, truth, answered):
    study = start(loans.assign(risk=truth[truth == "bad"][:40]), label="risk")
    study.run(lambda rows: ["bad"] * len(rows), answered)
    calls = [study.predict, study.export, study.classifier, study.audit]
    for call in [*calls, lambda: study.predict(loans), lambda: study.predict(ids=loans.index[:2])]:
        with pytest.raises(AsklessError, match="no class but 'bad'"):
            call()
    assert not study.can_decide
    assert (study.overview().decisions, len(study.doubts()), study.status().labelled) == (None, 0, 40 + answered)
    study.tell(truth[truth == "good"][-1:])
    assert study.can_decide
    assert set(study.predict()["label"]) == {"good", "bad"}


@pytest.mark.parametrize(("volunteered", "answered"), [(0, 1), (0, 10), (5, 10)])
def test_one_answer_to_all_questions_is_evidence(start, loans, volunteered, answered):
    study = start()
    study.tell(dict.fromkeys(loans.index[:volunteered], "good"))
    study.run(lambda rows: ["good"] * len(rows), answered)
    assert study.can_decide
    assert set(study.predict(loans)["label"]) == {"good"}
