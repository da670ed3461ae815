"""A Gaussian process with automatic relevance determination: the marginal likelihood sets each feature's scale."""

from __future__ import annotations

import numpy as np

from askless.models.auto.members.member import GAINS, TrainingViews
from askless.models.auto.views import Views
from askless.numerics.distances import MATERN_RANGE, as_float32, kernel_scale
from askless.numerics.kernel_ridge import INTERCEPT_VARIANCE, TUNING_ROWS, KernelRidge
from askless.numerics.linalg import inverse_cholesky
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import spread_sample
from askless.numerics.rprop import Rprop
from askless.numerics.tiles import Tiles

# Chosen with benchmarks/paired.py, on the tables that it tunes on.
_ITERATIONS = 7
_COLUMN_VARIANCE = 2.0  # The prior variances of the logarithms.
_FEATURE_VARIANCE = 0.1
_SHARED_VARIANCE = 2.0
_PRIOR_NOISE = 0.4
_PRIOR_SCALE = 0.55  # Against the usual kernel: a smoother function, until the labels say otherwise.
_LEAST_NOISE = 3e-3


class RelevanceMember(HeldOutStaysBehind):
    """For a smooth boundary in the columns that matter. Its held-out scores are a little optimistic."""

    def __init__(self, training: TrainingViews) -> None:
        rows = training.views.tempered
        viewer = training.viewer
        self._scales, noise = learn_scales(rows, training.targets, viewer.tempered_groups, viewer.variances.tempered)
        self._ridge = KernelRidge(rows * self._scales, training.views.clusters, training.targets, [noise], GAINS)
        self.held_out = self._ridge.held_out
        self.importance = self._scales**2 / np.square(self._scales).sum()

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(views.tempered * self._scales, views.clusters)


def learn_scales(
    rows: np.ndarray, targets: np.ndarray, feature_groups: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, float]:
    """A scale for each feature, and the noise, for the Matérn kernel of `KernelRidge`.

    The log of a feature's squared scale is the sum of three terms: one for the user's column that it came from, its
    own, and one shared by all. Each has a normal prior, so with few labels the scales stay near equal, and the levels
    of a category rise and fall together.
    """
    sample = spread_sample(len(rows), TUNING_ROWS)
    prior_scale = _PRIOR_SCALE * kernel_scale(variances)
    rows = rows[sample] * prior_scale
    targets = as_float32(targets[sample])
    # The parameters are the columns' terms, the features' terms, the shared term and the log of the noise.
    n_columns = feature_groups.max() + 1
    sizes = [n_columns, len(feature_groups), 2]
    prior_variances = np.repeat([_COLUMN_VARIANCE, _FEATURE_VARIANCE, _SHARED_VARIANCE], sizes)

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, float]:
        log_squared_scales = parameters[feature_groups] + parameters[n_columns:-2] + parameters[-2]
        noise = _PRIOR_NOISE * np.exp(parameters[-1]) + _LEAST_NOISE
        return as_float32(np.exp(log_squared_scales / 2)), noise

    search = Rprop(np.zeros(len(prior_variances)), prior_variances)
    for _ in range(_ITERATIONS):
        scales, noise = unpack(search.parameters)
        by_feature, by_noise = evidence_gradient(rows * scales, targets, noise)
        by_column = np.bincount(feature_groups, by_feature)
        gradient = np.concatenate([by_column, by_feature, [by_feature.sum(), by_noise]])
        search.step(gradient - search.parameters / prior_variances)
    scales, noise = unpack(search.parameters)
    return scales * prior_scale, noise


def evidence_gradient(rows: np.ndarray, targets: np.ndarray, noise: float) -> tuple[np.ndarray, float]:
    """The log evidence's gradient in the log of each feature's squared scale, and in the log of the noise.

    With K - 1 free outputs and A the noisy kernel, the log evidence is -(K - 1)/2 · (n log tr(YᵀA⁻¹Y) + log |A|).
    """
    distances = np.sqrt(Tiles(rows).squared_distances(rows))
    decay = np.exp(-distances.clip(max=MATERN_RANGE))
    whitening = inverse_cholesky((1 + distances) * decay + INTERCEPT_VARIANCE, noise)
    inverse = whitening.T @ whitening
    dual = inverse @ targets
    precision = len(rows) / (np.vdot(dual, targets) + 1e-30)
    by_entry = dual @ (dual.T * precision) - inverse  # The gradient in each entry of A, but for the factor below.
    by_noise = noise * np.trace(by_entry)
    by_entry *= decay  # The kernel's derivative in the squared distance is -decay / 2.
    by_feature = (by_entry @ rows * rows).sum(axis=0) - by_entry.sum(axis=1) @ rows**2
    factor = (targets.shape[1] - 1) / 2
    return factor * by_feature, factor * by_noise
