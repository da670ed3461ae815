import itertools

import numpy as np
import pandas as pd
import pytest

from askless import AsklessError, Costs
from askless.costs import expected_costs


def test_a_threefold_cost_needs_three_times_the_probability():
    costs = Costs.from_matrix([[0, 1], [3, 0]], [0, 1], rows="predicted")
    assert costs.decide([[0.26, 0.74], [0.24, 0.76]], [0, 1]).tolist() == [0, 1]


def test_expected_costs_when_missing_one_class_costs_twenty():
    costs = Costs.miss({"c": 20})
    assert costs.expected([0.6, 0.3, 0.1], "abc") == pytest.approx(np.array([[2.3, 2.6, 0.9]]))
    assert costs.decide([0.6, 0.3, 0.1], "abc").tolist() == ["c"]


def test_an_exact_tie_goes_to_the_class_declared_later():
    assert Costs().decide([[0.5, 0.5]], ["b", "a"]).tolist() == ["a"]
    assert Costs().decide([[0.35, 0.1, 0.2, 0.35]], "abcd").tolist() == ["d"]
    assert Costs.miss({"bad": 5}).decide([[5 / 6, 1 / 6]], ["good", "bad"]).tolist() == ["bad"]


def test_rows_says_which_way_round_the_matrix_is():
    matrix = np.array([[0, 1], [3, 0]])
    assert Costs.from_matrix(matrix, "ab", rows="true") == Costs.from_matrix(matrix.T, "ab", rows="predicted")
    assert Costs.from_matrix(matrix, "ab", rows="true") != Costs.from_matrix(matrix, "ab", rows="predicted")
    with pytest.raises(TypeError):
        Costs.from_matrix(matrix, "ab")


@pytest.mark.parametrize("classes", [["a", "b"], [False, True], [10, 30]])
def test_a_frame_that_names_the_classes_goes_by_name(classes):
    matrix, turned = pd.DataFrame([[0, 1], [5, 0]], classes, classes), classes[::-1]
    costs = Costs.from_matrix(matrix.to_numpy(), classes, rows="true")
    for frame in (matrix.iloc[::-1], matrix.iloc[:, ::-1], matrix.iloc[::-1, ::-1]):
        assert Costs.from_matrix(frame, classes, rows="true") == costs
    for named in (pd.DataFrame([[0.1, 0.9]], columns=turned), pd.Series([0.1, 0.9], turned)):
        assert costs.decide(named, classes).tolist() == classes[:1]
        assert costs.expected(named, classes).tolist() == [[0.5, 0.9]]


def test_a_frame_with_no_names_goes_by_position():
    assert Costs().decide(pd.DataFrame(np.array([[0.9, 0.1]])), [1, 0]).tolist() == [1]


@pytest.mark.parametrize("classes", [[20, 10], ["z", "a"], [True, False], [1, "a"]])
def test_decisions_are_the_labels_as_given_and_costs_follow_the_names(classes):
    decided = Costs.miss({classes[1]: 9}).decide([[0.8, 0.2], [0.95, 0.05]], classes).tolist()
    assert [(label, type(label)) for label in decided] == [(label, type(label)) for label in classes[::-1]]


@pytest.mark.parametrize("seed", range(10))
def test_decisions_equal_a_plain_search_in_any_class_order(seed):
    rng = np.random.default_rng(seed)
    classes = list("abcde")[: rng.integers(2, 6)]
    pairs = {pair: rng.uniform(0, 9) for pair in itertools.product(classes, classes)}
    rng.shuffle(classes)
    probabilities = rng.dirichlet(np.ones(len(classes)), 30)
    plain = [
        min(classes, key=lambda decided: sum(p * pairs[true, decided] for true, p in zip(classes, row, strict=True)))
        for row in probabilities
    ]
    assert Costs.from_pairs(pairs).decide(probabilities, classes).tolist() == plain


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Costs.miss({"bad": -1}), "missing 'bad' is -1"),
        (lambda: Costs.miss({"bad": float("nan")}), "finite number"),
        (lambda: Costs.miss({"bad": "five"}), "'five'"),
        (lambda: Costs.miss({"bda": 5}).matrix(["good", "bad"]), "The nearest is 'bad'"),
        (lambda: Costs.from_pairs({("a", "b"): 1}).matrix("ab"), "predicting 'a' for a true 'b'"),
        (lambda: Costs.from_matrix([[0, None], [1, 0]], "ab", rows="true"), "predicting 'b' for a true 'a'"),
        (lambda: Costs.from_matrix([[0, 1]], "ab", rows="true"), "2 by 2"),
        (lambda: Costs.from_matrix([[0, 1], [1, 0]], "aa", rows="true"), "repeat"),
        (lambda: Costs.from_matrix([[0, 1], [1, 0]], "ab", rows="columns"), "'predicted' or 'true'"),
        (lambda: Costs().decide([[0.5, 0.5]], "abc"), "3 probabilities"),
        (lambda: Costs().decide([[np.nan, 0.5]], "ab"), "missing"),
    ],
)
def test_bad_costs_are_refused_with_the_cause(make, message):
    with pytest.raises(AsklessError, match=message):
        make()


@pytest.mark.parametrize("seed", range(10))
def test_a_new_class_is_never_the_cheap_way_out(seed):
    rng, names = np.random.default_rng(seed), list("abcd")
    matrix = rng.lognormal(5, 2, (4, 4)) * (1 - np.eye(4))
    costs = Costs.from_matrix(matrix, names, rows="predicted").extended(names, ["e", "f"])
    extended = costs.matrix([*names, "e", "f"])
    assert np.array_equal(extended[:4, :4], matrix)
    assert matrix.max(axis=0).min() <= extended[0, 4] <= matrix.max()
    probabilities = np.pad(rng.dirichlet(np.ones(4), 200), [(0, 0), (0, 2)])
    assert set(costs.decide(probabilities, [*names, "e", "f"])) <= set(names)


@pytest.mark.parametrize("misses", [{}, {0: 7, 5: 0, 399: 0.1}])
def test_the_shortcut_for_many_classes_equals_the_product(misses):
    probabilities = np.random.default_rng(0).dirichlet(np.full(400, 0.05), 50)
    matrix = Costs.miss(misses).matrix(range(400))
    uneven = matrix.copy()
    uneven[3, 9] = 0.5
    for costs in (matrix, matrix[[2, 5, 399]], uneven):
        assert np.allclose(expected_costs(probabilities, costs), probabilities @ costs.T, rtol=0, atol=1e-14)
