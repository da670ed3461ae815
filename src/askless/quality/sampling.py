"""The chances of an audit's rows, and what each drawn row stands for. What its answer shows is in `estimates`.

The rows are drawn by `draws`, the doubtful ones at higher rates. The model only shapes those rates: if it is wrong
about itself, the intervals get wider, and they still hold.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.quality.draws import Draws

# No row is less likely to be drawn than this, relative to a uniform sample. Mistakes that the model is sure of are
# found only this way, so a lower floor buys a steadier estimate with a wider interval.
# benchmarks/audit.py measures both. The floor was lowered from 0.7 for a steadier estimate.
FLOOR = 0.6
# Copies share one answer only while together they are at most this share of the rows. Equal cells do not prove an equal
# class, so an answer that stood for more would keep every interval wide. Chosen by judgement, not tuned.
LARGEST_COPY_SHARE = 0.05


class Strata(NamedTuple):
    """How the audits of formats 1 and 2 were drawn: strata took turns to give a random row.

    Attributes:
        of_places: The stratum of each place of the queue.
        shares: Each stratum's share of the rows.
    """

    of_places: np.ndarray
    shares: np.ndarray


class Sample(NamedTuple):
    """The places at the head of a queue. Each amount is a share of all rows.

    Attributes:
        weights: What each place stands for in the whole sample. They sum to 1.
        draw_weights: What each stood for at its own draw: 1 over its chance, given the draws before it.
        heaviest: The largest weight that each draw could have had.
        taken: What each draw took out of the rows that the later ones came from.
    """

    weights: np.ndarray
    draw_weights: np.ndarray
    heaviest: np.ndarray
    taken: float

    @classmethod
    def of(cls, draws: Draws | Strata, drawn: int, rows: int) -> Sample:
        weights = 1 / draw_chances(draws, drawn, rows)
        weights /= weights.sum()
        if isinstance(draws, Strata):
            return cls(weights, drawn * weights, np.full(drawn, drawn * weights.max()), 0.0)
        heaviest = draws.heaviest * _rates_left(draws, drawn)[:-1]
        return cls(weights, draws.weights[:drawn] / rows, heaviest / rows, draws.scale / rows)

    def corrected(self, wrong: np.ndarray, doubts: np.ndarray, mean_doubt: float) -> Sample:
        """With less weight on its mistakes if the sample is more doubtful than all rows are, and more if it is less.

        This is the difference estimator, with the model's `doubts` scaled down where they overstate the mistakes.
        """
        error = self.weights @ wrong
        sampled_doubt = self.weights @ doubts
        if wrong.all() or error * sampled_doubt == 0:
            return self
        corrected = error + (mean_doubt - sampled_doubt) * min(error / sampled_doubt, 1)
        if not 0 < corrected < 1:
            return self
        return self._replace(weights=self.weights * np.where(wrong, corrected / error, (1 - corrected) / (1 - error)))


def loss_deviations(probabilities: np.ndarray, decisions: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """How uncertain each decision's loss is. The error and the cost matter equally."""
    variance = np.zeros(len(decisions))
    for losses in (1 - np.eye(len(costs))[decisions], costs[decisions]):
        expected_loss = np.sum(probabilities * losses, axis=1)
        loss_variance = np.sum(probabilities * (losses - expected_loss[:, None]) ** 2, axis=1)
        if loss_variance.any():
            variance += loss_variance / loss_variance.mean()
    return np.sqrt(variance)


def sampling_rates(deviations: np.ndarray) -> np.ndarray:
    """Neyman's allocation with a floor: max(FLOOR, c · deviation), with the c that makes the mean 1."""
    if not deviations.any():
        return np.ones(len(deviations))
    # Suppose that the k largest are above the floor, and solve for c. The true k gives the least c.
    sum_above = np.cumsum(np.sort(deviations)[::-1])
    count_below = np.arange(len(deviations))[::-1]
    scale = np.min((len(deviations) - FLOOR * count_below) / sum_above)
    return np.maximum(FLOOR, scale * deviations)


def replace_copies(queue: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The queue with each later copy of a row replaced by the first. `copies` has a number that copies share."""
    _, first_places, groups = np.unique(copies[queue], return_index=True, return_inverse=True)
    numbers, sizes = np.unique(copies, return_counts=True)
    shares_an_answer = np.isin(copies[queue], numbers[sizes <= LARGEST_COPY_SHARE * len(copies)])
    return np.where(shares_an_answer, queue[first_places[groups]], queue)


def draw_chances(draws: Draws | Strata, drawn: int, rows: int) -> np.ndarray:
    """About the chance that each of the first `drawn` rows had of being among them. For equal rates it is exact."""
    if isinstance(draws, Strata):
        strata = draws.of_places[:drawn]
        return np.minimum(np.bincount(strata)[strata] / (rows * draws.shares[strata]), 1)
    # The order of the draws is that of a race between exponential times, so this is the chance of arriving by the last.
    left = _rates_left(draws, drawn)
    rates = left[:-1] * draws.scale / draws.weights[:drawn]
    duration = np.sum(np.log(left[:-1] / left[1:]) / rates)
    return -np.expm1(-rates * duration) / draws.scale


def _rates_left(draws: Draws, drawn: int) -> np.ndarray:
    """The share of all rates that was left before each draw, and after the last."""
    return np.cumprod(np.append(1, np.maximum(1 - draws.scale / draws.weights[:drawn], 1e-12)))
