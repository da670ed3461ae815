"""From a table to the numbers that models learn from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column, Values
from askless.features.embedded import EmbeddedColumn
from askless.features.infer import describe_columns, sample_rows
from askless.features.kinds.vector import embeddings_across_columns
from askless.features.values import column_values
from askless.progress import Progress, silent
from askless.tables.files.read import read_table
from askless.tables.table import Table
from askless.wording import listing

# Features are written by column and then transposed, in blocks small enough to stay in the processor's cache and long
# enough to outweigh the cost of a call. Round figures; benchmarks/tables.py times the result.
_BLOCK_CELLS = 2**19
_MIN_BLOCK_ROWS = 2048


class TableEncoder:
    """Turns numbers, categories, dates, text and vectors into features. It learns from the pool, with no labels.

    A row's features depend on that row only, whatever file or frame it comes in.

    Attributes:
        columns_: What each column was taken to be: `columns`, if they were given.
        origins_: For each feature, the position in `columns_` of the column that it came from.
        groups_: The same, but columns that together hold an embedding all have the position of their first.
        names_: For each feature, a name that starts with its column's.
        embedded_: The columns whose features are embeddings.
    """

    def __init__(self, columns: Sequence[Column] | None = None, seed: int = 0) -> None:
        self.columns = columns
        self.seed = seed

    def fit(self, data: Any, *, progress: Progress = silent) -> TableEncoder:
        """Learn from a pool. `progress` also hears of slow work in later calls of `transform`, such as embedding."""
        table = _as_table(data)
        if not len(table):
            raise AsklessError(f"There are no rows in {table.title}. Give a table with some.")
        self.columns_ = describe_columns(table) if self.columns is None else list(self.columns)
        read = column_values(sample_rows(table, self.seed), self.columns_)
        self._encoders = [column.encoder(values, self.seed, progress) for column, values in read]
        widths = [len(encoder.suffixes) for encoder in self._encoders]
        if not sum(widths):
            reasons = listing(f"{column.name}: {column.kind}" for column in self.columns_) or "there is no other"
            raise AsklessError(
                f"No column of {table.title} is left to learn from ({reasons}). "
                "Add columns that describe the rows, or say what one is with --kind."
            )
        positions = np.flatnonzero([column.used for column in self.columns_])
        groups = positions.copy()
        for embedding in embeddings_across_columns(read):
            groups[embedding] = positions[embedding[0]]
        self.origins_ = np.repeat(positions, widths)
        self.groups_ = np.repeat(groups, widths)
        firsts = np.cumsum([0, *widths]).tolist()
        columns = map(EmbeddedColumn.of, [column for column, _ in read], positions.tolist(), self._encoders, firsts)
        self.embedded_ = [column for column in columns if column]
        self.names_ = []
        for (column, _), encoder in zip(read, self._encoders, strict=True):
            self.names_ += [f"{column.name}{suffix}" for suffix in encoder.suffixes]
        return self

    def transform(self, data: Any) -> np.ndarray:
        """Rows by features, as float64 in C order."""
        table = _as_table(data)
        columns = [values for _, values in column_values(table, self.columns_)]
        features = np.empty((len(table), len(self.names_)))
        block_rows = max(_BLOCK_CELLS // len(self.names_), _MIN_BLOCK_ROWS)
        for start in range(0, len(table), block_rows):
            rows = slice(start, start + block_rows)
            features[rows] = self._encode_block([values[rows] for values in columns]).T
        return features

    def fit_transform(self, data: Any) -> np.ndarray:
        table = _as_table(data)
        return self.fit(table).transform(table)

    def _encode_block(self, columns: list[Values]) -> np.ndarray:
        """Features by rows."""
        block = np.zeros((len(self.names_), len(columns[0])))
        first = 0
        for encoder, values in zip(self._encoders, columns, strict=True):
            width = len(encoder.suffixes)
            encoder.write(values, block[first : first + width])
            first += width
        return block


def _as_table(data: Any) -> Table:
    # A frame is only read here, so it is spared the copy and the checks that a table to be kept gets.
    if isinstance(data, pd.DataFrame) and data.columns.is_unique:
        return Table(data)
    return read_table(data)
