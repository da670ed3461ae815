"""The features and the fitted model, each kept until it is out of date."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.study.learning.fitted import Fitted, fit, works_on_more
from askless.study.learning.plugins import Plugins
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.features import Features, fixed_sample
from askless.study.pool.loader import PoolLoader
from askless.study.state.state import State
from askless.study.store.settings import CUSTOM

_NO_ROWS = np.empty(0, np.intp)


class FitCache:
    """Works from training sets and holds none of the store's locks meanwhile, so a label never waits for a fit."""

    def __init__(self, pools: PoolLoader, plugins: Plugins) -> None:
        self._pools = pools
        self._plugins = plugins
        self._encoding = threading.Lock()
        self._fitting = threading.Lock()
        self._unfitted: Any = None
        self._training: TrainingSet | None = None
        self._features: Features | None = None
        self._fitted: tuple[int, Fitted] | None = None
        self._tracker: tuple[Features, int, Any] | None = None

    def training_set(self, state: State) -> TrainingSet:
        if self._training is None or self._training.step != state.taught:
            self._training = TrainingSet.of(state)
        return self._training

    def features(self, training: TrainingSet, soon: np.ndarray = _NO_ROWS) -> Features:
        """`soon` are rows that will be asked for, besides the labelled ones."""
        pool, settings = self._pools.pool(training.origins, training.settings), training.settings
        if pool.on_disk:
            pool.prefetch(np.concatenate([fixed_sample(len(pool), settings.seed), training.rows, soon]))
        with self._encoding:
            features = self._features
            if features is None or len(features.pool) != len(pool) or features.columns != settings.used:
                self._features = features = Features(pool, settings, self._plugins.new_encoder(settings))
            return features

    def fitted(self, training: TrainingSet) -> Fitted:
        if not len(training.rows):
            raise AsklessError("There are no labels yet, so no row can be decided. Ask for some rows and tell theirs.")
        with self._fitting:
            if self._fitted is None or self._fitted[0] != training.step:
                features, model = self.features(training), None
                if len(training.seen) > 1:
                    model = self._plugins.new_model(training.settings, features.encoder.groups_)
                self._fitted = training.step, fit(model, training, features)
            return self._fitted[1]

    def lacks_labels(self, training: TrainingSet) -> bool:
        """Whether the user's own model, which has failed, would work with more labels."""
        if not training.settings.model.startswith(CUSTOM):
            return False
        features = self.features(training)
        return works_on_more(self._plugins.new_model(training.settings, features.encoder.groups_), training, features)

    def probabilities(self, training: TrainingSet, positions: np.ndarray) -> np.ndarray:
        """Those that decide the given rows of the pool."""
        features = self.features(training, positions)
        fitted, step = self.fitted(training), features.block_rows
        blocks = (features.at(positions[start : start + step]) for start in range(0, len(positions), step))
        return np.concatenate([np.empty((0, fitted.classes)), *map(fitted.probabilities, blocks)])

    def tracker(self, training: TrainingSet) -> Any:
        """What updates the whole pool's probabilities label by label, where the model offers that. Else None."""
        if self._unfitted is None:
            self._unfitted = self._plugins.new_model(training.settings, None)
        if not hasattr(self._unfitted, "track") or self._pools.pool(training.origins, training.settings).on_disk:
            return None
        features, classes = self.features(training), len(training.settings.classes)
        if features.kept and (self._tracker is None or self._tracker[:2] != (features, classes)):
            self._tracker = features, classes, self._unfitted.track(features.whole[0], classes)
        return self._tracker[2] if self._tracker and features.kept else None
