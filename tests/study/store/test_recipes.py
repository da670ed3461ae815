"""An audit is about one model: another version, other members or other parameters make it stale."""

import functools
import logging
import os
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import loguniform
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from askless import Study
from askless.models import AutoClassifier, LogisticClassifier
from askless.models.auto.members import MEMBERS
from askless.models.registry import MODELS
from askless.study.store.recipes import Recipes
from askless.study.store.records import Recipe

PART = {"name": "custom:Any", "digest": None, "built_in": []}


@pytest.fixture
def audited(start, loans, truth, tmp_path):
    def audited(**options):
        study = start(loans[["income"]], tmp_path / "s.study", **options)
        study.tell(truth[:30])
        study.tell(truth[study.audit(20).index[:15]])
        assert not study.quality().stale
        return study.path

    return audited


def is_stale(path, **own):
    with Study.open(path, **own) as study:
        assert study.audit_progress().open == (0 if study.quality().stale else 5)
        return study.quality().stale


@pytest.mark.parametrize("model", ["auto", AutoClassifier()], ids=["by name", "as an object"])
def test_other_members_of_the_default_model_make_an_audit_stale(audited, monkeypatch, model):
    path = audited(model=model)
    before = path.read_bytes()
    assert (is_stale(path), is_stale(path, model=model)) == (False, False)
    monkeypatch.delitem(MEMBERS, "forest")
    assert (is_stale(path), is_stale(path, model=model)) == (True, True)
    assert path.read_bytes() == before  # so it holds for a read-only study too


@pytest.mark.parametrize("model", ["logistic", make_pipeline(StandardScaler(), LogisticClassifier())])
def test_so_does_another_version(audited, monkeypatch, model):
    path = audited(model=model)
    monkeypatch.setitem(MODELS, "logistic", replace(MODELS["logistic"], version=99))
    assert is_stale(path, model=model)


def test_other_parameters_make_it_stale_for_those_too_who_do_not_pass_the_model(audited):
    path = audited(model=LogisticRegression(C=1), encoder=StandardScaler())
    assert not is_stale(path, model=LogisticRegression(C=1, verbose=1), encoder=StandardScaler())
    assert is_stale(path, encoder=StandardScaler(with_mean=False))
    with Study.open(path) as watcher:
        assert not watcher.quality().stale
        for strength, stale in [(0.01, True), (1, False)]:
            with Study.open(path, model=LogisticRegression(C=strength)) as study:
                study.note(study.ids[0], f"C is {strength}")
            assert (watcher.quality().stale, is_stale(path)) == (stale, stale)


class Some:
    def __init__(self, setting):
        self.setting = setting

    def choose(self, round, count):
        return round.candidates[:count]


def test_a_strategy_decides_no_row_and_so_ends_no_audit(audited):
    assert not is_stale(audited(strategy=Some(1)), strategy=Some(2))


def digest(model):
    return Recipes({"model": model}).running(Recipe(PART, PART, PART)).model["digest"]


def power_of(exponent):
    return lambda x: x**exponent


def settings():
    loop = Some(None)
    loop.setting = [loop]
    return [
        1,
        "1",
        {"a", "b", "c"},
        {"a": 1, 2: (3,)},
        np.arange(3000.0),
        np.arange(3000.0) * (np.arange(3000) != 1500),
        np.array(["a", "b"]),
        np.random.RandomState(0),
        np.random.RandomState(1),
        np.log,
        np.exp,
        np.mean,
        np.median,
        lambda x: 2 * x,
        lambda x: 3 * x,
        power_of(2),
        power_of(3),
        functools.partial(round, ndigits=1),
        functools.partial(round, ndigits=2),
        FunctionTransformer(np.sqrt),
        RandomizedSearchCV(LogisticRegression(), {"C": loguniform(0.1, 10)}),
        RandomizedSearchCV(LogisticRegression(), {"C": loguniform(0.1, 20)}),
        pd.DataFrame({"tags": [["a"], ["b", "c"]]}),
        functools.reduce(lambda inner, _: [inner, inner], range(2000), []),
        logging.getLogger("model"),
        threading.Lock(),
        object(),
        loop,
    ]


def test_digests_tell_parameters_apart_and_are_the_same_in_another_process():
    digests = [digest(Some(setting)) for setting in settings()]
    assert len(set(digests)) == len(digests)
    program = (
        f"import runpy; n = runpy.run_path({__file__!r}); print(*[n['digest'](n['Some'](s)) for s in n['settings']()])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert printed.split() == digests


def test_fitting_changes_no_digest():
    assert digest(LogisticRegression()) == digest(LogisticRegression().fit([[0], [1]], [0, 1]))
