"""What a strategy is given, and the one method that it has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from askless.costs import expected_costs


class Likeness(NamedTuple):
    """How alike a model takes rows to be, by their texts or pictures.

    Attributes:
        among: Gives the covariance of the rows at some positions, with variances of about 1.
        share: Its weight, against the distances in the other columns.
    """

    among: Callable[[np.ndarray], np.ndarray]
    share: float


@dataclass(frozen=True)
class Round:
    """All that is known when questions are chosen. A position is a row of `features`.

    Attributes:
        features: n by d, the rows in view: the pool, or a sample of it together with the labelled and pending rows.
        probabilities: n by K, a column for each declared class. None until there is a model. The default model's
            come without its floors and remoteness.
        candidates: Positions that may be asked. No two of them are copies.
        labelled: Positions of the labelled rows, oldest first.
        labels: Their classes, from 0 to K - 1.
        costs: K by K, the cost of predicting i when the truth is j.
        rng: The only source of chance, so that a study can be replayed.
        pending: Positions that have been asked and not answered yet.
        column_weights: How much each feature matters, where the model says so.
        likeness: Where the model reads texts or pictures.
    """

    features: np.ndarray
    probabilities: np.ndarray | None
    candidates: np.ndarray
    labelled: np.ndarray
    labels: np.ndarray
    costs: np.ndarray
    rng: np.random.Generator
    pending: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    column_weights: np.ndarray | None = None
    likeness: Likeness | None = None


@runtime_checkable
class Strategy(Protocol):
    """Anything that can pick the next rows to ask about."""

    def choose(self, round: Round, count: int) -> np.ndarray:
        """`count` different positions from `round.candidates`, best first. There are always enough."""
        ...


def uncertainty_of(probabilities: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's uncertainty, from 0 to 1, and its two cheapest decisions, the cheaper first.

    The uncertainty is how close the two are in expected cost. When all mistakes cost the same, it is 1 less the gap
    between the two largest probabilities.
    """
    risks = expected_costs(probabilities, costs)
    rows = np.arange(len(risks))
    cheapest = risks.argmin(axis=1)
    best = risks[rows, cheapest]
    risks[rows, cheapest] = np.inf
    runner_up = risks.argmin(axis=1)
    second = risks[rows, runner_up]
    widest_gap = probabilities @ np.ptp(costs, axis=0) + 1e-300
    return 1 - (second - best) / widest_gap, np.column_stack([cheapest, runner_up])


def lowest(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Indices of the `count` lowest scores, lowest first, with ties broken at random."""
    if count == 1:  # The same draw as below, in a third of the time.
        tied = np.flatnonzero(scores == scores.min())
        return tied[[rng.integers(len(tied))]]
    threshold = np.partition(scores, count - 1)[count - 1]
    below = np.flatnonzero(scores < threshold)
    tie_breaks = rng.random(len(below))
    below = below[np.lexsort((tie_breaks, scores[below]))]
    tied = np.flatnonzero(scores == threshold)
    return np.concatenate([below, rng.choice(tied, count - len(below), replace=False)])
