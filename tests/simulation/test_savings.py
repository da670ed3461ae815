import numpy as np
import pytest

from askless.simulation.savings import Saving, times_fewer_labels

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


def test_the_saving_is_the_geometric_mean_of_three_ratios_of_labels():
    counts = np.arange(10, 301, 10)
    ours, theirs = 0.5 - counts / 1000, 0.5 - counts / 2000
    # Theirs is the worse curve: 0.45, 0.4 and 0.35 at the three checkpoints. Ours falls to any level twice as fast.
    assert times_fewer_labels(counts, ours, theirs) == pytest.approx(2)
    # With a head start of 0.02, ours gets there 20 labels sooner still.
    drops = 0.5 - (np.array([0.45, 0.4, 0.35]) * 1.03 + 0.001)
    expected = np.prod(2000 * drops / (1000 * drops - 20)) ** (1 / 3)
    assert times_fewer_labels(counts, ours - 0.02, theirs) == pytest.approx(expected)
    assert times_fewer_labels(counts, theirs, ours - 0.02) == pytest.approx(1 / expected)


@pytest.mark.parametrize("speed", [0.5, 1.3, 4])
def test_the_saving_is_the_same_in_any_unit_of_cost(speed):
    rng = np.random.default_rng(0)
    ours, random = curves(rng, speed), curves(rng, 1)
    expected = times_fewer_labels(COUNTS, ours.mean(axis=0), random.mean(axis=0))
    assert Saving.of(COUNTS, ours / 1000, random / 1000, 1 / 1000).ratio == pytest.approx(expected)
