"""One source's guesses at the classes of some rows. A hint is never a label."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

NO_HINT = -1  # in place of a class


@dataclass(frozen=True, eq=False)
class Hints:
    """The hints of one source, such as a column, a rule or a language model.

    Attributes:
        source: Its name. A column's hints go by the name of the column.
        rows: The positions of the rows that have a hint, sorted.
        codes: The class of each hint.
        confidences: From 0 to 1, as the source stated them. NaN where it stated none.

    >>> Hints("rule", np.array([2, 5]), np.array([1, 0]), np.array([0.9, np.nan])).at(np.array([5, 3, 2]))
    (array([ 0, -1,  1]), array([nan, nan, 0.9]))
    """

    source: str
    rows: np.ndarray
    codes: np.ndarray
    confidences: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def classes(self) -> np.ndarray:
        """The codes that it has given to any row."""
        return np.flatnonzero(np.bincount(self.codes))

    def at(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The codes and the confidences for these rows. A row without a hint has NO_HINT and NaN."""
        found, places = find_sorted(self.rows, positions)
        codes = np.full(len(positions), NO_HINT, np.intp)
        codes[found] = self.codes[places]
        confidences = np.full(len(positions), np.nan)
        confidences[found] = self.confidences[places]
        return codes, confidences

    def between(self, start: int, stop: int) -> Hints:
        """Those on a run of rows, whose first is then row 0."""
        places = slice(*np.searchsorted(self.rows, [start, stop]))
        return Hints(self.source, self.rows[places] - start, self.codes[places], self.confidences[places])


def find_sorted(rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the positions are among the sorted `rows`, and the places there of those that are."""
    places = np.searchsorted(rows, positions)
    found = places < len(rows)
    found[found] = rows[places[found]] == np.asarray(positions)[found]
    return found, places[found]
