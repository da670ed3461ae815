"""The pool as numbers. Rows are encoded when they are first needed, so a round costs the same on any pool."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from askless.features import TableEncoder
from askless.study.pool.encoders import AsTheyAre, UsersOwn
from askless.study.pool.pool import Pool
from askless.study.seeds import Purpose, generator
from askless.study.store.settings import Settings
from askless.tables import Table

SAMPLE_ROWS = 20_000  # what the encoder learns from
UNLABELLED_ROWS = 3_000  # what the model sees of the pool
BLOCK_CELLS = 2**22  # features worked on at once
_KEPT_CELLS = 2**25  # a pool with no more features than this keeps those that have been computed


class Copies(NamedTuple):
    """Rows with the same features form a group. `firsts` has each group's first row, and `groups` each row's group."""

    firsts: np.ndarray
    groups: np.ndarray

    @classmethod
    def among(cls, hashes: np.ndarray) -> Copies:
        _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
        is_first = np.zeros(len(hashes), bool)
        is_first[firsts] = True
        # Numbered in the order of the rows, so that nothing depends on the values of the hashes.
        return cls(np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[firsts][groups])


def fixed_sample(rows: int, seed: int) -> np.ndarray:
    """Positions in random order, so that every prefix is a uniform sample too."""
    return generator(seed, Purpose.SAMPLE).choice(rows, min(rows, SAMPLE_ROWS), replace=False)


class Features:
    """An encoder fitted on the pool, and the features that it gives. `custom` is the user's own encoder, or None."""

    def __init__(self, pool: Pool, settings: Settings, custom: Any) -> None:
        self.pool, self.columns = pool, settings.used
        self.sample = fixed_sample(len(pool), settings.seed)
        self.parts = [part.as_typed() for part in pool.parts] if custom is not None else pool.settled(self.columns)
        self.encoder: Any
        if custom is not None:
            self.encoder = UsersOwn.fit(custom, pool.typed(np.sort(self.sample)), self.columns)
        elif settings.encoder == "none":
            self.encoder = AsTheyAre(self.columns)
        else:
            whole = self._whole_table() if len(pool) <= SAMPLE_ROWS else None
            rows = pool.values(np.sort(self.sample), self.columns) if whole is None else whole
            self.encoder = TableEncoder(self.columns, settings.seed).fit(rows)
        self.width = self._encode(self.sample[:1]).shape[1] if custom is not None else len(self.encoder.origins_)
        self.block_rows = _block_rows(self.width)
        self.kept = len(pool) * self.width <= _KEPT_CELLS
        self._features = np.empty((len(pool) * self.kept, self.width))
        self._hashes = np.empty(len(self._features), np.uint64)
        self._known = np.zeros(len(self._features), bool)
        self._lock = threading.Lock()

    def at(self, positions: np.ndarray) -> np.ndarray:
        return self._features.take(self._filled(positions), axis=0) if self.kept else self._encode(positions)

    def with_copies(self, positions: np.ndarray) -> tuple[np.ndarray, Copies]:
        """The features of some rows, and which of those rows are copies of each other."""
        features = self.at(positions)
        return features, Copies.among(self._hashes[positions] if self.kept else _hashes(features))

    @cached_property
    def whole(self) -> tuple[np.ndarray, Copies]:
        """The same for all rows."""
        if not self.kept:
            return self.with_copies(np.arange(len(self.pool)))
        self._filled(np.arange(len(self.pool)))
        features = self._features.view()
        features.flags.writeable = False
        return features, Copies.among(self._hashes)

    @cached_property
    def distinct(self) -> np.ndarray:
        """The first of each set of copies in the pool. This takes a pass over all rows."""
        blocks = (table for part in self.parts for table in part.blocks())
        hashes = [_hashes(features) for table in blocks for features in encode_blocks(self.encoder, table, self.width)]
        return np.sort(np.unique(np.concatenate(hashes), return_index=True)[1])

    @cached_property
    def unlabelled(self) -> np.ndarray:
        """The same uniform sample in every round."""
        return self.at(self.sample[:UNLABELLED_ROWS])

    def _filled(self, positions: np.ndarray) -> np.ndarray:
        with self._lock:
            if not (known := self._known[positions]).all():
                # A small pool is encoded at once, because each call to the encoder has a fixed cost.
                small = len(self.pool) <= UNLABELLED_ROWS
                missing = np.arange(len(self.pool)) if small else positions[~known]
                for start in range(0, len(missing), self.block_rows):
                    rows = missing[start : start + self.block_rows]
                    self._features[rows] = features = self._encode(rows)
                    self._hashes[rows], self._known[rows] = _hashes(features), True
        return positions

    def _encode(self, positions: np.ndarray) -> np.ndarray:
        sources = [part.source for part in self.parts]
        return self.pool.gather(positions, lambda number, rows: self.encoder.transform(sources[number].take(rows)))

    def _whole_table(self) -> Table | None:
        source = self.parts[0].source
        return source if len(self.parts) == 1 and isinstance(source, Table) else None


def encode_blocks(encoder: Any, table: Table, width: int) -> Iterator[np.ndarray]:
    """A table's features, a bounded block at a time."""
    step = _block_rows(width)
    for start in range(0, len(table), step):
        rows = np.arange(start, min(start + step, len(table)))
        yield encoder.transform(table.take(rows) if step < len(table) else table)


def _hashes(features: np.ndarray) -> np.ndarray:
    """64 bits for each row. Integer arithmetic gives a row the same hash wherever it stands in a block."""
    bits = (features + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits ^= bits >> np.uint64(32)  # round numbers differ only in their high bits, which a product would lose
    return bits @ (np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1)


def _block_rows(width: int) -> int:
    return max(BLOCK_CELLS // width, 1_000)
