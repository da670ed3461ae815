"""The pool as numbers. Rows are encoded when they are first needed, so a round costs the same on any pool."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from askless.features import TableEncoder
from askless.numerics.hashes import feature_hashes
from askless.numerics.row_memo import RowMemo, SparseRow
from askless.numerics.rows import row_blocks
from askless.progress import Progress, silent
from askless.study.pool.copies import BLANK, EqualRows
from askless.study.pool.encoders import AsTheyAre, UsersOwn
from askless.study.pool.pool import Pool
from askless.study.pool.raw_cells import RawCells
from askless.study.pool.row_keys import RowKeys
from askless.study.seeds import Purpose, generator
from askless.study.store.settings import RAW, Settings
from askless.tables import Table

# These five bound time and memory. None is tuned for accuracy.
SAMPLE_ROWS = 20_000  # what the encoder learns from
UNLABELLED_ROWS = 3_000  # what the model sees of the pool
BLOCK_CELLS = 2**22  # features worked on at once
_KEPT_CELLS = 2**25  # a pool with no more features than this keeps those that have been computed
_KEPT_ROWS = 5_000  # and so does one with no more rows, however wide, since every round looks at all of them


def fixed_sample(rows: int, seed: int) -> np.ndarray:
    """Positions in random order, so that every prefix is a uniform sample too."""
    return generator(seed, Purpose.SAMPLE).choice(rows, min(rows, SAMPLE_ROWS), replace=False)


class Features:
    """An encoder fitted on the pool, and the features that it gives. `own_encoder` is the user's, or None.

    Attributes:
        columns: The used ones.
        keys: The rows' value keys, by which copies are confirmed.
        sample: The positions of the fixed sample.
        parts: The pool's, ready for the encoder.
        raw: Reads the frame for a model that takes the raw cells. The features then serve only to compare rows.
        width: How many features a row has.
        kept: Whether the pool is small enough for its features to be kept.
        terms: For each text column by its origin, the terms of the rows that a model has read, by position.
    """

    def __init__(self, pool: Pool, settings: Settings, own_encoder: Any, progress: Progress = silent) -> None:
        self.pool = pool
        self.columns = settings.used
        self._is_slow = settings.is_slow_to_encode
        self.sample = fixed_sample(len(pool), settings.seed)
        self.keys = RowKeys(pool, settings, self.sample[:UNLABELLED_ROWS])
        self.encoder: Any
        self.raw = (
            RawCells.like(pool.parts[0].typed(self.sample[:0]), self.columns) if settings.encoder == RAW else None
        )
        if settings.keeps_cells:
            self.parts = [part.as_typed() for part in pool.parts]
        else:
            self.parts = pool.settled(self.columns)
        if own_encoder is None:
            is_plain = settings.encoder == "none"
            self.encoder = AsTheyAre(self.columns) if is_plain else self._fit_encoder(settings.seed, progress)
            self.width = len(self.encoder.origins_)
        else:
            self.encoder = UsersOwn.fit(own_encoder, pool.typed(np.sort(self.sample)), self.columns)
            self.width = self._encode(self.sample[:1]).shape[1]
        self.block_rows = _block_rows(self.width)
        self.kept = len(pool) * self.width <= _KEPT_CELLS or len(pool) <= _KEPT_ROWS
        kept_rows = len(pool) if self.kept else 0
        self._features = np.empty((kept_rows, self.width))
        self._hashes = np.empty(kept_rows, np.uint64)
        self._is_encoded = np.zeros(kept_rows, bool)
        self._lock = threading.Lock()
        self.terms: dict[int, RowMemo[SparseRow]] = defaultdict(lambda: RowMemo(SAMPLE_ROWS))

    def at(self, positions: np.ndarray) -> np.ndarray:
        if not self.kept:
            return self._encode(positions)
        self._fill(positions)
        return self._features.take(positions, axis=0)

    def raw_cells(self, positions: np.ndarray) -> pd.DataFrame | None:
        """None unless the model takes the raw cells."""
        raw = self.raw
        if raw is None:
            return None
        tables = [part.table for part in self.parts]
        cells = self.pool.gather(positions, lambda number, rows: raw.read(tables[number].take(rows)))
        return raw.read(Table(cells)) if len(tables) > 1 else cells

    def embed_ahead(self, positions: np.ndarray) -> None:
        """Have the pretrained models put these rows' vectors in their caches. Nobody waits for this."""
        if self.kept:
            with self._lock:  # A round that is being encoded goes first.
                positions = positions[~self._is_encoded[positions]]
        if len(positions):
            self._encode(positions)

    def hashes(self, positions: np.ndarray) -> np.ndarray:
        """The same for rows with the same features."""
        if not self.kept:
            blocks = (feature_hashes(self._encode(block)) for block in self.blocks(positions))
            return np.concatenate([np.empty(0, np.uint64), *blocks])
        self._fill(positions)
        return self._hashes[positions]

    def copy_groups(self, positions: np.ndarray) -> np.ndarray:
        """For each of these rows, the place among them of the first with the same values."""
        _, sets, sizes = np.unique(self.hashes(positions), return_inverse=True, return_counts=True)
        alike = np.flatnonzero(sizes[sets] > 1)
        keys = self.keys.at(positions[alike])
        compared = alike[keys != BLANK]
        equal = EqualRows.among(keys[keys != BLANK])
        groups = np.arange(len(positions))
        groups[compared] = compared[equal.firsts[equal.sets]]
        return groups

    def blocks(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        """The positions, in runs whose features fit in memory."""
        return (positions[rows] for rows in row_blocks(len(positions), self.block_rows))

    def with_equal_rows(self, positions: np.ndarray) -> tuple[np.ndarray, EqualRows]:
        """The features of some rows, and which of those rows have the same."""
        features = self.at(positions)
        return features, EqualRows.among(self._hashes[positions] if self.kept else feature_hashes(features))

    @cached_property
    def whole(self) -> tuple[np.ndarray, EqualRows]:
        """The features of all rows, and which of them have the same."""
        positions = np.arange(len(self.pool))
        if not self.kept:
            return self.with_equal_rows(positions)
        self._fill(positions)
        features = self._features.view()
        features.flags.writeable = False
        return features, EqualRows.among(self._hashes)

    @cached_property
    def distinct(self) -> np.ndarray:
        """The first of each set of rows with the same features. This takes a pass over the pool."""
        tables = (table for part in self.parts for table in part.blocks())
        encoded = (features for table in tables for _, features in encoded_blocks(self.encoder, table, self.width))
        return EqualRows.among(np.concatenate(list(map(feature_hashes, encoded)))).firsts

    @cached_property
    def unlabelled(self) -> np.ndarray:
        """The features of the same uniform sample in every round."""
        return self.at(self.sample[:UNLABELLED_ROWS])

    def _fit_encoder(self, seed: int, progress: Progress) -> TableEncoder:
        table = self.parts[0].table
        is_one_small_table = len(self.parts) == 1 and isinstance(table, Table) and len(table) <= SAMPLE_ROWS
        rows = table if is_one_small_table else self.pool.values(np.sort(self.sample), self.columns)
        return TableEncoder(self.columns, seed).fit(rows, progress=progress)

    def _fill(self, positions: np.ndarray) -> None:
        with self._lock:
            missing = positions[~self._is_encoded[positions]]
            # A small pool is encoded at once, because each call to the encoder has a fixed cost.
            if len(missing) and len(self.pool) <= UNLABELLED_ROWS and not self._is_slow:
                missing = np.arange(len(self.pool))
            for block in self.blocks(missing):
                features = self._encode(block)
                self._features[block] = features
                self._hashes[block] = feature_hashes(features)
                self._is_encoded[block] = True

    def _encode(self, positions: np.ndarray) -> np.ndarray:
        tables = [part.table for part in self.parts]
        return self.pool.gather(positions, lambda number, rows: self.encoder.transform(tables[number].take(rows)))


def encoded_blocks(encoder: Any, table: Table, width: int) -> Iterator[tuple[Table, np.ndarray]]:
    """A table's rows with their features, a bounded block at a time."""
    step = _block_rows(width)
    for rows in row_blocks(len(table), step):
        block = table.take(np.arange(rows.start, rows.stop)) if step < len(table) else table
        yield block, encoder.transform(block)


def _block_rows(width: int) -> int:
    return max(BLOCK_CELLS // width, 1_000)
