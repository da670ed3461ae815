"""The vote's posterior by Gibbs sampling, for more columns than can be summed over."""

from __future__ import annotations

import numpy as np

from askless.models.compiled import compiled

SWEEPS = 400
DISCARDED = 40


def sampled_signs(agrees: np.ndarray, likelihoods: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An estimate of the posterior mean of each θⱼ. The arguments are those of `vote_exact.Posterior`."""
    steps = -np.diff(np.log(np.maximum(likelihoods, 1e-300)))
    kept = 2 * agrees.sum(axis=0) >= len(agrees)
    wrong = (agrees != kept).sum(axis=1)
    return _sweep(np.ascontiguousarray(agrees.T), steps, kept, wrong, rng.random((SWEEPS, len(kept))))


@compiled
def _sweep(agrees: np.ndarray, steps: np.ndarray, kept: np.ndarray, wrong: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """`steps[h]` is what a row's log likelihood gains from one more right vote, when h of the other votes are wrong."""
    means = np.zeros(len(kept))
    for sweep in range(len(draws)):
        for column in range(len(kept)):
            odds = 0.0
            for row in range(len(wrong)):
                wrong[row] -= agrees[column, row] != kept[column]
                odds += steps[wrong[row]] * (2 * agrees[column, row] - 1)
            mean = np.tanh(odds / 2)  # Averaging this, not the draws, takes out most of the noise.
            means[column] += mean * (sweep >= DISCARDED)
            kept[column] = 2 * draws[sweep, column] < 1 + mean
            for row in range(len(wrong)):
                wrong[row] += agrees[column, row] != kept[column]
    return means / (len(draws) - DISCARDED)
