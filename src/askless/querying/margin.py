"""Margin sampling, under costs."""

from __future__ import annotations

import numpy as np

from askless.costs import expected_costs
from askless.querying.random import Random
from askless.querying.strategy import Round, lowest


class Margin:
    """The rows whose two cheapest decisions are closest in expected cost.

    When all mistakes cost the same, that is the gap between the two largest probabilities.
    """

    def choose(self, round: Round, count: int) -> np.ndarray:
        if round.probabilities is None:
            return Random().choose(round, count)
        risks = np.partition(expected_costs(round.probabilities[round.candidates], round.costs), 1, axis=1)
        return round.candidates[lowest(risks[:, 1] - risks[:, 0], count, round.rng)]
