import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from askless import AsklessError, Costs
from askless.goals import Route
from askless.study.explaining.effects import largest_effects


def test_effects_are_shapley_values_with_those_for_the_decision_first():
    def probe(is_away):
        a, b, c, _ = (~is_away).T
        return 0.5 + 0.2 * a * b + 0.1 * b - 0.4 * c

    def falls(order):
        is_away = np.array([np.isin(range(4), order[:count]) for count in range(5)])
        return -np.diff(probe(is_away))[np.argsort(order)]

    effects = largest_effects(probe, probe, 4, 5, 100)
    assert list(effects) == [1, 0, 2]
    plainly = sum(map(falls, permutations(range(4)))) / math.factorial(4)
    np.testing.assert_allclose(list(effects.values()), plainly[[1, 0, 2]])


def test_among_thousands_of_parts_two_that_say_the_same_are_found_with_few_versions():
    versions = []

    def probe(is_away):
        versions.append(len(is_away))
        return 1.0 * (~is_away[:, [17, 2_500]]).any(axis=1)

    assert largest_effects(probe, probe, 3_000, 5, 100) == pytest.approx({17: 0.5, 2_500: 0.5})
    assert sum(versions) < 600


@pytest.fixture
def wide():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 12))).add_prefix("x")
    return table, pd.Series(np.where(table["x7"] > 0, "bad", "good"))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "auto"},
        {"model": DecisionTreeClassifier()},
        {"model": LinearSVC(), "encoder": None},
        {"encoder": StandardScaler()},
        {"model": make_pipeline(make_column_transformer(("passthrough", ["x1", "x7"])), LogisticRegression())},
    ],
    ids=["default", "tree", "no probabilities", "own encoder", "own pipeline"],
)
def test_any_model_names_the_true_cause_and_agrees_with_predict(start, wide, options):
    table, truth = wide
    study = start(table, **options)
    study.tell(truth[:150])
    decided = study.predict()
    for id in table[150:].query("abs(x7) > 0.5").index[:5]:
        explanation = study.explain(id)
        assert (explanation.label, explanation.source) == (decided["label"][id], "predicted")
        assert explanation.probability == pytest.approx(decided[f"p_{explanation.label}"][id], abs=1e-5)
        assert explanation.columns.index[0] == "x7"
        assert explanation.columns["value"]["x7"] == table["x7"][id]
        assert explanation.columns["effect"]["x7"] > 0.2
        assert explanation.similar["label"].tolist() == truth[explanation.similar.index].tolist()
        assert explanation.similar["similarity"].is_monotonic_decreasing


@pytest.fixture
def tickets():
    rng = np.random.default_rng(0)
    filler = ["".join(letters) for letters in rng.choice(list("bcdfgmpq"), (300, 5))]
    truth = pd.Series(rng.choice(["good", "bad"], 200))
    keys = truth.map({"good": "Thanks", "bad": "won't"})
    texts = [" ".join([*rng.choice(filler, 4), f"{key},", *rng.choice(filler, 4)]) for key in keys]
    return pd.DataFrame({"text": texts, "size": rng.normal(size=200)}), truth


WORDS = make_column_transformer((CountVectorizer(), "text"))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "auto"},
        {"model": LogisticRegression()},
        {"model": LogisticRegression(), "encoder": WORDS},
        {"model": make_pipeline(WORDS, LogisticRegression())},
    ],
)
def test_the_telling_word_comes_first(start, tickets, options):
    table, truth = tickets
    study = start(table, **options)
    study.tell(truth[:80])
    for id in range(80, 84):
        explanation = study.explain(id)
        assert explanation.columns.index[0] == explanation.words["column"].iloc[0] == "text"
        assert explanation.words.index[0] == {"good": "thanks", "bad": "won't"}[truth[id]]


def test_an_empty_text_is_like_no_other(start, tickets):
    table, truth = tickets
    study = start(table[["text"]].mask(table.index.to_series() < 10, axis=0), kinds={"text": "text"})
    study.tell(truth[:30])
    assert study.explain(100).similar.index.min() >= 10


def test_a_hint_is_named_where_it_moved_the_decision_even_with_no_label(start, loans, truth):
    study = start(loans.assign(rule=truth.mask(truth.index == loans.index[1])), hint="rule", model="auto")
    explanation = study.explain(loans.index[0])
    assert explanation.hints["hint"].to_dict() == {"rule": truth.iloc[0]}
    assert explanation.hints["effect"]["rule"] > 0.1
    assert explanation.similar.empty
    assert "rest on no label" in str(explanation)
    assert study.explain(loans.index[1]).hints.empty


def test_it_says_what_else_decides(start, loans, truth):
    copy = loans[:1].set_axis(pd.Index([1], name="loan"))
    study = start(pd.concat([loans, copy]), costs=Costs.miss({"bad": 20}))
    study.tell(truth[:60])
    told, copied = study.explain(loans.index[0]), study.explain("1")
    assert (told.source, told.label, copied.label) == ("told", truth.iloc[0], truth.iloc[0])
    assert loans.index[0] not in told.similar.index
    assert "copy of a labelled row" in copied.notes[0]
    assert copied.similar["similarity"][loans.index[0]] == 1
    overruled = study.predict().query("label == 'bad' and p_bad < 0.4").index[0]
    assert "'good' is more probable" in study.explain(overruled).notes[0]
    study.set(goal=Route(0.99))
    assert "is referred" in str(study.explain(loans.index[100]))


def test_it_changes_nothing_and_refuses_plainly(start, loans, truth):
    study = start(loans.assign(region="<b>north</b>", other=truth.map({"good": "<i>", "bad": "<u>"})))
    with pytest.raises(AsklessError, match="no labels yet"):
        study.explain(loans.index[0])
    study.tell(truth[:30])
    with pytest.raises(AsklessError, match="No row has the id '5'"):
        study.explain(5)
    revision = study.revision
    first, second = (study.explain(loans.index[40]) for _ in range(2))
    assert first.to_dict() == second.to_dict()
    assert study.revision == revision
    assert "other = &lt;" in first._repr_html_()
