"""Rows as the browser shows them."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from askless.page.messages import Reply, row_key, with_class_ids
from askless.page.pictures import described_picture
from askless.page.spreads import Spread
from askless.page.visitors import visitor
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.features import Column
    from askless.study import Study


@dataclass(frozen=True)
class Standings:
    """The labels, skips and notes that the study holds, at `revision` or later. For a labeller, only their own."""

    revision: int
    labels: dict[Hashable, Hashable]
    class_ids: dict[Hashable, int]
    skipped: set[Hashable]
    notes: dict[Hashable, str]

    @classmethod
    def of(cls, study: Study) -> Standings:
        revision = study.revision
        by = visitor().name
        labels, class_ids = with_class_ids(study, lambda: study.labels(by=by))
        return cls(revision, labels.to_dict(), class_ids, set(study.skipped(by=by)), study.notes(by=by).to_dict())

    def of_row(self, row_id: Hashable) -> Reply:
        return {
            "label": self.class_ids.get(self.labels.get(row_id)),
            "skipped": row_id in self.skipped,
            "note": self.notes.get(row_id, ""),
        }


def shown_cells(study: Study, values: pd.DataFrame) -> dict[Hashable, list[str]]:
    """By column, the cells of the rows of `study.values`: as the table has them, unless their kind has a display."""
    displays = {column.name: column.display(values[column.name]) for column in study.columns if column.used}
    return {name: displays.get(name) or _texts(cells) for name, cells in study.rows(values.index).items()}


def prose_columns(study: Study) -> set[Hashable]:
    return {column.name for column in study.columns if column.is_prose}


class Rows:
    """Describes rows of a study, with each number placed in its column."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._spreads = lru_cache(maxsize=1)(self._measure_spreads)

    def describe(self, ids: Sequence[Hashable], *, audit: bool, standings: Standings | None = None) -> Reply:
        """The rows, and the layout of their columns, whose `version` tells the browser when to lay them out anew."""
        if not ids:
            return {"rows": [], "layout": None}
        study = self._study
        standings = standings or Standings.of(study)
        spreads = self._spreads(len(study), tuple(study.columns))
        values = study.values(ids)
        cells = shown_cells(study, values)
        numbers = {name: values[name].to_numpy(float) for name in spreads}
        paths = {column.name: cells.pop(column.name) for column in study.columns if column.kind == "picture"}
        rows = [
            {
                "id": row_key(row_id),
                "name": cell_text(row_id),
                "cells": [column[at] for column in cells.values()],
                "places": [spreads[name].place(numbers[name][at]) if name in spreads else None for name in cells],
                "pictures": [described_picture(name, paths[name][at], values[name].iloc[at]) for name in paths],
                "audit": audit,
                **standings.of_row(row_id),
            }
            for at, row_id in enumerate(values.index)
        ]
        text_columns = prose_columns(study)
        histograms = {name: spread.histogram for name, spread in spreads.items()}
        columns = [
            {"name": str(name), "text": name in text_columns, "histogram": histograms.get(name)} for name in cells
        ]
        return {"rows": rows, "layout": {"version": zlib.crc32(ascii(columns).encode()), "columns": columns}}

    def _measure_spreads(self, row_count: int, columns: tuple[Column, ...]) -> dict[Hashable, Spread]:
        """The spread of each column of numbers. `row_count` is an argument so that added rows renew the cache."""
        sample = self._study.values(self._study.sample())
        numbers = {column.name: sample[column.name].to_numpy(float) for column in columns if column.is_quantity}
        return {name: Spread(values) for name, values in numbers.items() if np.isfinite(values).any()}


def _texts(column: pd.Series) -> list[str]:
    # As Python's floats, the cells of a narrower column would gain digits: 0.1 would be 0.10000000149011612.
    cells = column.to_numpy() if column.dtype.kind == "f" else column.tolist()
    return [cell_text(cell) for cell in cells]
