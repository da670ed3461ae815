"""Refusing a table whose columns have the study's names and another meaning, since its decisions would be wrong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.features import Column, read_values
from askless.study.pool.parts import Part
from askless.study.pool.profiles import FEWEST_ROWS, Profile, profiles_of
from askless.tables import Table

# These bound the time of the check.
_CHECKED_ROWS = 500
_CHECKED_SPANS = 8


class MismatchError(AsklessError):
    """Some columns of a table are unlike the study's."""


@dataclass(frozen=True, eq=False)
class PoolProfile:
    """What is usual for each used column of the pool. It can be pickled."""

    columns: Sequence[Column]
    profiles: list[list[Profile]]

    @classmethod
    def of(cls, columns: Sequence[Column], values: pd.DataFrame) -> PoolProfile:
        """From a uniform sample of the pool's `values`."""
        by_column = zip(columns, values.items(), strict=True)
        return cls(columns, [profiles_of(column, cells) for column, (_, cells) in by_column])


def check_columns(usual: PoolProfile, part: Part) -> None:
    """Raise `MismatchError` if any column of `part` is unlike the pool's."""
    mismatches = find_mismatches(usual, part)
    if mismatches:
        others = f" More columns differ too: {len(mismatches) - 5:,}." if len(mismatches) > 5 else ""
        raise MismatchError(
            f"{' '.join(mismatches[:5])}{others} Decisions from such cells would often be wrong. "
            "Write them as the study has them or, to go on as they are, give --force or force=True."
        )


def find_mismatches(usual: PoolProfile, part: Part) -> list[str]:
    """A sentence for each column of `part` that is unlike the pool's."""
    if len(part) < FEWEST_ROWS:
        return []
    blocks = [read_values(table, usual.columns) for table in _spread_rows(part.settled(usual.columns))]
    values = blocks[0] if len(blocks) == 1 else pd.concat(blocks)
    sentences = []
    for (name, cells), profiles in zip(values.items(), usual.profiles, strict=True):
        faults = (profile.mismatch(cells) for profile in profiles)
        fault = next(filter(None, faults), None)
        if fault:
            sentences.append(f"The column {name!r} of {part.header.title} {fault}.")
    return sentences


def _spread_rows(part: Part) -> list[Table]:
    """Rows from all over a table, which may be sorted. Of a pool in its file, only a few blocks are read."""
    if isinstance(part.table, Table):
        blocks = [part.table]
    else:
        spans = part.table.spans()
        blocks = [next(iter(spans[place])) for place in _spread(len(spans), _CHECKED_SPANS)]
    most = _CHECKED_ROWS // len(blocks)
    return [block if len(block) <= most else block.take(_spread(len(block), most)) for block in blocks]


def _spread(size: int, most: int) -> np.ndarray:
    """One position at random from each of `most` equal runs. Even steps could fall in with a period of the rows."""
    edges = np.linspace(0, size, min(size, most) + 1).astype(np.intp)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])
