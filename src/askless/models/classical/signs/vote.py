"""A vote of ±1 columns, each kept or flipped, averaged over the posterior of those signs."""

from __future__ import annotations

import numpy as np
from sklearn.utils.validation import check_is_fitted

from askless.models.base import NoEvidence, check_held_out
from askless.models.classical.signs.base import SignClassifier
from askless.models.classical.signs.vote_exact import MOST_COLUMNS, Posterior
from askless.models.classical.signs.vote_sampled import SampledPosterior

# Up to here the exact posterior takes milliseconds. Each further column doubles its cost, to half a second at 23.
QUICK_COLUMNS = 18


class FeatureVoteClassifier(SignClassifier):
    """f(x) = (1/m) Σⱼ θⱼxⱼ with each θⱼ in ±1, and P(y|x) = ν + (1 - 2ν)(1 + y f(x)) / 2. For two classes.

    The prior on θ is uniform, and predictions average over its posterior: exactly up to 18 columns, and by seeded
    sampling beyond, where that is quicker. The evidence is always exact. A column not in ±1 is split at its median.

    >>> round(FeatureVoteClassifier(noise=0).fit([[1, 1], [1, -1], [-1, -1]], [1, 1, -1]).log_evidence(), 3)
    -1.674

    Args:
        noise: ν, the probability that a label is flipped. With 0, one row can rule out a θ.
        random_state: Seeds the sampling.

    Attributes:
        coef_: The posterior mean of θ / m.
        thresholds_: For each column, the value above which it counts as +1.
    """

    _evidence: float | None

    def __init__(self, noise: float = 0.1, random_state: int = 0) -> None:
        self.noise = noise
        self.random_state = random_state

    def leave_one_out(self) -> np.ndarray:
        """n by K: each training row's probabilities under the posterior given the others, exactly up to 18 columns."""
        check_is_fitted(self)
        agrees = self._agrees
        check_held_out(len(agrees))
        # The closed form divides by each row's likelihood, so it needs them well above rounding error.
        if self.noise > 1e-4:
            likelihoods = self._posterior(agrees).held_out()
            slope = 0.5 - self.noise  # Of `_likelihood`, which this inverts. At 0, any agreement gives one half.
            return self._held_out((likelihoods - 0.5) / slope if slope else np.zeros(len(agrees)))
        _, distinct_rows, pattern_of_row = np.unique(agrees, axis=0, return_index=True, return_inverse=True)
        agreements = np.empty(len(distinct_rows))
        for pattern, row in enumerate(distinct_rows):
            mean_signs = self._posterior(np.delete(agrees, row, axis=0)).mean_signs()
            agreements[pattern] = mean_signs @ (2 * agrees[row] - 1) / agrees.shape[1]
        return self._held_out(agreements[pattern_of_row])

    def log_evidence(self) -> float:
        """log p(y|X) = log 2⁻ᵐ Σ_θ Πₜ P(yₜ|xₜ, θ), exactly."""
        check_is_fitted(self)
        if len(self.coef_) > MOST_COLUMNS:
            raise NoEvidence(
                f"The vote's evidence sums over 2^m choices of signs, and the limit is m = {MOST_COLUMNS} columns, "
                f"not {len(self.coef_):,}. Use fewer columns, or a logistic model."
            )
        if self._evidence is None:
            self._evidence = Posterior(self._agrees, self._likelihoods_by_distance()).log_evidence
        return self._evidence

    def _learn(self) -> None:
        posterior = self._posterior(self._agrees)
        self.coef_ = posterior.mean_signs() / self._agrees.shape[1]
        self._evidence = posterior.log_evidence

    def _posterior(self, agrees: np.ndarray) -> Posterior | SampledPosterior:
        columns = agrees.shape[1]
        # Sampling costs about as much for one cell of the table as summing does for 16 choices of signs.
        summing_is_quicker = columns <= MOST_COLUMNS and 2**columns <= 16 * agrees.size
        if columns <= QUICK_COLUMNS or summing_is_quicker:
            return Posterior(agrees, self._likelihoods_by_distance())
        return SampledPosterior(agrees, self._likelihoods_by_distance(), np.random.default_rng(self.random_state))

    def _likelihoods_by_distance(self) -> np.ndarray:
        """P(y|x, θ) when 0, 1, ..., m of the votes are wrong."""
        columns = self._agrees.shape[1]
        return self._likelihood(np.arange(columns, -columns - 1, -2) / max(columns, 1))
