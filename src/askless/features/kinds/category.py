"""Columns of repeated values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.features.column import Column, LeftOut
from askless.features.levels import MAX_LEVELS, YES_WORDS, count_levels, is_yes_no, level_keys
from askless.features.sample import FEW_LEVELS, ColumnSample
from askless.features.source import Source
from askless.progress import Progress
from askless.tables.cells import DOUBTFUL_GAPS, TEXT, matches, texts
from askless.wording import counted

_NO_FEATURE = -1


@dataclass(frozen=True)
class CategoryColumn(Column):
    """Levels, which have no order. It takes whatever no other kind does."""

    kind: str = "category"

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column:
        if not sample.filled_counts:
            return LeftOut(sample.name, "empty")
        if len(sample.level_counts) == 1:
            return LeftOut(sample.name, "constant")
        if _is_identifier(sample):
            return LeftOut(sample.name, "identifier")
        return cls(sample.name)

    def may_hide_rare_values(self, sample: ColumnSample) -> bool:
        return set(sample.level_counts) <= {"", "0", "1"}  # It may be a count that is seldom higher.

    def described(self, sample: ColumnSample, source: Source) -> Column:
        levels = set(sample.level_counts) - {""}
        if is_yes_no(levels - DOUBTFUL_GAPS):
            return replace(self, note="yes or no")
        note = counted(len(levels), "level")
        if len(sample.level_counts) > MAX_LEVELS:
            note += ", the rare ones pooled"
        return replace(self, note=note)

    def read(self, name: Hashable, source: Source) -> pa.Array:
        return texts(source.table.cells[name])

    def for_frame(self, values: pa.Array) -> Any:
        return pd.array(values, dtype=TEXT)

    def encoder(self, values: pa.Array, seed: int, progress: Progress) -> CategoryEncoder:
        return CategoryEncoder(values)


class CategoryEncoder:
    """A 0/1 feature for each level, commonest first, or a single one for two levels. A gap is a level too.

    A level that the pool lacked joins the rare ones, or sets no feature if none were pooled.
    """

    def __init__(self, cells: pa.Array) -> None:
        counts = count_levels(cells)
        levels = [level for level, _ in counts.most_common()]
        filled = [level for level in levels if not _is_gap(level)]
        yes_no = is_yes_no(filled)
        pooled = len(levels) > MAX_LEVELS
        if yes_no:
            kept = ["yes", ""] if len(filled) < len(levels) else ["yes"]
        elif pooled:
            kept = [level for level in levels[: MAX_LEVELS - 1] if counts[level] > 1]
        elif len(levels) == 2:
            kept = levels[1:]
        else:
            kept = levels
        self.suffixes = [f" = {level}" if level else " (gap)" for level in kept]
        self._unseen_feature = _NO_FEATURE
        if pooled:
            self.suffixes.append(" (rare)")
            self._unseen_feature = len(kept)

        self._feature_of = dict.fromkeys(YES_WORDS, 0) if yes_no else dict.fromkeys(levels, self._unseen_feature)
        self._feature_of |= {level: feature for feature, level in enumerate(kept)}
        # However this pool spelled its gaps, another table may spell them otherwise.
        known_gaps = [level for level in ("", *levels) if _is_gap(level) and level in self._feature_of]
        if known_gaps:
            for gap in ("", *DOUBTFUL_GAPS):
                self._feature_of.setdefault(gap, self._feature_of[known_gaps[0]])

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        codes, levels = level_keys(cells)
        features = np.array([self._feature_of.get(level, self._unseen_feature) for level in levels])
        np.equal(np.arange(len(out))[:, None], features[codes], out=out, casting="unsafe")


def _is_gap(level: str) -> bool:
    return not level or level in DOUBTFUL_GAPS


def _is_identifier(sample: ColumnSample) -> bool:
    """Whether the values hardly repeat, or never do and all have a digit, as A17 has."""
    counts = sample.filled_counts
    rows = sum(counts)
    if len(counts) == rows > 2 and matches(sample.some_texts, r"\d").all():
        return True
    in_common_levels = sum(count for count in counts if count > 2)
    return len(counts) > FEW_LEVELS and len(counts) >= rows / 2 and in_common_levels < rows / 10
