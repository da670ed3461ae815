"""A labelled table of any kind, encoded for comparing models or choosing columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.features import TableEncoder, describe_columns
from askless.selection.copies import later_copies
from askless.selection.fitting import code_labels
from askless.tables import Table
from askless.wording import counted, listing

MOST_ROWS = 5_000  # A longer table is sampled. Set by hand, to bound the time.
ACTIVELY_CHOSEN = (
    "No error is shown: these rows were picked for being hard, so any score on them would mislead. An audit gives it."
)


@dataclass(frozen=True)
class EncodedTable:
    """Features and class codes.

    Attributes:
        encode: Gives the features of other rows.
        origins: For each feature, the position of its column among `names`.
        feature_groups: The same, but columns that together hold an embedding count as one.
        positions: Where the rows are in the user's table.
        remarks: Sentences on any rows and columns that were not used.
    """

    encode: Callable[[Table], np.ndarray]
    features: np.ndarray
    origins: np.ndarray
    feature_groups: np.ndarray
    names: list[Hashable]
    classes: np.ndarray
    codes: np.ndarray
    positions: np.ndarray
    remarks: list[str]

    @classmethod
    def of(
        cls, table: Table, y: ArrayLike, kinds: Mapping[Hashable, str] | None, rng: np.random.Generator
    ) -> EncodedTable:
        """Encode the table. The encoder never sees a label, so it can learn from all the rows without a leak."""
        classes, codes = code_labels(y, len(table))
        positions = np.arange(len(table))
        remarks = []
        if len(table) > MOST_ROWS:
            positions = np.sort(rng.choice(len(table), MOST_ROWS, replace=False))
            remarks.append(f"This used a random {MOST_ROWS:,} of the {len(table):,} rows.")
        present, codes = np.unique(codes[positions], return_inverse=True)
        classes = classes[present]
        if len(classes) < 2:
            raise AsklessError(f"All {len(positions):,} labels are {listing(classes)}. Give at least two classes.")

        columns = describe_columns(table, kinds=kinds or {})
        unused = [f"{column.name}: {column.kind}" for column in columns if not column.used]
        if unused:
            remarks.append(f"Columns left out: {listing(unused)}.")
        if len(unused) < len(columns):
            encoder = TableEncoder(columns).fit(table)
            encode = encoder.transform
            origins = encoder.origins_
            feature_groups = encoder.groups_
        else:
            encode = _no_features
            origins = feature_groups = np.empty(0, dtype=int)
        return cls(
            encode=encode,
            features=encode(table.take(positions)),
            origins=origins,
            feature_groups=feature_groups,
            names=[column.name for column in columns],
            classes=classes,
            codes=codes,
            positions=positions,
            remarks=remarks,
        )

    def without_copies(self) -> EncodedTable:
        """The same table, with each copied row once."""
        copies = later_copies(self.features, self.origins, self.codes)
        if not copies.any():
            return self
        remark = (
            f"Left out: {counted(int(copies.sum()), 'row')} repeating an earlier row and its label exactly. "
            "The figures are for new rows that are not such copies."
        )
        return replace(
            self,
            features=self.features[~copies],
            codes=self.codes[~copies],
            positions=self.positions[~copies],
            remarks=[*self.remarks, remark],
        )


def _no_features(data: Any) -> np.ndarray:
    return np.empty((len(data), 0))
