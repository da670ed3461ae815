"""The frame that the user's own pipeline is given: the used columns as pandas would read them, and nothing else."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from askless.features import Column
from askless.tables import Table
from askless.tables.cells import texts


@dataclass(frozen=True, eq=False)
class RawCells:
    """`dtypes` has the type of each used column in the pool's first table."""

    dtypes: Mapping[Hashable, Any]

    @classmethod
    def like(cls, cells: pd.DataFrame, columns: Sequence[Column]) -> RawCells:
        return cls({column.name: cells[column.name].dtype for column in columns})

    def read(self, table: Table) -> pd.DataFrame:
        """Under the study's names, in its order, and without the ids."""
        columns = {name: _like(table.cells[table.find(name)], usual) for name, usual in self.dtypes.items()}
        return pd.DataFrame({name: cells.reset_index(drop=True) for name, cells in columns.items()})


def _like(cells: pd.Series, usual: Any) -> pd.Series:
    """A few rows may not show a column's type: "1" and "2" of "1", "2" and "3+" are text, and gaps have none."""
    if cells.dtype == usual:
        return cells
    if isinstance(usual, pd.StringDtype):
        return pd.Series(pd.array(texts(cells), usual))
    if isinstance(usual, pd.CategoricalDtype):
        return cells.astype("category")
    if usual.kind in "iuf" and cells.isna().all():
        return pd.Series(float("nan"), cells.index)
    return cells.infer_objects()
