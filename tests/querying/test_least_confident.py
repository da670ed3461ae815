import numpy as np
import pytest
from references import classical as plain

from askless import Study
from askless.querying import Round, make_strategy
from askless.tables import TwoGaussians, grid


def choose(probabilities, candidates, count, seed=0):
    none = np.empty(0, dtype=int)
    probabilities = None if probabilities is None else np.array(probabilities)
    round = Round(np.zeros((4, 1)), probabilities, np.array(candidates), none, none, None, np.random.default_rng(seed))
    return make_strategy("least-confident").choose(round, count).tolist()


def test_asks_about_the_candidates_whose_best_class_is_least_probable():
    probabilities = [[0.34, 0.33, 0.33], [0.5, 0.5, 0], [0.3, 0.3, 0.4], [0, 0.1, 0.9]]
    assert choose(probabilities, [1, 2, 3], 2) == [2, 1]


def test_breaks_ties_at_random():
    probabilities = np.array([[3, 4], [4, 3], [1, 6], [3, 4]]) / 7
    counts = np.bincount([choose(probabilities, range(4), 1, seed)[0] for seed in range(300)])
    assert counts[2] == 0
    assert counts[[0, 1, 3]].min() > 75


def test_asks_at_random_before_there_is_a_model():
    assert {choose(None, [1, 3], 1, seed)[0] for seed in range(20)} == {1, 3}


def test_a_study_on_a_grid_starts_from_given_rows_and_always_asks_a_least_confident_one():
    problem = TwoGaussians()
    given, labels = problem.sample(8, balanced=True)
    rows = np.vstack([given, grid([-4, -4], [4, 4], points=9)])
    study = Study.create(None, rows, classes=[0, 1], model="neighbors", strategy="least-confident", encoder=None)
    study.tell(dict(enumerate(labels)))
    assert study.run(problem.oracle(), budget=25, batch=1) == 25
    asked, answers = study.labels().index.to_numpy(), study.labels().to_numpy(dtype=int)
    for count in range(8, len(asked)):
        confidence = plain.neighbours(rows[asked[:count]], answers[:count], rows, k=7, classes=2).max(axis=1)
        assert confidence[asked[count]] == pytest.approx(np.delete(confidence, asked[:count]).min(), abs=1e-12)
