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
        self._columns = agrees.shape[1]
        self._likelihoods = likelihoods
        self._patterns = np.einsum("ij,j->i", agrees, 1 << np.arange(self._columns, dtype=np.int32))
        counts = np.bincount(self._patterns, minlength=2**self._columns)
        # log 0 would spoil the transform, so rows that make a θ impossible are counted apart.
        logs = _convolve(counts.astype(np.float64), np.log(np.where(likelihoods > 0, likelihoods, 1)))
        fewest_impossible = 0
        if likelihoods[-1] == 0:
            # Such a row has every bit opposite. If no θ is possible, take the limit as the noise goes to 0.
            impossible_rows = counts[::-1]
            fewest_impossible = impossible_rows.min()
            logs[impossible_rows > fewest_impossible] = -np.inf
        largest_log = logs.max()
        logs -= largest_log
        # Below this, exp and the products that follow fall into subnormal numbers, which are very slow.
        np.maximum(logs, -300, out=logs)
        self._weights = np.exp(logs, out=logs)
        total = self._weights.sum()
        self._weights /= total
        log_mean = float(largest_log + np.log(total) - self._columns * np.log(2))
        self.log_evidence = -np.inf if fewest_impossible else log_mean

    def mean_signs(self) -> np.ndarray:
        """The posterior mean of each θⱼ."""
        means = np.empty(self._columns)
        weights = self._weights
        for column in reversed(range(self._columns)):
            flipped, kept = weights.reshape(2, -1)
            means[column] = kept.sum() - flipped.sum()
            weights = flipped + kept
        return means

    def held_out(self) -> np.ndarray:
        """Each row's probability given the others: 1 / E[1 / P(y|x, θ)], which is one more convolution."""
        return 1 / _convolve(self._weights.copy(), 1 / self._likelihoods)[self._patterns]


def _convolve(values: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    """For each u, Σᵥ values[v] by_distance[bits in which u and v differ]. Overwrites `values`."""
    bits = len(by_distance) - 1
    values, spare = _transform(values, np.empty_like(values), bits)

    # The transform of a function of the number of set bits is another such function. It is spread over all 2^m
    # positions by counting their low and high bits apart, which copies whole rows and needs no index of that size.
    spectrum = _krawtchouk(bits) @ by_distance / 2**bits
    low_bits = bits // 2
    high_bits = bits - low_bits
    low_counts = np.bitwise_count(np.arange(2**low_bits))
    high_counts = np.bitwise_count(np.arange(2**high_bits))
    by_high_count = spectrum[np.arange(high_bits + 1)[:, None] + low_counts]
    np.take(by_high_count, high_counts, axis=0, out=spare.reshape(len(high_counts), -1), mode="clip")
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
