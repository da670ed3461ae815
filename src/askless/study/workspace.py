"""The parts of an open study, which each step of the loop is handed."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakMethod

import pandas as pd

from askless.progress import Progress, silent
from askless.study.learning.fit_cache import FitCache
from askless.study.learning.plugins import Plugins
from askless.study.learning.training_set import TrainingSet
from askless.study.pool.loader import PoolLoader
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.store.store import Store

if TYPE_CHECKING:
    from distributed import Client


class Workspace:
    """The store, and the caches that go by its steps.

    Args:
        moved: Where the user says that a Parquet pool now is.

    Attributes:
        store: The study's file, and the state that follows from it.
        pools: The rows.
        fits: The features and the fitted model.
        plugins: The user's own model, strategy and encoder.
        client: The Dask client on which rows are decided, if there is one.
        asking: Held while questions are chosen, so that two threads do not both choose the same rows.
        consulting: Held through a `consult` of a study in memory, for the same reason.
    """

    def __init__(
        self,
        store: Store,
        plugins: Plugins,
        client: Client | None,
        progress: Progress | None,
        moved: Path | None = None,
    ) -> None:
        self.store = store
        self.plugins = plugins
        self.client = client
        self.progress = progress or silent
        self.asking = threading.Lock()
        self.consulting = threading.Lock()
        self._moved = moved
        self.pools = PoolLoader(store, self.progress, moved)
        self.fits = FitCache(self.pools, plugins)
        store.on_reset = WeakMethod(self._drop_caches)

    def current_settings(self) -> Settings:
        with self.store.reading() as state:
            return state.settings

    def current_training(self) -> TrainingSet:
        with self.store.reading() as state:
            return self.fits.training_set(state)

    def current_pool(self) -> Pool:
        with self.store.reading() as state:
            origins = dict(state.origins)
            settings = state.settings
        return self.pools.pool(origins, settings)

    def without_hints(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows as they are shown to whoever labels. A guess in sight would sway the answer, and spoil an audit."""
        names = self.current_settings().hint_names
        return rows.drop(columns=names, errors="ignore") if names else rows

    def _drop_caches(self) -> None:
        """Both go by the numbers of steps, which mean something else in another history."""
        if self.store.path:  # A study in memory has no other copy of its tables.
            self.pools = PoolLoader(self.store, self.progress, self._moved)
        self.fits = FitCache(self.pools, self.plugins)
