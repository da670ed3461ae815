"""Labels that carry over to copies. A row's twins are the labelled rows with the same values in the used columns.

With probability `trust`, an equal row is the same thing again and has its twin's label. Otherwise it is equal by
chance, and the model's probabilities hold.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.features import Column
from askless.numerics.hashes import feature_hashes
from askless.study.learning.fitted import Fitted
from askless.study.learning.training_set import rows_and_codes
from askless.study.pool.copies import BLANK, EqualRows, value_keys
from askless.study.pool.features import Features
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.row_keys import RowKeys
from askless.tables import Table

LEAST_TRUST = 0.5  # Below this an equal row is more likely a coincidence than a copy.
_RARE = 0.05  # The share of rows that are equal to another by chance. Set by hand.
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
        # The model was fitted on the twin, so it is too sure of a row that is only equal by chance.
        by_chance = (probabilities[self.rows] + 1 / probabilities.shape[1]) / 2
        blended[self.rows] = self.trust * self.shares + (1 - self.trust) * by_chance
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
        trust: The probability that an equal row is a copy.
        are_followed: Whether equal rows take their twins' label. If not, the model decides them like any other.
    """

    columns: Sequence[Column]
    hashes: pd.Index
    keys: pd.Index
    shares: np.ndarray
    trust: float
    are_followed: bool

    @classmethod
    def of(cls, rows: np.ndarray, codes: np.ndarray, pool: PoolInputs, fitted: Fitted) -> Twins:
        """From the labelled `rows` of the pool, oldest first, and their classes."""
        features = pool.features
        keys = features.keys.at(rows)
        filled = keys != BLANK
        rows, codes, keys = rows[filled], codes[filled], keys[filled]
        equal = EqualRows.among(keys)
        counts = np.zeros((len(equal.firsts), fitted.n_classes))
        np.add.at(counts, (equal.sets, codes), 1)
        disagreements = Disagreements.among(rows, codes, equal, pool, fitted)
        likeness = features.keys.likeness
        trust = disagreements.trust(likeness.copy_share)
        # Where coincidences are rare, following a twin costs next to nothing, so only the labels can speak against it.
        is_harmless = likeness.coincidence_rate < _RARE and disagreements.trust(1) >= LEAST_TRUST
        return cls(
            columns=features.keys.compared,
            hashes=pd.Index(features.hashes(rows)).unique(),
            keys=pd.Index(keys[equal.firsts]),
            shares=counts / counts.sum(axis=1, keepdims=True),
            trust=trust,
            are_followed=trust >= LEAST_TRUST or is_harmless,
        )

    def in_table(self, table: Table, features: np.ndarray) -> Matches:
        return self._match(features, lambda rows: value_keys(table.take(rows), self.columns))

    def in_pool(self, pool: Features, positions: np.ndarray, features: np.ndarray) -> Matches:
        return self._match(features, lambda rows: pool.keys.at(positions[rows]))

    def _match(self, features: np.ndarray, read_keys: Callable[[np.ndarray], np.ndarray]) -> Matches:
        """Values are slow to read, so only the few rows whose features match have theirs read."""
        alike = places = np.empty(0, np.intp)
        if self.are_followed:
            alike = np.flatnonzero(self.hashes.get_indexer(feature_hashes(features)) >= 0)
        if len(alike):
            places = self.keys.get_indexer(read_keys(alike))
        confirmed = places >= 0
        return Matches(alike[confirmed], self.shares[places[confirmed]], self.trust)


def count_settled(row_keys: RowKeys, labels: dict[int, int], rows: np.ndarray) -> int:
    """How many of these `rows` are copies of rows whose `labels` agree, so that a question on them would be wasted."""
    labelled, codes = rows_and_codes(labels)
    keys, keys_of_rows = np.split(row_keys.at(np.concatenate([labelled, rows])), [len(labelled)])
    agreed = np.setdiff1d(keys[keys != BLANK], keys[_disagreeing(keys, codes)])
    settled = int(np.isin(keys_of_rows, agreed).sum())
    return settled if settled and are_copies_trusted(row_keys, keys, codes) else 0


def are_copies_trusted(row_keys: RowKeys, keys: np.ndarray, codes: np.ndarray) -> bool:
    """Whether equal rows are the same thing again, given the labelled rows' `keys` and classes.

    It needs no model, and so holds every disagreement among labelled copies against the trust in them.
    """
    disagreements = Disagreements(int(_disagreeing(keys, codes).sum()), 0.0)
    return disagreements.trust(row_keys.likeness.copy_share) >= LEAST_TRUST


def _disagreeing(keys: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Which labelled rows have another class than the first with the same values."""
    equal = EqualRows.among(keys)
    return (codes != codes[equal.firsts[equal.sets]]) & (keys != BLANK)


class Disagreements(NamedTuple):
    """How many labelled rows differ from their first twin, and how many would if all were equal by chance."""

    found: int
    by_chance: float

    @classmethod
    def among(
        cls, rows: np.ndarray, codes: np.ndarray, equal: EqualRows, pool: PoolInputs, fitted: Fitted
    ) -> Disagreements:
        earliest = equal.firsts[equal.sets]
        repeats = np.flatnonzero(earliest != np.arange(len(rows)))[-_REPEATS:]
        if not len(repeats):
            return cls(0, 0.0)
        first_labels = codes[earliest[repeats]]
        probabilities = fitted.probabilities(pool.at(rows[repeats]))
        agreeing = probabilities[np.arange(len(repeats)), first_labels]
        return cls(int(np.sum(codes[repeats] != first_labels)), float(np.sum(1 - agreeing)))

    def trust(self, prior: float) -> float:
        """The probability that an equal row is a copy, if it was `prior` before these labels.

        Only coincidences disagree, so `found` is about Poisson with the mean (1 - trust) `by_chance`. This is the
        posterior mean under a gamma prior.
        """
        coincidences = (_PRIOR_WEIGHT * (1 - prior) + self.found) / (_PRIOR_WEIGHT + self.by_chance)
        return max(1 - coincidences, 0.0)
