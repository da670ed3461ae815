"""The three ways from cells to features: askless's own, none, and the user's. Each has `transform(table)`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features import Column
from askless.features.values import column_values
from askless.tables import Table, cell_text


@dataclass(frozen=True)
class AsTheyAre:
    """Each column is a feature, unscaled."""

    columns_: Sequence[Column]

    @property
    def origins_(self) -> np.ndarray:
        return np.arange(len(self.columns_))

    groups_ = origins_

    def transform(self, table: Table) -> np.ndarray:
        features = np.ascontiguousarray(np.array([values for _, values in column_values(table, self.columns_)]).T)
        if not np.isfinite(features).all():
            row, column = np.argwhere(~np.isfinite(features))[0]
            name = self.columns_[column].name
            cell = cell_text(table.cells[table.find(name)].iloc[row])
            raise AsklessError(
                f"With encoder=None every cell must be a finite number, but {name!r} has {cell!r} in "
                f"{table.place(row)}. Fill it in, ignore the column, or use the default encoder."
            )
        return features


@dataclass(frozen=True)
class UsersOwn:
    """A fitted scikit-learn transformer, which is given a frame of the columns."""

    transformer: Any
    columns_: Sequence[Column]
    origins_ = None  # which column a feature comes from is not known
    groups_ = None

    @classmethod
    def fit(cls, transformer: Any, rows: pd.DataFrame, columns: Sequence[Column]) -> UsersOwn:
        try:
            transformer.fit(rows[[column.name for column in columns]])
        except Exception as error:
            raise AsklessError(
                f"The encoder {type(transformer).__name__} could not be fitted: {str(error).rstrip('.')}. It is given "
                "no labels. If it learns from them, put it in a Pipeline before a classifier, and give that as model=."
            ) from error
        return cls(transformer, columns)

    def transform(self, table: Table) -> np.ndarray:
        names = [column.name for column in self.columns_]
        features = self.transformer.transform(table.cells[[table.find(name) for name in names]].set_axis(names, axis=1))
        dense = features.toarray() if hasattr(features, "toarray") else features
        return np.ascontiguousarray(dense, dtype=np.float64).reshape(len(table), -1)
