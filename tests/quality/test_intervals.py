import itertools

import numpy as np
import pytest
from scipy import stats

from askless.quality.intervals import Evidence, Look, widened


def evidence(hits, weights=1.0, unknown=False):
    """Of draws with replacement. `hits` has a line for each draw, and a column for each sample."""
    unknown = np.broadcast_to(unknown, hits.shape)
    drawn = weights * np.array([hits & ~unknown, ~hits & ~unknown, unknown, unknown], float)
    return Evidence(np.zeros_like(drawn), drawn, np.full(len(hits), np.max(weights)), np.ones(hits.shape[1]))


@pytest.mark.parametrize("guess", [0.02, 0.6])
def test_over_every_possible_sample_no_ratio_is_missed_more_often_than_allowed(guess):
    hits = np.array(list(itertools.product([False, True], repeat=9))).T
    ratios = np.linspace(0.005, 0.995, 100)[:, None]
    chances = ratios ** hits.sum(axis=0) * (1 - ratios) ** (~hits).sum(axis=0)
    lucks = (np.arange(20) + 0.5) / 20
    missed = np.zeros(len(ratios))
    for luck in lucks:
        low, high = evidence(hits).bounds(0.2, np.full(hits.shape[1], guess), Look(4, luck))
        missed += np.sum(chances * ((ratios < low) | (high < ratios)), axis=1) / len(lucks)
    assert 0.15 < missed.max() <= 0.2


@pytest.mark.parametrize("look", [None, Look(20, 0.4)])
def test_more_draws_never_widen_the_bounds(look):
    hits = np.random.default_rng(0).random((160, 30)) < 0.2
    lows, highs = np.stack([evidence(hits[:draws]).bounds(0.05, None, look) for draws in (20, 33, 40, 160)], axis=1)
    assert (np.diff(lows, axis=0) >= 0).all()
    assert (np.diff(highs, axis=0) <= 0).all()
    assert np.mean(highs[2] - lows[2]) < 0.95 * np.mean(highs[0] - lows[0])


@pytest.mark.parametrize("draws", [30, 70])
def test_bounds_with_answers_missing_hold_those_with_all_answers(draws):
    rng = np.random.default_rng(1)
    hits = rng.random((draws, 400)) < rng.random(400)
    weights = rng.uniform(0.3, 1.7, hits.shape)
    arguments = 0.05, rng.random(400), Look(30, 0.7)
    low, high = evidence(hits, weights).bounds(*arguments)
    wide_low, wide_high = evidence(hits, weights, rng.random(hits.shape) < 0.03).bounds(*arguments)
    assert (wide_low <= low).all()
    assert (high <= wide_high).all()


def test_a_planned_look_is_narrower_than_clopper_pearson_and_an_unplanned_one_is_not():
    hits = np.random.default_rng(2).random((60, 100)) < 0.1
    exact = np.mean([np.ptp(stats.binomtest(count, 60).proportion_ci()) for count in hits.sum(axis=0)])
    planned = [np.diff(evidence(hits).bounds(0.05, np.full(100, 0.1), Look(60, luck)), axis=0) for luck in (0.2, 0.8)]
    assert np.mean(planned) < exact < np.diff(evidence(hits).bounds(0.05), axis=0).mean()


def test_the_allowance_alone_is_wilsons_interval():
    bounds = widened(np.full((2, 1), 0.15), np.array([0.15]), 1 / 40, 0.05)
    assert bounds.ravel() == pytest.approx(stats.binomtest(6, 40).proportion_ci(method="wilson"))
