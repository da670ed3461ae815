"""All that a model may read of some rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from askless.numerics.hashes import feature_hashes

if TYPE_CHECKING:
    from scipy import sparse


class RowHints(NamedTuple):
    """One source's hint for each row, or NO_HINT, and its stated confidence, or NaN."""

    codes: np.ndarray
    confidences: np.ndarray


@dataclass(frozen=True, eq=False)
class Inputs:
    """Most models read only the features.

    Attributes:
        features: n by d.
        terms: Rows by terms, for each text column by its position among the encoder's columns.
        hints: By source. A source that is not here has no hint on these rows.
        cells: The raw frame, if the study's model is a pipeline that reads that.
    """

    features: np.ndarray
    terms: Mapping[int, sparse.csr_array] = field(default_factory=dict)
    hints: Mapping[str, RowHints] = field(default_factory=dict)
    cells: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def keys(self) -> np.ndarray:
        """The same for rows with the same features."""
        return feature_hashes(self.features)

    def take(self, places: np.ndarray | slice) -> Inputs:
        terms = {origin: terms[places] for origin, terms in self.terms.items()}
        hints = {source: RowHints(*(part[places] for part in hints)) for source, hints in self.hints.items()}
        cells = None if self.cells is None else self.cells.iloc[places].reset_index(drop=True)
        return Inputs(self.features[places], terms, hints, cells)

    @classmethod
    def joined(cls, blocks: Sequence[Inputs]) -> Inputs:
        """Blocks that have the same columns and sources, one below the other."""
        from scipy import sparse

        first = blocks[0]
        terms = {origin: sparse.vstack([block.terms[origin] for block in blocks], "csr") for origin in first.terms}
        hints = {
            source: RowHints(*map(np.concatenate, zip(*(block.hints[source] for block in blocks), strict=True)))
            for source in first.hints
        }
        cells = None if first.cells is None else pd.concat([block.cells for block in blocks], ignore_index=True)
        return cls(np.concatenate([block.features for block in blocks]), terms, hints, cells)
