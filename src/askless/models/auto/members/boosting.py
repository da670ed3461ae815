"""Gradient boosting of oblivious trees with random cuts, once per fold, which gives held-out predictions.

Every node on one level of an oblivious tree asks the same question, so a row's leaf is a few comparisons that
vectorise across rows.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.models.auto.members.forest import swap_in
from askless.numerics.arrays import stratified_folds
from askless.numerics.compiled import compiled

_FOLDS = 4
_ROUNDS = 40
_DEPTH = 3
_RATE = 0.5
_SHRINKAGE = 1.0  # Added to each leaf's curvature.


class Trees(NamedTuple):
    """On level l, tree t asks whether `row[feature[t, l]] > cut[t, l]`. The answers, as bits, number the leaf."""

    feature: np.ndarray
    cut: np.ndarray
    steps: np.ndarray


class Boosting:
    """Fitted boosted trees. Its scores are log probabilities, up to a constant, averaged over the folds."""

    def __init__(self, rows: np.ndarray, labels: np.ndarray, classes: int, tries: int, seed: int) -> None:
        folds = stratified_folds(labels, np.random.default_rng(seed), _FOLDS)
        shape = (_FOLDS * _ROUNDS, _DEPTH)
        steps = np.zeros((shape[0], classes, 2**_DEPTH), np.float32)
        self.trees = Trees(np.zeros(shape, np.intp), np.full(shape, np.inf, np.float32), steps)
        self.held_out = np.empty((len(rows), classes))
        for fold in range(_FOLDS):
            trees, inside = Trees(*(part[fold * _ROUNDS : (fold + 1) * _ROUNDS] for part in self.trees)), folds != fold
            if inside.any():
                _boost(trees, np.ascontiguousarray(rows[inside].T), labels[inside], tries, seed + fold)
            self.held_out[~inside] = _add_up(trees, np.ascontiguousarray(rows[~inside].T)).T

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _add_up(self.trees, np.ascontiguousarray(rows.T)).T / _FOLDS


@compiled
def _boost(trees: Trees, columns: np.ndarray, labels: np.ndarray, tries: int, seed: int) -> None:
    """Fill `trees`, each with a Newton step on the softmax loss of those before it."""
    np.random.seed(seed)  # noqa: NPY002 (Numba keeps this state per thread, apart from NumPy's)
    classes, size = trees.steps.shape[1], len(labels)
    prior = np.ones(classes, np.float32)
    for label in labels:
        prior[label] += 1
    odds = np.outer(np.ones(size, np.float32), prior)
    # Two classes have opposite residuals, so one of them is enough to choose cuts.
    residuals = np.empty((size, 1 if classes == 2 else classes), np.float32)
    curvatures, leaves = np.empty(size, np.float32), np.empty(size, np.uint32)
    for tree in range(len(trees.cut)):
        for i in range(size):
            total, curvatures[i] = np.float32(0), 0
            for k in range(classes):
                total += odds[i, k]
            for k in range(classes):
                odds[i, k] = max(odds[i, k] / total, np.float32(1e-12))
                curvatures[i] += odds[i, k] * (1 - odds[i, k]) / 2
            for k in range(residuals.shape[1]):
                residuals[i, k] = (labels[i] == k) - odds[i, k]
        _choose_cuts(trees.feature[tree], trees.cut[tree], columns, residuals, curvatures, tries, leaves)

        steps, bends = trees.steps[tree], np.full(trees.steps.shape[1:], _SHRINKAGE, np.float32)
        for i in range(size):
            for k in range(classes):
                steps[k, leaves[i]] += (labels[i] == k) - odds[i, k]
                bends[k, leaves[i]] += odds[i, k] * (1 - odds[i, k])
        steps *= (_RATE / 2 if classes == 2 else _RATE) / bends
        growth = np.exp(steps)
        for i in range(size):
            for k in range(classes):
                odds[i, k] *= growth[k, leaves[i]]
    for k in range(classes):
        trees.steps[0, k] += np.log(prior[k])


@compiled
def _choose_cuts(
    features: np.ndarray,
    cuts: np.ndarray,
    columns: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    tries: int,
    leaves: np.ndarray,
) -> None:
    """For each level, the best of `tries` cuts, each between two random rows. Leaves each row's leaf in `leaves`."""
    order = np.arange(len(columns))
    sums = np.empty((2 ** len(cuts), residuals.shape[1]), np.float32)
    bends = np.empty(len(sums), np.float32)
    leaves[:] = 0
    for level in range(len(cuts)):
        best = -1.0
        for attempt in range(tries):
            feature = swap_in(order, attempt % len(order))
            values = columns[feature]
            cut = _random_cut(values)
            if cut == np.inf:
                continue
            sums[:], bends[:] = 0, _SHRINKAGE
            for i in range(len(values)):
                leaf = np.uint32(leaves[i] * 2 + (values[i] > cut))
                bends[leaf] += curvatures[i]
                if residuals.shape[1] == 1:
                    sums[leaf, 0] += residuals[i, 0]
                else:
                    for k in range(residuals.shape[1]):
                        sums[leaf, k] += residuals[i, k]
            gain = 0.0
            for node in range(2 << level):
                for k in range(residuals.shape[1]):
                    gain += sums[node, k] ** 2 / bends[node]
            if gain > best:
                best, features[level], cuts[level] = gain, feature, cut
        for i in range(len(leaves)):
            leaves[i] = leaves[i] * 2 + (columns[features[level], i] > cuts[level])


@compiled
def _random_cut(values: np.ndarray) -> np.float32:
    """A point between two different values, or infinity if a few draws find none."""
    first = values[int(np.random.random() * len(values))]  # noqa: NPY002
    for _ in range(20):
        second = values[int(np.random.random() * len(values))]  # noqa: NPY002
        if second != first:
            return np.float32(first + (second - first) * (0.01 + 0.98 * np.random.random()))  # noqa: NPY002
    return np.float32(np.inf)


@compiled
def _add_up(trees: Trees, columns: np.ndarray) -> np.ndarray:
    """K by n."""
    scores, leaves = (
        np.zeros((trees.steps.shape[1], columns.shape[1]), np.float32),
        np.empty(columns.shape[1], np.uint8),
    )
    for tree in range(len(trees.cut)):
        leaves[:] = 0
        for level in range(trees.cut.shape[1]):
            values, cut = columns[trees.feature[tree, level]], trees.cut[tree, level]
            for i in range(len(leaves)):
                leaves[i] = leaves[i] * 2 + (values[i] > cut)
        for k in range(len(scores)):
            steps, score = trees.steps[tree, k], scores[k]
            for i in range(len(leaves)):
                score[i] += steps[leaves[i]]
    return scores
