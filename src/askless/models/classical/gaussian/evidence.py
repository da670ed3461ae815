"""The Gaussians' probability of each label given the rows before it, in one pass."""

from __future__ import annotations

import numpy as np

from askless.numerics.compiled import compiled


@compiled
def log_product(
    points: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    pooled_weight: float,
    target_weight: float,
    per_class: bool,
    equal_priors: bool,
) -> float:
    """Σₜ log p(yₜ | xₜ, earlier rows), keeping each class's mean and scatter up to date.

    After t rows, a class to which the Gaussians give the probability q gets (tq + 1) / (t + K). That is Laplace's rule
    of succession, by which t rows rule nothing out. Without it, the evidence would hang on a few outliers, such as
    the first row of a rare category, on which Gaussians give odds of e¹⁰⁰⁰ to 1. A class not yet seen has q = 0.

    Args:
        pooled_weight: a, as in `GaussianClassifier`.
        target_weight: b, likewise.
        per_class: Whether each class has its own covariance.
    """
    size = points.shape[1]
    counts = np.zeros(n_classes)
    means = np.zeros((n_classes, size))
    scatters = np.zeros((n_classes, size, size))
    pooled_scatter = np.zeros((size, size))
    # Work space.
    scores = np.zeros(n_classes)
    lower = np.zeros((size, size))
    offset = np.zeros(size)
    total = 0.0
    for t in range(len(points)):
        code = codes[t]
        probability = 0.0
        if counts[code]:
            factored = False
            for k in range(n_classes):
                scores[k] = -np.inf
                if counts[k] == 0:
                    continue
                if per_class or not factored:
                    _cholesky(scatters[k], pooled_scatter, pooled_weight / (t + target_weight), target_weight, lower)
                    factored = True
                weight = per_class * counts[k] + pooled_weight
                log_prior = 0.0 if equal_priors else np.log(counts[k])
                scores[k] = log_prior + size * np.log(weight) / 2
                for i in range(size):  # Forward substitution, which whitens the offset from the mean.
                    rest = points[t, i] - means[k, i]
                    for j in range(i):
                        rest -= lower[i, j] * offset[j]
                    offset[i] = rest / lower[i, i]
                    scores[k] -= np.log(lower[i, i]) + weight * offset[i] ** 2 / 2
            odds_against = 0.0
            for k in range(n_classes):
                odds_against += np.exp(scores[k] - scores[code])
            probability = 1 / odds_against
        total += np.log((t * probability + 1) / (t + n_classes))

        counts[code] += 1
        for i in range(size):  # Welford's update, on the lower triangles.
            offset[i] = points[t, i] - means[code, i]
            means[code, i] += offset[i] / counts[code]
            new_offset = offset[i] * (1 - 1 / counts[code])
            for j in range(i + 1):
                pooled_scatter[i, j] += new_offset * offset[j]
                scatters[code, i, j] += per_class * new_offset * offset[j]
    return total


@compiled
def _cholesky(scatter: np.ndarray, pooled: np.ndarray, share: float, ridge: float, lower: np.ndarray) -> None:
    """Fill `lower` with the factor of scatter + share (pooled + ridge I). At these sizes LAPACK's call costs more."""
    for i in range(len(lower)):
        for j in range(i + 1):
            rest = scatter[i, j] + share * pooled[i, j]
            for m in range(j):
                rest -= lower[i, m] * lower[j, m]
            lower[i, j] = np.sqrt(rest + share * ridge) if i == j else rest / lower[j, j]
