"""Probabilities corrected by how the model's earlier predictions turned out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Calibration:
    """Raises probabilities to a power and renormalises them."""

    sharpness: float = 1.0

    @classmethod
    def fit(cls, asked: np.ndarray, labels: np.ndarray) -> Calibration:
        """From the m by K probabilities that questions had when they were asked, and their answers."""
        powers = np.geomspace(0.5, 3, 15)
        fits = [np.log(cls(power).apply(asked)[np.arange(len(labels)), labels] + 1e-3).sum() for power in powers]
        return cls(float(powers[np.argmax(fits - np.log(powers) ** 2 / 0.2)]))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        powered = probabilities**self.sharpness
        return powered / powered.sum(axis=1, keepdims=True)
