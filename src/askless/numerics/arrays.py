"""The plain NumPy steps that models share: picking rows, centring, normalising and factoring."""

from __future__ import annotations

import numpy as np
from scipy.linalg import get_lapack_funcs

from askless.errors import AsklessError


def row_blocks(rows: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `rows` rows."""
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def spread_sample(rows: int, most: int) -> np.ndarray:
    """At most `most` positions, evenly spaced, so that early and late labels both count."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(int)


def stratified_folds(codes: np.ndarray, rng: np.random.Generator, count: int = 5) -> np.ndarray:
    """Each row's fold, with every class spread as evenly as it can be."""
    return np.argsort(np.lexsort((rng.random(len(codes)), codes))) % count


def check_squares(sums: np.ndarray) -> np.ndarray:
    """Sums of squares of the rows' values, unless they have overflowed."""
    if not np.isfinite(sums).all():
        raise AsklessError("Some values are too large to square, at about 1e150 or more. Rescale or drop them.")
    return sums


def centre_columns(X: np.ndarray, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X less its column means, those means, and 1 / standard deviation, which is 0 for a constant column."""
    centred = np.empty(X.shape, order="F") if out is None else out
    for block in row_blocks(len(X), 2**14 // max(X.shape[1], 1) + 64):  # Transposing is quick only within the cache.
        centred[block] = X[block]
    centred -= X[0]  # Exactly 0 in a constant column, which X - mean need not be.
    shift = np.ones(len(X)) @ centred / len(X)
    centred -= shift
    spread = np.sqrt(check_squares(np.vecdot(centred.T, centred.T)) / len(X))
    return centred, X[0] + shift, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)


def normalise(scores: np.ndarray) -> np.ndarray:
    """Turn log scores into probabilities along the first axis, in place.

    Classes come first because NumPy reduces a short last axis ten times more slowly.
    """
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores


def from_log_odds(log_odds: np.ndarray) -> np.ndarray:
    """n by 2, from the log odds of the second class: `normalise` for two classes, at half the cost."""
    first, second = probabilities = np.empty((2, len(log_odds)))
    np.exp(np.minimum(np.negative(log_odds, out=first), 700, out=first), out=first)
    np.reciprocal(np.add(first, 1, out=second), out=second)
    first *= second
    return probabilities.T


def cholesky(kernel: np.ndarray, noise: float) -> np.ndarray:
    """L, where L Lᵀ = kernel + noise · I. The kernel is overwritten."""
    kernel.flat[:: len(kernel) + 1] += noise
    factor, failed = get_lapack_funcs("potrf", [kernel])(kernel.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The kernel is not positive definite.")
    return factor


def inverse_root(kernel: np.ndarray, noise: float) -> np.ndarray:
    """The inverse of `cholesky`."""
    factor = cholesky(kernel, noise)
    return get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)[0]
