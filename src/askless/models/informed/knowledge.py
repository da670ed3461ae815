"""All that is known about a pool before any label, as the kernels and the prior means of a Gaussian process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askless.features.embedded import EmbeddedColumn
from askless.models.informed.class_names import ClassNames
from askless.models.informed.hint_source import HintSource, expected_shares
from askless.models.informed.inputs import Inputs, RowHints
from askless.models.informed.space import Space
from askless.numerics.gaussian_process import Prior, View


@dataclass(frozen=True, eq=False)
class Knowledge:
    """It does not depend on the labels, so a study keeps it from round to round.

    Attributes:
        spaces: One for each embedded column.
        names: For each of those, its priors by the classes' names. None where it has none.
        shares: For each source of hints, its part of the gains that they are expected to have.
    """

    spaces: Sequence[Space]
    names: Sequence[ClassNames | None]
    sources: Sequence[HintSource] = ()
    shares: Sequence[float] = ()

    @classmethod
    def of_pool(cls, columns: Sequence[EmbeddedColumn], pool: Inputs) -> Knowledge:
        return cls([Space(column, pool) for column in columns], [None] * len(columns))

    def with_names(self, texts: Sequence[str], pool: Inputs) -> Knowledge:
        """`texts` has each class's name and description in words, or is empty where they say nothing."""
        is_read = [any(texts) and space.column.text is not None for space in self.spaces]
        names = [
            ClassNames(space, space.place(pool), texts) if read else None
            for space, read in zip(self.spaces, is_read, strict=True)
        ]
        return replace(self, names=names)

    def with_sources(self, sources: Sequence[HintSource], hints: Sequence[RowHints]) -> Knowledge:
        """`hints` are theirs, on the same sample of the pool."""
        return replace(self, sources=sources, shares=expected_shares(hints).tolist())

    def read(self, inputs: Inputs) -> tuple[list[View], list[Prior]]:
        views, priors = [], []
        named_columns = sum(names is not None for names in self.names)
        for space, names in zip(self.spaces, self.names, strict=True):
            placed = space.place(inputs)
            views += placed.views(1 / len(self.spaces))
            if names is not None:
                priors += names.priors(placed, 1 / named_columns)
        for source, share in zip(self.sources, self.shares, strict=True):
            view, its_priors = source.read(inputs, share)
            views.append(view)
            priors += its_priors
        return views, priors

    def feature_shares(self, kernel_weights: np.ndarray, rows: Inputs) -> np.ndarray:
        """For each feature, its part of the weight of its column's kernels. The parts sum to 1, or are all 0."""
        shares = np.zeros(rows.features.shape[1])
        first = 0
        for space in self.spaces:
            count = len(space.place(rows.take(slice(0))).views(1))
            span = space.column.span
            shares[span] = kernel_weights[first : first + count].sum() / (span.stop - span.start)
            first += count
        return shares / (shares.sum() or 1)
