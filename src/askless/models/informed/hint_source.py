"""What one source of hints says about a row: its own hint, and what its hints on rows like this one suggest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from askless.hints import NO_HINT
from askless.models.informed.inputs import Inputs, RowHints
from askless.numerics.gaussian_process import Prior, View
from askless.numerics.row_memo import RowMemo

# These were chosen on the sets that benchmarks/hints.py tunes on. The hint's gain is above the student's, so that
# before any label a row's hint stands.
_USEFULNESS = 0.97  # Nobody passes on hints that they take for noise, and a weak source must survive bad luck.
_HINT_GAIN = 0.5
_CONFIDENCE_GAIN = 0.15  # For each standard deviation of the stated confidence.
_STUDENT_GAIN = 0.2
_HINT_DEVIATION = 0.18
_CONFIDENCE_DEVIATION = 0.08
_STUDENT_DEVIATION = 0.2
_CONFUSION_WEIGHT = 0.2  # Of the kernel that says that rows with the same hint are alike, whatever their class.
# Set by hand.
_AGREEMENT_POWER = 3
_LEAST_AGREEMENT = 0.05
_FEWEST_SHARED = 30
_FARTHEST = 3  # Standard deviations of the confidence that count.
_REMEMBERED_CELLS = 2**22  # A bound on memory.


class Student(Protocol):
    """A model that was fitted to a source's hints, as if they were labels."""

    def probabilities(self, inputs: Inputs) -> np.ndarray: ...


class HintSource:
    """A source with its student, which evens out the source's slips and stands in where it gave no hint.

    Args:
        student: None if the source has named only one class.
        taught: The rows that the student was fitted on, with this source's hints.
        held_out: n by K, the student's probabilities of those rows, each as if it had not been seen.
        coverage: The share of the pool that has a hint.
    """

    def __init__(
        self, name: str, student: Student | None, taught: Inputs, held_out: np.ndarray, coverage: float
    ) -> None:
        self.name = name
        self._student = student
        self._coverage = coverage
        self._n_classes = held_out.shape[1]
        self._held_out = dict(zip(taught.keys.tolist(), held_out, strict=True))
        self._guesses: RowMemo[np.ndarray] = RowMemo(_REMEMBERED_CELLS // max(self._n_classes, 16))
        stated = taught.hints[name].confidences
        stated = stated[~np.isnan(stated)]
        self._confidence = (stated.mean(), stated.std()) if len(stated) and np.ptp(stated) else None

    def read(self, inputs: Inputs, share: float) -> tuple[View, list[Prior]]:
        """`share` is this source's part of the gains that all hints are expected to have."""
        none = RowHints(np.full(len(inputs), NO_HINT), np.full(len(inputs), np.nan))
        codes, confidences = inputs.hints.get(self.name, none)
        guesses = self._students_guesses(inputs) - 1 / self._n_classes
        is_hinted = codes != NO_HINT
        hints = guesses.copy()
        hints[is_hinted] = np.equal.outer(codes[is_hinted], np.arange(self._n_classes)) - 1 / self._n_classes

        def prior(mean: np.ndarray, gain: float, deviation: float) -> Prior:
            return Prior(mean, self.name, share * gain, share**0.5 * deviation, _USEFULNESS, self._coverage)

        priors = [prior(hints, _HINT_GAIN, _HINT_DEVIATION), prior(guesses, _STUDENT_GAIN, _STUDENT_DEVIATION)]
        if self._confidence:
            mean, deviation = self._confidence
            standard = np.nan_to_num((confidences - mean) / deviation).clip(-_FARTHEST, _FARTHEST)
            priors.append(prior(hints * standard[:, None], _CONFIDENCE_GAIN, _CONFIDENCE_DEVIATION))
        return View(hints, False, share * _CONFUSION_WEIGHT), priors

    def _students_guesses(self, inputs: Inputs) -> np.ndarray:
        """n by K. A row that it was fitted on gets its held-out probabilities, or it would only repeat the hint."""
        student = self._student
        if student is None or not len(inputs):
            return np.full((len(inputs), self._n_classes), 1 / self._n_classes)

        def guessed(places: np.ndarray) -> list[np.ndarray]:
            keys = inputs.keys[places].tolist()
            unseen = places[[key not in self._held_out for key in keys]]
            fresh = iter(student.probabilities(inputs.take(unseen)))
            return [self._held_out[key] if key in self._held_out else next(fresh) for key in keys]

        return np.array(self._guesses.get(inputs.keys, guessed))


def expected_shares(hints: Sequence[RowHints]) -> np.ndarray:
    """Each source's share of the say before any label, from their hints on the same rows.

    Sources that agree with the others are more likely right, as in the model of Dawid and Skene (1979).
    """
    agreements = np.full(len(hints), np.nan)
    for place, own in enumerate(hints):
        kappas = [_kappa(own.codes, other.codes) for other in hints if other is not own]
        known = [kappa for kappa in kappas if kappa is not None]
        if known:
            agreements[place] = max(float(np.mean(known)), _LEAST_AGREEMENT)
    # A source that shares no rows with the others is taken to be as good as the best of them.
    weights = np.nan_to_num(agreements, nan=np.nanmax([*agreements, _LEAST_AGREEMENT])) ** _AGREEMENT_POWER
    return weights / weights.sum()


def _kappa(first: np.ndarray, second: np.ndarray) -> float | None:
    """Cohen's kappa, on the rows that both have a hint for. None if those are too few to tell."""
    shared = (first != NO_HINT) & (second != NO_HINT)
    if shared.sum() < _FEWEST_SHARED:
        return None
    first, second = first[shared], second[shared]
    size = max(first.max(), second.max()) + 1
    by_chance = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size) / len(first) ** 2
    return None if by_chance == 1 else float((np.mean(first == second) - by_chance) / (1 - by_chance))
