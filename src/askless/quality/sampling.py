"""Drawing rows with known chances. What is estimated from their answers is in `estimates`.

The rows are sorted by predicted error and cut into strata, the doubtful ones smaller. Strata take turns to give a
random row, so any number of draws is a stratified sample. The model only shapes the strata: if it is wrong about
itself, the intervals get wider, and the estimates stay unbiased.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

# No row is less likely to be drawn than this, relative to a uniform sample. Mistakes that the model is sure of are
# found only this way, so a lower floor buys a steadier estimate with a wider interval.
# benchmarks/audit.py measures both. The floor was lowered from 0.7 for a steadier estimate.
FLOOR = 0.6
# Copies share one answer only while together they are at most this share of the rows. Equal cells do not prove an equal
# class, so an answer that stood for more would keep every interval wide. Chosen by judgement, not tuned.
LARGEST_COPY_SHARE = 0.05


class Sample(NamedTuple):
    """Distinct rows that were drawn from `rows` rows.

    Attributes:
        places: Where each first stands in the queue.
        weights: The share of all rows that each stands for. They sum to 1.
    """

    places: np.ndarray
    weights: np.ndarray
    rows: int

    @classmethod
    def of(cls, positions: np.ndarray, weights: np.ndarray, rows: int) -> Sample:
        """The sample at the head of a queue. A row in several places is one observation with all their weight."""
        _, places, row_of_place = np.unique(positions, return_index=True, return_inverse=True)
        in_queue_order = np.argsort(places)
        row_weights = np.bincount(row_of_place, weights)
        return cls(places[in_queue_order], row_weights[in_queue_order], rows)

    @property
    def seen(self) -> np.ndarray:
        """How much of what each row stands for is the row itself."""
        return draw_chances(self.weights, self.rows)


def stratify(probabilities: np.ndarray, decisions: np.ndarray, costs: np.ndarray, count: int) -> np.ndarray:
    """Each row's stratum, of at most `count`, from the surest up. Each stratum deserves the same number of draws."""
    mistakes = 1 - np.eye(len(costs))[decisions]
    variance = np.zeros(len(decisions))
    for losses in (mistakes, costs[decisions]):  # the error and the cost matter equally
        expected_loss = np.sum(probabilities * losses, axis=1)
        loss_variance = np.sum(probabilities * (losses - expected_loss[:, None]) ** 2, axis=1)
        if loss_variance.any():
            variance += loss_variance / loss_variance.mean()
    surest_first = np.argsort(np.sum(probabilities * mistakes, axis=1), kind="stable")
    rates = sampling_rates(np.sqrt(variance[surest_first]))
    midpoints = np.cumsum(rates) - rates / 2
    strata = np.empty(len(decisions), dtype=np.intp)
    strata[surest_first] = count * midpoints / rates.sum()
    return np.unique(strata, return_inverse=True)[1]  # renumbered, so that none is empty


def sampling_rates(deviations: np.ndarray) -> np.ndarray:
    """Neyman's allocation with a floor: max(FLOOR, c · deviation), with the c that makes the mean 1."""
    if not deviations.any():
        return np.ones(len(deviations))
    # Suppose that the k largest are above the floor, and solve for c. The true k gives the least c.
    sum_above = np.cumsum(np.sort(deviations)[::-1])
    count_below = np.arange(len(deviations))[::-1]
    scale = np.min((len(deviations) - FLOOR * count_below) / sum_above)
    return np.maximum(FLOOR, scale * deviations)


def draw_queue(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """All rows, in the order in which to draw them: the strata take turns to give a random row."""
    sizes = np.bincount(strata)
    starts = np.cumsum(sizes) - sizes
    shuffled_in_strata = np.lexsort((rng.random(len(strata)), strata))
    turns = np.arange(len(strata)) - np.repeat(starts, sizes)
    return shuffled_in_strata[np.argsort(turns, kind="stable")]


def replace_copies(queue: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The queue with each later copy of a row replaced by the first. `copies` has a number that copies share."""
    _, first_places, groups, sizes = np.unique(
        copies[queue], return_index=True, return_inverse=True, return_counts=True
    )
    shares_an_answer = sizes[groups] <= LARGEST_COPY_SHARE * len(queue)
    return np.where(shares_an_answer, queue[first_places[groups]], queue)


def place_weights(strata: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The share of all rows that each drawn place stands for, from its stratum and the strata's `shares`."""
    return shares[strata] / np.bincount(strata)[strata]


def draw_chances(weights: np.ndarray, rows: int) -> np.ndarray:
    """The probability of being drawn that gives these weights."""
    # Rounded, so that a stratum that was drawn whole has exactly 1.
    return np.minimum(np.round(1 / (weights * rows), 12), 1)
