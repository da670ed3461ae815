"""Bounds on hits / (hits + misses), from rows that were drawn with known chances. They hold however often one looks.

Each draw gives an unbiased estimate of (1 - m) · hits - m · misses, which is 0 if m is the true ratio. So gamblers who
bet on its sign, as in `sequence`, cannot expect to gain against the true m, and any m that makes one rich is ruled out.
Their stakes add up to the chance of a wrong interval.

The gamblers of `sequence` are ready for any number of draws, and pay for that in width. Where it is known when the
first look comes, most of the money goes to gamblers who bet all or nothing on one moment (Voráček and Orabona, 2025).

Every gambler's wealth falls as m rises, and as a hit turns into a miss. So a search finds the bounds, and a row with no
answer can be counted at its worst.
"""

from __future__ import annotations

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from askless.numerics.rows import row_blocks
from askless.quality.sequence import Steps

TAILS = (0.025, 0.975)
ALPHA = 0.05

# These were chosen on ten of the tables of benchmarks/audit.py, which measures the audits that they give.
_STAKES = {1: 0.85, 2: 0.09}  # On looks after so many times the first draws. `sequence` has the rest.
_TILT = 0.95  # Against an m, the part of the money that is bet on the truth lying on the side of the model's guess.
_LEAST_LUCK = 0.25  # Lower would be as valid, and now and then give an absurdly narrow interval.

_SOONEST = 100  # Draws. With no look planned, no bet is bolder than suits so many. Set by hand.
_SEARCHES = 7  # Each cuts the range in four, which finds a bound to within 0.006 points.
_CELLS = 100_000  # Draws times ratios that are searched at once. It bounds the memory.

_NORMAL = NormalDist()
_SCORES = np.linspace(-5, 5, 201).tolist()
_CHANCES = np.array([0, *map(_NORMAL.cdf, _SCORES), 1])
_DENSITIES = np.array([0, *map(_NORMAL.pdf, _SCORES), 0])


class Look(NamedTuple):
    """A look that was planned before any answer.

    Attributes:
        draws: How many come before it.
        luck: A uniform random number. It settles the bets that are neither won nor lost by then, as in a randomised
            test. Without it, the bounds would be as wide as the worst case of a count requires.
    """

    draws: int
    luck: float


