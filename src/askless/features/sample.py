"""A sample of a column's cells, from which its kind is recognised."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Hashable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.features.levels import count_levels
from askless.tables.cells import spelled_gaps, texts
from askless.tables.parsing.numbers import number_readings, stored_numbers
from askless.tables.parsing.readings import any_reading

# The thresholds by which kinds are recognised, here and in kinds/, were set by judgement and not by a tuning run.
# tests/features/test_encoder.py has the columns that they must tell apart.
FEW_LEVELS = 20
_RARE_STRAYS = 0.05  # As a share of the readable cells.
_RECURRING_STRAYS = 10  # Distinct words, such as `not measured`.
_VALUES_PER_STRAY = 4  # Distinct values for each of those words. With fewer, as in 2, 3, 4, 5more, it is a category.
_GLANCE_TEXTS = 2_000


class ColumnSample:
    """Some cells of a column, and the facts about them that several kinds need. Each is worked out once."""

    def __init__(self, name: Hashable, cells: pd.Series) -> None:
        self.name = name
        self.cells = cells

    @cached_property
    def name_words(self) -> list[str]:
        """The words of `customerID` or `due_date`, in lower case. There is at least one, which may be empty."""
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", str(self.name))
        return [word.lower() for word in words] or [""]

    @cached_property
    def texts(self) -> pa.Array:
        return texts(self.cells)

    @cached_property
    def some_texts(self) -> pa.Array:
        """Filled cells, evenly spaced, and few enough to search with slow patterns."""
        filled = self.texts.drop_null()
        return filled[:: max(math.ceil(len(filled) / _GLANCE_TEXTS), 1)]

    @cached_property
    def level_counts(self) -> Counter[str]:
        """How often each level occurs. A gap's level is ""."""
        return count_levels(self.texts)

    @cached_property
    def filled_counts(self) -> list[int]:
        """How often each level occurs, without the gaps."""
        return [count for level, count in self.level_counts.items() if level]

    @property
    def has_few_levels(self) -> bool:
        """Whether a few levels repeat, which makes a category of any words."""
        counts = self.filled_counts
        return len(counts) <= min(FEW_LEVELS, sum(counts) / 2)

    @property
    def has_declared_codes(self) -> bool:
        """Whether the user has said, by pandas' categorical type, that the column's numbers are codes."""
        return isinstance(self.cells.dtype, pd.CategoricalDtype) and self.cells.cat.categories.dtype.kind in "iuf"

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The cells as numbers, with NaN for a gap, if that is what they mostly are."""
        if self.cells.dtype.kind == "M":
            return None
        numbers = stored_numbers(self.cells)
        if numbers is not None:
            return numbers if numbers.size else None
        numbers = any_reading(number_readings(self.cells))
        return numbers if self.is_mostly_read(numbers) else None

    def is_mostly_read(self, values: np.ndarray) -> bool:
        """Whether the cells that `values` lacks are rare, or are a few recurring words among many values."""
        readable = values[~np.isnan(values)]
        if not readable.size:
            return False
        if readable.size == values.size:
            return True
        strays = texts(self.cells.iloc[stray_positions(self.cells, values)])
        if len(strays) <= _RARE_STRAYS * len(readable):
            return True
        return len(strays.unique()) <= min(_RECURRING_STRAYS, len(np.unique(readable)) / _VALUES_PER_STRAY)


def stray_positions(cells: pd.Series, values: np.ndarray) -> np.ndarray:
    """The positions of the strays: cells that could not be read as values, though they are not gaps."""
    unread = np.flatnonzero(np.isnan(values) & pd.notna(cells.array))
    if not len(unread):
        return unread
    return unread[~spelled_gaps(texts(cells.iloc[unread]))]
