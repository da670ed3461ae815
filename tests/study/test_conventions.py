"""What a user of pandas and scikit-learn will try."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from askless import AsklessError, Study
from askless.simulation.labelled_table import Examples


@pytest.mark.parametrize("model", [KNeighborsClassifier(9), GridSearchCV(LogisticRegression(), {"C": [1]}, cv=3)])
def test_a_model_that_needs_more_labels_is_given_them(start, oracle, truth, model):
    study = start(model=model)
    study.tell(truth.drop_duplicates())
    with pytest.raises(AsklessError, match="more labels"):
        study.predict()
    with pytest.warns(UserWarning, match="questions are chosen without it"):
        assert study.run(oracle, budget=30) == 30
    assert (study.predict()["label"] == truth).mean() > 0.7


def test_a_binary_model_is_refused_a_third_class_before_any_label_is_paid_for(start):
    with pytest.raises(AsklessError, match="'vote' takes 2 classes, not 3"):
        start(model="vote", classes=list("abc"))
    study = start(model="single-feature")
    with pytest.raises(AsklessError, match="takes 2 classes"):
        study.add_class("ugly")
    assert study.classes == ["good", "bad"]


@pytest.mark.parametrize("reply", [lambda labels: labels.rename(str).to_dict(), lambda labels: labels[::-1].to_frame()])
def test_an_oracle_may_reply_with_ids_as_text_or_with_a_frame(start, oracle, truth, reply):
    study = start()
    assert study.run(lambda rows: reply(oracle(rows)), budget=10) == 10
    assert study.labels().to_dict() == truth[study.labels().index].to_dict()


@pytest.mark.parametrize("options", [{"id": np.arange(300)}, {"label": pd.Series(range(300))}, {"classes": 2}])
def test_values_in_place_of_names_are_refused_plainly(start, options):
    with pytest.raises(AsklessError, match=r"Give (the name of one column|a list)"):
        start(**options)


def test_none_ignores_nothing(start):
    assert len(start(ignore=None).columns) == 3


def test_a_price_must_be_a_number(start):
    with pytest.raises(AsklessError, match="price of a label is '1'"):
        start().advice(price="1")


def test_sparse_columns_are_kept_like_dense_ones(start, loans, truth, tmp_path):
    decisions = []
    for sparse in (False, True):
        table, path = pd.get_dummies(loans, sparse=sparse, dtype=int), tmp_path / f"{sparse}.study"
        start(table, path).tell(truth[:20])
        with Study.open(path) as study:
            decisions.append(study.predict())
    pd.testing.assert_frame_equal(*decisions)


@pytest.mark.parametrize("dtype", [">f8", ">i4", np.longdouble])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_arrays_of_any_byte_order_and_precision(start, tmp_path, dtype, form):
    start(form(np.array([[3, 1], [4, 7]], dtype)), tmp_path / "a.study")
    with Study.open(tmp_path / "a.study") as study:
        assert study.rows([0, 1]).to_numpy().tolist() == [[3, 1], [4, 7]]


@pytest.mark.parametrize(
    "table", [pd.DataFrame({"a": ["\ud800", "b"]}, dtype=object), pa.table({"a": pa.array([1, 2], pa.time64("ns"))})]
)
def test_values_that_cannot_be_kept_are_refused_plainly(start, table):
    with pytest.raises(AsklessError, match="Convert it to plain numbers or text"):
        start(table)


def test_a_unit_changes_no_decision(start, loans, truth):
    plain, with_unit = start(), start(loans.assign(income=loans["income"].map("{:.17f} kg".format)))
    for study in (plain, with_unit):
        study.tell(truth[:20])
    pd.testing.assert_frame_equal(plain.predict(), with_unit.predict())
    pd.testing.assert_frame_equal(plain.predict(loans), with_unit.predict(loans))


def test_the_classifier_names_its_columns(start, loans, truth):
    classifier = start(loans.assign(y=truth), label="y", ignore=["debt"]).classifier()
    assert (classifier.n_features_in_, classifier.feature_names_in_.tolist()) == (2, ["income", "region"])


def test_a_measurement_is_no_label_column_to_compare_on(loans):
    with pytest.raises(AsklessError, match="'income' has 300 different values in 300 rows"):
        Examples.read(loans, "income")
