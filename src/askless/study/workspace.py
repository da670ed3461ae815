"""The parts of an open study, which each step of the loop is handed."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from askless.progress import Progress, silent
from askless.study.learning.fit_cache import FitCache
from askless.study.learning.plugins import Plugins
from askless.study.pool.loader import PoolLoader
from askless.study.store.store import Store

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True, eq=False)
class Workspace:
    """It only holds the parts: each does its own job.

    Attributes:
        store: The study's file, and the state that follows from it.
        pools: The rows.
        fits: The features and the fitted model.
        plugins: The user's own model, strategy and encoder.
        client: The Dask client on which rows are decided, if there is one.
        asking: Held while questions are chosen, so that two threads do not both choose the same rows.
    """

    store: Store
    pools: PoolLoader
    fits: FitCache
    plugins: Plugins
    client: Client | None
    progress: Progress
    asking: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(
        cls, store: Store, plugins: Plugins, client: Client | None, progress: Progress | None, moved: Path | None = None
    ) -> Workspace:
        progress = progress or silent
        pools = PoolLoader(store, progress, moved)
        return cls(store, pools, FitCache(pools, plugins), plugins, client, progress)
