"""Texts, embeddings, class names and hints, through a study."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from askless import AsklessError, Study
from askless.study.store.class_texts import class_text
from askless.study.store.classes import ClassRecord

TOPICS = {
    "refund": "refund money back charged twice payment card",
    "delivery": "delivery parcel late courier tracking arrived box",
    "password": "password login account locked reset email code",
}
FILLER = "please hello my the a is was today again thanks need help with it and"


def messages(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(list(TOPICS), rows)
    words = ([*rng.choice(TOPICS[name].split(), 2), *rng.choice(FILLER.split(), 5)] for name in truth)
    return pd.DataFrame({"message": [" ".join(rng.permutation(row)) for row in words]}), truth


def numbers(rows=1200, seed=0):
    """Two classes that a few dozen labels cannot tell apart well."""
    features = np.random.default_rng(seed).normal(size=(rows, 6))
    truth = np.where(features[:, 0] * features[:, 1] + features[:, 2] / 2 > 0, "a", "b")
    return pd.DataFrame(features).add_prefix("x"), truth


def slipped(truth, share, seed=1):
    return np.where(np.random.default_rng(seed).random(len(truth)) < share, np.where(truth == "a", "b", "a"), truth)


def error(study, truth, labels=0):
    if labels:
        study.run(lambda rows: truth[rows.index], labels)
    decisions = study.predict()
    return np.mean((decisions["label"] != truth)[decisions["source"] == "predicted"])


@pytest.mark.parametrize(
    ("name", "description", "text"),
    [
        ("card_arrival", "", "card arrival"),
        ("CardArrival", "It is late", "Card Arrival: It is late"),
        (1, "A cat", "A cat"),
        ("class 2", "", ""),
        ("B", "", ""),
        ("Not relevant", "", ""),
        ("猫", "", "猫"),
    ],
)
def test_a_class_in_words(name, description, text):
    assert class_text(ClassRecord(name, description)) == text


def test_names_decide_with_no_label_and_are_not_sure():
    table, truth = messages()
    study = Study.create(None, table, classes=list(TOPICS))
    assert error(study, truth) < 0.2
    assert study.predict().filter(like="p_").to_numpy().max() < 0.9


def test_descriptions_speak_for_names_that_say_nothing():
    table, truth = messages()
    codes = pd.factorize(truth, sort=True)[0]
    study = Study.create(None, table, classes=[0, 1, 2])
    with pytest.raises(AsklessError, match="no labels yet"):
        study.predict()
    study.set(descriptions={0: "A late parcel", 1: "Cannot login", 2: "Wants money back"})
    assert error(study, codes) < 0.2


def test_the_sentence_model_reads_names_that_share_no_word_with_the_texts(default_text_model):
    texts = ["the {} sleeps in the garden", "I saw a {} near our house", "a small {} was outside today"]
    things = {"animal": "dog cat horse rabbit fox sheep", "vehicle": "truck bus van tractor scooter jeep"}
    rows = [(text.format(thing), name) for name in things for thing in things[name].split() for text in texts]
    table = pd.DataFrame(rows, columns=["text", "truth"])
    study = Study.create(None, table[["text"]], classes=list(things), kinds={"text": "text"})
    assert error(study, table["truth"].to_numpy()) < 0.15


def test_misleading_names_are_soon_overruled():
    table, truth = messages()
    swapped = pd.Series(truth).map(dict(zip(TOPICS, np.roll(list(TOPICS), 1), strict=True))).to_numpy()
    study = Study.create(None, table, classes=list(TOPICS))
    assert error(study, swapped) > 0.8
    assert error(study, swapped, 30) < 0.05


def test_a_new_name_makes_an_audit_stale_because_it_changes_decisions():
    table, truth = messages()
    study = Study.create(None, table, classes=list(TOPICS))
    rows = study.audit(20).index
    study.tell(pd.Series(truth[rows], rows))
    assert not study.quality().stale
    study.rename_class("refund", "billing")
    assert study.quality().stale


def test_a_row_is_decided_alike_in_the_pool_alone_and_after_pickling():
    table, truth = messages()
    table["size"] = np.arange(len(table)) % 7
    table["rule"] = np.where(np.arange(len(table)) % 3, truth, "refund")
    study = Study.create(None, table, classes=list(TOPICS), hint="rule")
    error(study, truth, 30)
    in_pool = study.predict().query("source == 'predicted'")
    classifier = pickle.loads(pickle.dumps(study.classifier(force=True)))
    expected = in_pool[[f"p_{name}" for name in classifier.classes_]].to_numpy()
    np.testing.assert_allclose(classifier.predict_proba(table.loc[in_pool.index]), expected, atol=1e-6)
    np.testing.assert_allclose(classifier.predict_proba(table.loc[in_pool.index[5:6]]), expected[5:6], atol=1e-6)


@pytest.mark.parametrize("telling", ["message", "amount"])
def test_of_a_text_and_a_number_the_one_that_tells_is_found(telling):
    table, topics = messages()
    table["amount"] = np.random.default_rng(1).normal(size=len(table))
    truth = np.where(topics == "refund" if telling == "message" else table["amount"] > 0.3, "a", "b")
    study = Study.create(None, table, classes=["a", "b"])
    assert error(study, truth, 50) < 0.05
    assert study.importance().index[0] == telling


def test_an_empty_text_gets_no_confident_decision():
    table, truth = messages()
    study = Study.create(None, table, classes=list(TOPICS))
    error(study, truth, 30)
    assert study.predict(pd.DataFrame({"message": [""]}), force=True).filter(like="p_").to_numpy().max() < 0.6


def test_ready_made_embeddings_are_read_as_such():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=600)
    vectors = rng.normal(size=(4, 64))[codes] + 2 * rng.normal(size=(600, 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    study = Study.create(None, pd.DataFrame({"vector": list(vectors)}), classes=range(4))
    assert error(study, codes, 20) < 0.1
    assert study.overview().member_weights == {"process": 1}


@pytest.mark.parametrize("model", ["auto", LogisticRegression()])
def test_good_hints_stand_at_first_and_are_never_much_worsened(model):
    table, truth = numbers()
    hints = slipped(truth, 0.15)
    study = Study.create(None, table.assign(rule=hints), classes=["a", "b"], hint="rule", model=model)
    assert (study.predict()["label"] == hints).all()
    errors = [error(study, truth, 10) for _ in range(8)]
    assert max(errors) < np.mean(hints != truth) + 0.01
    assert errors[-1] < 0.1


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_useless_or_misleading_hints_soon_cost_nothing(share):
    table, truth = numbers()
    with_hints = Study.create(None, table.assign(rule=slipped(truth, share)), classes=["a", "b"], hint="rule")
    assert error(with_hints, truth, 120) < error(Study.create(None, table, classes=["a", "b"]), truth, 120) + 0.04


def test_a_source_that_agrees_with_no_other_has_little_say_before_any_label():
    table, truth = numbers()
    hints = {name: slipped(truth, share, seed) for seed, (name, share) in enumerate({"p": 0.1, "q": 0.1}.items(), 1)}
    hints |= {name: slipped(truth, 0.5, seed) for seed, name in enumerate("rst", 3)}
    study = Study.create(None, table.assign(**hints), classes=["a", "b"], hint=list(hints))
    majority = pd.DataFrame(hints).mode(axis=1)[0]
    assert error(study, truth) < np.mean(majority != truth) - 0.02


def test_hints_on_some_rows_speak_for_the_others():
    table, truth = numbers()
    study = Study.create(None, table, classes=["a", "b"])
    study.hint(dict(enumerate(slipped(truth, 0.1)[:500].tolist())), source="rule")
    assert np.mean(study.predict()["label"][500:] != truth[500:]) < 0.2
