"""How much each feature matters, learned by climbing a Gaussian process's marginal likelihood."""

from __future__ import annotations

import numpy as np

from askless.numerics.arrays import inverse_root, spread_sample
from askless.numerics.distances import single, squared_distances, unit_length
from askless.numerics.kernel_ridge import OFFSET, TUNING_ROWS

_STEPS = 8
_COLUMN_PRIOR, _FEATURE_PRIOR, _SHARED_PRIOR = 1.0, 0.25, 2.0  # variances of the logarithms
_NOISE = 0.1


def learn_relevance(
    rows: np.ndarray, targets: np.ndarray, groups: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, float]:
    """A factor for each feature, and the noise, for the Matérn kernel of `KernelRidge`.

    A feature's log weight is the sum of three terms: one shared by all, one for the user's column that it came from,
    and its own. Each has a normal prior, so with few labels the weights stay near equal, and the levels of a category
    rise and fall together. A few steps of resilient propagation (Riedmiller and Braun, 1993) need no line search.
    """
    some = spread_sample(len(rows), TUNING_ROWS)
    rows, targets = rows[some] * unit_length(variances), single(targets[some])
    columns = groups.max() + 1
    prior = np.repeat([_COLUMN_PRIOR, _FEATURE_PRIOR, _SHARED_PRIOR], [columns, len(groups), 2])
    logs, signs, steps = np.zeros(len(prior)), np.zeros(len(prior)), 0.7 * np.sqrt(prior).clip(max=1)

    def current() -> tuple[np.ndarray, float]:
        return single(np.exp((logs[groups] + logs[columns:-2] + logs[-2]) / 2)), _NOISE * np.exp(logs[-1]) + 3e-3

    for _ in range(_STEPS):
        factors, noise = current()
        by_feature, by_noise = evidence_slopes(rows * factors, targets, noise)
        slopes = np.concatenate([np.bincount(groups, by_feature), by_feature, [by_feature.sum(), by_noise]])
        before, signs = signs, np.sign(slopes - logs / prior)
        steps *= np.select([signs * before > 0, signs * before < 0], [1.1, 0.5], 1)
        logs += signs * steps
    factors, noise = current()
    return factors * unit_length(variances), noise


def evidence_slopes(rows: np.ndarray, targets: np.ndarray, noise: float) -> tuple[np.ndarray, float]:
    """The log evidence's slope in the log of each feature's squared scale, and in the log of the noise.

    With K - 1 free outputs and A the noisy kernel, the evidence is -(K - 1)/2 · (n log tr(YᵀA⁻¹Y) + log |A|).
    """
    distances = np.sqrt(squared_distances(rows, rows))
    decay = np.exp(-distances.clip(max=20))
    root = inverse_root((1 + distances) * decay + OFFSET, noise)
    inverse = root.T @ root
    dual = inverse @ targets
    pull = dual @ (dual.T * (len(rows) / (np.vdot(dual, targets) + 1e-30))) - inverse
    by_noise = noise * np.trace(pull)
    pull *= decay
    by_feature = (pull @ rows * rows).sum(axis=0) - pull.sum(axis=1) @ rows**2
    return (targets.shape[1] - 1) / 2 * by_feature, (targets.shape[1] - 1) / 2 * by_noise
