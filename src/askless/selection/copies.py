"""Telling rows that were copied from rows that merely have the same values.

A copy that is left out is still among the other rows, so it flatters any model that remembers rows, and it counts its
label twice against luck. In a table of a few categories, though, equal rows are separate cases, and each counts.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

# Set by hand, at the conventional level.
_COINCIDENCE = 0.05  # Equal rows are copies if chance would give fewer than this many such rows.
_DISAGREEMENT = 0.05  # Copies' labels may differ this share as often as the labels of any two rows.


def later_copies(features: np.ndarray, origins: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Which rows repeat an earlier one and its label, in more detail than chance explains.

    `origins` gives each feature's column.
    """
    patterns = _patterns(features)
    _, firsts = np.unique(patterns, return_index=True)
    repeats = np.arange(len(codes)) != firsts[patterns]
    if not repeats.any():
        return repeats
    repeats &= _expected_matches(features[firsts], origins)[patterns] < _COINCIDENCE

    # Columns that say the same, such as a town and its postcode, also match more often than chance explains. Their
    # rows are separate cases, which shows in labels that differ.
    agrees = codes == codes[firsts[patterns]]
    shares = np.bincount(codes) / len(codes)
    disagreements_by_chance = repeats.sum() * (1 - shares @ shares)
    if np.sum(repeats & ~agrees) > _DISAGREEMENT * disagreements_by_chance:
        return np.zeros(len(codes), bool)
    return repeats & agrees


def _expected_matches(distinct_rows: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """For each row, how many of so many rows would have all its values, if the columns were independent."""
    expected = np.full(len(distinct_rows), float(len(distinct_rows)))
    for column in np.unique(origins):
        values = _patterns(distinct_rows[:, origins == column])
        expected *= np.bincount(values)[values] / len(values)
    return expected


def _patterns(rows: np.ndarray) -> np.ndarray:
    """A number for each row, from 0, that equal rows share."""
    if rows.shape[1] == 1:
        return pd.factorize(rows[:, 0])[0]
    return pd.factorize(np.array([hash(row.tobytes()) for row in rows]))[0]
