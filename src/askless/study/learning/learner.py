"""The costly things that follow from the store: pool, features and fitted model, each kept until it is out of date."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.errors import AsklessError
from askless.progress import Progress, silent
from askless.querying import Strategy
from askless.study.learning.fitted import Fitted, fit, works_on_more
from askless.study.learning.plugins import Plugins
from askless.study.learning.training_set import Lesson
from askless.study.pool.features import Features, fixed_sample
from askless.study.pool.pool import Part, Pool
from askless.study.state.state import State
from askless.study.store.records import Origin
from askless.study.store.settings import CUSTOM, Settings
from askless.study.store.store import Store
from askless.tables.files.parquet import ParquetPool, changed

if TYPE_CHECKING:
    from distributed import Client

_NO_ROWS = np.empty(0, np.intp)


class Learner:
    """Works from lessons and holds none of the store's locks meanwhile, so a label never waits for a fit.

    Attributes:
        parts: The tables read so far, by the step that added them.
        choosing: Held while questions are chosen.
    """

    def __init__(
        self,
        store: Store,
        plugins: Plugins,
        client: Client | None,
        progress: Progress | None,
        *,
        pool: Pool | None = None,
        moved: Path | None = None,
    ) -> None:
        self.store, self.plugins, self.client = store, plugins, client
        self.progress: Progress = progress or silent
        self.parts: dict[int, Part] = {1: pool.parts[0]} if pool else {}
        self.choosing = threading.Lock()
        self._moved = moved
        self._encoding, self._fitting = threading.Lock(), threading.Lock()
        self._strategy: Strategy | None = None
        self._unfitted: Any = None
        self._lesson: Lesson | None = None
        self._pool = pool
        self._features: Features | None = None
        self._fitted: tuple[int, Fitted] | None = None
        self._tracker: tuple[Features, int, Any] | None = None

    def lesson(self, state: State) -> Lesson:
        if self._lesson is None or self._lesson.step != state.taught:
            self._lesson = Lesson.of(state)
        return self._lesson

    def pool(self, origins: Mapping[int, Origin], settings: Settings) -> Pool:
        pool = self._pool
        if pool is None or len(pool.parts) != len(origins):
            self._pool = pool = Pool([self._part(step, origin) for step, origin in origins.items()], settings)
        return pool

    def features(self, lesson: Lesson, soon: np.ndarray = _NO_ROWS) -> Features:
        """`soon` are rows that will be asked for, besides the labelled ones."""
        pool, settings = self.pool(lesson.origins, lesson.settings), lesson.settings
        if pool.on_disk:
            pool.prefetch(np.concatenate([fixed_sample(len(pool), settings.seed), lesson.rows, soon]))
        with self._encoding:
            features = self._features
            if features is None or len(features.pool) != len(pool) or features.columns != settings.used:
                self._features = features = Features(pool, settings, self.plugins.new_encoder(settings))
            return features

    def fitted(self, lesson: Lesson) -> Fitted:
        if not len(lesson.rows):
            raise AsklessError("There are no labels yet, so no row can be decided. Ask for some rows and tell theirs.")
        with self._fitting:
            if self._fitted is None or self._fitted[0] != lesson.step:
                features, model = self.features(lesson), None
                if len(lesson.seen) > 1:
                    model = self.plugins.new_model(lesson.settings, features.encoder.groups_)
                self._fitted = lesson.step, fit(model, lesson, features)
            return self._fitted[1]

    def lacks_labels(self, lesson: Lesson) -> bool:
        """Whether the user's own model, which has failed, would work with more labels."""
        if not lesson.settings.model.startswith(CUSTOM):
            return False
        features = self.features(lesson)
        return works_on_more(self.plugins.new_model(lesson.settings, features.encoder.groups_), lesson, features)

    def probabilities(self, lesson: Lesson, positions: np.ndarray) -> np.ndarray:
        """Those that decide the given rows of the pool."""
        features = self.features(lesson, positions)
        fitted, step = self.fitted(lesson), features.block_rows
        blocks = (features.at(positions[start : start + step]) for start in range(0, len(positions), step))
        return np.concatenate([np.empty((0, fitted.classes)), *map(fitted.probabilities, blocks)])

    def strategy(self, settings: Settings) -> Strategy:
        if self._strategy is None:
            self._strategy = self.plugins.new_strategy(settings)
        return self._strategy

    def tracker(self, lesson: Lesson) -> Any:
        """What updates the whole pool's probabilities label by label, where the model offers that. Else None."""
        if self._unfitted is None:
            self._unfitted = self.plugins.new_model(lesson.settings, None)
        if not hasattr(self._unfitted, "track") or self.pool(lesson.origins, lesson.settings).on_disk:
            return None
        features, classes = self.features(lesson), len(lesson.settings.classes)
        if features.kept and (self._tracker is None or self._tracker[:2] != (features, classes)):
            self._tracker = features, classes, self._unfitted.track(features.whole[0], classes)
        return self._tracker[2] if self._tracker and features.kept else None

    def places(self, origin: Origin) -> list[Path]:
        """Where a table's file may be. A Parquet pool may also be where the user says, or beside the study."""
        if origin.path is None or origin.fingerprint is None:
            return [Path(origin.path)] if origin.path else []
        beside = self.store.path and self.store.path.resolve().with_name(Path(origin.path).name)
        return [place for place in dict.fromkeys([self._moved, Path(origin.path), beside]) if place]

    def _part(self, step: int, origin: Origin) -> Part:
        if step not in self.parts:
            source = self.store.table(step) if origin.fingerprint is None else self._referred(origin)
            self.parts[step] = Part(source, origin.first_id)
        return self.parts[step]

    def _referred(self, origin: Origin) -> ParquetPool:
        present = [place for place in self.places(origin) if place.exists()]
        for place in present:
            if (pool := ParquetPool(place, origin.reading, self.progress)).fingerprint == origin.fingerprint:
                return pool
        if present:
            raise changed(present[0])
        raise AsklessError(
            f"This study's rows are in {origin.path}, which is missing. Put it back, or beside the study."
        )
