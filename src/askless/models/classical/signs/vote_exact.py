"""The vote's posterior over all 2^m choices of signs, in O(m 2^m + nm).

Write θ, and each row's y·x, as m bits. The bits in which they differ are that row's wrong votes, and their number fixes
P(y|x, θ). Summed over rows, the logs are thus an XOR convolution: a product, after the Walsh-Hadamard transform.
"""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.linalg import hadamard

# Each array over θ takes 128 MiB at this size.
MOST_COLUMNS = 24


class Posterior:
    """The posterior of θ, where bit j of a position is set if θⱼ = +1.

    Args:
        agrees: n by m, whether x = y.
        likelihoods: P(y|x, θ) at each Hamming distance, 0 to m. Only the last may be 0.
    """

    def __init__(self, agrees: np.ndarray, likelihoods: np.ndarray) -> None:
        self.columns, self.likelihoods = agrees.shape[1], likelihoods
        self.patterns = np.einsum("ij,j->i", agrees, 1 << np.arange(self.columns, dtype=np.int32))
        counts = np.bincount(self.patterns, minlength=2**self.columns)
        # log 0 would spoil the transform, so rows that make a θ impossible are counted apart.
        logs = _convolve(counts.astype(np.float64), np.log(np.where(likelihoods > 0, likelihoods, 1)))
        fewest = 0
        if likelihoods[-1] == 0:
            # Such a row has every bit opposite. If no θ is possible, take the limit as the noise goes to 0.
            fewest = counts.min()
            logs[counts[::-1] > fewest] = -np.inf
        top = logs.max()
        logs -= top
        # Below this, exp and the products that follow fall into subnormal numbers, which are very slow.
        self.weights = np.exp(np.maximum(logs, -300, out=logs), out=logs)
        total = self.weights.sum()
        self.weights /= total
        self.log_evidence = -np.inf if fewest else float(top + np.log(total) - self.columns * np.log(2))

    def mean_signs(self) -> np.ndarray:
        """The posterior mean of each θⱼ."""
        means, weights = np.empty(self.columns), self.weights
        for column in reversed(range(self.columns)):
            halves = weights.reshape(2, -1)
            means[column], weights = halves[1].sum() - halves[0].sum(), halves[0] + halves[1]
        return means

    def held_out(self) -> np.ndarray:
        """Each row's probability given the others: 1 / E[1 / P(y|x, θ)], which is one more convolution."""
        return 1 / _convolve(self.weights.copy(), 1 / self.likelihoods)[self.patterns]


def _convolve(values: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    """For each u, Σᵥ values[v] by_distance[bits in which u and v differ]. Overwrites `values`."""
    bits = len(by_distance) - 1
    # The transform of a function of the number of bits is another such function.
    spectrum = _krawtchouk(bits) @ by_distance / 2**bits
    low, high = (np.bitwise_count(np.arange(2**part)) for part in (bits // 2, bits - bits // 2))
    values, spare = _transform(values, np.empty_like(values), bits)
    np.take(
        spectrum[np.arange(high[-1] + 1)[:, None] + low], high, axis=0, out=spare.reshape(len(high), -1), mode="clip"
    )
    values *= spare
    return _transform(values, spare, bits)[0]


def _transform(values: np.ndarray, spare: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The Walsh-Hadamard transform, and the other buffer. Each matrix product does 4 bits and moves them to the end."""
    for done in range(0, bits, 4):
        size = 2 ** min(4, bits - done)
        np.matmul(values.reshape(size, -1).T, _hadamard(size), out=spare.reshape(-1, size))
        values, spare = spare, values
    return values, spare


@cache
def _hadamard(size: int) -> np.ndarray:
    return hadamard(size, dtype=np.float64)


@cache
def _krawtchouk(bits: int) -> np.ndarray:
    """At [w, h], the sum of (-1)^(u·v) over the v with h bits, for a u with w: a coefficient of (1 - z)ʷ(1 + z)ᵐ⁻ʷ."""
    return np.array([np.atleast_1d(np.poly([1] * w + [-1] * (bits - w))) for w in range(bits + 1)])
