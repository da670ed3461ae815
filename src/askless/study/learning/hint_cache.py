"""The hints of every source on the pool, each kept until that source changes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial

from askless.hints import Hints
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.hint_columns import pool_hints
from askless.study.pool.loader import PoolLoader
from askless.study.state.hints import in_codes


class HintCache:
    def __init__(self, pools: PoolLoader) -> None:
        self._pools = pools
        self._lock = threading.Lock()
        self._kept: dict[object, Hints] = {}

    def hints(self, training: TrainingSet) -> list[Hints]:
        """The columns in the order that the user named them, and then the stored sources by name."""
        settings = training.settings
        classes = settings.classes
        readers: dict[object, Callable[[], Hints]] = {}
        for column in settings.hint_columns:
            pool = self._pools.pool(training.origins, settings)
            readers[column, pool, classes.spellings] = partial(pool_hints, column, pool, classes)
        for given in training.stored_hints:
            readers[given, classes.layout] = partial(in_codes, given, classes)
        with self._lock:
            self._kept = {key: self._kept[key] if key in self._kept else read() for key, read in readers.items()}
            return [hints for hints in self._kept.values() if len(hints)]
