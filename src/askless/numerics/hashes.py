"""Hashing rows of numbers."""

from __future__ import annotations

import numpy as np

from askless.numerics.rows import row_blocks

_BLOCK_CELLS = 2**15  # They stay in a core's cache.


def feature_hashes(features: np.ndarray) -> np.ndarray:
    """64 bits for each row. Integer arithmetic gives a row the same hash wherever it stands in a block."""
    factors = multipliers(features.shape[1])
    hashes = np.empty(len(features), np.uint64)
    for block in row_blocks(len(features), _BLOCK_CELLS // len(factors) + 1):
        bits = (features[block] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        bits ^= bits >> np.uint64(32)  # round numbers differ only in their high bits, which a product would lose
        hashes[block] = np.einsum("ij,j->i", bits, factors)
    return hashes


def multipliers(count: int) -> np.ndarray:
    """Odd numbers, so that a product loses no bit."""
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1
