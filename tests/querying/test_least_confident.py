import numpy as np

from askless.querying import Round, make_strategy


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
