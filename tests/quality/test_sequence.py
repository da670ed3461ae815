"""The confidence sequence, and the draws that feed it."""

import itertools

import numpy as np
import pytest
from scipy.optimize import brentq

from askless.quality import sequence
from askless.quality.draws import Draws, Population, drawn_rows, estimates
from askless.quality.ledger import Ledger
from askless.quality.sequence import Steps

NONE = np.empty(0, np.intp)


def plain_wealth(steps, mean, stop):
    """The formula of the module's docstring, a gambler and a step at a time."""
    total = 0.0
    for multiple, log_stake in zip(sequence._MULTIPLES, sequence._LOG_STAKES.ravel(), strict=True):
        wealth = np.exp(log_stake)
        for centre, surprise, fall, suggested in zip(*(field[:stop, 0] for field in steps[:4]), strict=True):
            safe = sequence._MOST_AT_RISK / fall
            bet = min(multiple * min(suggested, safe), safe)
            wealth *= (1 + bet * surprise) * np.exp(bet * (centre - mean))
        total += wealth
    return total


@pytest.mark.parametrize("seed", range(3))
def test_a_bound_is_where_the_wealth_reaches_its_threshold(seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0.2, 0.6, (40, 1))
    steps = Steps(centres, rng.random((40, 1)) - centres, centres, rng.uniform(0.1, 2, (40, 1)))
    roots = [brentq(lambda mean, stop=stop: plain_wealth(steps, mean, stop) - 20, -5, 1) for stop in range(10, 41)]
    assert steps.lower_bounds(0.05)[-1, 0] == pytest.approx(max(roots), abs=1e-6)
    assert steps.log_wealths(0.3)[-1, 0] == pytest.approx(np.log(plain_wealth(steps, 0.3, 40)))


@pytest.mark.parametrize(("mean", "centre"), [(0.5, 0.5), (0.98, 0.98), (0.02, 0.5), (0.9, 1.0)])
def test_no_look_is_too_high_whatever_was_expected(mean, centre):
    values = np.random.default_rng(0).random((400, 1000)) < mean
    centres = np.full(values.shape, centre)
    bounds = Steps(centres, values - centres, centres, np.full(values.shape, 0.5)).lower_bounds(0.1)[-1]
    assert np.mean(bounds > mean) <= 0.1
    assert np.median(bounds) > mean - 0.12


def test_each_draw_of_a_batch_is_unbiased():
    """Over every order of three draws, each with its exact probability."""
    values, rates = np.array([3.0, 0, 1, 5]), np.array([1.0, 4, 2, 1])
    population = Population(np.arange(4), np.full((4, 2), 0.5), 4, 4, NONE)
    rng = np.random.default_rng(0)
    batches = [Draws.make(population, rates, 3, rng) for _ in range(4000)]
    by_order = {tuple(batch.rows): batch for batch in batches}
    expected = np.zeros(3)
    for order in itertools.permutations(range(4), 3):
        chance = np.prod(
            [rates[row] / (rates.sum() - rates[list(order[:turn])].sum()) for turn, row in enumerate(order)]
        )
        assert np.mean([tuple(batch.rows) == order for batch in batches]) == pytest.approx(chance, abs=0.02)
        twice = [by_order[order]] * 2
        expected += chance * sum(estimates(twice, values[drawn_rows(twice)]))[3:]
    assert expected == pytest.approx([values.sum()] * 3)


def test_the_ledger_knows_which_rows_each_batch_could_not_draw():
    rng = np.random.default_rng(0)
    outsides = [np.flatnonzero(rng.random(30) < 0.4) for _ in range(8)]
    batches = []
    for outside in outsides:
        toggled = Ledger(30, "ab", {}, (), [], list(batches)).toggled_by(outside)
        batches.append(Draws.make(Population(np.arange(2), np.eye(2), 2, 30, toggled), np.ones(2), 1, rng))
    totals = Ledger(30, "ab", {}, (), [], batches).outside_totals(batches[2:], np.square)
    assert totals.tolist() == [np.square(outside).sum() for outside in outsides[2:]]
