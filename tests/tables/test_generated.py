import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from askless import AsklessError
from askless.tables import TwoGaussians, grid


@pytest.mark.parametrize("problem", [TwoGaussians(), TwoGaussians(columns=20, offset=0.2)])
def test_the_best_boundary_has_the_best_error(problem):
    X, y = problem.sample(100_000, seed=0)
    assert problem.best_error == pytest.approx(norm.cdf(-problem.offset * problem.columns**0.5))
    assert np.mean((X.sum(axis=1) > 0) != y) == pytest.approx(problem.best_error, abs=0.004)
    assert y.mean() == pytest.approx(0.5, abs=0.005)


def test_the_posterior_is_bayes_rule():
    X = grid([-4, -4], [4, 4], points=5)
    zero, one = (multivariate_normal([centre, centre]).pdf(X) for centre in (-1, 1))
    np.testing.assert_allclose(TwoGaussians().posterior(X), one / (zero + one), atol=1e-15)


def test_the_oracle_draws_from_the_posterior():
    rows = pd.DataFrame(np.full((20_000, 2), 0.25))
    answers = TwoGaussians().oracle(seed=1)(rows)
    assert answers.mean() == pytest.approx(1 / (1 + np.exp(-1)), abs=0.01)
    assert np.array_equal(answers, TwoGaussians().oracle(seed=1)(rows))


def test_a_balanced_sample():
    assert np.bincount(TwoGaussians().sample(8, balanced=True)[1]).tolist() == [4, 4]


def test_a_grid_fills_its_box_in_any_number_of_columns():
    rows = grid([0, 10, -1], [1, 20, 1], points=3)
    assert len(np.unique(rows, axis=0)) == len(rows) == 27
    assert [np.unique(column).tolist() for column in rows.T] == [[0, 0.5, 1], [10, 15, 20], [-1, 0, 1]]


@pytest.mark.parametrize(
    ("low", "high", "message"), [(-4, 4, "two corners"), ([1], [0], "two corners"), ([0] * 20, [1] * 20, "limit")]
)
def test_a_bad_grid_is_refused(low, high, message):
    with pytest.raises(AsklessError, match=message):
        grid(low, high)
