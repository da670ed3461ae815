"""Rows of the pool in which some cells are those of other rows, as a model reads them."""

from __future__ import annotations

import numpy as np
import pandas as pd

from askless.models.informed.inputs import Inputs, RowHints
from askless.study.pool.features import Features
from askless.study.pool.inputs import PoolInputs
from askless.tables import Table


class Mixer:
    """Mixes the cells of the pool's `rows` with those of its `donors`."""

    def __init__(self, pool: PoolInputs, rows: np.ndarray, donors: np.ndarray) -> None:
        positions = np.concatenate([rows, donors])
        self._features = pool.features
        self._first_donor = len(rows)
        self._inputs = pool.at(positions)
        self._cells = self._inputs.cells
        if pool.features.encoder.origins_ is None:
            self._cells = pool.features.pool.typed(positions)

    def mixed(
        self, rows: np.ndarray, donors: np.ndarray, is_donated: np.ndarray, is_hint_donated: np.ndarray | None = None
    ) -> Inputs:
        """One row for each pair of a place among the `rows` and a place among the `donors`.

        Args:
            is_donated: Those rows by the used columns.
            is_hint_donated: Those rows by the sources of hints. By default, the hints stay.
        """
        inputs = self._inputs
        donors = donors + self._first_donor

        def places(is_from_donor: np.ndarray) -> np.ndarray:
            return np.where(is_from_donor, donors, rows)

        hints = {}
        for number, (source, given) in enumerate(inputs.hints.items()):
            taken = rows if is_hint_donated is None else places(is_hint_donated[:, number])
            hints[source] = RowHints(given.codes[taken], given.confidences[taken])
        cells = None
        if self._cells is not None:
            names = (column.name for column in self._features.columns)
            columns = {name: self._cells[name].take(places(is_donated[:, number])) for number, name in enumerate(names)}
            cells = pd.DataFrame({name: column.reset_index(drop=True) for name, column in columns.items()})
        origins = self._features.encoder.origins_
        if origins is None:
            # The user's own encoder does not say which features come from which column, so the cells are encoded anew.
            return Inputs(self._features.encoder.transform(Table(cells)), hints=hints)
        features = np.where(is_donated[:, origins], inputs.features[donors], inputs.features[rows])
        terms = {origin: terms[places(is_donated[:, origin])] for origin, terms in inputs.terms.items()}
        return Inputs(features, terms, hints, cells)


def column_bundles(features: Features) -> np.ndarray:
    """For each column, a number from 0. Columns that together hold an embedding share one, and are swapped as one."""
    first_columns = np.arange(len(features.columns))
    if features.encoder.origins_ is not None:
        first_columns[features.encoder.origins_] = features.encoder.groups_
    return np.unique(first_columns, return_inverse=True)[1]
