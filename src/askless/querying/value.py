"""Value of information: the rows whose answers settle the most uncertainty about other rows.

The variance reduction is that of Cohn, Ghahramani and Jordan (1996), summed over the uncertain rows only.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import solve_triangular

from askless.numerics.compiled import compiled
from askless.numerics.distances import as_float32
from askless.numerics.linalg import cholesky
from askless.numerics.threads import serial_blas
from askless.querying.explore import explore
from askless.querying.geometry import KNOWN_ROWS, Covariance, prior_covariance
from askless.querying.strategy import Round, lowest, uncertainty_of

# Bounds on the work of a round, set by hand. benchmarks/waiting.py times a round.
_CHOICES = 350  # The most uncertain rows, from which the questions are picked.
_TARGETS = 800  # The most uncertain rows, on which a question's effect is counted.
# Chosen by paired runs, on the tables that benchmarks/paired.py tunes on.
_NOISE = 0.12  # λ, against a prior variance of 1.
_EXPLORING_SHARE = 0.2  # Of the questions, while two classes have been seen and another has not.


class Value:
    """Pick the row j with the highest  sⱼ · Σᵢ sᵢ Cᵢⱼ² / (Cⱼⱼ + λ),  assume it answered, and repeat.

    s is the root of the uncertainty of a row's decision, under the costs. The root keeps rows that are nearly sure in
    play, once few are in doubt. C is the covariance of a Gaussian process over the rows, given the labelled ones, so a
    row is worth most among many uncertain ones that no label is near.

    While a declared class has not been seen, part of each batch explores: it goes to rows unlike any labelled one.
    """

    def choose(self, round: Round, count: int) -> np.ndarray:
        known = np.concatenate([round.labelled, round.pending])
        with serial_blas():
            explored = explore(round, round.candidates, _exploring_count(round, count))
            if len(explored) == count:
                return explored
            candidates = np.setdiff1d(round.candidates, explored, assume_unique=True)
            valuable = _most_valuable(round, candidates, np.append(known, explored), count - len(explored))
        return np.concatenate([valuable, explored])


def _most_valuable(round: Round, candidates: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` candidates that the formula of `Value` picks."""
    if round.probabilities is None:
        uncertainties = np.ones(len(candidates))
        rivals = np.tile([0, 1], (len(candidates), 1))
    else:
        uncertainties, rivals = uncertainty_of(round.probabilities[candidates], round.costs)
    n_targets = min(len(candidates), max(_TARGETS, 2 * count))
    n_choices = min(n_targets, max(_CHOICES, 2 * count))
    targets = lowest(-uncertainties, n_targets, round.rng)  # The most uncertain first, so the choices lead them.

    positions = np.concatenate([candidates[targets], known[-KNOWN_ROWS:]])
    covariance, variances = _posterior(prior_covariance(round, positions), n_choices, n_targets, len(positions))
    weights = _pair_weights(uncertainties[targets], rivals[targets], n_choices, len(round.costs))
    chosen = _greedy(covariance, variances + np.float32(_NOISE), weights, count)
    return candidates[targets[chosen]]


def _posterior(prior: Covariance, n_choices: int, n_targets: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Given the known rows, the Gaussian process's covariance of choices by targets, and each target's variance.

    The choices are the first targets, and the known rows come after the targets.
    """
    targets, known = slice(n_targets), slice(n_targets, n_rows)
    covariance = prior.between(slice(n_choices), targets)
    variances = prior.variances[targets].copy()
    if n_rows > n_targets:
        factor = cholesky(prior.between(known, known), _NOISE)
        explained = solve_triangular(factor, prior.between(targets, known).T, lower=True, check_finite=False)
        covariance -= explained[:, :n_choices].T @ explained
        variances -= np.square(explained).sum(axis=0)
    return covariance, variances


def _pair_weights(uncertainties: np.ndarray, rivals: np.ndarray, n_choices: int, n_classes: int) -> np.ndarray:
    """Choices by targets: sⱼ sᵢ, times how far the two rows are torn between the same classes."""
    targets = np.arange(len(rivals))
    contrasts = np.zeros((len(rivals), n_classes), np.float32)
    contrasts[targets, rivals[:, 0]] = 1
    contrasts[targets, rivals[:, 1]] = -1
    # Where no row is uncertain, the covariance still decides.
    stakes = as_float32(np.sqrt(uncertainties.clip(min=0) + 1e-9))
    weights = np.square(contrasts[:n_choices] @ contrasts.T) * stakes
    weights *= stakes[:n_choices, None]
    return weights


def _greedy(covariance: np.ndarray, variances: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Pick the best choice, condition on it, and repeat. The covariance and the noisy variances are overwritten.

    `covariance` and `weights` are choices by targets, and the choices are the first targets.
    """
    chosen = np.empty(count, np.intp)
    totals = np.empty(len(covariance), np.float32)
    explained = np.zeros(len(variances), np.float32)
    for place in range(count):
        _condition_and_sum(covariance, explained, weights, totals)
        values = totals / variances[: len(totals)]
        values[chosen[:place]] = -1
        pick = values.argmax()
        chosen[place] = pick
        explained = covariance[pick] / np.sqrt(variances[pick])
        variances -= explained * explained
    return chosen


@compiled
def _condition_and_sum(covariance: np.ndarray, explained: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    """In one pass, take the outer product of `explained` from the covariance, and fill in each choice's sum."""
    for j in range(len(covariance)):
        total = np.float32(0)
        for i in range(len(explained)):
            entry = covariance[j, i] - explained[j] * explained[i]
            covariance[j, i] = entry
            total += weights[j, i] * entry * entry
        totals[j] = total


def _exploring_count(round: Round, count: int) -> int:
    """How many of the questions look for a class that has not been seen."""
    n_seen = len(np.unique(round.labels))
    if n_seen in (0, len(round.costs)):
        return 0
    if n_seen == 1:
        return count
    return round.rng.binomial(count, _EXPLORING_SHARE)
