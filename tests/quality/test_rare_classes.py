import numpy as np
import pytest
from scipy.stats import nbinom

from askless.quality.rare_classes import chance_of_more_finds


@pytest.mark.parametrize("seed", range(10))
def test_the_chance_is_the_lowest_negative_binomial_tail(seed):
    rng = np.random.default_rng(seed)
    finds, ahead, few = rng.random(rng.integers(1, 400)) < 0.02, rng.integers(10, 51), rng.integers(2, 6)
    windows = [finds[-size:] for size in (50, 100, 150, 200, 300)]
    tails = [nbinom.sf(few, window.sum() + 0.5, len(window) / (len(window) + ahead)) for window in windows]
    assert chance_of_more_finds(finds, ahead, few) == pytest.approx(min(tails))


def test_with_no_answers_anything_may_come():
    assert chance_of_more_finds(np.empty(0, bool), 50, 2) == 1
