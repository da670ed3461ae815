"""A Gaussian process whose kernel includes the chance that two rows share a cluster of the pool."""

from __future__ import annotations

import numpy as np

from askless.models.auto.members.member import GAINS, NOISES, TrainingViews
from askless.models.auto.views import Views
from askless.numerics.distances import kernel_scale
from askless.numerics.kernel_ridge import KernelRidge
from askless.numerics.pickling import HeldOutStaysBehind


class ClusterMember(HeldOutStaysBehind):
    """For many weak columns, and for classes that are clusters of the pool."""

    def __init__(self, training: TrainingViews) -> None:
        views = training.views
        self._scale = kernel_scale(training.viewer.variances.standard)
        self._ridge = KernelRidge(views.standard * self._scale, views.clusters, training.targets, NOISES, GAINS)
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(views.standard * self._scale, views.clusters)
