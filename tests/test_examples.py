"""The worked examples, with fewer repeats. Simulated figures are held to about three standard errors."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from askless.models import FeatureVoteClassifier

EXAMPLES = Path(__file__).parents[1] / "examples"
BEST = 0.0786


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(name, size):
        result = runpy.run_path(EXAMPLES / f"{name}.py")["main"](size)
        assert imread(tmp_path / f"{name.replace('_', '-')}.png").std() > 0
        return result

    monkeypatch.chdir(tmp_path)
    return run


def test_querying(run):
    table = run("querying", 10)
    assert table["test"].iloc[:4].tolist() == pytest.approx([0.088, 0.098, 0.092, 0.094], abs=0.012)
    far = table["far from the data"]
    assert far["least confident, 50, grid ±4"] > 0.25 > far["least confident, 50, real rows"]


def test_costs(run):
    table = run("costs", 200_000)
    assert table["rule: 1 from"].tolist() == pytest.approx([0.5, 0.75, 0.875], abs=1e-3)
    assert table["best threshold"].tolist() == pytest.approx([0.5, 0.75, 0.875], abs=0.051)
    assert table["rule's cost"].iloc[0] == pytest.approx(BEST, abs=0.002)
    assert (table["rule's cost"] < table["likelier class's cost"] - 0.02).tolist() == [False, True, True]


def test_generative(run):
    table = run("generative", 30)
    for model, errors in {"Gaussian": [0.165, 0.082, 0.079], "quadratic logistic": [0.181, 0.089, 0.08]}.items():
        assert (abs(table.loc[model, "test"].iloc[:3] - errors) < [0.04, 0.007, 0.002]).all()
        assert table.loc[(model, 10_000), ["training", "test"]].tolist() == pytest.approx([BEST, BEST], abs=0.002)
        assert table.loc[model, "quadratic"].is_monotonic_decreasing
        assert table.loc[(model, 10_000), "quadratic"] < 0.1
    assert table.loc[("Gaussian, default", 10), "test"] < table.loc[("Gaussian", 10), "test"]


def test_leave_one_out(run):
    spread, chances = run("leave_one_out", 300)
    assert (abs(spread["mean"] - spread.loc["on 1,000 new rows", "mean"]) < 3 * spread["sem"]).all()
    assert spread.loc["one held-out row", "var"] > 10 * spread.loc["leave-one-out", "var"]
    assert (abs(chances["simulated"] - chances["formula"]) < 3 * np.sqrt(chances["formula"] / 300)).all()


def test_evidence(run):
    evidence, found = run("evidence", 4)
    assert evidence[0].tolist() == pytest.approx([-69.3] * 4, abs=0.02)
    assert evidence.idxmax(axis=1).xs("column 2 is the label", level=1).tolist() == [2, 2]
    assert found["just column 2"].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("planted", "noise", "expected", "margin"),
    [
        (False, 0.1, [-112, -87, -78, -70], 1.5),
        (True, 0.1, [-113, -39, -49, -63], 1.5),
        (False, 0.4, [-70.4, -69.6, -69.4, -69.3], 0.25),
        (True, 0.4, [-70.1, -60.5, -63.6, -68.0], 0.3),
    ],
)
def test_the_mean_evidence_of_1_2_3_and_10_columns(planted, noise, expected, margin):
    table, model = runpy.run_path(EXAMPLES / "evidence.py")["table"], FeatureVoteClassifier(noise)
    tables = [table(planted, seed) for seed in range(200)]
    values = [[model.fit(X[:, :size], y).log_evidence() for size in (1, 2, 3, 10)] for X, y in tables]
    assert np.mean(values, axis=0).tolist() == pytest.approx(expected, abs=margin)
