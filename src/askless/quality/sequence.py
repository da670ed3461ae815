"""Bounds on a mean that hold however often they are looked at: a confidence sequence, by betting.

Step t gives an unbiased estimate Zₜ of the mean μ. A gambler who first fixed a centre cₜ and a bet λₜ now has

    Πₜ (1 + λₜ (Zₜ - cₜ)) · exp(λₜ (cₜ - μ)).

At the true μ this wealth cannot be expected to grow, so by Ville's inequality it ever reaches 1/α with a chance of at
most α. Any μ at which it has done so is ruled out. A model may suggest the centres and the bets: a poor one loses the
gambler's money, and so widens the bounds, but cannot make them wrong.

See Waudby-Smith and Ramdas (2024), and Shekhar and others (2023) for weighted draws without replacement.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

SOURCE = "Waudby-Smith and Ramdas, 2024, arXiv:2010.09686"

# The money is split among multiples of the suggested bet, since that rests on a guess at the variance. Set by hand.
_MULTIPLES = np.array([3, 1, 1 / 2, 1 / 4, 1 / 16])
_LOG_STAKES = np.log([0.25, 0.45, 0.2, 0.07, 0.03])[:, None, None]
_MOST_AT_RISK = 0.85  # Of the wealth, in one step. Set by hand.
_NEWTON_STEPS = 6


class Steps(NamedTuple):
    """Each field has a line for each step, and a column for each mean.

    All but `surprises` must have been fixed before the step's draw. Where an answer is missing, `centres` and
    `surprises` may be lower than they would have been, which only lowers the bounds.

    Attributes:
        centres: What the estimate was expected to be.
        surprises: The estimate less its centre.
        falls: How far below its centre the estimate could have been.
        bets: The suggested bet. To rule out a mean that is d too low, d / variance is best. Infinity bets all that is
            safe, and 0 passes over the step.
        drifts: An allowance for steps that share one sample of a large pool: the variance of that sample's mean,
            times the number of those steps.
    """

    centres: np.ndarray
    surprises: np.ndarray
    falls: np.ndarray
    bets: np.ndarray
    drifts: np.ndarray | float = 0.0

    def lower_bounds(self, alpha: float) -> np.ndarray:
        """Steps by means: the highest bound up to each step. With a probability of 1 - alpha, none is ever too high."""
        intercepts, slopes = self._log_wealth_lines()
        has_bet = slopes[0] > 0
        slopes = np.where(has_bet, slopes, 1)
        intercepts = intercepts + np.log(alpha)
        # Each gambler alone rules out this much. The log wealth is convex, so Newton's method stays on the safe side.
        bounds = np.max(intercepts / slopes, axis=0)
        for _ in range(_NEWTON_STEPS):
            wealths = np.exp(intercepts - slopes * bounds)
            wealth = wealths.sum(axis=0)
            bounds = bounds + np.log(wealth) * wealth / np.sum(slopes * wealths, axis=0)
        return np.maximum.accumulate(np.where(has_bet, bounds, -np.inf), axis=0)

    def log_wealths(self, mean: float) -> np.ndarray:
        """Steps by means: the evidence so far that the mean is above `mean`. From log(1 / alpha), that is shown."""
        intercepts, slopes = self._log_wealth_lines()
        return np.logaddexp.reduce(intercepts - slopes * mean, axis=0)

    def expected_log_wealths(self, others: Steps, chances: np.ndarray) -> np.ndarray:
        """`log_wealths(0)` as it should go, if each step has its chance of being the one of `others`."""
        gains = (1 - chances) * self._gains() + chances * others._gains()
        return np.logaddexp.reduce(_LOG_STAKES + np.cumsum(gains, axis=1), axis=0)

    def last_log_wealth(self, means: np.ndarray) -> np.ndarray:
        """For steps about one mean, the evidence after the last of them that it is above each of `means`."""
        intercepts, slopes = self._log_wealth_lines()
        return np.logaddexp.reduce(intercepts[:, -1] - slopes[:, -1] * means, axis=0)

    def _log_wealth_lines(self) -> tuple[np.ndarray, np.ndarray]:
        """Gamblers by steps by means: the log wealth at μ is intercept - slope · μ."""
        slopes = np.cumsum(np.broadcast_to(self._bets(), (len(_MULTIPLES), *self.surprises.shape)), axis=1)
        return _LOG_STAKES + np.cumsum(self._gains(), axis=1), slopes

    def _gains(self) -> np.ndarray:
        bets = self._bets()
        return np.log1p(bets * self.surprises) + bets * self.centres - bets**2 * self.drifts / 2

    def _bets(self) -> np.ndarray:
        safe = _MOST_AT_RISK / np.maximum(self.falls, 1e-12)
        return np.minimum(_MULTIPLES[:, None, None] * np.minimum(self.bets, safe), safe)


def growth(excess: float, variances: np.ndarray, fall: float) -> np.ndarray:
    """About how much log wealth a step wins against a mean that is `excess` too low."""
    bets = np.minimum(excess / np.maximum(variances, 1e-12), _MOST_AT_RISK / fall)
    return bets * excess - bets**2 * variances / 2
