"""Results whose rows count from 1, as the command line numbers them, beside frames that pandas numbers from 0.

Assigning such a column to the same table's frame would match each row with its neighbour's result, in silence.
"""

from __future__ import annotations

from typing import Any

import pandas as pd


class SeriesFromOne(pd.Series):
    """A Series that refuses to be laid over the numbers from 0. pandas does that by `reindex` when it assigns one."""

    @property
    def _constructor(self) -> type[SeriesFromOne]:
        return SeriesFromOne

    @property
    def _constructor_expanddim(self) -> type[FrameFromOne]:
        return FrameFromOne

    def reindex(self, index: Any = None, **options: Any) -> pd.Series:
        _check_not_from_zero(self.index, index)
        return super().reindex(index, **options)


class FrameFromOne(pd.DataFrame):
    """A frame whose columns are `SeriesFromOne`."""

    @property
    def _constructor(self) -> type[FrameFromOne]:
        return FrameFromOne

    @property
    def _constructor_sliced(self) -> type[SeriesFromOne]:
        return SeriesFromOne


def _check_not_from_zero(ids: pd.Index, wanted: Any) -> None:
    counts_from_zero = isinstance(wanted, pd.Index) and wanted.equals(pd.RangeIndex(len(wanted)))
    are_row_numbers = str(ids.name).endswith("row") and ids.dtype.kind == "i" and 0 not in ids
    if counts_from_zero and are_row_numbers and len(wanted):
        raise TypeError(  # pandas would put its own words in place of a ValueError's, which AsklessError is
            "This study's rows count from 1, and the frame's from 0, so each would get another row's result. "
            "Number the frame alike first: df.index += 1."
        )
