"""A column's readings: its values under each spelling that it could have."""

from __future__ import annotations

from functools import reduce

import numpy as np

# By spelling, such as "comma" or "dmy", with NaN for a cell that the spelling cannot read.
Readings = dict[str, np.ndarray]

ANY_SPELLING = ""  # The only key of a column that reads the same under every spelling.


def any_reading(readings: Readings) -> np.ndarray:
    """Each cell's value under the first spelling that can read it."""
    return reduce(filled_from, readings.values())


def filled_from(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`values`, with each NaN replaced from `others`."""
    return np.where(np.isnan(values), others, values)


def fitting_spellings(readings: Readings) -> list[str]:
    """The spellings that read every cell which can be read at all."""
    readable = ~np.isnan(any_reading(readings))
    return [spelling for spelling, values in readings.items() if not np.isnan(values[readable]).any()]
