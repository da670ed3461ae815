import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectFdr
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from skrub import tabular_pipeline

from askless import AsklessError, Study, simulate
from askless.goals import Accuracy
from askless.models import AutoClassifier
from askless.report import study_report
from askless.tables.files import parquet

NUMBERS = ["income", "debt"]


def by_name(encoder=None, last=None, numbers=NUMBERS):
    encoder = OneHotEncoder(handle_unknown="ignore") if encoder is None else encoder
    columns = make_column_transformer((SimpleImputer(), numbers), (encoder, ["region"]))
    return make_pipeline(columns, LogisticRegression() if last is None else last)


def balance(frame):
    return (frame["debt"].fillna(0) - frame["income"]).to_frame()


@pytest.mark.parametrize(
    "model",
    [
        by_name(),
        by_name(TargetEncoder(random_state=0)),
        by_name(numbers=make_column_selector(dtype_include="number")),
        GridSearchCV(by_name(), {"logisticregression__C": [0.1, 1]}, cv=2),
        make_pipeline(FunctionTransformer(balance), LogisticRegression()),
        tabular_pipeline(LogisticRegression()),
    ],
    ids=["names", "target encoder", "selector", "search", "function", "skrub"],
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_pipeline_decides_as_it_would_alone_on_the_raw_frame(start, loans, truth, model):
    study = start(model=model)
    study.tell(truth[:60])
    alone = clone(model).fit(loans[:60], truth[:60])
    for decided in (study.predict()[60:], study.predict(loans[60:].iloc[:, ::-1])):
        assert decided["label"].tolist() == alone.predict(loans[60:]).tolist()
        np.testing.assert_allclose(decided["p_bad"], alone.predict_proba(loans[60:])[:, 0], atol=1e-6)


def test_a_supervised_encoder_may_be_the_first_step(start, loans):
    study = start(loans[["region"]], model=make_pipeline(TargetEncoder(), LogisticRegression()))
    study.tell(loans["region"][:40].map({"north": "good", "south": "bad"}))
    assert study.pipeline()[0].categories_[0].tolist() == ["north", "south"]


SEEN = []


def watch(frame):
    SEEN.append((frame.columns.tolist(), frame.index.max()))
    return frame


@pytest.mark.filterwarnings("ignore:.*questions are chosen without it", "ignore:The least populated")
def test_the_whole_study_runs_and_the_pipeline_sees_only_the_used_columns(tmp_path, loans, truth, oracle):
    table = loans.assign(risk=None, guess=truth.where(np.arange(300) % 5 > 0, "good"), officer="Ann").reset_index()
    table.to_csv(tmp_path / "loans.csv", index=False)
    model = make_pipeline(FunctionTransformer(watch), by_name(TargetEncoder()))
    options = {"classes": ["good", "bad"], "id": "loan", "label": "risk", "hint": "guess", "ignore": ["officer"]}
    with Study.create(tmp_path / "s.study", tmp_path / "loans.csv", model=model, **options) as study:
        assert study.remarks == ["The model is given the table's own columns, as a frame, and encodes them itself."]
        SEEN.clear()
        study.run(oracle, 40)
        study.tell(truth[study.audit(20).index])
        decided = study.predict()
        assert (decided["label"] == truth).mean() > 0.85
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    with Client(**options, dashboard_address="127.0.0.1:0") as client:
        study = Study.open(tmp_path / "s.study", model=model, client=client)
        pd.testing.assert_frame_equal(study.predict(), decided)
    with study, Study.open(tmp_path / "s.study", model=model) as study:
        assert not study.quality().stale
        predicted = decided[decided["source"] == "predicted"]
        np.testing.assert_allclose(study.predict(tmp_path / "loans.csv")["p_bad"][predicted.index], predicted["p_bad"])
        assert study.importance().index[-1] == "region"
        assert set(study.doubts().index) <= set(study.labels().index)
        assert "income" in study_report(study)
        study.set(goal=Accuracy(0.75))
        study.run(oracle, 200)
        assert study.outcome().reached
    assert {tuple(names) for names, _ in SEEN} == {("income", "debt", "region")}
    assert max(last for _, last in SEEN) < loans.index.min()


def test_it_can_be_simulated_with_a_text_column(loans, truth, default_text_model):
    notes = [f"client {number} pays {'late' if label == 'bad' else 'soon'}" for number, label in enumerate(truth)]
    model = make_pipeline(make_column_transformer((CountVectorizer(), "notes")), LogisticRegression())
    found = simulate(loans.assign(notes=notes), truth, model=model, strategies=["margin"], repeats=2, budget=20)
    assert found.error["margin"][:, -1].max() < 0.1


@pytest.mark.parametrize("encoder", [OneHotEncoder(), OrdinalEncoder()])
def test_a_category_that_no_label_has_shown_is_no_error(start, loans, truth, encoder):
    loans.loc[loans.index[-1], "region"] = "east"
    study = start(model=by_name(encoder))
    study.tell(truth[:20])
    assert len(study.ask(5)) == 5
    assert encoder.handle_unknown == "error"


def test_a_later_table_keeps_the_types_of_the_first(tmp_path, start, loans, truth):
    loans["region"] = np.where(truth == "bad", "2", np.resize(["1", "3+"], 300))
    study = start(model=by_name())
    study.tell(truth[:60])
    later = loans[60:][loans["region"][60:] != "3+"]
    later.to_csv(tmp_path / "later.csv", index=False)
    expected = study.predict(ids=later.index)["p_bad"]
    np.testing.assert_allclose(study.predict(tmp_path / "later.csv")["p_bad"], expected)
    added = study.add(later.astype({"region": int}).set_axis(later.index + 10_000))
    np.testing.assert_allclose(study.predict(ids=[*added, *later.index])["p_bad"], np.tile(expected, 2))


def test_a_pool_that_stays_in_its_file_gives_the_same(tmp_path, monkeypatch, start, loans, truth):
    loans.reset_index().to_parquet(tmp_path / "loans.parquet", row_group_size=100)
    monkeypatch.setattr(parquet, "LARGE", 1_000)
    on_disk, in_memory = start(tmp_path / "loans.parquet", id="loan", model=by_name()), start(model=by_name())
    for study in (on_disk, in_memory):
        study.tell(truth[:40])
    assert on_disk._workspace.current_pool().on_disk
    np.testing.assert_allclose(on_disk.predict()["p_bad"], in_memory.predict()["p_bad"])
    np.testing.assert_allclose(on_disk.predict(tmp_path / "loans.parquet")["p_bad"], in_memory.predict(loans)["p_bad"])
    assert str(on_disk.explain(loans.index[99])) == str(in_memory.explain(loans.index[99]))


def test_the_default_model_may_end_it(start, loans, truth):
    study = start(model=by_name(last=AutoClassifier()))
    study.tell(truth[:40])
    assert (study.predict()["label"] == truth).mean() > 0.8
    copied = pickle.loads(pickle.dumps(study.classifier()))
    assert copied.predict(loans[40:]).tolist() == study.predict()["label"][40:].tolist()


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(make_column_transformer((StandardScaler(), [0, 1, 2, 3])), LogisticRegression()),
        make_pipeline(SelectFdr(), LogisticRegression()),
        KNeighborsClassifier(250),
    ],
)
def test_a_model_of_the_encoded_features_still_gets_them(start, truth, model):
    study = start(model=model)
    study.tell(truth[:260])
    assert study.classifier().model_.n_features_in_ == 4
    with pytest.raises(AsklessError, match="cannot work without askless"):
        study.pipeline()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": by_name(numbers=["incme"])}, "It is given the columns 'income', 'debt', 'region'"),
        ({"model": by_name(), "ignore": ["debt"]}, "never the id, the label, hints or ignored columns"),
        ({"model": make_pipeline(make_column_transformer(("passthrough", NUMBERS)), LogisticRegression())}, "NaN"),
        ({"model": LogisticRegression(C=-1)}, "'C' parameter"),
        ({"encoder": TargetEncoder()}, "put it in a Pipeline"),
    ],
)
def test_a_model_that_can_never_work_is_refused_at_once(tmp_path, start, options, cause):
    with pytest.raises(AsklessError, match=cause):
        start(path=tmp_path / "s.study", **options)
    assert not list(tmp_path.iterdir())


def test_a_column_that_the_pipeline_needs_cannot_be_ignored_later(start):
    study = start(model=by_name())
    with pytest.raises(AsklessError, match="ignored columns"):
        study.set(ignore=["debt"])
    assert study.ignored == []


WITHOUT_ASKLESS = """
import pickle, sys
sys.modules["askless"] = None
pipelines, rows = pickle.load(sys.stdin.buffer)
for pipeline in pipelines:
    print(*pipeline.predict(rows))
"""


def test_the_fitted_pipeline_predicts_names_where_askless_cannot_be_imported(start, loans, truth):
    sparse = make_column_transformer((SimpleImputer(), NUMBERS), (OneHotEncoder(), ["region"]), sparse_threshold=1)
    studies = [start(model=by_name()), start(model=LogisticRegression(), encoder=sparse)]
    for study in studies:
        study.tell(truth[:60])
    sent = pickle.dumps(([study.pipeline() for study in studies], loans[60:]))
    done = subprocess.run([sys.executable, "-c", WITHOUT_ASKLESS], input=sent, capture_output=True, check=True)
    expected = [study.predict()["label"][60:].tolist() for study in studies]
    assert [line.split() for line in done.stdout.decode().splitlines()] == expected
