"""What a member of the default model is given, and what it gives back."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from askless.models.auto.views import Viewer, Views
from askless.numerics.kernel_ridge import centred_one_hot

# The candidates from which the kernel members choose by marginal likelihood. Set by hand; no sweep is recorded.
NOISES = (0.02, 0.3)
GAINS = (0.03, 0.3, 3)


class TrainingViews(NamedTuple):
    """The labelled rows, as every member learns from them.

    Attributes:
        codes: Each row's class, from 0 to `n_classes` - 1.
        viewer: What made the views, and knows their variances in the pool.
    """

    views: Views
    codes: np.ndarray
    n_classes: int
    viewer: Viewer
    seed: int

    @property
    def targets(self) -> np.ndarray:
        """n by K, the labels as targets for regression."""
        return centred_one_hot(self.codes, self.n_classes)


class Member(Protocol):
    """A model that is fitted as it is made. It may also have an `importance`: a share for each feature.

    Attributes:
        held_out: n by K, the scores of the training rows, each as if it had not been seen.
    """

    held_out: np.ndarray

    def __init__(self, training: TrainingViews) -> None: ...

    def scores(self, views: Views) -> np.ndarray:
        """n by K, on any scale. A row's scores do not depend on the rows that come with it."""
        ...
