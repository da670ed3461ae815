"""Which rows are worth a call: those that the study's strategy picks when the source's hints are taken for labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from askless.features import Column
from askless.numerics.rows import row_blocks, spread_sample
from askless.study.learning.fit_cache import TooFewLabels
from askless.study.learning.training_set import TrainingSet
from askless.study.loop.candidates import Chooser, Scores
from askless.study.loop.view import VIEW_ROWS, View, draw_view
from askless.study.pool.copies import BLANK
from askless.study.pool.row_keys import RowKeys
from askless.study.seeds import Purpose, generator
from askless.study.state.hints import in_codes
from askless.study.store.records import GivenHints
from askless.study.workspace import Workspace

# A batch is this share of the rows so far, so that thousands of calls take some twenty fits. Set by hand.
_GROWTH = 0.25
_SMALLEST_BATCH = 10
_LARGEST_BATCH = 500
# Bounds on the work, set by hand.
_VIEW_PER_PICK = 40  # rows of a large pool that are scored for each row that is picked
_FITTED_HINTS = 5_000
_SWEEP_ROWS = 20_000  # read at once


class Picker:
    """Picks no row that has a label, that the source was asked about, that is empty, or that is a copy of such a row.

    Args:
        columns: What the labeller sees of a row. Rows that are equal in these are copies.
    """

    def __init__(self, workspace: Workspace, training: TrainingSet, columns: Sequence[Column]) -> None:
        self._workspace = workspace
        pool = workspace.pools.pool(training.origins, training.settings)
        self._pool_size = len(pool)
        self._keys = RowKeys(pool, replace(training.settings, columns=list(columns)), np.empty(0, np.intp))
        self._passed = np.empty(0, np.intp)  # picked before, whatever came of it

    def pick(self, training: TrainingSet, given: GivenHints, labelled: np.ndarray, most: int) -> np.ndarray:
        """The positions of the next batch, of up to `most` rows. There are none once no row is left.

        Args:
            given: All that the source has said.
            labelled: The rows that have a label, also those of an audit.
        """
        taken = np.unique(np.concatenate([given.rows, labelled, self._passed]))
        known_keys = np.append(self._keys.at(taken), BLANK)
        rng = generator(training.settings.seed, Purpose.CALLS, len(taken))
        count = min(most, int(np.clip(_GROWTH * len(given.rows), _SMALLEST_BATCH, _LARGEST_BATCH)))
        rows = np.empty(0, np.intp)
        if most < self._pool_size - len(taken):
            chosen = self._by_strategy(_with_hints_as_labels(training, given), taken, count, rng)
            self._passed = np.append(self._passed, chosen)
            rows = self._without_copies(chosen, known_keys)
        if not len(rows):  # The budget covers every row, or the strategy finds only copies.
            rows = self._sweep(taken, known_keys, min(most, _LARGEST_BATCH), rng)
            self._passed = np.append(self._passed, rows)
        return rows

    def _by_strategy(
        self, training: TrainingSet, taken: np.ndarray, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        others = np.setdiff1d(taken, training.rows)
        chooser = _ChooserOnHints(self._workspace, training, training.rows, others, count, rng)
        count = min(count, len(chooser.view.candidates))
        return chooser.teach(count) if count else np.empty(0, np.intp)

    def _sweep(self, taken: np.ndarray, known_keys: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Up to `count` rows at random, going through the pool until there are enough."""
        free = rng.permutation(np.setdiff1d(np.arange(self._pool_size), taken, assume_unique=True))
        rows = np.empty(0, np.intp)
        for block in row_blocks(len(free), _SWEEP_ROWS):
            rows = self._without_copies(np.append(rows, free[block]), known_keys)
            if len(rows) >= count:
                break
        return rows[:count]

    def _without_copies(self, rows: np.ndarray, known_keys: np.ndarray) -> np.ndarray:
        keys, firsts = np.unique(self._keys.at(rows), return_index=True)
        return rows[np.sort(firsts[~np.isin(keys, known_keys)])]


class _ChooserOnHints(Chooser):
    """Its training set is not the study's, so its fit must not be kept as the study's. It asks no checks."""

    @cached_property
    def view(self) -> View:
        size = max(VIEW_ROWS, _VIEW_PER_PICK * self.count)
        return draw_view(self.workspace, self.training, self.taken, self.count, self.rng, size)

    @cached_property
    def scores(self) -> Scores:
        if len(self.training.seen) < 2:
            return Scores()
        try:
            fitted = self.workspace.fits.fit_anew(self.training)
        except TooFewLabels:  # The user's own model needs more. `ask` also goes on without it.
            return Scores()
        return Scores.of(fitted, self.view.inputs(self.workspace.fits.inputs(self.training)))._replace(is_checked=False)


def _with_hints_as_labels(training: TrainingSet, given: GivenHints) -> TrainingSet:
    """The source's hints and then the labels, which overrule them."""
    hints = in_codes(given, training.settings.classes)
    places = np.flatnonzero(~np.isin(hints.rows, training.rows))
    places = places[spread_sample(len(places), _FITTED_HINTS)]
    rows = np.concatenate([hints.rows[places], training.rows])
    codes = np.concatenate([hints.codes[places], training.codes])
    return replace(training, rows=rows, codes=codes, questions=[None] * len(rows), stored_hints=[])
