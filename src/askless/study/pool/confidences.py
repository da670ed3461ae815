"""Reading the confidences of hints, which people write as 0.9, 0,9, 90% or 90."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.tables.cells import distinct_texts, matches, quoted_start, spelled_gaps, texts
from askless.tables.parsing.numbers import spelled_numbers, stored_numbers

_ROUNDING = 1e-6  # A probability that was summed in single precision can exceed 1 by this much.
_HIGHEST_RATING = 10  # Numbers that go no higher are more likely marks out of 5 or 10 than per cent.


class WrittenConfidences(NamedTuple):
    """A column's cells as numbers, before it is known whether a bare number is out of 1 or out of 100.

    Attributes:
        numbers: NaN for a gap. A cell with a per cent sign has been divided by 100.
        is_bare: Which cells have no such sign.
        place: Says where the cell at a position is, for a message.
    """

    cells: pd.Series
    numbers: np.ndarray
    is_bare: np.ndarray
    place: Callable[[int], str]

    @classmethod
    def read(cls, cells: pd.Series, place: Callable[[int], str]) -> WrittenConfidences:
        numbers = stored_numbers(cells)
        if numbers is not None:
            return cls(cells, numbers, np.ones(len(cells), bool), place)
        word_numbers, words = distinct_texts(texts(cells))
        # No confidence has thousands, so either mark is the decimal one, and the smaller reading is the right one.
        numbers = np.fmin.reduce(list(spelled_numbers(words).values()))
        written = cls(cells, numbers[word_numbers], ~matches(words, "%")[word_numbers], place)
        written._refuse((np.isnan(numbers) & ~spelled_gaps(words))[word_numbers], "Give a number such as 0.9 or 90%.")
        return written

    @property
    def highest_bare(self) -> float:
        """0 if no cell has a bare number."""
        return float(np.max(self.numbers, where=self.is_bare & np.isfinite(self.numbers), initial=0))

    def shares(self, in_percent: bool) -> np.ndarray:
        """From 0 to 1, or NaN."""
        shares = np.where(self.is_bare, self.numbers / 100, self.numbers) if in_percent else self.numbers
        remedy = "Give a number from 0 to 100." if in_percent else "Give a number from 0 to 1, or from 0% to 100%."
        self._refuse((shares < 0) | (shares > 1 + _ROUNDING), remedy)
        return np.minimum(shares, 1)

    def _refuse(self, is_wrong: np.ndarray, remedy: str) -> None:
        if is_wrong.any():
            first = int(is_wrong.argmax())
            raise AsklessError(f"{quoted_start(self.cells.iloc[first])} {self.place(first)} is no confidence. {remedy}")


def are_in_percent(highest_bare: float, what: str) -> bool:
    """Whether bare numbers that go this high are out of 100. `what` names them in a refusal."""
    if highest_bare <= 1 + _ROUNDING:
        return False
    if highest_bare <= _HIGHEST_RATING:
        raise AsklessError(
            f"The highest of {what} is {highest_bare:g}, so they are neither out of 1 nor out of 100. "
            "Give confidences from 0 to 1, or from 0% to 100%."
        )
    return True
