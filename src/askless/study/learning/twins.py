"""Labels that carry over to copies. A row's twins are the labelled rows with the same values in the used columns.

With probability `trust`, an equal row is the same thing again and has its twin's label. Otherwise it is equal by
chance, and the model's probabilities hold.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from askless.features import Column
from askless.study.learning.fitted import Fitted
from askless.study.pool.copies import BLANK, EqualRows, feature_hashes, value_keys
from askless.study.pool.features import Features
from askless.tables import Table

_LEAST_TRUST = 0.5  # Below this an equal row is more likely a coincidence than a copy, and the model decides it.
# The weight of what the table's cells suggest, in disagreements among labelled copies. Set by hand, so that one or two
# slips of the labeller do not end the trust in copies, and a handful do.
_PRIOR_WEIGHT = 4
_REPEATS = 2_000  # The latest labelled copies that are looked at. A bound on the time, not tuned.


@dataclass(frozen=True, eq=False)
class Matches:
    """The rows of a block that have twins, and for each of them the share of each class among its twins."""

    rows: np.ndarray
    shares: np.ndarray
    trust: float

    def blended(self, probabilities: np.ndarray) -> np.ndarray:
        """The block's probabilities, given the model's."""
        if not len(self.rows):
            return probabilities
        blended = probabilities.copy()
        blended[self.rows] = self.trust * self.shares + (1 - self.trust) * probabilities[self.rows]
        return blended

    def unanimous(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose twins all have one class, and that class."""
        agreed = self.shares.max(axis=1) == 1
        return self.rows[agreed], self.shares[agreed].argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Twins:
    """The labelled rows, ready to be found again.

    Attributes:
        columns: Those that are compared.
        hashes: Of the labelled rows' features, each once.
        keys: Their value keys, each once.
        shares: For each of `keys`, the share of each class among the labelled rows that have it.
    """

    columns: Sequence[Column]
    hashes: pd.Index
    keys: pd.Index
    shares: np.ndarray
    trust: float

    @classmethod
    def of(cls, rows: np.ndarray, codes: np.ndarray, features: Features, fitted: Fitted) -> Twins:
        """From the labelled `rows` of the pool, oldest first, and their classes."""
        keys = features.value_keys(rows)
        filled = keys != BLANK
        rows, codes, keys = rows[filled], codes[filled], keys[filled]
        equal = EqualRows.among(keys)
        counts = np.zeros((len(equal.firsts), fitted.n_classes))
        np.add.at(counts, (equal.sets, codes), 1)
        return cls(
            columns=features.compared,
            hashes=pd.Index(features.hashes(rows)).unique(),
            keys=pd.Index(keys[equal.firsts]),
            shares=counts / counts.sum(axis=1, keepdims=True),
            trust=_trust(rows, codes, equal, features, fitted),
        )

    @property
    def is_trusted(self) -> bool:
        return self.trust >= _LEAST_TRUST

    def in_table(self, table: Table, features: np.ndarray) -> Matches:
        return self._match(features, lambda rows: value_keys(table.take(rows), self.columns))

    def in_pool(self, pool: Features, positions: np.ndarray, features: np.ndarray) -> Matches:
        return self._match(features, lambda rows: pool.value_keys(positions[rows]))

    def _match(self, features: np.ndarray, read_keys: Callable[[np.ndarray], np.ndarray]) -> Matches:
        """Values are slow to read, so only the few rows whose features match have theirs read."""
        alike = places = np.empty(0, np.intp)
        if self.is_trusted:
            alike = np.flatnonzero(self.hashes.get_indexer(feature_hashes(features)) >= 0)
        if len(alike):
            places = self.keys.get_indexer(read_keys(alike))
        confirmed = places >= 0
        return Matches(alike[confirmed], self.shares[places[confirmed]], self.trust)


def _trust(rows: np.ndarray, codes: np.ndarray, equal: EqualRows, features: Features, fitted: Fitted) -> float:
    """The probability that an equal row is a copy: what the table suggests, corrected by the labelled copies.

    A copy never disagrees with its twin, and a coincidence does as often as the model expects. So the disagreements are
    about Poisson, at 1 - trust times the model's count, and this is their posterior mean under a gamma prior.
    """
    earliest = equal.firsts[equal.sets]
    repeats = np.flatnonzero(earliest != np.arange(len(rows)))[-_REPEATS:]
    if not len(repeats):
        return features.share_of_copies
    first_labels = codes[earliest[repeats]]
    disagreements = np.sum(codes[repeats] != first_labels)
    probabilities = fitted.probabilities(features.at(rows[repeats]))
    expected = np.sum(1 - probabilities[np.arange(len(repeats)), first_labels])
    coincidences = (_PRIOR_WEIGHT * (1 - features.share_of_copies) + disagreements) / (_PRIOR_WEIGHT + expected)
    return float(max(1 - coincidences, 0))
