"""Rows drawn at random: the baseline that every other strategy has to beat."""

from __future__ import annotations

import numpy as np

from askless.querying.strategy import Round


class Random:
    """Every candidate is equally likely."""

    def choose(self, round: Round, count: int) -> np.ndarray:
        return round.rng.choice(round.candidates, count, replace=False)
