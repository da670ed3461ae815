"""Ridge regression on one smooth curve for each column."""

from __future__ import annotations

import numpy as np

from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import Views
from askless.numerics.distances import kernel_scale
from askless.numerics.kernel_ridge import KernelRidge
from askless.numerics.pickling import HeldOutStaysBehind

_NOISES = (0.02, 0.08, 0.3, 1)  # Candidates for the marginal likelihood. Set by hand; no sweep is recorded.


class AdditiveMember(HeldOutStaysBehind):
    """For noisy labels and a nearly linear boundary."""

    def __init__(self, training: TrainingViews) -> None:
        self._scale = kernel_scale(training.viewer.variances.curves)
        self._ridge = KernelRidge(None, training.views.curves * self._scale, training.targets, _NOISES, gains=[1])
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(None, views.curves * self._scale)
