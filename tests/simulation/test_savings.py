import runpy
from pathlib import Path

import numpy as np
import pytest

from askless.simulation.savings import Saving

COUNTS = np.arange(10, 201, 10)


def curves(rng, speed, noise=0.1):
    """Five repeats of an error that falls `speed` times as fast as that of random labelling."""
    return 0.05 + 2 / (speed * COUNTS) * np.exp(noise * rng.standard_normal((5, len(COUNTS))))


def savings(speed, runs):
    rng = np.random.default_rng(0)
    return [Saving.of(COUNTS, curves(rng, speed), curves(rng, 1)) for _ in range(runs)]


def test_a_curve_three_times_as_fast_saves_that_much_within_its_interval():
    found = savings(3, 20)
    assert np.mean([saving.ratio for saving in found]) == pytest.approx(3, rel=0.05)
    assert sum(saving.low <= 3 <= saving.high for saving in found) >= 18
    assert all(saving.clear for saving in found)


@pytest.mark.parametrize("speed", [0.5, 1])
def test_no_gain_is_not_called_one(speed):
    assert sum(saving.clear for saving in savings(speed, 20)) <= 1


def test_one_lucky_dip_is_not_arrival():
    random = curves(np.random.default_rng(0), 1, noise=0)
    ours = random.copy()
    ours[:, 1] = 0.05
    assert Saving.of(COUNTS, ours, random).ratio == 1


def test_a_table_that_one_batch_solves_saves_nothing():
    saving = Saving.of(COUNTS, *np.zeros((2, 5, len(COUNTS))))
    assert (saving.labels, saving.ratio, saving.clear) == (10, 1, False)


@pytest.mark.parametrize("speed", [0.5, 1.3, 4])
def test_the_saving_is_that_of_the_race_in_any_unit_of_cost(speed):
    race = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/race/protocol.py"))
    counts, rng = race["COUNTS"], np.random.default_rng(0)
    ours, random = (0.05 + 2 / (pace * counts) * rng.lognormal(0, 0.2, (5, len(counts))) for pace in (speed, 1))
    expected = race["saving"](ours.mean(axis=0), random.mean(axis=0))
    assert Saving.of(counts, ours, random).ratio == pytest.approx(expected)
    assert Saving.of(counts, ours / 1000, random / 1000, 1 / 1000).ratio == pytest.approx(expected)
