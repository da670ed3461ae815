"""A labelled table of any kind, ready for comparing models or choosing columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.features import TableEncoder, describe_columns
from askless.selection.fitting import code_labels
from askless.selection.losses import row_losses
from askless.tables import Table
from askless.wording import listing

ACTIVELY_CHOSEN = (
    "No error is shown: these rows were picked for being hard, so any score on them would mislead. An audit gives it."
)


@dataclass(frozen=True)
class Labelled:
    """Features and class codes.

    Attributes:
        encode: Gives the features of other rows.
        origins: For each feature, the position of its column among `names`.
        groups: The same, but columns that together hold an embedding count as one.
        rows: The positions in the user's table: all of them, or a uniform sample.
        remarks: Sentences on any rows and columns that were not used.
    """

    encode: Callable[[Table], np.ndarray]
    features: np.ndarray
    origins: np.ndarray
    groups: np.ndarray
    names: list[Hashable]
    classes: np.ndarray
    codes: np.ndarray
    rows: np.ndarray
    remarks: list[str]

    @classmethod
    def read(
        cls, table: Table, y: ArrayLike, kinds: Mapping[Hashable, str] | None, most: int, rng: np.random.Generator
    ) -> Labelled:
        """At most `most` rows. The encoder never sees a label, so it can learn from all of them without a leak."""
        classes, codes = code_labels(y, len(table))
        rows, remarks = np.arange(len(table)), []
        if len(table) > most:
            rows = np.sort(rng.choice(len(table), most, replace=False))
            remarks.append(f"This used a random {most:,} of the {len(table):,} rows.")
        present, codes = np.unique(codes[rows], return_inverse=True)
        if len(present) < 2:
            raise AsklessError(f"All {len(rows):,} labels are {listing(classes[present])}. Give at least two classes.")
        columns = describe_columns(table, kinds=kinds or {})
        if unused := [f"{column.name}: {column.kind}" for column in columns if not column.used]:
            remarks.append(f"Columns left out: {listing(unused)}.")
        encode, origins, groups = _no_features, np.empty(0, dtype=int), np.empty(0, dtype=int)
        if len(unused) < len(columns):
            encoder = TableEncoder(columns).fit(table)
            encode, origins, groups = encoder.transform, encoder.origins_, encoder.groups_
        names = [column.name for column in columns]
        return cls(encode, encode(table.take(rows)), origins, groups, names, classes[present], codes, rows, remarks)


def majority_error(codes: np.ndarray) -> float:
    """The error to expect from always deciding the commonest class.

    That class is itself a winner by chance, so its share is shrunk toward 1/K, as James and Stein would.
    Leave-one-out is no remedy here: on classes of equal size, it is wrong every time.
    """
    shares = np.bincount(codes) / len(codes)
    even = 1 / len(shares)
    noise, spread = (1 - shares @ shares) / (len(codes) - 1), np.sum((shares - even) ** 2)
    return float(1 - even - (shares.max() - even) * (1 - noise / np.maximum(spread, noise)))


def fair_log_losses(held_out: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's log loss, from probabilities with a column for each class among `labels`.

    n rows cannot justify a probability far below 1/n. Without that floor, one row would decide between two models.
    """
    floored = (len(labels) * held_out + 1) / (len(labels) + held_out.shape[1])
    return row_losses(np.unique(labels, return_inverse=True)[1], floored, "log")


def _no_features(data: Any) -> np.ndarray:
    return np.empty((len(data), 0))
