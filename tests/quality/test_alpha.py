"""Krippendorff's alpha against the library of that name, and how often its interval holds."""

import krippendorff
import numpy as np
import pytest

from askless.quality.alpha import alpha


@pytest.mark.parametrize("classes", [2, 5])
def test_alpha_is_that_of_the_krippendorff_library(classes):
    rng = np.random.default_rng(0)
    counts = rng.multinomial(rng.integers(2, 7, 80), rng.dirichlet(np.full(classes, 0.3), 80))
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert alpha(counts, rng).value == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "accuracy", "share"), [(20, 0.97, 0.5), (50, 0.85, 0.5), (100, 0.95, 0.1)])
def test_the_interval_holds_the_alpha_of_the_whole_table(rows, accuracy, share):
    rng = np.random.default_rng(0)
    voted_share = share * accuracy + (1 - share) * (1 - accuracy)
    true_alpha = 1 - accuracy * (1 - accuracy) / (voted_share * (1 - voted_share))
    held = []
    for _ in range(200):
        firsts = rng.binomial(2, np.where(rng.random(rows) < share, accuracy, 1 - accuracy))
        found = alpha(np.column_stack([firsts, 2 - firsts]), rng)
        held.append(found.low <= true_alpha <= found.high)
    assert np.mean(held) >= 0.9  # 95% less three standard errors


def test_votes_for_one_class_give_no_alpha():
    assert alpha(np.array([[2, 0], [3, 0]]), np.random.default_rng(0)) is None
