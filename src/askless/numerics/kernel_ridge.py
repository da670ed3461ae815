"""Kernel ridge regression on one-hot labels, which is a Gaussian process, with exact leave-one-out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import get_blas_funcs, solve_triangular

from askless.numerics.distances import as_float32, matern, matern_sums, project
from askless.numerics.linalg import cholesky, inverse_cholesky
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import row_blocks, spread_sample

# These three were set by hand with the default model, and no sweep is recorded. The last two bound a cubic cost.
INTERCEPT_VARIANCE = 0.3  # The prior's.
TUNING_ROWS = 400  # Hyperparameters are chosen on at most this many rows.
CENTRES = 700  # With more rows than this, the function is built on a sample of them.
_JITTER = 1e-3  # Keeps the centres' kernel positive definite where some are copies.
_BLOCK_ROWS = 4096

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


class _Solution(NamedTuple):
    """The weights of the centres and of the linear features, and the leave-one-out scores. Each has K columns."""

    dual: np.ndarray
    coefficients: np.ndarray
    held_out: np.ndarray


class KernelRidge(HeldOutStaysBehind):
    """Fits the kernel  matern(a, b) + gain · u·v + INTERCEPT_VARIANCE,  for rows a, b with linear features u, v.

    The gain and the noise are the candidates with the highest marginal likelihood. The noise is relative to 1 + gain.

    Args:
        rows: n by d, scaled so that 1 is a short distance. None leaves the Matérn term out.
        linear: n by m, or None.
        targets: n by K, from `centred_one_hot`.
        kernel: Takes the place of `matern` in the fit. Its scores are then `kernel(rows, centres) @ dual + intercept`.

    Attributes:
        held_out: n by K, each row's scores under the fit to the others, with the gain and the noise held.
    """

    def __init__(
        self,
        rows: np.ndarray | None,
        linear: np.ndarray | None,
        targets: np.ndarray,
        noises: Sequence[float],
        gains: Sequence[float] = (0,),
        kernel: Kernel = matern,
    ) -> None:
        self._kernel = kernel
        if linear is None:
            linear = np.zeros((len(targets), 0), np.float32)
        self.gain, self.noise = _best_gain_and_noise(rows, linear, targets, noises, gains)
        constant = np.full((len(targets), 1), INTERCEPT_VARIANCE**0.5)
        features = np.hstack([linear * np.float32(self.gain**0.5), constant])
        self.centres = None if rows is None else rows[spread_sample(len(rows), CENTRES)]

        # Linear features alone give the same fit either way, so the smaller system is solved.
        is_exact = len(targets) <= CENTRES or (rows is None and len(targets) < features.shape[1])
        solve = self._solve_exactly if is_exact else self._solve_on_centres
        solution = solve(rows, features, targets)
        self.dual = solution.dual
        self.held_out = solution.held_out
        self.intercept = solution.coefficients[-1] * INTERCEPT_VARIANCE**0.5
        self._dual = as_float32(solution.dual.T)
        self._coefficients = as_float32(solution.coefficients[:-1].T * self.gain**0.5)

    def scores(self, rows: np.ndarray | None, linear: np.ndarray | None = None) -> np.ndarray:
        """n by K, the fitted function at these rows."""
        scores = self.intercept
        if linear is not None:
            scores = scores + project(linear, self._coefficients)
        if rows is not None and self.centres is not None:
            scores = scores + matern_sums(rows, self.centres, self._dual)
        return scores

    def _solve_exactly(self, rows: np.ndarray | None, features: np.ndarray, targets: np.ndarray) -> _Solution:
        whitening = inverse_cholesky(features @ features.T + _gram(rows, self._kernel), self.noise)
        dual = whitening.T @ (whitening @ targets)
        inverse_diagonal = np.square(whitening).sum(axis=0)
        return _Solution(dual, features.T @ dual, targets - dual / inverse_diagonal[:, None])

    def _solve_on_centres(self, rows: np.ndarray | None, features: np.ndarray, targets: np.ndarray) -> _Solution:
        """Subset of regressors (Rasmussen and Williams, 2006, section 8.3.1), in blocks."""

        def design_of(block: slice) -> np.ndarray:
            if rows is None or self.centres is None:
                return features[block]
            return np.hstack([self._kernel(rows[block], self.centres), features[block]], dtype=float)

        n_centres = 0 if self.centres is None else len(self.centres)
        prior = np.eye(n_centres + features.shape[1])
        prior[:n_centres, :n_centres] = _gram(self.centres, self._kernel) + _JITTER * np.eye(n_centres)
        normal_matrix = self.noise * prior
        moments = np.zeros((len(prior), targets.shape[1]))
        blocks = row_blocks(len(targets), _BLOCK_ROWS)
        for block in blocks:
            design = design_of(block)
            normal_matrix += design.T @ design
            moments += design.T @ targets[block]
        whitening = inverse_cholesky(normal_matrix, 0)
        weights = whitening.T @ (whitening @ moments)

        if rows is not None:  # Leverage needs no more digits than the kernel has.
            whitening = whitening.astype(rows.dtype)
        triangular_product = get_blas_funcs("trmm", [whitening])
        held_out = np.empty_like(targets)
        for block in blocks:
            design = design_of(block)
            whitened = triangular_product(1, whitening, design.astype(whitening.dtype).T, lower=True, overwrite_b=True)
            leverages = np.einsum("ji,ji->i", whitened, whitened)
            residuals = targets[block] - design @ weights
            held_out[block] = targets[block] - residuals / (1 - leverages[:, None])
        return _Solution(weights[:n_centres], weights[n_centres:], held_out)


def centred_one_hot(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """One-hot labels whose rows sum to 0."""
    return np.equal.outer(codes, np.arange(n_classes)) - 1 / n_classes


def _gram(rows: np.ndarray | None, kernel: Kernel = matern) -> np.ndarray | float:
    return 0.0 if rows is None else kernel(rows, rows)


def _best_gain_and_noise(
    rows: np.ndarray | None, linear: np.ndarray, targets: np.ndarray, noises: Sequence[float], gains: Sequence[float]
) -> tuple[float, float]:
    """Minimise n log(yᵀA⁻¹y) + log |A|, for the noisy kernel A: the evidence, with the scale of A optimised out."""
    candidates = [(gain, noise * (1 + gain)) for gain in gains for noise in noises]
    if len(candidates) == 1:
        return candidates[0]
    sample = spread_sample(len(targets), TUNING_ROWS)
    linear_kernel = linear[sample] @ linear[sample].T
    fixed_kernel = _gram(None if rows is None else rows[sample]) + INTERCEPT_VARIANCE
    sample_targets = as_float32(targets[sample])

    def negative_log_evidence(candidate: tuple[float, float]) -> float:
        gain, noise = candidate
        factor = cholesky(fixed_kernel + gain * linear_kernel, noise)
        whitened = solve_triangular(factor, sample_targets, lower=True, check_finite=False)
        log_determinant = 2 * np.log(np.diag(factor)).sum()
        return len(sample) * np.log(np.square(whitened).sum() + 1e-30) + log_determinant

    return min(candidates, key=negative_log_evidence)
