"""Getting a study's tables back: out of its file, or from where a large Parquet pool lies."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from askless.errors import AsklessError
from askless.progress import Progress
from askless.study.pool.parts import Part
from askless.study.pool.pool import Pool
from askless.study.store.records import Origin
from askless.study.store.settings import Settings
from askless.study.store.store import Store
from askless.tables import Table
from askless.tables.files.parquet import ParquetPool, changed


class PoolLoader:
    """Reads each table once, when it is first needed. `moved` is where the user says that a Parquet pool now is."""

    def __init__(self, store: Store, progress: Progress, moved: Path | None = None) -> None:
        self._store = store
        self.progress = progress
        self._moved = moved
        self._parts: dict[int, Part] = {}
        self._latest: tuple[list[int], Pool] | None = None

    def pool(self, origins: Mapping[int, Origin], settings: Settings) -> Pool:
        """The tables that these steps added, as one."""
        latest = self._latest
        if latest is None or latest[0] != list(origins):
            parts = [self._part(step, origin) for step, origin in origins.items()]
            latest = list(origins), Pool(parts, settings)
            self._latest = latest
        return latest[1]

    def remember(self, steps: list[int], pool: Pool) -> None:
        """Keep a pool that has just been taken in, with the step that added each part, to spare reading it back."""
        self._parts.update(zip(steps, pool.parts, strict=True))
        self._latest = steps, pool

    def places(self, origin: Origin) -> list[Path]:
        """Where a table's file may be. A Parquet pool may also be where the user says, or beside the study."""
        if origin.path is None:
            return []
        path = Path(origin.path)
        if origin.fingerprint is None:
            return [path, *map(Path, origin.more_paths)]
        beside = self._store.path and self._store.path.resolve().with_name(path.name)
        return [place for place in dict.fromkeys([self._moved, path, beside]) if place]

    def _part(self, step: int, origin: Origin) -> Part:
        if step not in self._parts:
            table = self._stored_table(step) if origin.fingerprint is None else self._parquet_pool(origin)
            self._parts[step] = Part(table, origin.first_id)
        return self._parts[step]

    def _stored_table(self, step: int) -> Table:
        table = self._store.table(step)
        if self._store.path:
            table.files.follow(self._store.path.resolve().parent)
        return table

    def _parquet_pool(self, origin: Origin) -> ParquetPool:
        present = [place for place in self.places(origin) if place.exists()]
        for place in present:
            pool = ParquetPool(place, origin.reading, self.progress)
            if pool.fingerprint == origin.fingerprint:
                return pool
        if present:
            raise changed(present[0])
        raise AsklessError(
            f"This study's rows are in {origin.path}, which is missing. Put it back, or beside the study."
        )
