"""The ways in which a column can carry the label, and the price of each.

A term is a column as it stands, a curve in it, or the product of two columns. Its features have a total variance
of 1, so one prior fits all. Nothing here looks at the labels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from askless.selection.greedy import log_sets

# Set by hand, and no sweep is recorded. benchmarks/columns.py measures what they find, on noise and on real columns.
CURVES = {"curved": (1, 2), "wavy": (3, 4, 5, 6)}  # The half-periods of cosines over a number's ranks.
SHAPE_PRICE = math.log(10)  # The log prior odds against a curve or a product, relative to a column as it stands.
LATER_SHARE = 0.88  # Of the price, what columns after the first pay: where one column matters, more tend to.


class Term(NamedTuple):
    """`shape` is "straight", a key of CURVES, or "product", which has two columns."""

    shape: str
    columns: tuple[int, ...]


def straight(column: int) -> Term:
    """A column as it stands."""
    return Term("straight", (column,))


def columns_of(terms: Sequence[Term]) -> list[int]:
    """The columns that these terms use, in order of first appearance."""
    return list(dict.fromkeys(column for term in terms for column in term.columns))


def without(terms: Sequence[Term], column: int) -> tuple[Term, ...]:
    """The terms that do not use a column."""
    return tuple(term for term in terms if column not in term.columns)


class Layout(NamedTuple):
    """For each term of one column: its first feature, its number of features, its column, and whether it is a curve."""

    starts: np.ndarray
    sizes: np.ndarray
    columns: np.ndarray
    curved: np.ndarray


@dataclass(frozen=True)
class Terms:
    """Every term of one table.

    Attributes:
        basis: Rows by features, for all the terms of one column. The straight terms come first.
        spans: For each of those terms, its features.
        n_columns: How many columns there are to choose from.
    """

    basis: np.ndarray
    spans: dict[Term, range]
    n_columns: int

    @classmethod
    def of(cls, features: np.ndarray, origins: np.ndarray) -> Terms:
        """The terms of encoded features. `origins` gives each feature's column, whose first feature may curve."""
        varies = np.ptp(features, axis=0) > 0
        features = features[:, varies]
        columns, firsts, counts = np.unique(origins[varies], return_index=True, return_counts=True)
        terms = [straight(column) for column in columns.tolist()]
        blocks = [features]
        sizes = counts.tolist()

        leading = features[:, firsts]
        can_curve = ((leading > leading.min(axis=0)) & (leading < leading.max(axis=0))).any(axis=0)  # 3 values or more
        angles = np.pi * (rankdata(leading[:, can_curve], axis=0) - 0.5) / len(features)
        for shape, half_periods in CURVES.items():
            terms += [Term(shape, (column,)) for column in columns[can_curve].tolist()]
            blocks.append(np.cos(angles[:, :, None] * half_periods).reshape(len(features), -1))
            sizes += [len(half_periods)] * angles.shape[1]

        basis = np.hstack(blocks)
        starts = np.cumsum(sizes, dtype=int) - np.array(sizes, dtype=int)
        basis -= basis.mean(axis=0)
        term_variances = np.add.reduceat(basis.var(axis=0), starts)
        basis /= np.repeat(np.sqrt(term_variances), sizes)
        spans = {term: range(start, start + size) for term, start, size in zip(terms, starts, sizes, strict=True)}
        return cls(basis.astype(np.float32), spans, len(columns))

    def take(self, rows: np.ndarray) -> Terms:
        """The same terms on some of the rows."""
        return replace(self, basis=self.basis[rows])

    def design(self, terms: Sequence[Term]) -> np.ndarray:
        """A column of ones, then the features of each term."""
        return np.hstack([np.ones((len(self.basis), 1)), *map(self._features, terms)])

    def encoded(self, columns: Sequence[int]) -> np.ndarray:
        """The features of some columns as they stand, for a model that finds its own shapes."""
        return self.design([straight(column) for column in columns])[:, 1:]

    def price(self, terms: Sequence[Term], later_share: float = LATER_SHARE) -> float:
        """Minus the log prior of a model: it pays for the sets of columns on offer, and for each unusual shape."""
        unusual_shapes = sum(term.shape != "straight" for term in terms)
        return self.columns_price(len(columns_of(terms)), later_share) + SHAPE_PRICE * unusual_shapes

    def columns_price(self, count: int, later_share: float = LATER_SHARE) -> float:
        """The price of using this many columns."""
        first = log_sets(self.n_columns, min(count, 1))
        return first + later_share * (log_sets(self.n_columns, count) - first)

    @cached_property
    def squares(self) -> np.ndarray:
        return self.basis**2

    @cached_property
    def layout(self) -> Layout:
        lines = [(span.start, len(span), term.columns[0], term.shape in CURVES) for term, span in self.spans.items()]
        return Layout(*np.transpose(lines))

    def _features(self, term: Term) -> np.ndarray:
        if term.shape != "product":
            return self.basis[:, self.spans[term]]
        first, second = (self._features(straight(column)) for column in term.columns)
        return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
