"""Kernel ridge regression on one-hot labels, which is a Gaussian process, with exact leave-one-out."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import get_blas_funcs, solve_triangular

from askless.numerics.arrays import cholesky, inverse_root, row_blocks, spread_sample
from askless.numerics.distances import matern, matern_sums, project, single

OFFSET = 0.3  # The prior variance of the intercept.
TUNING_ROWS = 400  # Hyperparameters are chosen on at most this many rows.
CENTRES = 700  # With more rows than this, the function is built on a sample of them.


class KernelRidge:
    """Fits the kernel  matern(a, b) + gain · u·v + OFFSET,  for rows a, b with linear features u, v.

    The gain and the noise are the candidates with the highest marginal likelihood. The noise is relative to 1 + gain.

    Args:
        rows: n by d, scaled so that 1 is a short distance. None leaves the Matérn term out.
        linear: n by m, or None.
        targets: n by K, from `targets_of`.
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
        kernel: Callable[[np.ndarray, np.ndarray], np.ndarray] = matern,
    ) -> None:
        self._kernel = kernel
        linear = np.zeros((len(targets), 0), np.float32) if linear is None else linear
        self.gain, self.noise = _tuned(rows, linear, targets, noises, gains)
        features = np.hstack([linear * np.float32(self.gain**0.5), np.full((len(targets), 1), OFFSET**0.5)])
        self.centres = None if rows is None else rows[spread_sample(len(rows), CENTRES)]
        solve = self._solve_exactly if len(targets) <= CENTRES else self._solve_on_centres
        self.dual, slopes, self.held_out = solve(rows, features, targets)
        self._dual, self._slopes = single(self.dual.T), single(slopes[:-1].T * self.gain**0.5)
        self.intercept = slopes[-1] * OFFSET**0.5

    def scores(self, rows: np.ndarray | None, linear: np.ndarray | None = None) -> np.ndarray:
        scores = self.intercept + (0 if linear is None else project(linear, self._slopes))
        return scores if rows is None else scores + matern_sums(rows, self.centres, self._dual)

    def _solve_exactly(
        self, rows: np.ndarray | None, features: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        root = inverse_root(features @ features.T + _similarity(rows, self._kernel), self.noise)
        dual = root.T @ (root @ targets)
        return dual, features.T @ dual, targets - dual / np.square(root).sum(axis=0)[:, None]

    def _solve_on_centres(
        self, rows: np.ndarray | None, features: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Subset of regressors (Rasmussen and Williams, 2006, section 8.3.1), in blocks."""

        def design(block: slice) -> np.ndarray:
            parts = [] if rows is None or self.centres is None else [self._kernel(rows[block], self.centres)]
            return np.hstack([*parts, features[block]], dtype=float)

        centres = 0 if self.centres is None else len(self.centres)
        normal, moments = self.noise * np.eye(centres + features.shape[1]), 0
        normal[:centres, :centres] = self.noise * (_similarity(self.centres, self._kernel) + 1e-3 * np.eye(centres))
        blocks = row_blocks(len(targets), 4096)
        for block in blocks:
            terms = design(block)
            normal += terms.T @ terms
            moments += terms.T @ targets[block]
        root = inverse_root(normal, 0)
        weights, held_out = root.T @ (root @ moments), np.empty_like(targets)
        root = root.astype(float if rows is None else rows.dtype)  # Leverage needs no more digits than the kernel has.
        for block in blocks:
            terms = design(block)
            whitened = get_blas_funcs("trmm", [root])(1, root, terms.astype(root.dtype).T, lower=True, overwrite_b=True)
            leverage = np.einsum("ji,ji->i", whitened, whitened)
            held_out[block] = targets[block] - (targets[block] - terms @ weights) / (1 - leverage[:, None])
        return weights[:centres], weights[centres:], held_out


def targets_of(codes: np.ndarray, classes: int) -> np.ndarray:
    """One-hot labels whose rows sum to 0."""
    return np.equal.outer(codes, np.arange(classes)) - 1 / classes


def _similarity(rows: np.ndarray | None, kernel: Callable[..., np.ndarray] = matern) -> np.ndarray | float:
    return 0.0 if rows is None else kernel(rows, rows)


def _tuned(
    rows: np.ndarray | None, linear: np.ndarray, targets: np.ndarray, noises: Sequence[float], gains: Sequence[float]
) -> tuple[float, float]:
    """The gain and noise that minimise n log(yᵀA⁻¹y) + log |A|: the evidence, with the scale of A optimised out."""
    candidates = [(gain, noise * (1 + gain)) for gain in gains for noise in noises]
    if len(candidates) == 1:
        return candidates[0]
    some = spread_sample(len(targets), TUNING_ROWS)
    products, fixed = linear[some] @ linear[some].T, _similarity(None if rows is None else rows[some]) + OFFSET

    def surprise(candidate: tuple[float, float]) -> float:
        factor = cholesky(fixed + candidate[0] * products, candidate[1])
        whitened = solve_triangular(factor, single(targets[some]), lower=True, check_finite=False)
        return len(some) * np.log(np.square(whitened).sum() + 1e-30) + 2 * np.log(np.diag(factor)).sum()

    return min(candidates, key=surprise)