class Evidence(NamedTuple):
    """What each draw says of several ratios. Amounts are shares of all rows.

    `known` and `drawn` are 4 by draws by ratios. The four are hits, misses, and the amounts without an answer that may
    be hits, and that may be misses.

    Attributes:
        known: The rows that the draw could not take.
        drawn: The drawn row, times its weight.
        heaviest: For each draw, the largest weight that it could have had.
        sizes: For each ratio, a guess at its hits + misses that rests on no answer. It only sets the size of the bets.
    """

    known: np.ndarray
    drawn: np.ndarray
    heaviest: np.ndarray
    sizes: np.ndarray

    def bounds(
        self, alpha: np.ndarray | float, guesses: np.ndarray | None = None, look: Look | None = None
    ) -> np.ndarray:
        """2 by ratios. With a chance of 1 - alpha, no look at any number of draws has a ratio outside its bounds.

        Args:
            alpha: For all ratios, or for each.
            guesses: A model's guess at each. The bounds are narrower if it is near the truth, and wider if it is not.
            look: The first one, if it was planned.
        """
        count = len(self.sizes)
        alphas = np.broadcast_to(alpha, count)
        tilt = 0.5 if guesses is None else _TILT
        guesses = np.zeros(count) if guesses is None else guesses
        luck = look.luck if look else 1
        lucks = np.where(guesses < 1 / 2, luck, 1 - luck)  # so that the misses' interval mirrors that of the hits
        # An upper bound on the hits is a lower bound on the misses.
        gamblers = _Gamblers(
            known=_worst_cases(self.known),
            drawn=_worst_cases(self.drawn),
            sizes=np.tile(self.sizes, 2),
            alphas=np.tile(alphas, 2),
            guesses=np.append(guesses, 1 - guesses),
            lucks=np.maximum(np.append(lucks, 1 - lucks), _LEAST_LUCK),
        )
        blocks = row_blocks(2 * count, max(_CELLS // len(self.heaviest), 1))
        lows = [gamblers.part(block).lower_bounds(self.heaviest, tilt, look.draws if look else 0) for block in blocks]
        low, low_of_misses = np.split(np.concatenate(lows), 2)
        return np.array([low, 1 - low_of_misses])


class _Gamblers(NamedTuple):
    """Those who bet that ratios are above m. `known` and `drawn` have the hits and the misses."""

    known: np.ndarray
    drawn: np.ndarray
    sizes: np.ndarray
    alphas: np.ndarray
    guesses: np.ndarray
    lucks: np.ndarray

    def part(self, ratios: slice | np.ndarray) -> _Gamblers:
        return _Gamblers(*(field[..., ratios] for field in self))

    def lower_bounds(self, heaviest: np.ndarray, tilt: float, first: int) -> np.ndarray:
        bounds = np.zeros(len(self.sizes))
        three_each = self.part(np.repeat(np.arange(len(bounds)), 3))
        for step in 0.25 ** np.arange(1, _SEARCHES + 1):
            tried = bounds[:, None] + step * np.array([1, 2, 3])
            bounds += step * three_each.rule_out(tried.ravel(), heaviest, tilt, first).reshape(-1, 3).sum(axis=1)
        return bounds

    def rule_out(self, tried: np.ndarray, heaviest: np.ndarray, tilt: float, first: int) -> np.ndarray:
        """Whether each ratio is shown to be above the one `tried`. `first` is the draws of a planned look, or 0."""
        known = (1 - tried) * self.known[0] - tried * self.known[1]
        gains = known + (1 - tried) * self.drawn[0] - tried * self.drawn[1]
        falls = np.maximum(tried * heaviest[:, None] - known, 1e-12)
        variances = self.sizes * tried * (1 - tried)
        # As the rows run out, the weights shrink and each draw says more.
        precisions = (heaviest[0] / heaviest[:, None]) ** 2
        alphas = self.alphas * np.where(tried < self.guesses, tilt, 1 - tilt)

        is_out = np.zeros(len(tried), bool)
        stakes = _STAKES if first else {}
        for times, stake in stakes.items():
            end = times * first
            if end <= len(gains):
                wealth = _all_or_nothing(stake * alphas, gains[:end], falls[:end], precisions[:end] / variances)
                is_out |= wealth >= self.lucks
        if len(gains) > first:
            needed = -np.log((1 - sum(stakes.values())) * alphas)
            information = np.maximum(np.cumsum(precisions, axis=0), _SOONEST)
            bets = precisions * np.sqrt(2 * needed / (variances * information))
            is_out |= Steps(np.zeros_like(gains), gains, falls, bets).log_wealths(0).max(axis=0) >= needed
        return is_out


def _all_or_nothing(wealth: np.ndarray, gains: np.ndarray, falls: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """The last wealth of gamblers who try to end with 1. `precisions` are 1 over the variances of the `gains`.

    If the gains were normal, these bets would end in 1 just where a z-test rejects, and otherwise in 0. Whatever the
    gains are, the bets are fair. They are concave in the wealth, so a richer gambler never ends poorer.
    """
    information_left = np.cumsum(precisions[::-1], axis=0)[::-1]
    for gain, fall, scale in zip(gains, falls, precisions / np.sqrt(information_left), strict=True):
        amount = np.minimum(scale * np.interp(wealth, _CHANCES, _DENSITIES), wealth / fall)
        wealth = wealth + amount * gain
    return wealth


def _worst_cases(amounts: np.ndarray) -> np.ndarray:
    """Hits and misses at their worst for a lower bound. Beside them, the same with hits and misses exchanged."""
    hits, misses, may_hit, may_miss = amounts
    return np.concatenate([[hits, misses + may_miss], [misses, hits + may_hit]], axis=-1)


def widened(bounds: np.ndarray, values: np.ndarray, noise: np.ndarray | float, alpha: np.ndarray | float) -> np.ndarray:
    """The bounds with an allowance for a second error, like that of a uniform sample of 1 / `noise` rows.

    Its Wilson interval is added in quadrature. Unlike the bets, this is an approximation.
    """
    spread = noise * np.vectorize(_NORMAL.inv_cdf)(np.divide(alpha, 2)) ** 2
    sides = np.array([[-1], [1]])
    reach = np.sqrt(spread * values * (1 - values) + spread**2 / 4)
    wilson = (values + spread / 2 + sides * reach) / (1 + spread)
    return values + sides * np.hypot(np.maximum(sides * (bounds - values), 0), wilson - values)
