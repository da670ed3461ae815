import math

import numpy as np
import pytest

from askless.quality import recall
from askless.quality.ledger import Ledger, Move, Standing
from askless.quality.recall import Search


def search_of(order, read, batch=7):
    """After `read` rows of a table whose rows are asked in order, and have the class 1 where `order` says so."""
    moves = [Move("find", np.arange(at, min(at + batch, read)), Standing(at)) for at in range(0, read, batch)]
    labels = dict(enumerate(order[:read].astype(int).tolist()))
    return Search.of(Ledger(len(order), [0, 1], labels, set(), moves, []), 1, 0.95, 0.95)


def ranked(rng, rows, easy, hard, advantage):
    """The easy rows of the class first, and then the hard ones, which come at `advantage` times the others' rate."""
    is_hard = np.arange(rows - easy) < hard
    return np.append(np.ones(easy, bool), is_hard[np.argsort(rng.exponential(np.where(is_hard, 1 / advantage, 1)))])


def plain_wealth(order, read, left, advantage):
    """Each gambler on their own, question by question, from the moment when so many rows of the class are unfound."""
    size = int(order[:read].sum()) + left
    too_many = next(missed for missed in range(1, size + 1) if size - missed < 0.95 * size - 1e-9)
    wealth = 0
    for start in range(left, size + 1):
        share = recall._begun_by(start, too_many) - (start < size) * recall._begun_by(start + 1, too_many)
        for kept, stake in zip(recall._KEPT.ravel(), recall._STAKES.ravel(), strict=True):
            on_found = on_left = 0
            unfound = size
            for place, is_find in enumerate(order[:read]):
                if unfound <= start:
                    gain = (1 - kept) * advantage / (len(order) - place)
                    on_found += gain * (unfound - left) + is_find * math.log(kept)
                    on_left += gain * left
                unfound -= is_find
            wealth += share * stake * math.exp(min(on_found, 0) + on_left)
    return wealth


@pytest.mark.parametrize("seed", range(4))
def test_the_evidence_is_the_gamblers_wealth(seed):
    order = ranked(np.random.default_rng(seed), 200, 15, 12, 3)
    search = search_of(order, 120)
    for left in 1, 2, 9:
        expected = math.log(plain_wealth(order, 120, left, 1.5)) / math.log(20)
        assert search.evidence(left, 1.5) == pytest.approx(expected)


def test_the_bound_is_the_largest_number_that_is_not_ruled_out():
    rng = np.random.default_rng(0)
    for _ in range(30):
        order = ranked(rng, 400, rng.integers(100), rng.integers(40), rng.uniform(0.5, 6))
        search = search_of(order, rng.integers(1, 400))
        possible = [left for left in range(1, search.unread + 1) if search.evidence(left, search.advantage) < 1]
        assert search.most_missed == max(possible, default=0)


@pytest.mark.parametrize(("easy", "hard", "advantage"), [(0, 20, 1), (36, 6, 1), (36, 6, 2), (90, 10, 2)])
def test_the_claim_holds_under_its_assumption_whenever_it_is_looked_at(easy, hard, advantage):
    rng = np.random.default_rng(0)
    exposures = np.cumsum([0, *1 / np.arange(1000, 0, -1)])
    wrong = 0
    for _ in range(300):
        finds = np.flatnonzero(ranked(rng, 1000, easy, hard, advantage))
        # The claim is likeliest just before a find, so those looks are as bad as all.
        claims = []
        for found in range(easy, math.ceil(0.95 * len(finds))):
            read, earlier = finds[found], finds[:found] + 1
            search = Search(0.95, 0.95, found, 0, 1000 - read, read, earlier, exposures[earlier], exposures[read])
            claims.append(search.evidence(search.allowed + 1, advantage) >= 1)
        wrong += any(claims)
    assert wrong <= 15


def test_a_ranking_that_is_no_better_than_chance_is_given_no_advantage():
    rng = np.random.default_rng(0)
    assert search_of(ranked(rng, 2000, 0, 100, 1), 1900).advantage <= 1.1
    assert search_of(ranked(rng, 2000, 100, 0, 1), 800).advantage == 2
    assert search_of(ranked(rng, 20_000, 2000, 0, 1), 3000).advantage < 1.4


def test_no_more_advantage_is_assumed_than_the_latest_finds_have_had():
    order = ranked(np.random.default_rng(0), 5000, 140, 60, 1)
    search = search_of(order, 4200, 100)
    assert search._advantage_if(search.allowed + 1) < 1.4


def test_finds_that_come_late_are_no_evidence_that_none_is_left():
    order = np.arange(600) >= 570
    assert not search_of(order, 584).is_reached


def test_the_bound_on_the_way_holds_for_a_useless_ranking_of_a_large_class():
    order = ranked(np.random.default_rng(0), 10_000, 0, 2_000, 1)
    for read in range(500, 10_000, 500):
        assert search_of(order, read, 500).most_missed >= order[read:].sum()
