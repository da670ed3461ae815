"""Value of information: the rows whose answers settle the most doubt about other rows.

The variance reduction is that of Cohn, Ghahramani and Jordan (1996), summed over the doubtful rows only.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import solve_triangular

from askless.numerics.arrays import cholesky
from askless.numerics.compiled import compiled, serial_blas
from askless.numerics.distances import matern, single, squared_distances, unit_length
from askless.querying.strategy import Round, doubts, lowest

_CANDIDATES = 350  # The most doubtful rows, from which the questions are picked.
_TARGETS = 600  # The most doubtful rows, on which a question's effect is counted.
_KNOWN = 600  # The latest labels, which the covariance is conditioned on.
_NOISE = 0.25  # λ, against a prior variance of 1.
_LOCALITY = 1.4  # An answer is taken to reach this many times less far than it does in the default model's kernels.
_SEARCHING = 0.2  # The share of the questions that look for an unseen class, once two classes have been seen.


class Value:
    """Pick the row j with the highest  √uⱼ · Σᵢ uᵢ Cᵢⱼ² / ((Cᵢᵢ + λ)(Cⱼⱼ + λ)),  assume it answered, and repeat.

    u is the doubt about a row's decision, under the costs. C is the covariance of a Gaussian process over the rows,
    given those already labelled, so a row is worth most among many doubtful ones that no label is near.

    While a declared class has not been seen, part of each batch goes to rows unlike any labelled one.
    """

    def choose(self, round: Round, count: int) -> np.ndarray:
        known = np.concatenate([round.labelled, round.pending])
        with serial_blas():
            searched = _search(round, known, _searches(round, count))
            if len(searched) == count:
                return searched
            others = np.setdiff1d(round.candidates, searched, assume_unique=True)
            return np.concatenate([_settle(round, others, np.append(known, searched), count - len(searched)), searched])


def _settle(round: Round, candidates: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    if round.probabilities is None:
        doubt, rivals = np.ones(len(candidates)), np.tile([0, 1], (len(candidates), 1))
    else:
        doubt, rivals = doubts(round.probabilities[candidates], round.costs)
    top = lowest(-doubt, min(len(doubt), max(_TARGETS, 2 * count)), round.rng)
    choices, known = min(len(top), max(_CANDIDATES, 2 * count)), known[-_KNOWN:]
    rows = _geometry(round, np.concatenate([candidates[top], known]))
    targets, settled = rows[: len(top)], rows[len(top) :]
    covariance, variances = matern(targets[:choices], targets), np.ones(len(top), np.float32)
    if len(known):
        factor = cholesky(matern(settled, settled), _NOISE)
        explained = solve_triangular(factor, matern(targets, settled).T, lower=True, check_finite=False)
        covariance -= explained[:, :choices].T @ explained
        variances -= np.square(explained).sum(axis=0)

    # An answer bears on another row as far as the two are torn between the same classes.
    sides = single(np.equal.outer(rivals[top, 0], np.arange(len(round.costs))))
    sides[np.arange(len(top)), rivals[top, 1]] = -1
    stakes = np.square(sides[:choices] @ sides.T) * single(doubt[top] + 1e-9)
    stakes *= np.sqrt(single(doubt[top[:choices], None] + 1e-9))
    return candidates[top[_greedy(covariance, variances + np.float32(_NOISE), stakes, count)]]


@compiled
def _greedy(covariance: np.ndarray, variances: np.ndarray, stakes: np.ndarray, count: int) -> np.ndarray:
    """`covariance` and `stakes` are choices by targets, and the choices are the first targets."""
    chosen, free = np.empty(count, np.intp), np.ones(len(covariance), np.bool_)
    shared = np.zeros(len(variances), np.float32)
    for place in range(count):
        precisions, best = np.float32(1) / variances, -1.0
        for j in range(len(covariance)):
            value = np.float32(0)
            for i in range(len(variances)):
                covariance[j, i] -= shared[j] * shared[i]
                value += stakes[j, i] * covariance[j, i] ** 2 * precisions[i]
            if free[j] and value * precisions[j] > best:
                best, chosen[place] = value * precisions[j], j
        free[chosen[place]] = False
        shared = covariance[chosen[place]] * np.sqrt(precisions[chosen[place]])
        variances -= shared * shared
    return chosen


def _geometry(round: Round, positions: np.ndarray) -> np.ndarray:
    """Some rows, stretched by how much each feature matters, on the scale of the Matérn kernel."""
    sample = round.features[:: -(-len(round.features) // 500)]
    unit = np.abs(sample).max() + 1e-300
    stretch = np.ones(sample.shape[1]) if round.column_weights is None else np.sqrt(round.column_weights)
    stretch = stretch * np.where(((sample == 0) | (sample == 1)).all(axis=0), 1.4, 1)  # flags are not standardised
    stretch *= _LOCALITY * unit_length((sample / unit).var(axis=0) * stretch**2)
    return single(((round.features[positions] / unit - (sample / unit).mean(axis=0)) * stretch).clip(-1e6, 1e6))


def _searches(round: Round, count: int) -> int:
    """How many of the questions look for a class that has not been seen."""
    seen = len(np.unique(round.labels))
    if seen == len(round.costs) or not seen:
        return 0
    return count if seen == 1 else round.rng.binomial(count, _SEARCHING)


def _search(round: Round, known: np.ndarray, count: int) -> np.ndarray:
    """Rows drawn with a chance that grows with their distance from every known row."""
    if not count:
        return round.candidates[:0]
    some = round.rng.choice(round.candidates, min(len(round.candidates), max(3000, count)), replace=False)
    rows = _geometry(round, np.concatenate([some, known[-_KNOWN:]]))
    gaps = squared_distances(rows[: len(some)], rows[len(some) :]).min(axis=1).astype(float) + 1e-9
    picks = np.empty(count, np.intp)
    for place in range(count):
        picks[place] = pick = round.rng.choice(len(some), p=gaps / gaps.sum())
        gaps = np.minimum(gaps, np.square(rows[: len(some)] - rows[pick]).sum(axis=1) + 1e-9)
        gaps[pick] = 0
    return some[picks]
