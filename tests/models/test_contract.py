"""What every model in the registry does. A new one is tested here as soon as it has its line."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import askless.models
from askless import AsklessError, Costs, Study, leave_one_out, log_evidence
from askless.models import MODELS, make_model
from askless.models.base import NoEvidence
from askless.models.registry import recipe
from askless.tables import TwoGaussians

every_model = pytest.mark.parametrize("name", MODELS)
X, y = TwoGaussians(offset=2).sample(300, balanced=True)


@every_model
def test_its_class_is_exported_and_its_recipe_can_be_stored(name):
    model_class = type(make_model(name))
    assert getattr(askless.models, model_class.__name__) is model_class
    assert model_class.__name__ in dir(askless.models)
    assert json.loads(json.dumps(recipe(name))) == recipe(name)


@every_model
def test_it_passes_scikit_learns_checks(name):
    results = check_estimator(make_model(name), on_skip=None)
    # That one check runs only where SciPy was imported with its array API switched on.
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


@every_model
def test_it_learns_and_gives_probabilities(name):
    model = make_model(name).fit(X[:40], y[:40])
    probabilities = model.predict_proba(X[40:])
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert model.score(X[40:], y[40:]) > 0.9


@every_model
def test_the_same_seed_gives_the_same_probabilities_also_after_pickling(name):
    first, second = (make_model(name, seed=3).fit(X[:40], y[:40]) for _ in range(2))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(second)).predict_proba(X), first.predict_proba(X))


@every_model
def test_a_row_gets_the_same_probabilities_in_any_company(name):
    model = make_model(name).fit(X[:60], y[:60])
    alone = np.vstack([model.predict_proba(X[[row]]) for row in range(100, 120)])
    np.testing.assert_allclose(alone, model.predict_proba(X)[100:120], atol=1e-12)


@every_model
def test_held_out_probabilities_predict_labels_and_not_noise(name):
    held_out = leave_one_out(name, X[:60], y[:60], groups=np.arange(60) % 3)
    assert (held_out.argmax(axis=1) == y[:60]).mean() > 0.85
    noise = np.random.default_rng(0).integers(2, size=120)
    assert (leave_one_out(name, X[:120], noise, groups=np.arange(120) % 3).argmax(axis=1) == noise).mean() < 0.65


@pytest.mark.parametrize("name", [name for name in MODELS if hasattr(make_model(name), "log_evidence")])
def test_its_evidence_prefers_real_labels_to_shuffled_ones(name):
    shuffled = np.random.default_rng(0).permutation(y[:60])
    assert 0 > log_evidence(name, X[:60], y[:60]) > log_evidence(name, X[:60], shuffled) + 10


@pytest.mark.parametrize("name", [name for name in MODELS if not hasattr(make_model(name), "log_evidence")])
def test_a_model_without_evidence_says_so(name):
    with pytest.raises(NoEvidence, match="no marginal likelihood"):
        log_evidence(name, X, y)


@every_model
def test_it_asks_and_decides_inside_a_study(name):
    labels = np.array([20, 10])[y]
    study = Study.create(None, X, classes=[20, 10], model=name, costs=Costs.miss({10: 2}))
    assert study.run(lambda rows: labels[rows.index], budget=30) == 30
    assert (study.predict()["label"] == labels).mean() > 0.9


def test_the_registry_loads_no_model():
    script = "import sys, askless.models; print({'sklearn', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_an_unknown_name_is_refused():
    with pytest.raises(AsklessError, match=r"no model 'logistc'.*'logistic'"):
        make_model("logistc")
    assert not hasattr(askless.models, "OtherClassifier")
