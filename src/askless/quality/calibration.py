"""Probabilities corrected by how the model's earlier predictions turned out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_TIMIDITY = 0.15  # The prior mean of the power's logarithm after many questions. It is half that after 100.
_SPREAD = 0.2  # The prior standard deviation of the power's logarithm.
_SLIPS = 1e-3  # The chance of any answer at all, so that one wrong label cannot decide the power.
_LATEST = 1000  # Older questions were asked by a model that knew much less.


@dataclass(frozen=True)
class Calibration:
    """Raises probabilities to a power and renormalises them, which keeps each row's most probable class.

    Held-out predictions on actively chosen rows mislead, because later questions depend on earlier answers. A
    prediction made before its answer was known has no such bias (Dawid, 1984). But questions lie near the boundary,
    where every power fits about as well, so a prior holds the power a little above 1 until the answers say otherwise.
    The later a question, the more it counts, because the model that asked it was more like today's.
    """

    power: float = 1.0

    @classmethod
    def fit(cls, asked: np.ndarray, labels: np.ndarray) -> Calibration:
        """From the m by K probabilities that questions had when they were asked, and their answers."""
        asked, labels, logs = asked[-_LATEST:], labels[-_LATEST:], np.linspace(-1, 1, 41)
        powered = asked.T[:, None] ** np.exp(logs)[:, None]
        chances = powered[labels, :, np.arange(len(labels))].T / powered.sum(axis=0)
        fits = np.log(chances + _SLIPS) @ np.linspace(0, 1, len(labels) + 1)[1:]
        expected = _TIMIDITY * len(labels) / (len(labels) + 100)
        return cls(float(np.exp(logs[np.argmax(fits - ((logs - expected) / _SPREAD) ** 2 / 2)])))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        powered = probabilities**self.power
        return powered / powered.sum(axis=1, keepdims=True)
