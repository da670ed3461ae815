"""Generated problems, whose best possible answer is known."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.limits import GRID_CELLS

Seed = int | np.random.Generator


@dataclass(frozen=True)
class TwoGaussians:
    """Class 0 is N(-μ, I) and class 1 is N(μ, I), equally likely, where every entry of μ is `offset`.

    >>> round(TwoGaussians().best_error, 4)
    0.0786
    """

    columns: int = 2
    offset: float = 1.0

    @property
    def best_error(self) -> float:
        """Φ(-‖μ‖): the error of the best boundary, which is Σⱼ xⱼ = 0."""
        return math.erfc(abs(self.offset) * math.sqrt(self.columns / 2)) / 2

    def sample(self, rows: int, seed: Seed = 0, *, balanced: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Rows and their labels. With `balanced`, the classes take turns in place of being drawn."""
        rng = np.random.default_rng(seed)
        labels = np.arange(rows) % 2 if balanced else rng.integers(2, size=rows)
        centres = self.offset * (2 * labels[:, None] - 1)
        return rng.standard_normal((rows, self.columns)) + centres, labels

    def posterior(self, rows: ArrayLike) -> np.ndarray:
        """P(1|x) = 1 / (1 + exp(-2 μ·x)) for each row."""
        points = np.atleast_2d(np.asarray(rows, dtype=np.float64))
        if points.shape[1] != self.columns:
            raise AsklessError(f"This problem has {self.columns} columns, and the rows have {points.shape[1]}.")
        return (1 + np.tanh(self.offset * points.sum(axis=1))) / 2

    def oracle(self, seed: Seed = 0) -> Callable[[ArrayLike], np.ndarray]:
        """A function that labels any rows, by drawing from the true posterior: what `Study.run` takes."""
        rng = np.random.default_rng(seed)
        return lambda rows: rng.binomial(1, self.posterior(rows))


def grid(low: ArrayLike, high: ArrayLike, points: int = 30) -> np.ndarray:
    """A pool that fills a box: `points` evenly spaced values of each column, from the corner `low` to `high`.

    >>> grid([0, 0], [1, 2], points=2).tolist()
    [[0.0, 0.0], [0.0, 2.0], [1.0, 0.0], [1.0, 2.0]]
    """
    lows = np.asarray(low, dtype=np.float64)
    highs = np.asarray(high, dtype=np.float64)
    are_corners = lows.ndim == 1 and lows.size > 0 and lows.shape == highs.shape and (lows < highs).all()
    if not are_corners or points < 2:
        raise AsklessError(
            f"A grid needs two corners, the first below the second in every column, and 2 or more points, "
            f"not {lows.tolist()}, {highs.tolist()} and {points}. For example: grid([-4, -4], [4, 4], points=30)."
        )
    if len(lows) * int(points) ** len(lows) > GRID_CELLS:
        raise AsklessError(
            f"A grid of {points}^{len(lows)} rows has more than the limit of {GRID_CELLS:,} cells. Use fewer points."
        )
    axes = np.meshgrid(*np.linspace(lows, highs, points).T, indexing="ij", copy=False)
    return np.stack(axes, axis=-1).reshape(-1, len(lows))
