"""Row ids: reading them from a column, checking them, and finding a row by its id however that is spelled."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.numerics.rows import row_blocks
from askless.tables import cell_key, cell_text
from askless.tables.cells import matches, texts

# Up to this many ids are kept in a dictionary. More would take too much memory, and are searched instead. Not tuned.
_LISTED = 200_000


class Ids:
    """The pool's ids, in order."""

    def __init__(self, index: pd.Index) -> None:
        self.index = index

    def at(self, positions: Sequence[int]) -> list[Hashable]:
        if isinstance(self.index, pd.RangeIndex):  # for a few rows, far quicker than pandas' own way
            return [self.index.start + self.index.step * position for position in positions]
        return self.index.take(positions).tolist()

    def find(self, wanted: Sequence[Any]) -> list[tuple[int, Hashable] | None]:
        """The position and id of the row that each means: the one it equals, or is written like, or can only be."""
        positions = self._positions(wanted)
        ids = iter(self.at([position for position in positions if position is not None]))
        return [None if position is None else (position, next(ids)) for position in positions]

    def _positions(self, wanted: Sequence[Any]) -> list[int | None]:
        if self.index.dtype.kind in "iu":
            numbers = [id if type(id) is int else _whole_number(id) for id in wanted]
            found = self.index.get_indexer([-(2**63) if number is None else number for number in numbers])
            return [None if position < 0 else position for position in found.tolist()]
        search = self._everything if len(self.index) <= _LISTED else _IdLookup(self.index, self._resembling(wanted))
        return [search.find(id) for id in wanted]

    @cached_property
    def _everything(self) -> _IdLookup:
        return _IdLookup(self.index, np.arange(len(self.index)))

    def _resembling(self, wanted: Sequence[Any]) -> np.ndarray:
        spelled = pa.array([cell_text(id) for id in wanted], pa.large_string())
        exact = self._where(lambda ids: pc.is_in(ids, spelled))
        if len(exact) == len(spelled.unique()):
            return exact
        return self._where(lambda ids: pc.is_in(_skeleton(ids), _skeleton(spelled)))

    def _where(self, test: Callable[[pa.Array], pa.Array]) -> np.ndarray:
        return np.flatnonzero(np.concatenate([test(ids).to_numpy(False) for ids in _text_blocks(self.index)]))


class _IdLookup:
    """Finds ids among some `positions` of an index: exactly, or else by a spelling that only one of them has."""

    def __init__(self, index: pd.Index, positions: np.ndarray) -> None:
        self._exact = dict(zip(index[positions].tolist(), positions.tolist(), strict=True))

    def find(self, id: Any) -> int | None:
        if isinstance(id, Hashable) and id in self._exact:
            return self._exact[id]
        alike = self._alike.get(cell_key(id), {})
        if len(alike) == 1 and not _has_thousands_mark(id):
            return next(iter(alike.values()))
        return alike.get(cell_text(id))

    @cached_property
    def _alike(self) -> dict[str, dict[str, int]]:
        alike: dict[str, dict[str, int]] = defaultdict(dict)
        for id, position in self._exact.items():
            alike[cell_key(id)][cell_text(id)] = position
        return alike


def as_integers(cells: pd.Series) -> pd.Series:
    """Text as whole numbers, if every filled cell is one and would be written back the same."""
    words = texts(cells)
    if not matches(words.drop_null(), r"^(0|-?[1-9]\d{0,17})$").all():
        return cells
    numbers = words.cast(pa.int64()).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return numbers if words.null_count else numbers.astype(np.int64)


def first_gap(ids: pd.Index) -> int | None:
    """The position of the first id that is missing or blank."""
    gaps = np.asarray(ids.isna())
    if ids.dtype.kind == "O":
        gaps = gaps | np.concatenate([matches(block.fill_null(""), r"^\s*$") for block in _text_blocks(ids)])
    return int(gaps.argmax()) if gaps.any() else None


def first_repeat(ids: pd.Index) -> tuple[int, int] | None:
    """The positions of the first two ids that are written alike. Sorting hashes takes little memory."""
    if isinstance(ids, pd.RangeIndex):
        return None
    if ids.dtype.kind in "iu":
        hashes = ids.to_numpy()
    else:
        blocks = (block.to_numpy(zero_copy_only=False) for block in _text_blocks(ids))
        hashes = np.concatenate([pd.util.hash_array(block, categorize=False) for block in blocks])
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    seen: dict[str, int] = {}
    for position in np.flatnonzero(np.isin(hashes, repeated)).tolist():
        earlier = seen.setdefault(cell_text(ids[position]), position)
        if earlier != position:
            return earlier, position
    return None


def _text_blocks(ids: pd.Index) -> Iterator[pa.Array]:
    return (texts(pd.Series(ids[rows])) for rows in row_blocks(len(ids), _LISTED))


def _skeleton(ids: pa.Array) -> pa.Array:
    """What survives a change of letter case, spacing, leading zeros or decimal mark."""
    return pc.replace_substring_regex(pc.utf8_lower(ids), "[^a-z1-9]+", "")


def _whole_number(id: Any) -> int | None:
    key = cell_key(id)
    return int(key) if key.removeprefix("-").isdecimal() and len(key) <= 20 and not _has_thousands_mark(id) else None


def _has_thousands_mark(id: Any) -> bool:
    """Whether an id is text such as 1,000, which may mean one or a thousand."""
    return isinstance(id, str) and bool(re.fullmatch(r"\s*-?[1-9]\d{0,2}[.,]\d{3}\s*", id))
