"""What a stated goal can look at and ask for while it makes a move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.goals.stated import SHUFFLED_ROWS
from askless.quality.calibration import Correction
from askless.quality.draws import Population
from askless.quality.ledger import Frozen, Guesses, Ledger
from askless.study.loop.candidates import Chooser
from askless.study.loop.search import search

_NO_ROWS = np.empty(0, np.intp)


@dataclass
class StudyScene:
    """The `Scene` of one round of questions."""

    chooser: Chooser
    ledger: Ledger

    def __post_init__(self) -> None:
        self.rng = self.chooser.rng
        self.taken = self.chooser.taken
        self.pending = len(self.chooser.pending)
        self._fits = self.chooser.workspace.fits
        self._training = self.chooser.training

    @property
    def has_model(self) -> bool:
        has_labels = len(self._training.rows) > 0
        return self.chooser.scores.calibrated is not None or (has_labels and self._fits.can_decide(self._training))

    @property
    def shuffled(self) -> np.ndarray:
        return self._fits.features(self._training).sample[:SHUFFLED_ROWS]

    def population(self, without: np.ndarray = _NO_ROWS) -> Population:
        positions, probabilities = self._bold
        kept = ~np.isin(positions, without)
        outside = np.union1d(self.taken, without)
        rows = self.ledger.rows
        return Population(
            positions[kept], probabilities[kept], rows - len(outside), rows, self.ledger.toggled_by(outside)
        )

    def teach(self, count: int, avoided: np.ndarray = _NO_ROWS, pending: np.ndarray = _NO_ROWS) -> np.ndarray:
        return self.chooser.teach(count, avoided, pending)

    def freeze(self, held_out: np.ndarray = _NO_ROWS) -> Frozen:
        kept = ~np.isin(self._training.rows, held_out)
        return Frozen(self._training.rows[kept], self._training.codes[kept])

    def guesses(self) -> Guesses:
        positions, probabilities = self._free_rows(self.chooser.scores.raw)
        return Guesses(positions, probabilities.argmax(axis=1), probabilities.max(axis=1))

    def guess(self, frozen: Frozen, positions: np.ndarray) -> Guesses:
        predictions = self._fits.frozen_predictions(self._training, frozen, positions)
        return Guesses(positions, predictions.decisions, predictions.confidences)

    def search(self, code: int, exploring: int) -> tuple[np.ndarray, np.ndarray | None]:
        shortlist = self.ledger.moves[-1].shortlist if self.ledger.moves else None
        return search(self.chooser, code, exploring, _NO_ROWS if shortlist is None else shortlist)

    @cached_property
    def _bold(self) -> tuple[np.ndarray, np.ndarray]:
        return self._free_rows(self.chooser.scores.bold)

    def _free_rows(self, probabilities: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The free rows in view, which are a uniform sample of all, with their part of the view's `probabilities`."""
        view = self.chooser.view
        places = view.free_sample
        positions = view.in_pool(places)
        if probabilities is None:
            counts = self._training.counts + 1 / 2  # Jeffreys's prior
            return positions, np.tile(counts / counts.sum(), (len(places), 1))
        correction = Correction.of(self._training.counts, self._fits.known_classes(self._training))
        probabilities = correction.apply(probabilities[places])
        if view.has_equal_rows:
            features = self._fits.features(self._training)
            twins = self._fits.twins(self._training).in_pool(features, positions, view.features[places])
            probabilities = twins.blended(probabilities)
        return positions, probabilities
