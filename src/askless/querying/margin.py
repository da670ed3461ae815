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
        risks = expected_costs(round.probabilities[round.candidates], round.costs)
        cheapest_two = np.partition(risks, 1, axis=1)
        margins = cheapest_two[:, 1] - cheapest_two[:, 0]
        return round.candidates[lowest(margins, count, round.rng)]
