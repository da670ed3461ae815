import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from askless import select_columns
from askless.errors import AsklessError
from askless.selection.columns.screening import shortlist
from askless.selection.columns.search import PENALTY, ModelSearch, TermSearch
from askless.selection.columns.terms import Term, Terms


def problem(log_odds, rows=100, columns=30, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    return X, (rng.random(rows) < expit(log_odds(*X.T[:3]))).astype(int)


@pytest.mark.parametrize(("rows", "columns", "runs"), [(20, 500, 5), (30, 10, 40), (200, 10, 20)])
def test_noise_gives_no_columns_and_an_error_near_chance(rows, columns, runs):
    found = [select_columns(*problem(lambda a, b, c: 0, rows, columns, seed)) for seed in range(runs)]
    assert np.mean([not result.columns for result in found]) >= 0.95
    assert np.mean([result.error for result in found]) == pytest.approx(0.5, abs=0.05)


def test_too_few_labels_are_told_from_no_signal():
    assert "Too few labels to tell" in str(select_columns(*problem(lambda a, b, c: 0, rows=20)))
    assert "No column of 30 beats luck" in str(select_columns(*problem(lambda a, b, c: 0, rows=200)))


def test_three_columns_are_found_among_200_and_the_error_is_that_of_new_rows():
    X, y = problem(lambda a, b, c: 2.5 * (a - b + c), rows=5000, columns=200)
    found = select_columns(X[:100], y[:100])
    assert sorted(found.columns) == [0, 1, 2]
    assert found.details["stability"].min() > 0.7
    assert found.details["luck"].max() < 0.05
    assert found.error == pytest.approx(np.mean((X[:, :3] @ [1, -1, 1] > 0) != y), abs=0.08)


def test_a_weak_column_beside_a_strong_one_is_likelier_to_be_luck():
    found = select_columns(*problem(lambda a, b, c: 4 * a + 0.3 * b, rows=150, columns=8))
    assert found.columns[:2] == [0, 1]
    assert found.details.loc[0, "luck"] == found.luck == 0.01 < found.details.loc[1, "luck"]


@pytest.mark.parametrize(
    ("log_odds", "shapes"),
    [
        (lambda a, b, c: 5 * a * b, {0: "with '1'", 1: "with '0'"}),
        (lambda a, b, c: 4 * (c**2 - 1), {2: "curved"}),
        (lambda a, b, c: 5 * np.sin(3 * b), {1: "curved"}),
    ],
)
def test_pairs_and_curves_are_found(log_odds, shapes):
    assert select_columns(*problem(log_odds)).details["shape"].to_dict() == shapes


def test_it_speaks_of_the_users_own_columns_with_any_number_of_classes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"size": rng.normal(size=120), "region": rng.choice(list("nsew"), 120), "always": 1})
    labels = table["region"].map({"n": "cold", "s": "hot", "e": "mild", "w": "mild"})
    table.loc[:9, "size"] = np.nan
    found = select_columns(table, labels)
    assert (found.columns, found.error, found.searched) == (["region"], 0, 2)
    assert json.loads(json.dumps(found.to_dict()))["details"][0]["column"] == "region"


def test_a_constant_column_predicts_nothing():
    found = select_columns(np.ones((6, 1)), list("aaabbb"))
    assert (found.columns, found.error) == ([], 0.5)


@pytest.mark.parametrize("model", ["gaussian", "neighbors"])
def test_another_model_can_judge(model):
    assert select_columns(*problem(lambda a, b, c: 9 * b, rows=50, columns=3), model).columns == [1]


def test_a_scikit_learn_model_judges_on_held_out_rows():
    X, y = problem(lambda a, b, c: 9 * b, columns=3, seed=1)
    terms = Terms.of(X, np.arange(3))
    search = ModelSearch(terms, y, 2, model=GaussianNB())
    assert search.run() == (chosen := (Term("straight", (1,)),))
    assert search.log_odds(chosen) > 20
    assert search.decide(chosen, terms).tolist() == GaussianNB().fit(X[:, [1]], y).predict(X[:, [1]]).tolist()


def test_actively_chosen_labels_give_no_error():
    found = select_columns(*problem(lambda a, b, c: 5 * a, columns=3), actively_chosen=True)
    assert (found.columns, found.error, found.baseline_error) == ([0], None, None)
    assert "audit" in str(found)


def test_one_class_is_refused():
    with pytest.raises(AsklessError, match="two classes"):
        select_columns(np.eye(4), ["a"] * 4)


@pytest.mark.parametrize("seed", range(6))
def test_the_shortlist_holds_the_term_that_fitting_every_one_would_choose(seed):
    X, y = problem(lambda a, b, c: 2 * a + [b, b * c, c**2 - 1][seed % 3], columns=6, seed=seed)
    terms, chosen = Terms.of(X, np.arange(6)), (Term("straight", (0,)),)
    search = TermSearch(terms, y, 2)
    others = {*terms.spans, *(Term("product", (a, b)) for b in range(6) for a in range(b))} - {*chosen}
    best = max(others, key=lambda term: search.log_odds((*chosen, term)))
    assert best in shortlist(terms, chosen, search._fit(chosen).probabilities.T, y, PENALTY, 3)
