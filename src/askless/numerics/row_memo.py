"""Keeping what was worked out for each row, since a study looks at the same rows in every round."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

Value = TypeVar("Value")
SparseRow = tuple[np.ndarray, np.ndarray]  # its columns, and the values in them


class RowMemo(Generic[Value]):
    """Values by a whole number for each row. Past `size` rows it starts afresh, and so does a pickled copy.

    Threads may share it. Two that miss the same row at once both do the work.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[int, Value] = {}

    def get(self, keys: np.ndarray, work: Callable[[np.ndarray], Iterable[Value]]) -> list[Value]:
        """The value for each key. `work` is given the places of the keys that have none, and gives theirs."""
        values = self._values
        listed = keys.tolist()
        missing = np.array([place for place, key in enumerate(listed) if key not in values], np.intp)
        if len(missing):
            values.update(zip(keys[missing].tolist(), work(missing), strict=True))
        if len(values) > self._size:
            self._values = {}
        return [values[key] for key in listed]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_values": {}}


def sparse_rows(matrix: sparse.csr_array) -> list[SparseRow]:
    """As copies, so that one row does not keep its whole block in memory."""
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [(matrix.indices[span].copy(), matrix.data[span].copy()) for span in spans]


def stacked(rows: Sequence[SparseRow], width: int) -> sparse.csr_array:
    """The matrix that has these rows."""
    from scipy import sparse  # Commands that fit nothing do not load SciPy.

    if not rows:
        return sparse.csr_array((0, width), dtype=np.float32)
    columns, values = zip(*rows, strict=True)
    ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    return sparse.csr_array((np.concatenate(values), np.concatenate(columns), ends), (len(rows), width))
