"""Least-confident querying (Lewis and Gale, 1994)."""

from __future__ import annotations

from functools import reduce

import numpy as np

from askless.querying.random import Random
from askless.querying.strategy import Round, lowest


class LeastConfident:
    """The rows whose most probable class is least probable, with ties broken at random. Costs play no part."""

    def choose(self, round: Round, count: int) -> np.ndarray:
        if round.probabilities is None:
            return Random().choose(round, count)
        # Column by column, because NumPy reduces a short last axis ten times more slowly.
        confidence = reduce(np.maximum, round.probabilities.T)[round.candidates]
        return round.candidates[lowest(confidence, count, round.rng)]
