import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier


def with_letters(table, seed=0):
    return table.assign(letters=np.random.default_rng(seed).choice(list("abcdefghijkl"), len(table)))


@pytest.mark.parametrize("model", ["auto", "logistic", DecisionTreeClassifier()])
def test_a_column_of_noise_earns_nothing_and_comes_last(start, loans, truth, model):
    bystander = loans["income"] + np.random.default_rng(2).normal(scale=3, size=len(loans))
    study = start(with_letters(loans.drop(columns="region")).assign(bystander=bystander), model=model)
    study.tell(truth[:150])
    found = study.importance()["importance"]
    assert set(found.index[:2]) == {"income", "debt"}
    assert (found.index[-1], found.iloc[-1]) == ("letters", 0)
    assert found.sum() == pytest.approx(1)
    assert found.equals(study.importance()["importance"])


def test_labelled_copies_do_not_make_noise_important(start, loans):
    labels = np.random.default_rng(5).choice(["good", "bad"], 100)
    study = start(pd.concat([with_letters(loans[:100])] * 2, ignore_index=True), model=DecisionTreeClassifier())
    study.tell(dict(enumerate(np.tile(labels, 2))))
    assert not study.importance()["importance"].any()


def test_columns_are_judged_through_the_users_own_encoder(start, loans, truth):
    encoder = make_column_transformer((StandardScaler(), ["income"]), (OneHotEncoder(), ["region"]))
    study = start(encoder=encoder)
    study.tell(truth[:150])
    assert study.importance()["importance"].to_dict() == {"income": 1, "debt": 0, "region": 0}


def test_the_columns_of_an_embedding_share_its_importance(start):
    vectors = np.random.default_rng(0).normal(size=(300, 40))
    vectors[:150] += 1
    table = with_letters(pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).add_prefix("e"))
    study = start(table)
    study.tell({row: "good" if row < 150 else "bad" for row in range(0, 300, 3)})
    assert study.importance()["importance"].tolist() == pytest.approx([1 / 40] * 40 + [0])


@pytest.mark.parametrize("labels", [[], ["bad"], ["bad", "good"], ["bad", "good", "good"]])
def test_too_few_labels_earn_no_column_anything(start, loans, labels):
    study = start()
    study.tell(dict(zip(loans.index, labels, strict=False)))
    assert study.importance()["importance"].tolist() == [0, 0, 0]
