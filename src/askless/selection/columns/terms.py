"""The ways in which a column can carry the label, and a quick estimate of what each would add to a model.

A term is a column as it stands, a bend in it, or the product of two columns. Its features have a total variance
of 1, so one prior fits all. Nothing here but `promising` looks at the labels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from askless.selection.forward import log_sets

# Half-periods of a cosine over a number's ranks.
WAVES = {"curved": (1, 2), "wavy": (3, 4, 5, 6)}
UNUSUAL = math.log(10)  # the prior odds against a bend or a product, relative to a column as it stands
LATER = 0.88  # the share of the price that later columns pay: where one column matters, more tend to
WIDEST_PAIRED = 12  # features; a text or a category with many levels has too many products
PAIR_WORK = 2e8  # multiplications for screening pairs in one step: 1,000 features at 200 rows


class Term(NamedTuple):
    """`shape` is "straight", a key of WAVES, or "product", which has two columns."""

    shape: str
    columns: tuple[int, ...]


def columns_of(terms: Sequence[Term]) -> list[int]:
    """In order of first appearance."""
    return list(dict.fromkeys(column for term in terms for column in term.columns))


@dataclass(frozen=True)
class Terms:
    """Every term of one table.

    Attributes:
        basis: Rows by features, for all the terms of one column.
        spans: For each of those terms, its features.
        width: How many columns there are to choose from.
    """

    basis: np.ndarray
    spans: dict[Term, range]
    width: int

    @classmethod
    def of(cls, features: np.ndarray, origins: np.ndarray) -> Terms:
        """`origins` gives each feature's column. A column's first feature is the one that may bend."""
        varied = np.ptp(features, axis=0) > 0
        features, origins = features[:, varied], origins[varied]
        columns, firsts = np.unique(origins, return_index=True)
        leading = features[:, firsts]
        graded = ((leading > leading.min(axis=0)) & (leading < leading.max(axis=0))).any(axis=0)
        angles = np.pi * (rankdata(leading[:, graded], axis=0) - 0.5) / len(features)
        terms = [Term("straight", (column,)) for column in columns.tolist()]
        blocks, sizes = [features], np.diff(firsts, append=len(origins)).tolist()
        for shape, waves in WAVES.items():
            terms += [Term(shape, (column,)) for column in columns[graded].tolist()]
            blocks.append(np.cos(angles[:, :, None] * waves).reshape(len(features), -1))
            sizes += [len(waves)] * angles.shape[1]
        basis, starts = np.hstack(blocks), np.cumsum(sizes, dtype=int) - np.array(sizes, dtype=int)
        basis -= basis.mean(axis=0)
        basis /= np.repeat(np.sqrt(np.add.reduceat(basis.var(axis=0), starts)), sizes)
        spans = {term: range(start, start + size) for term, start, size in zip(terms, starts, sizes, strict=True)}
        return cls(basis.astype(np.float32), spans, len(columns))

    def take(self, rows: np.ndarray) -> Terms:
        return replace(self, basis=self.basis[rows])

    def design(self, terms: Sequence[Term]) -> np.ndarray:
        """A column of ones, then the features of each term."""
        return np.hstack([np.ones((len(self.basis), 1)), *map(self._features, terms)])

    def encoded(self, columns: Sequence[int]) -> np.ndarray:
        """The features of some columns as they stand, for a model that finds its own shapes."""
        return self.design([Term("straight", (column,)) for column in columns])[:, 1:]

    def price(self, terms: Sequence[Term], later: float = LATER) -> float:
        """Minus the log prior of a model: it pays for the sets of columns on offer, and for each unusual shape."""
        return self._fee(len(columns_of(terms)), later) + UNUSUAL * sum(term.shape != "straight" for term in terms)

    def promising(
        self, chosen: Sequence[Term], probabilities: np.ndarray, labels: np.ndarray, penalty: float, count: int
    ) -> list[Term]:
        """The `count` terms that should raise the evidence most, net of their price.

        This is the score test. With residuals r and information h, a feature x adds about
        (x·r)² / 2(h + penalty) - log(1 + h / penalty) / 2, along each direction in which the classes can differ.
        """
        spread, directions = np.linalg.eigh(np.diag(probabilities.sum(axis=0)) - probabilities.T @ probabilities)
        residuals = ((np.eye(len(spread))[labels] - probabilities) @ directions[:, 1:]).astype(np.float32)
        unsure = np.sum(probabilities * (1 - probabilities), axis=1)
        unsure = (unsure / unsure.sum()).astype(np.float32)

        def gains(agreements: np.ndarray, variances: np.ndarray) -> np.ndarray:
            information = np.multiply.outer(spread[1:].astype(np.float32), np.maximum(variances, 0)) + penalty
            return np.sum(agreements**2 / information - np.log(information / penalty), axis=0) / 2

        # What the model already has explains part of each feature, and that part has no information to add.
        known = np.linalg.qr(self.design(chosen) * np.sqrt(unsure)[:, None])[0] * np.sqrt(unsure)[:, None]
        variances = unsure @ self._squares - np.sum((known.T.astype(np.float32) @ self.basis) ** 2, axis=0)
        starts, owners, bent = self._layout
        size = len(columns_of(chosen))
        fees = np.full(owners.max() + 1, self._fee(size + 1) - self._fee(size), np.float32)
        fees[columns_of(chosen)] = 0
        alone = np.add.reduceat(gains(residuals.T @ self.basis, variances), starts) - fees[owners] - UNUSUAL * bent
        singles, enough = list(self.spans), count + len(chosen)
        found = {singles[index]: alone[index] for index in np.argsort(-alone, kind="stable")[:enough]}

        paired = self._to_pair(np.isin(owners[: self.width], columns_of(chosen)), alone[: self.width], residuals.size)
        if len(paired) > 1:
            spans = [self.spans[singles[index]] for index in paired]
            features = [feature for span in spans for feature in span]
            basis, squares = self.basis[:, features], self._squares[:, features]
            both = gains((basis.T * residuals.T[:, None]) @ basis, (squares.T * unsure) @ squares)
            if len(features) > len(spans):
                edges = np.cumsum([0, *map(len, spans[:-1])])
                both = np.add.reduceat(np.add.reduceat(both, edges), edges, axis=1)
            columns = owners[paired]
            both -= fees[columns] + UNUSUAL
            both -= fees[columns][:, None]
            np.fill_diagonal(both, -np.inf)
            partners, best = both.argmax(axis=1), both.max(axis=1)
            for index in np.argsort(-best, kind="stable")[: 2 * enough]:
                found[Term("product", tuple(sorted(columns[[index, partners[index]]].tolist())))] = best[index]
        return sorted((term for term in found if term not in chosen), key=lambda term: -found[term])[:count]

    def _fee(self, size: int, later: float = LATER) -> float:
        first = log_sets(self.width, min(size, 1))
        return first + later * (log_sets(self.width, size) - first)

    def _to_pair(self, chosen: np.ndarray, gains: np.ndarray, work: int) -> np.ndarray:
        """As many columns as the work allows: the chosen ones, then the best alone."""
        sizes = np.diff(self._layout[0], append=self.basis.shape[1])[: self.width]
        order = np.lexsort((-gains, ~chosen))
        order = order[sizes[order] <= WIDEST_PAIRED]
        return order[np.cumsum(sizes[order]) <= math.sqrt(PAIR_WORK / work)]

    def _features(self, term: Term) -> np.ndarray:
        if term.shape != "product":
            return self.basis[:, self.spans[term]]
        first, second = (self._features(Term("straight", (column,))) for column in term.columns)
        return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)

    @cached_property
    def _squares(self) -> np.ndarray:
        return self.basis**2

    @cached_property
    def _layout(self) -> tuple[np.ndarray, ...]:
        """For each term of one column: its first feature, its column, and whether it bends."""
        rows = [(span.start, term.columns[0], term.shape != "straight") for term, span in self.spans.items()]
        return tuple(np.transpose(rows))
