"""The vote's posterior by Gibbs sampling, for more columns than are quickly summed over."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled

# Set by hand. The tests check that they give the exact posterior's probabilities to about 0.01.
SWEEPS = 400
BURN_IN = 40


class SampledPosterior:
    """Estimates of what `vote_exact.Posterior` gives, from the same arguments."""

    log_evidence = None

    def __init__(self, agrees: np.ndarray, likelihoods: np.ndarray, rng: np.random.Generator) -> None:
        kept = 2 * agrees.sum(axis=0) >= len(agrees)
        wrong_votes = (agrees != kept).sum(axis=1)
        draws = rng.random((SWEEPS, len(kept)))
        likelihoods = np.maximum(likelihoods, 1e-300)
        signs, inverses = _gibbs(np.ascontiguousarray(agrees.T), likelihoods, kept, wrong_votes, draws)
        self._mean_signs = signs / (SWEEPS - BURN_IN)
        self._mean_inverses = inverses / (SWEEPS - BURN_IN)

    def mean_signs(self) -> np.ndarray:
        return self._mean_signs

    def held_out(self) -> np.ndarray:
        return 1 / self._mean_inverses


@compiled
def _gibbs(
    agrees: np.ndarray, likelihoods: np.ndarray, kept: np.ndarray, wrong_votes: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sums over sweeps of each θⱼ, and of each row's 1 / P(y|x, θ), starting from θⱼ = +1 where `kept`."""
    # The gain in log likelihood from one more right vote, by how many of the other votes are wrong.
    gains = np.log(likelihoods[:-1] / likelihoods[1:])
    signs = np.zeros(len(kept))
    inverses = np.zeros(len(wrong_votes))
    for sweep in range(len(draws)):
        for column in range(len(kept)):
            log_odds = 0.0
            for row in range(len(wrong_votes)):
                wrong_votes[row] -= agrees[column, row] != kept[column]
                log_odds += gains[wrong_votes[row]] * (2 * agrees[column, row] - 1)
            mean = np.tanh(log_odds / 2)  # Averaging this, not the draws, takes out most of the noise.
            signs[column] += mean * (sweep >= BURN_IN)
            kept[column] = 2 * draws[sweep, column] < 1 + mean
            for row in range(len(wrong_votes)):
                wrong_votes[row] += agrees[column, row] != kept[column]
        for row in range(len(wrong_votes)):
            inverses[row] += (sweep >= BURN_IN) / likelihoods[wrong_votes[row]]
    return signs, inverses
