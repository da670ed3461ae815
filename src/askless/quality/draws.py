"""Drawing rows one after another with known chances, from those that have no answer and wait for none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Population(NamedTuple):
    """The rows that a batch can be drawn from.

    Attributes:
        positions: All of them or, of a large pool, a fresh uniform sample.
        probabilities: For each of `positions`, a model's guess at its class. It may be as wrong as it likes.
        size: How many there are in all.
        table_rows: How many rows the table has.
        toggled: The rows that have left the population, or come back to it, since the batch before.
    """

    positions: np.ndarray
    probabilities: np.ndarray
    size: int
    table_rows: int
    toggled: np.ndarray

    @property
    def scale(self) -> float:
        """How many rows each of `positions` stands for."""
        return self.size / len(self.positions)


@dataclass(frozen=True, eq=False)
class Draws:
    """A batch of draws, with all that was known before their answers. Amounts are in rows of the table.

    Attributes:
        rows: The drawn positions, in order.
        weights: How many rows each stands for: 1 over its chance, given the draws before it.
        heaviest: The largest weight that a draw could have had.
        probabilities: Draws by classes, the model's guess.
        totals: By class, that guess summed over the population.
        variances: By class, the variance of one draw's estimate of the total, if the guess is calibrated.
        falls: By class, the most that one draw could take off the total.
        scale, table_rows, toggled: As in `Population`.
        drift: As in `Steps.drifts`. It is 0 where the whole population was in view.
    """

    rows: np.ndarray
    weights: np.ndarray
    heaviest: float
    probabilities: np.ndarray
    totals: np.ndarray
    variances: np.ndarray
    falls: np.ndarray
    scale: float
    table_rows: int
    toggled: np.ndarray
    drift: float

    @classmethod
    def make(cls, population: Population, rates: np.ndarray, count: int, rng: np.random.Generator) -> Draws:
        """Draw `count` rows, each time with chances in proportion to the `rates` of the rows that are left."""
        places = draw_order(rates, rng)[:count]
        rates_left = rates.sum() - np.cumsum(rates[places]) + rates[places]
        first_weights = population.scale * rates.sum() / rates
        probabilities = population.probabilities
        # A share of a sample has a variance of at most 1 / (4 · its size).
        drift = count * population.size**2 / (4 * len(rates)) if population.scale > 1 else 0.0
        return cls(
            rows=population.positions[places],
            weights=population.scale * rates_left / rates[places],
            heaviest=float(first_weights.max()),
            probabilities=probabilities[places],
            totals=population.scale * probabilities.sum(axis=0),
            variances=population.scale * first_weights @ (probabilities * (1 - probabilities)),
            falls=np.max(first_weights[:, None] * probabilities, axis=0),
            scale=population.scale,
            table_rows=population.table_rows,
            toggled=population.toggled,
            drift=drift,
        )


def by_draw(batches: Sequence[Draws], values: ArrayLike) -> np.ndarray:
    """A value of each batch, repeated for each of its draws."""
    return np.repeat(values, [len(batch.rows) for batch in batches], axis=0)


def drawn_rows(batches: Sequence[Draws]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.intp), *(batch.rows for batch in batches)])


def estimates(batches: Sequence[Draws], values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the values of the `drawn_rows`, each draw's unbiased estimate of its population's total, in two parts.

    They are what the draws before it in its batch had shown, and its own value times its weight.
    """
    sizes = np.array([len(batch.rows) for batch in batches])
    before = np.cumsum(values, axis=0) - values
    in_batch = before - by_draw(batches, before[np.cumsum(sizes) - sizes])
    scales = by_draw(batches, [batch.scale for batch in batches])
    weights = np.concatenate([batch.weights for batch in batches])
    return (scales * in_batch.T).T, (weights * values.T).T


def draw_order(rates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """All places in random order: each next one is drawn in proportion to its rate (Efraimidis and Spirakis, 2006)."""
    return np.argsort(rng.standard_exponential(len(rates)) / rates)


def rates_for(variances: np.ndarray, growth: float) -> np.ndarray:
    """The rates at which to draw rows whose answers have these variances: 1 for a sure row, and more for the others.

    `growth` is the log wealth that a draw should win. At these rates a wrong total is equally hard to hide in any row:
    drawing by the deviation alone, as Neyman's allocation does, would leave the model's sure rows unchecked.
    """
    return 1 + np.sqrt(variances / (2 * growth))
