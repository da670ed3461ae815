"""Equal rows: finding them, and telling whether they are copies of one thing or equal by chance.

Rows are first compared by a hash of their features, which is cheap. But two texts of unknown words encode alike, so a
match is confirmed by the rows' value keys, which hash what the used columns hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from askless.features import Column
from askless.features.values import column_values
from askless.numerics.hashes import multipliers
from askless.tables import Table, cell_key
from askless.tables.pictures.picture import Picture

BLANK = np.uint64(0)  # The key of a gap, and of a row of gaps. Such a row is a copy of nothing.
# Where only a few rows are equal, they may be degenerate rather than copies, such as blocks of one pixel. In the
# benchmark tables, from none to half of such rows differ in label. Set by hand.
_DEGENERATE = 0.1


class EqualRows(NamedTuple):
    """Rows with the same hash form a set. `firsts` has each set's first row, and `sets` each row's set."""

    firsts: np.ndarray
    sets: np.ndarray

    @classmethod
    def among(cls, hashes: np.ndarray) -> EqualRows:
        _, firsts, sets = np.unique(hashes, return_index=True, return_inverse=True)
        is_first = np.zeros(len(hashes), bool)
        is_first[firsts] = True
        # Numbered in the order of the rows, so that nothing depends on the values of the hashes.
        return cls(np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[firsts][sets])


def value_keys(table: Table, columns: Sequence[Column]) -> np.ndarray:
    """64 bits for each row, the same for rows with the same values, however a file spells them."""
    values = [column.for_frame(values) for column, values in column_values(table, columns)]
    return _cell_keys(values, len(table)).sum(axis=0)


class Likeness(NamedTuple):
    """What a table's cells say about its equal rows, before any label.

    Attributes:
        copy_share: Of the pairs of equal rows, the share that are copies rather than equal by chance.
        coincidence_rate: The share of the rows that are equal to another by chance.
    """

    copy_share: float
    coincidence_rate: float

    @classmethod
    def of(cls, values: pd.DataFrame, is_free_form: Sequence[bool]) -> Likeness:
        """From a uniform sample of the used columns. A free-form column, such as text, is never equal by chance."""
        cell_keys = _cell_keys([cells for _, cells in values.items()], len(values))
        row_keys = cell_keys.sum(axis=0)
        equal = _count_others(row_keys)
        estimates = _equal_by_chance(values, is_free_form, cell_keys, equal)
        # Each row counts about once, so that one large set of equal rows does not speak for the whole table.
        weights = (row_keys != BLANK) / (1 + equal + estimates.max(axis=0))
        found = weights @ equal
        # Columns that depend on each other make every one of the estimates too low, so the highest is taken.
        expected = np.max(estimates @ weights)
        # The prior is one copy, and up to one coincidence. It matters only where few rows are equal.
        beyond_chance = (max(found - expected, 0) + 1) / (found + 1 + min(expected, 1))
        repeated = np.mean((equal > 0) & (row_keys != BLANK))
        copy_share = beyond_chance * (1 - _DEGENERATE * np.mean(equal == 0))
        return cls(float(copy_share), float((1 - copy_share) * repeated))


def _equal_by_chance(
    values: pd.DataFrame, is_free_form: Sequence[bool], cell_keys: np.ndarray, equal: np.ndarray
) -> np.ndarray:
    """Estimates by rows: how many others would be equal to each row by chance. `equal` is how many are.

    Where rows are equal by chance, as in a table of a few coarse columns, many more are equal but for one column.
    Copies have no such near misses. So each column gives an estimate, and the last takes the columns as independent.
    """
    row_keys = cell_keys.sum(axis=0)
    others = len(values) - 1
    estimates = np.empty((len(cell_keys) + 1, len(values)))
    if_independent = np.full(len(values), float(others))
    for column, (_, cells) in enumerate(values.items()):
        keys = cell_keys[column]
        same_cell = _count_others(keys)
        near_misses = _count_others(row_keys - keys) - equal
        # The odds of having the same cell are taken among the unequal rows, which copies do not inflate.
        odds = (same_cell - equal) / np.maximum(others - same_cell, 1)
        estimates[column] = near_misses * odds
        coarseness = np.where(keys == BLANK, 1, 0 if is_free_form[column] else _coarseness(cells))
        if_independent *= coarseness * same_cell / max(others, 1)
    estimates[-1] = if_independent
    return estimates


def _cell_keys(columns: Sequence[Any], n_rows: int) -> np.ndarray:
    """Columns by rows, from what a frame would hold. A row's key is the sum of its cells' keys."""
    keys = np.empty((len(columns), n_rows), np.uint64)
    for place, cells in enumerate(columns):
        is_plain = isinstance(cells, np.ndarray) and cells.dtype.kind == "f"  # Those are spared the making of a Series.
        keys[place] = _number_hashes(cells) if is_plain else cell_hashes(pd.Series(cells))
    keys *= multipliers(len(keys))[:, None]
    return keys


def cell_hashes(cells: pd.Series) -> np.ndarray:
    """64 bits for each value of one column, and BLANK for a gap."""
    if cells.dtype.kind == "f":
        return _number_hashes(cells.to_numpy())
    if holds_vectors(cells):
        cells = cells.map(lambda vector: None if np.isnan(vector).all() else "v" + (vector + 0.0).tobytes().hex())
    elif _holds_pictures(cells):
        # The letter keeps a fingerprint from being read as a number. A file with no picture counts as a gap.
        cells = cells.map(lambda picture: picture.fingerprint and f"p{picture.fingerprint}", na_action="ignore")
    places, distinct = pd.factorize(cells)
    spellings = np.array([*map(cell_key, distinct.tolist()), ""], object)  # a gap's place is -1
    return np.where(spellings == "", BLANK, pd.util.hash_array(spellings, categorize=False))[places]


def _number_hashes(numbers: np.ndarray) -> np.ndarray:
    numbers = numbers + 0.0  # adding zero turns -0.0 into 0.0
    return np.where(np.isnan(numbers), BLANK, pd.util.hash_array(numbers) | np.uint64(1))


def holds_vectors(cells: pd.Series) -> bool:
    return cells.dtype == object and len(cells) > 0 and isinstance(cells.iloc[0], np.ndarray)


def _holds_pictures(cells: pd.Series) -> bool:
    return cells.dtype == object and isinstance(next((cell for cell in cells if cell is not None), None), Picture)


def _coarseness(cells: pd.Series) -> float:
    """About the share of a column's possible values that occur: 1 for categories or ages, near 0 for fine readings."""
    if cells.dtype.kind not in "fM":
        return 1.0
    values = cells.to_numpy()
    steps = np.diff(np.sort(values[np.isfinite(values)].astype(float)))
    steps = steps[steps > 0]
    return float(steps.min() / np.median(steps)) if len(steps) else 1.0


def _count_others(keys: np.ndarray) -> np.ndarray:
    """For each key, how many others are equal to it."""
    places = pd.factorize(keys)[0]
    return np.bincount(places)[places] - 1
