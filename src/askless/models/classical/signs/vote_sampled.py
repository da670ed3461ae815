"""The vote's posterior by Gibbs sampling, for more columns than are quickly summed over."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled

SWEEPS = 400
DISCARDED = 40


class SampledPosterior:
    """Estimates of what `vote_exact.Posterior` gives, from the same arguments."""

    log_evidence = None

    def __init__(self, agrees: np.ndarray, likelihoods: np.ndarray, rng: np.random.Generator) -> None:
        kept = 2 * agrees.sum(axis=0) >= len(agrees)
        wrong, draws = (agrees != kept).sum(axis=1), rng.random((SWEEPS, len(kept)))
        sums = _sweep(np.ascontiguousarray(agrees.T), np.maximum(likelihoods, 1e-300), kept, wrong, draws)
        self._signs, self._inverses = (total / (SWEEPS - DISCARDED) for total in sums)

    def mean_signs(self) -> np.ndarray:
        return self._signs

    def held_out(self) -> np.ndarray:
        return 1 / self._inverses


@compiled
def _sweep(
    agrees: np.ndarray, likelihoods: np.ndarray, kept: np.ndarray, wrong: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums over sweeps of each θⱼ, and of each row's 1 / P(y|x, θ). `wrong` counts each row's wrong votes."""
    gains = np.log(likelihoods[:-1] / likelihoods[1:])  # of one more right vote, by how many of the others are wrong
    signs, inverses = np.zeros(len(kept)), np.zeros(len(wrong))
    for sweep in range(len(draws)):
        for column in range(len(kept)):
            odds = 0.0
            for row in range(len(wrong)):
                wrong[row] -= agrees[column, row] != kept[column]
                odds += gains[wrong[row]] * (2 * agrees[column, row] - 1)
            mean = np.tanh(odds / 2)  # Averaging this, not the draws, takes out most of the noise.
            signs[column] += mean * (sweep >= DISCARDED)
            kept[column] = 2 * draws[sweep, column] < 1 + mean
            for row in range(len(wrong)):
                wrong[row] += agrees[column, row] != kept[column]
        for row in range(len(wrong)):
            inverses[row] += (sweep >= DISCARDED) / likelihoods[wrong[row]]
    return signs, inverses
