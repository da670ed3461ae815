"""Rows as the browser shows them."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.page.messages import key, positions
from askless.page.spreads import Spread
from askless.tables import cell_text
from askless.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from askless.features import Column
    from askless.study import Study


def shown_cells(study: Study, ids: Sequence[Hashable]) -> tuple[pd.DataFrame, set[Hashable]]:
    """The rows' cells as a person reads them, and which columns are running text.

    A vector means nothing to a person, and would push the other cells out of sight, so only its length is given.
    """
    cells = study.rows(ids).astype(object).map(cell_text)
    for column in study.columns:
        if column.kind == "vector":
            vectors = study.values(ids)[column.name]
            cells[column.name] = ["" if np.isnan(cell).all() else counted(len(cell), "number") for cell in vectors]
    return cells, {column.name for column in study.columns if column.kind == "text"}


class Rows:
    """Describes rows of a study, with each number placed in its column."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._spreads = lru_cache(maxsize=1)(self._measure)

    def describe(self, ids: Sequence[Hashable], *, audit: bool) -> dict[str, Any]:
        """The rows, and the layout of their columns, whose `version` tells the browser when to lay them out anew."""
        if not ids:
            return {"rows": [], "layout": None}
        study = self._study
        spreads = self._spreads(len(study), tuple(study.columns))
        (cells, texts), values = shown_cells(study, ids), study.values(ids)
        numbers = dict(zip(spreads, values[list(spreads)].to_numpy(float).T, strict=True))
        labels, notes = study.labels().to_dict(), study.notes().to_dict()
        skipped, position = study.skipped(), positions(study)
        rows = [
            {
                "id": key(row_id),
                "name": cell_text(row_id),
                "cells": line.tolist(),
                "places": [spreads[name].place(numbers[name][at]) if name in spreads else None for name in cells],
                "label": position.get(labels.get(row_id)),
                "skipped": row_id in skipped,
                "note": notes.get(row_id, ""),
                "audit": audit,
            }
            for at, (row_id, line) in enumerate(zip(cells.index, cells.to_numpy(), strict=True))
        ]
        columns = [
            {"name": str(name), "text": name in texts, "histogram": name in spreads and spreads[name].histogram}
            for name in cells
        ]
        return {"rows": rows, "layout": {"version": zlib.crc32(ascii(columns).encode()), "columns": columns}}

    def _measure(self, size: int, columns: tuple[Column, ...]) -> dict[Hashable, Spread]:
        """`size` is an argument so that added rows renew the cache."""
        sample = self._study.values(self._study.sample())
        numbers = {column.name: sample[column.name].to_numpy(float) for column in columns if column.kind == "number"}
        return {name: Spread(values) for name, values in numbers.items() if np.isfinite(values).any()}
