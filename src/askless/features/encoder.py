"""From a table to the numbers that models learn from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features.column import Column
from askless.features.infer import describe_columns, sample_rows
from askless.features.kinds.plain import CategoryFeatures, DateFeatures, NumberFeatures, VectorFeatures
from askless.features.kinds.vector import spread_vectors
from askless.features.values import column_values
from askless.tables.files.read import read_table
from askless.tables.table import Table
from askless.wording import listing


class _Part(Protocol):
    """The features of one column. `write` fills `out`, which has a row for each suffix and starts as zeros."""

    suffixes: list[str]

    def write(self, values: Any, out: np.ndarray, /) -> None: ...


_FEATURES: dict[str, Callable[[Any], _Part]] = {
    "number": NumberFeatures,
    "date": DateFeatures,
    "category": CategoryFeatures,
    "vector": VectorFeatures,
}
_BLOCK_CELLS = 2**19  # features are written by column and turned over; a block of this size stays in the cache


class TableEncoder:
    """Turns numbers, categories, dates, text and vectors into features. It learns from the pool, with no labels.

    A row's features depend on that row only, whatever file or frame it comes in.

    Attributes:
        columns_: What each column was taken to be: `columns`, if they were given.
        origins_: For each feature, the position in `columns_` of the column that it came from.
        groups_: The same, but columns that together hold an embedding all have the position of their first.
        names_: For each feature, a name that starts with its column's.
    """

    def __init__(self, columns: Sequence[Column] | None = None, seed: int = 0) -> None:
        self.columns = columns
        self.seed = seed

    def fit(self, data: Any) -> TableEncoder:
        table = _table(data)
        if not len(table):
            raise AsklessError(f"There are no rows in {table.title}. Give a table with some.")
        self.columns_ = describe_columns(table) if self.columns is None else list(self.columns)
        sample = sample_rows(table, self.seed)
        found = column_values(sample, self.columns_)
        self._parts = [_part(column, values, self.seed) for column, values in found]
        used = [position for position, column in enumerate(self.columns_) if column.used]
        features = [
            (origin, suffix) for origin, part in zip(used, self._parts, strict=True) for suffix in part.suffixes
        ]
        if not features:
            reasons = listing(f"{column.name}: {column.kind}" for column in self.columns_) or "there is no other"
            raise AsklessError(
                f"No column of {table.title} is left to learn from ({reasons}). "
                "Add columns that describe the rows, or say what one is with --kind."
            )
        self.origins_ = np.array([origin for origin, _ in features])
        self.groups_ = self.origins_.copy()
        for embedding in spread_vectors(found):
            origins = np.take(used, embedding)
            self.groups_[np.isin(self.origins_, origins)] = origins[0]
        self.names_ = [f"{self.columns_[origin].name}{suffix}" for origin, suffix in features]
        return self

    def transform(self, data: Any) -> np.ndarray:
        """Rows by features, as float64 in C order."""
        table = _table(data)
        columns = [values for _, values in column_values(table, self.columns_)]
        features = np.empty((len(table), len(self.names_)))
        step = max(_BLOCK_CELLS // len(self.names_), 2048)
        for start in range(0, len(table), step):
            rows = features[start : start + step]
            block, first = np.zeros(rows.shape[::-1]), 0
            for part, values in zip(self._parts, columns, strict=True):
                part.write(values[start : start + step], block[first : first + len(part.suffixes)])
                first += len(part.suffixes)
            rows[:] = block.T
        return features

    def fit_transform(self, data: Any) -> np.ndarray:
        table = _table(data)
        return self.fit(table).transform(table)


def _part(column: Column, values: Any, seed: int) -> _Part:
    if column.kind != "text":
        return _FEATURES[column.kind](values)
    from askless.features.kinds.text import TextFeatures  # loads scikit-learn, which takes a second

    return TextFeatures(values, seed, column.text_model)


def _table(data: Any) -> Table:
    # A frame is only read here, so it is spared the copy and the checks that a table to be kept gets.
    return Table(data) if isinstance(data, pd.DataFrame) and data.columns.is_unique else read_table(data)
