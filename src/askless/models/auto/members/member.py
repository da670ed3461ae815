"""The members of the default model. Each is good where another is weak, and gives held-out scores almost free."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from askless.models.auto.members.boosting import Boosting
from askless.models.auto.members.forest import Forest
from askless.models.auto.members.relevance import learn_relevance
from askless.models.auto.views import Viewer, Views
from askless.numerics.distances import unit_length
from askless.numerics.kernel_ridge import KernelRidge, targets_of

_NOISES = (0.02, 0.3)
_GAINS = (0.03, 0.3, 3)


class Lesson(NamedTuple):
    """What every member learns from."""

    views: Views
    codes: np.ndarray
    classes: int
    viewer: Viewer
    seed: int

    @property
    def targets(self) -> np.ndarray:
        return targets_of(self.codes, self.classes)


class Member(Protocol):
    """Scores are rows by classes, on any scale. `held_out` has those of the training rows, each as if unseen."""

    held_out: np.ndarray

    def __init__(self, lesson: Lesson) -> None: ...

    def scores(self, views: Views) -> np.ndarray: ...


class ForestMember:
    """For thresholds and rules that involve several columns."""

    def __init__(self, lesson: Lesson) -> None:
        features = lesson.views.tempered.shape[1]
        tries = max(2, int(min(features / 2, 4 * features**0.5)))
        self._forest = Forest(lesson.views.tempered, lesson.codes, lesson.classes, 64, tries, lesson.seed)
        self.held_out, self.importance = self._forest.held_out, self._forest.importance

    def scores(self, views: Views) -> np.ndarray:
        return self._forest.scores(views.tempered)


class BoostingMember:
    """For a few columns that matter among many, and whose effects add up."""

    def __init__(self, lesson: Lesson) -> None:
        tries = max(16, int(3 * lesson.views.tempered.shape[1] ** 0.5))
        self._boosting = Boosting(lesson.views.tempered, lesson.codes, lesson.classes, tries, lesson.seed)
        self.held_out = self._boosting.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._boosting.scores(views.tempered)


class RelevanceMember:
    """For a smooth boundary in the columns that matter. Its held-out scores are a little optimistic."""

    def __init__(self, lesson: Lesson) -> None:
        rows, viewer = lesson.views.tempered, lesson.viewer
        self._factors, noise = learn_relevance(rows, lesson.targets, viewer.groups, viewer.variances.tempered)
        self._ridge = KernelRidge(rows * self._factors, lesson.views.clusters, lesson.targets, [noise], _GAINS)
        self.held_out, self.importance = self._ridge.held_out, self._factors**2 / np.square(self._factors).sum()

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(views.tempered * self._factors, views.clusters)


class ClusterMember:
    """For many weak columns, and for classes that are clusters of the pool."""

    def __init__(self, lesson: Lesson) -> None:
        views, self._factor = lesson.views, unit_length(lesson.viewer.variances.standard)
        self._ridge = KernelRidge(views.standard * self._factor, views.clusters, lesson.targets, _NOISES, _GAINS)
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(views.standard * self._factor, views.clusters)


class GraphMember:
    """For classes that lie along curves and sheets, as images and signals do."""

    def __init__(self, lesson: Lesson) -> None:
        views, self._factor = lesson.views, unit_length(lesson.viewer.variances.local)
        self._ridge = KernelRidge(views.local * self._factor, views.graph, lesson.targets, _NOISES, _GAINS)
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(views.local * self._factor, views.graph)


class AdditiveMember:
    """For noisy labels and a nearly linear boundary: one smooth curve for each column."""

    def __init__(self, lesson: Lesson) -> None:
        self._factor = unit_length(lesson.viewer.variances.curves)
        self._ridge = KernelRidge(None, lesson.views.curves * self._factor, lesson.targets, (0.02, 0.08, 0.3, 1), [1])
        self.held_out = self._ridge.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._ridge.scores(None, views.curves * self._factor)
