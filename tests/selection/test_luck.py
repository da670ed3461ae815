import math

import numpy as np
import pytest

from askless import AsklessError
from askless.selection.luck import candidates_for_luck, luck, shuffle_test


@pytest.mark.parametrize(("rows", "error", "columns"), [(20, 0.2, 269), (30, 0.1, 798_564)])
def test_the_reference_numbers_of_columns(rows, error, columns):
    assert candidates_for_luck(rows, error) == columns
    assert luck(rows, error, columns - 1) < 0.5 < luck(rows, error, columns)


@pytest.mark.parametrize("error", [0, 0.05, 0.1, 0.3, 0.5, 0.55, 1])
def test_equals_counting_every_column(error):
    ones = np.bitwise_count(np.arange(2**10))
    one = np.mean(np.minimum(ones, 10 - ones) / 10 < error)
    assert luck(10, error, 7) == pytest.approx(1 - (1 - one) ** 7)


def test_extremes():
    assert luck(200, 0.001, 1000) == pytest.approx(1000 * 2.0**-199, rel=1e-9, abs=0)
    assert candidates_for_luck(20, 0) == math.inf
    assert candidates_for_luck(20, 0.9) == 1
    with pytest.raises(AsklessError, match="from 0 to 1"):
        luck(20, 20)


def test_shuffled_labels_are_called_unlikely_no_more_often_than_stated():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(30, 20)), np.resize([-1, 1], 20)

    def search(y):
        return np.abs(X @ y).max()

    tests = [shuffle_test(search, labels, search(rng.permutation(labels)), rng) for _ in range(500)]
    chances = np.array([test.luck for test in tests])
    assert [np.mean(chances <= level) for level in (0.05, 0.5)] == pytest.approx([0.05, 0.5], abs=0.045)
    assert np.mean([len(test.results) for test in tests]) < 40
    assert shuffle_test(search, labels, math.inf, rng).luck == 0.01
