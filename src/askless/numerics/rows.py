"""Picking rows: in blocks, in samples and in folds."""

from __future__ import annotations

import math

import numpy as np


def row_blocks(rows: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `rows` rows."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def spread_sample(rows: int, most: int) -> np.ndarray:
    """At most `most` positions, evenly spaced, so that early and late labels both count."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


def strided_sample(rows: np.ndarray, most: int) -> np.ndarray:
    """Every k-th row, without a copy, for the least k that leaves at most `most`."""
    return rows[:: math.ceil(len(rows) / most)]


def stratified_folds(codes: np.ndarray, rng: np.random.Generator, count: int = 5) -> np.ndarray:
    """Each row's fold, with every class spread as evenly as it can be."""
    shuffled_within_class = np.lexsort((rng.random(len(codes)), codes))
    return np.argsort(shuffled_within_class) % count
