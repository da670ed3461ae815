"""A Gaussian process whose kernel includes two rows' closeness in the pool's graph of nearest neighbours."""

from __future__ import annotations

import numpy as np

from askless.models.auto.members.member import GAINS, NOISES, TrainingViews
from askless.models.auto.views import Views
from askless.numerics.kernel_ridge import KernelRidge
from askless.numerics.pickling import HeldOutStaysBehind


class GraphMember(HeldOutStaysBehind):
    """For classes that lie along curves and sheets, as images and signals do."""

    def __init__(self, training: TrainingViews) -> None:
        self._graph = training.viewer.graph
        self._ridge = KernelRidge(*self._graph.place(training.views.standard), training.targets, NOISES, GAINS)
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(*self._graph.place(views.standard))
