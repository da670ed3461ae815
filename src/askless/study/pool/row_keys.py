"""The value keys of a pool's rows, read when they are first needed. They take no encoder and no model."""

from __future__ import annotations

import threading
from functools import cached_property

import numpy as np

from askless.features import Column
from askless.study.pool.copies import Likeness, value_keys
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings

_READ_WHOLE = 20_000  # rows. A bound on the time, set by hand.


class RowKeys:
    """`sample` is a uniform sample of the pool's positions, from which its likeness is judged.

    Attributes:
        columns: The used ones.
        compared: The same, as they are read to find copies.
    """

    def __init__(self, pool: Pool, settings: Settings, sample: np.ndarray) -> None:
        self.pool = pool
        self.columns = settings.used
        if settings.keeps_cells:
            # The user's encoder may take cells that askless could not read as their kind, so they are compared as text.
            self.compared = [Column(column.name, "category") for column in self.columns]
            self._parts = [part.as_typed() for part in pool.parts]
        else:
            self.compared = self.columns
            self._parts = pool.settled(self.columns)
        self.sample = np.sort(sample)
        # The system gives zeros their memory only once they are written, so a large pool pays for the rows read.
        self._keys = np.zeros(len(pool), np.uint64)
        self._is_read = np.zeros(len(pool), bool)
        self._lock = threading.Lock()

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The same for rows with the same values."""
        with self._lock:
            missing = positions[~self._is_read[positions]]
            if len(missing):
                # Each read has a fixed cost. So a small pool is read at once, and a larger one at its second round.
                is_small = len(self.sample) == len(self.pool)
                if is_small or (len(self.pool) <= _READ_WHOLE and not self.pool.on_disk and self._is_read.any()):
                    missing = np.flatnonzero(~self._is_read)
                self._keys[missing] = self.pool.gather(missing, self._read_keys)
                self._is_read[missing] = True
        return self._keys[positions]

    @cached_property
    def likeness(self) -> Likeness:
        """How likely two equal rows of this pool are to be copies, going by the cells alone."""
        values = self.pool.values(self.sample, self.columns)
        return Likeness.of(values, [column.is_multidimensional for column in self.columns])

    def _read_keys(self, part_number: int, rows: np.ndarray) -> np.ndarray:
        return value_keys(self._parts[part_number].table.take(rows), self.compared)
