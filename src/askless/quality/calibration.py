"""What a study knows that its model does not: the classes not seen yet, and how its earlier predictions turned out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.quality.unseen_classes import unseen_shares


@dataclass(frozen=True)
class Correction:
    """Mixes a model's probabilities with a distribution that is the same for every row.

    Attributes:
        model_weight: The weight of the model's own probabilities.
        background: For each class, what is added to them. It sums to 1 less `model_weight`.
    """

    model_weight: float
    background: np.ndarray

    @classmethod
    def of(cls, counts: np.ndarray, known: np.ndarray, guessing: float = 0) -> Correction:
        """From each class's number of labels, and how far the model has shown itself no better than a guess.

        A class that is `known` to the model, by a hint or by its name, counts as seen.
        """
        counts = np.maximum(counts, np.bincount(known, minlength=len(counts)))
        unseen = unseen_shares(counts)
        seen = 1 - unseen.sum()
        frequencies = counts / counts.sum()
        return cls(seen * (1 - guessing), unseen + seen * guessing * frequencies)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        if self.model_weight == 1:
            return probabilities
        return self.model_weight * probabilities + self.background
