"""Evidence for models that have no closed form of p(y|X): how well they predict each label from the rows before it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from askless.numerics.compiled import compiled
from askless.numerics.threads import on_cores

ORDERS = 8


def mean_over_orders(log_product: Callable[[np.ndarray], float], rows: int, seed: int) -> float:
    """The log of the mean, over seeded orders of the rows, of Πₜ p(yₜ | xₜ, earlier rows)."""
    rng = np.random.default_rng(seed)
    return float(logsumexp(on_cores(log_product, [rng.permutation(rows) for _ in range(ORDERS)])) - np.log(ORDERS))


@compiled
def gaussian_log_product(
    points: np.ndarray, codes: np.ndarray, n_classes: int, a: float, b: float, own: bool, equal: bool
) -> float:
    """One pass that keeps each class's mean and scatter up to date; a and b are as in `GaussianClassifier`.

    A class not seen in t rows has no Gaussian yet, so it gets Laplace's 1 / (t + K), and the others share the rest.
    """
    size = points.shape[1]
    counts, means, scores = np.zeros(n_classes), np.zeros((n_classes, size)), np.zeros(n_classes)
    scatters, pooled = np.zeros((n_classes, size, size)), np.zeros((size, size))
    lower, offset = np.zeros((size, size)), np.zeros(size)
    total, unseen = 0.0, n_classes
    for t in range(len(points)):
        label = codes[t]
        if counts[label] == 0:
            total -= np.log(t + n_classes)
            unseen -= 1
        else:
            top, factored = -np.inf, False
            for k in range(n_classes):
                scores[k] = -np.inf
                if counts[k] == 0:
                    continue
                if own or not factored:
                    _factor(scatters[k], pooled, a / (t + b), b, lower)
                    factored = True
                weight = own * counts[k] + a
                scores[k] = (0.0 if equal else np.log(counts[k])) + size * np.log(weight) / 2
                for i in range(size):
                    rest = points[t, i] - means[k, i]
                    for j in range(i):
                        rest -= lower[i, j] * offset[j]
                    offset[i] = rest / lower[i, i]
                    scores[k] -= np.log(lower[i, i]) + weight * offset[i] ** 2 / 2
                top = max(top, scores[k])
            mass = 0.0
            for k in range(n_classes):
                mass += np.exp(scores[k] - top)
            total += scores[label] - top + np.log((1 - unseen / (t + n_classes)) / mass)

        counts[label] += 1
        for i in range(size):  # Welford's update, on the lower triangles.
            offset[i] = points[t, i] - means[label, i]
            means[label, i] += offset[i] / counts[label]
            step = offset[i] * (1 - 1 / counts[label])
            for j in range(i + 1):
                pooled[i, j] += step * offset[j]
                scatters[label, i, j] += own * step * offset[j]
    return total


@compiled
def _factor(scatter: np.ndarray, pooled: np.ndarray, w: float, b: float, lower: np.ndarray) -> None:
    """Cholesky's factor of scatter + w (pooled + bI). At these sizes a call to LAPACK costs more than the sums."""
    for i in range(len(lower)):
        for j in range(i + 1):
            rest = scatter[i, j] + w * pooled[i, j]
            for m in range(j):
                rest -= lower[i, m] * lower[j, m]
            lower[i, j] = np.sqrt(rest + w * b) if i == j else rest / lower[j, j]
