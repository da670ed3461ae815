"""Finding the rows of a later export that an earlier one has too, where no id says which they are."""

from __future__ import annotations

import numpy as np
import pandas as pd

from askless.tables.cells import cell_key, distinct_texts, texts

_STANDARD_ERRORS = 4  # By which the rows found again must outnumber coincidences. Set by judgement.


def row_hashes(cells: pd.DataFrame) -> np.ndarray:
    """64 bits for each row, the same for rows that differ only in letter case, spacing or a number's spelling."""
    hashes = {}
    for number, (_, column) in enumerate(cells.items()):
        if column.dtype == np.uint64:  # Such as hashes, which have one spelling.
            hashes[number] = column.to_numpy()
            continue
        codes, words = distinct_texts(texts(column))
        hashes[number] = pd.util.hash_array(np.array(list(map(cell_key, words.to_pylist())), object))[codes]
    return pd.util.hash_pandas_object(pd.DataFrame(hashes), index=False).to_numpy()


def find_repeats(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """For each of the `later` rows, the position of the `earlier` row that it repeats, or -1. Both are hashes.

    An earlier row accounts for one later row only. In a table of a few coarse columns, different things have equal
    rows. So nothing is a repeat if chance explains the matches, unless every earlier row is there again.
    """
    positions = _numbered(earlier).get_indexer(_numbered(later))
    if np.sum(positions >= 0) == len(earlier):
        return positions
    # By Good and Turing, a new row equals some earlier one about as often as an earlier row equals another.
    chance = pd.Series(earlier).duplicated(keep=False).mean()
    by_chance = len(later) * chance + _STANDARD_ERRORS * np.sqrt(len(later) * chance * (1 - chance))
    return positions if np.isin(later, earlier).sum() > by_chance else np.full(len(later), -1)


def _numbered(hashes: np.ndarray) -> pd.MultiIndex:
    """Each hash with the count of equal ones before it."""
    return pd.MultiIndex.from_arrays([hashes, pd.Series(hashes).groupby(hashes).cumcount()])
