"""Ridge regression on one smooth curve for each column, in which the labels set how much each column may count."""

from __future__ import annotations

import numpy as np

from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import Views
from askless.numerics.distances import as_float32
from askless.numerics.kernel_ridge import TUNING_ROWS, KernelRidge
from askless.numerics.linalg import inverse_cholesky
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import spread_sample

# Chosen with benchmarks/paired.py, on the tables that it tunes on. Variances are relative to a noise of 1.
_SIGNAL_VARIANCE = 0.4  # The prior's, of the sum of the curves.
_INTERCEPT_VARIANCE = 1.0
_ITERATIONS = 3
# How many well-determined weights it takes to move a factor as far as its prior holds it.
_SHARED_STRENGTH = 4.0
_COLUMN_STRENGTH = 1.5
_FEATURE_STRENGTH = 2.0


class AdditiveMember(HeldOutStaysBehind):
    """For few or noisy labels, and a nearly linear boundary."""

    def __init__(self, training: TrainingViews) -> None:
        viewer = training.viewer
        self._scales = learn_deviations(
            training.views.curves, training.targets, viewer.curve_groups, viewer.is_bend, viewer.variances.curves
        )
        self._ridge = KernelRidge(None, self._design(training.views), training.targets, noises=[0.5], gains=[1])
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(None, self._design(views))

    def _design(self, views: Views) -> np.ndarray:
        design = np.empty((len(views.curves), len(self._scales) + 1), np.float32)
        np.multiply(views.curves, self._scales, out=design[:, :-1])
        design[:, -1] = _INTERCEPT_VARIANCE**0.5
        return design


def learn_deviations(
    rows: np.ndarray, targets: np.ndarray, groups: np.ndarray, is_bend: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """The prior standard deviation of each feature's weight, by MacKay's (1992) updates of the marginal likelihood.

    Its variance is the product of four factors: one shared by all, one for bends or for lines, one for the user's
    column, and its own. Each is pulled toward 1, so the levels of a category rise and fall together.
    """
    sample = spread_sample(len(rows), TUNING_ROWS)
    rows = rows[sample]
    targets = as_float32(targets[sample])
    features = np.arange(len(groups))
    tiers = [np.zeros_like(features), is_bend.astype(np.intp), groups, features]
    strengths = [_SHARED_STRENGTH, _SHARED_STRENGTH, _COLUMN_STRENGTH, _FEATURE_STRENGTH]
    factors = [np.ones(tier.max() + 1) for tier in tiers]
    prior_variances = np.full(len(features), _SIGNAL_VARIANCE / (variances.sum() + 1e-20))
    for _ in range(_ITERATIONS):
        squares, determined = _posterior(rows * as_float32(np.sqrt(prior_variances)), targets)
        for tier, strength, factor in zip(tiers, strengths, factors, strict=True):
            updated = (factor * np.bincount(tier, squares) + strength) / (np.bincount(tier, determined) + strength)
            change = (updated / factor)[tier]
            factor[:] = updated
            prior_variances *= change
            squares /= change
    return as_float32(np.sqrt(prior_variances))


def _posterior(rows: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For weights of prior variance 1: each feature's squared posterior means, and how many the rows determine.

    Both are summed over the K - 1 free outputs. The noise is that of a guess among K classes.
    """
    n_classes = targets.shape[1]
    whitening = inverse_cholesky(rows @ rows.T + np.float32(_INTERCEPT_VARIANCE), 1)
    whitened = whitening @ rows
    means = whitened.T @ (whitening @ targets)
    squares = np.square(means).sum(axis=1, dtype=float) * n_classes
    return squares, np.square(whitened).sum(axis=0, dtype=float) * (n_classes - 1)
