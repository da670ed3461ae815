"""What the answers on a sample say about all rows.

A row may have no answer, and those that people leave are the hard ones. So nothing is estimated from the answered rows
alone: each bound allows an unanswered row whatever class moves that bound furthest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from askless.quality.intervals import ALPHA, Evidence, Look, widened
from askless.quality.sampling import Sample

UNANSWERED = -1


class Estimate(NamedTuple):
    """A figure and its 95% interval.

    While sampled rows have no answer, only the bounds are a result. `value` is then the worst case if the figure judges
    decisions, and None if it does not.
    """

    value: float | None
    low: float
    high: float

    def text(self, show: Callable[[float], str], *, bounds_only: bool) -> str:
        """`12% (5% to 21%)`, or `between 5% and 21%`. `show` writes one number."""
        if bounds_only or self.value is None:
            return f"between {show(self.low)} and {show(self.high)}"
        return f"{show(self.value)} ({show(self.low)} to {show(self.high)})"


class Figure(NamedTuple):
    """A figure as `scale` · hits / (hits + misses).

    Attributes:
        amounts: 4 by places: hits, misses, and for a row with no answer how much may be a hit, and how much a miss.
        expected: The hits and the misses that the model expects, as shares of all rows.
        judges: Whether the figure judges decisions. Unanswered rows then count as hits for "loss", or else as misses.
        alpha: The chance that its interval may have of being wrong.
    """

    amounts: np.ndarray
    expected: tuple[float, float]
    judges: Literal["loss", "rate"] | None
    scale: float = 1.0
    alpha: float = ALPHA


@dataclass(frozen=True, eq=False)
class Answers:
    """The answers on a sample, and the figures that can be made of them.

    Attributes:
        positions, decisions, classes: For each place, its row, the class decided, and the answer or UNANSWERED.
        expected: K by K, the share of rows that the model expects to be decided as i and to be j.
        rows: How many the figures describe.
        scored: How many of those, chosen uniformly, the sample was drawn from.
    """

    sample: Sample
    positions: np.ndarray
    decisions: np.ndarray
    classes: np.ndarray
    expected: np.ndarray
    rows: int
    scored: float
    look: Look

    @cached_property
    def unanswered(self) -> np.ndarray:
        return self.classes == UNANSWERED

    def mean_loss(self, losses: np.ndarray) -> Figure:
        """The mean over all rows of losses[decision, truth]."""
        expected = np.sum(self.expected * losses)
        return self._mean(losses[self.decisions], losses.max(), expected)._replace(judges="loss")

    def best_single_decision(self, losses: np.ndarray) -> tuple[int, Figure]:
        """The class that loses least when every row gets it, and that mean loss."""
        answered = ~self.unanswered
        best = int(np.argmin(losses[:, self.classes[answered]] @ self.sample.weights[answered]))
        expected = self.expected.sum(axis=0) @ losses[best]
        figure = self._mean(losses[np.full(len(answered), best)], losses[best].max(), expected)
        # The best of K on this sample looks better than it is, so the interval is one that holds for all K at once.
        # Those of two classes mirror each other, and hold or fail together.
        are_mirrored = len(losses) == 2 and not losses.diagonal().any()
        return best, figure if are_mirrored else figure._replace(alpha=ALPHA / len(losses))

    def share(self, code: int) -> Figure:
        """A class's share of all rows."""
        truly = self.classes == code
        unknown = self.unanswered
        expected = self.expected[:, code].sum()
        return Figure(np.array([truly, ~truly & ~unknown, unknown, unknown], float), (expected, 1 - expected), None)

    def precision(self, code: int) -> Figure:
        """Of the rows decided to be of a class, the share that are."""
        decided = self.decisions == code
        truly = self.classes == code
        unknown = decided & self.unanswered
        amounts = np.array([decided & truly, decided & ~truly & ~unknown, unknown, unknown], float)
        hits = self.expected[code, code]
        return Figure(amounts, (hits, self.expected[code].sum() - hits), "rate")

    def recall(self, code: int) -> Figure:
        """Of the rows of a class, the share that were decided to be of it."""
        decided = self.decisions == code
        truly = self.classes == code
        unknown = self.unanswered
        amounts = np.array([decided & truly, ~decided & truly, decided & unknown, ~decided & unknown], float)
        hits = self.expected[code, code]
        return Figure(amounts, (hits, self.expected[:, code].sum() - hits), "rate")

    def estimates(self, figures: Sequence[Figure]) -> list[Estimate]:
        """Each figure with its interval. It takes little longer for many than for one."""
        sample = self.sample
        amounts = np.stack([figure.amounts for figure in figures], axis=-1)
        alphas = np.array([figure.alpha for figure in figures])
        expected_hits, expected_misses = np.transpose([figure.expected for figure in figures])
        sizes = np.maximum(expected_hits + expected_misses, 1 / self.look.draws)
        evidence = Evidence(
            known=sample.taken * (np.cumsum(amounts, axis=1) - amounts),
            drawn=sample.draw_weights[:, None] * amounts,
            heaviest=sample.heaviest,
            sizes=sizes,
        )
        bounds = evidence.bounds(alphas, expected_hits / sizes, self.look)

        hits, misses, may_hit, may_miss = sample.weights @ amounts
        is_loss = np.array([figure.judges == "loss" for figure in figures])
        members = hits + misses + may_miss
        values = (hits + is_loss * may_hit) / members
        _, first_places, row_of_place = np.unique(self.positions, return_index=True, return_inverse=True)
        # The bets know nothing of two errors: the scored rows are a sample, and copies may differ from their original.
        noise_of_copies = np.sum(np.bincount(row_of_place, sample.weights) ** 2) - np.sum(sample.weights**2)
        noise = max(noise_of_copies + 1 / self.scored - 1 / self.rows, 0)
        bounds = widened(bounds, values, noise / members, alphas)
        possible = possible_range(amounts[:, first_places].sum(axis=1), self.rows - len(first_places))
        lows, highs = np.clip(bounds, *possible)

        found = []
        for figure, value, low, high in zip(figures, np.clip(values, *possible), lows, highs, strict=True):
            value, low, high = (float(figure.scale * number) for number in (value, low, high))
            found.append(Estimate(value if figure.judges or not self.unanswered.any() else None, low, high))
        return found

    def _mean(self, possible: np.ndarray, most: float, expected: float) -> Figure:
        """`possible` is places by classes: each row's value if it is of that class. No value is above `most`."""
        scale = most or 1.0
        actual = possible[np.arange(len(possible)), self.classes]
        best = np.where(self.unanswered, possible.min(axis=1), actual) / scale
        worst = np.where(self.unanswered, possible.max(axis=1), actual) / scale
        amounts = np.array([best, 1 - worst, worst - best, worst - best])
        return Figure(amounts, (expected / scale, 1 - expected / scale), None, scale)


def possible_range(seen: np.ndarray, unseen: np.ndarray | int) -> np.ndarray:
    """2 by ratios: the least and the most that each can be, from the four amounts in the rows seen, and the others."""
    hits, misses, may_hit, may_miss = seen
    return np.array([hits / (hits + misses + may_miss + unseen), 1 - misses / (hits + misses + may_hit + unseen)])
