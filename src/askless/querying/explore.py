"""Rows unlike any labelled one, where a class not yet seen or a mistake that the model is sure of would hide."""

from __future__ import annotations

import numpy as np

from askless.numerics.distances import squared_distances
from askless.querying.geometry import KNOWN_ROWS, kernel_rows
from askless.querying.strategy import Round, lowest

_SAMPLE_ROWS = 3000  # A bound on the work of a round, set by hand.
_SUREST_SHARE = 0.15  # Of the candidates. Set by hand: among the surest half, checks told noise from skill too slowly.


def explore(round: Round, candidates: np.ndarray, count: int) -> np.ndarray:
    """Rows drawn as in k-means++: with a chance in proportion to their squared distance from the nearest known row."""
    if not count:
        return candidates[:0]
    known = np.concatenate([round.labelled, round.pending])[-KNOWN_ROWS:]
    sample_size = min(len(candidates), max(_SAMPLE_ROWS, count))
    sample = round.rng.choice(candidates, sample_size, replace=False)
    sample_rows, known_rows = np.split(kernel_rows(round, np.concatenate([sample, known])), [sample_size])
    distances = squared_distances(sample_rows, known_rows).min(axis=1).astype(float) + 1e-9
    picks = np.empty(count, np.intp)
    for place in range(count):
        pick = round.rng.choice(sample_size, p=distances / distances.sum())
        picks[place] = pick
        to_pick = np.square(sample_rows - sample_rows[pick]).sum(axis=1) + 1e-9
        distances = np.minimum(distances, to_pick)
        distances[pick] = 0
    return sample[picks]


def choose_checks(round: Round, count: int) -> np.ndarray:
    """Rows that the model is surest of, beyond what their class's frequency gives. Their answers show its skill."""
    if not count or round.probabilities is None:
        return round.candidates[:0]
    probabilities = round.probabilities[round.candidates]
    n_classes = probabilities.shape[1]
    frequencies = (np.bincount(round.labels, minlength=n_classes) + 1) / (len(round.labels) + n_classes)
    error_of_guessing = 1 - frequencies[probabilities.argmax(axis=1)]
    error_of_model = 1 - probabilities.max(axis=1)
    n_surest = max(int(_SUREST_SHARE * len(probabilities)), count)
    surest = lowest(error_of_model / error_of_guessing, n_surest, round.rng)
    return explore(round, round.candidates[surest], count)
