"""Gradient boosting of oblivious trees with random cuts, once per fold, which gives held-out predictions.

Every node on one level of an oblivious tree has the same split, so a row's leaf is a few comparisons that vectorise
across rows. benchmarks/own_kernels.py times it beside scikit-learn's boosting.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import Views
from askless.numerics.compiled import compiled
from askless.numerics.draws import draw_index, draw_uniform, draw_without_replacement, seed_draws
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import stratified_folds

# These and `cuts_to_try` were set by hand with the default model, and no sweep is recorded.
FOLDS = 4
ROUNDS = 40
DEPTH = 3
LEARNING_RATE = 0.5
L2_PENALTY = 1.0  # Added to each leaf's Hessian.
_DRAWS_FOR_A_CUT = 20


class BoostingMember(HeldOutStaysBehind):
    """For a few columns that matter among many, and whose effects add up."""

    def __init__(self, training: TrainingViews) -> None:
        rows = training.views.tempered
        self._boosting = Boosting(rows, training.codes, training.n_classes, cuts_to_try(rows.shape[1]), training.seed)
        self.held_out = self._boosting.held_out

    def scores(self, views: Views) -> np.ndarray:
        return self._boosting.scores(views.tempered)


def cuts_to_try(n_features: int) -> int:
    """How many cuts a level chooses among."""
    return max(16, int(3 * n_features**0.5))


class Trees(NamedTuple):
    """On level l, tree t tests whether `row[feature[t, l]] > cut[t, l]`. The results, as bits, number the leaf.

    The tree adds `leaf_values[t, k, leaf]` to the score of class k.
    """

    feature: np.ndarray
    cut: np.ndarray
    leaf_values: np.ndarray


class Boosting(HeldOutStaysBehind):
    """Fitted boosted trees. Its scores are log probabilities, up to a constant, averaged over the folds."""

    def __init__(self, rows: np.ndarray, codes: np.ndarray, n_classes: int, tries: int, seed: int) -> None:
        folds = stratified_folds(codes, np.random.default_rng(seed), FOLDS)
        n_trees = FOLDS * ROUNDS
        self.trees = Trees(
            feature=np.zeros((n_trees, DEPTH), np.intp),
            cut=np.full((n_trees, DEPTH), np.inf, np.float32),
            leaf_values=np.zeros((n_trees, n_classes, 2**DEPTH), np.float32),
        )
        self.held_out = np.empty((len(rows), n_classes))
        for fold in range(FOLDS):
            span = slice(fold * ROUNDS, (fold + 1) * ROUNDS)
            trees = Trees(*(array[span] for array in self.trees))
            train = folds != fold
            if train.any():
                _boost(trees, np.ascontiguousarray(rows[train].T), codes[train], tries, seed + fold)
            self.held_out[~train] = _sum_of_trees(trees, np.ascontiguousarray(rows[~train].T)).T

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _sum_of_trees(self.trees, np.ascontiguousarray(rows.T)).T / FOLDS


@compiled
def _boost(trees: Trees, columns: np.ndarray, codes: np.ndarray, tries: int, seed: int) -> None:
    """Fill `trees`, each with a Newton step on the softmax loss of the trees before it."""
    seed_draws(seed)
    n_classes = trees.leaf_values.shape[1]
    n_rows = len(codes)
    prior_counts = np.ones(n_classes, np.float32)
    for code in codes:
        prior_counts[code] += 1
    probabilities = np.outer(np.ones(n_rows, np.float32), prior_counts)  # Normalised at the start of each round.
    # Two classes have opposite residuals, so one of them is enough to choose cuts, and both move the log odds.
    residuals = np.empty((n_rows, 1 if n_classes == 2 else n_classes), np.float32)
    rate = LEARNING_RATE / 2 if n_classes == 2 else LEARNING_RATE
    hessians = np.empty(n_rows, np.float32)
    leaves = np.empty(n_rows, np.uint32)
    for tree in range(len(trees.cut)):
        for i in range(n_rows):
            total = np.float32(0)
            hessians[i] = 0
            for k in range(n_classes):
                total += probabilities[i, k]
            for k in range(n_classes):
                probabilities[i, k] = max(probabilities[i, k] / total, np.float32(1e-12))
                hessians[i] += probabilities[i, k] * (1 - probabilities[i, k]) / 2
            for k in range(residuals.shape[1]):
                residuals[i, k] = (codes[i] == k) - probabilities[i, k]
        _choose_cuts(trees.feature[tree], trees.cut[tree], columns, residuals, hessians, tries, leaves)

        leaf_values = trees.leaf_values[tree]
        leaf_hessians = np.full(trees.leaf_values.shape[1:], L2_PENALTY, np.float32)
        for i in range(n_rows):
            for k in range(n_classes):
                leaf_values[k, leaves[i]] += (codes[i] == k) - probabilities[i, k]
                leaf_hessians[k, leaves[i]] += probabilities[i, k] * (1 - probabilities[i, k])
        leaf_values *= rate / leaf_hessians
        factors = np.exp(leaf_values)
        for i in range(n_rows):
            for k in range(n_classes):
                probabilities[i, k] *= factors[k, leaves[i]]
    for k in range(n_classes):
        trees.leaf_values[0, k] += np.log(prior_counts[k])


@compiled
def _choose_cuts(
    features: np.ndarray,
    cuts: np.ndarray,
    columns: np.ndarray,
    residuals: np.ndarray,
    hessians: np.ndarray,
    tries: int,
    leaves: np.ndarray,
) -> None:
    """Fill each level's feature and cut with the best of `tries` random ones, and `leaves` with each row's leaf."""
    order = np.arange(len(columns))
    leaf_residuals = np.empty((2 ** len(cuts), residuals.shape[1]), np.float32)
    leaf_hessians = np.empty(len(leaf_residuals), np.float32)
    leaves[:] = 0
    for level in range(len(cuts)):
        best_gain = -1.0
        for attempt in range(tries):
            feature = draw_without_replacement(order, attempt % len(order))
            values = columns[feature]
            cut = _random_cut(values)
            if cut == np.inf:
                continue
            leaf_residuals[:] = 0
            leaf_hessians[:] = L2_PENALTY
            for i in range(len(values)):
                leaf = np.uint32(leaves[i] * 2 + (values[i] > cut))
                leaf_hessians[leaf] += hessians[i]
                if residuals.shape[1] == 1:  # Spares two classes the set-up of a loop.
                    leaf_residuals[leaf, 0] += residuals[i, 0]
                else:
                    for k in range(residuals.shape[1]):
                        leaf_residuals[leaf, k] += residuals[i, k]
            gain = 0.0
            for node in range(2 << level):
                for k in range(residuals.shape[1]):
                    gain += leaf_residuals[node, k] ** 2 / leaf_hessians[node]
            if gain > best_gain:
                best_gain = gain
                features[level] = feature
                cuts[level] = cut
        for i in range(len(leaves)):
            leaves[i] = leaves[i] * 2 + (columns[features[level], i] > cuts[level])


@compiled
def _random_cut(values: np.ndarray) -> np.float32:
    """A point strictly between two different values, or infinity if a few draws find no two."""
    first = values[draw_index(len(values))]
    for _ in range(_DRAWS_FOR_A_CUT):
        second = values[draw_index(len(values))]
        if second != first:
            return np.float32(first + (second - first) * (0.01 + 0.98 * draw_uniform()))
    return np.float32(np.inf)


@compiled
def _sum_of_trees(trees: Trees, columns: np.ndarray) -> np.ndarray:
    """K by n scores, for the rows whose transpose is `columns`."""
    n_rows = columns.shape[1]
    scores = np.zeros((trees.leaf_values.shape[1], n_rows), np.float32)
    leaves = np.empty(n_rows, np.uint8)
    for tree in range(len(trees.cut)):
        leaves[:] = 0
        for level in range(trees.cut.shape[1]):
            values = columns[trees.feature[tree, level]]
            cut = trees.cut[tree, level]
            for i in range(n_rows):
                leaves[i] = leaves[i] * 2 + (values[i] > cut)
        for k in range(len(scores)):
            leaf_values = trees.leaf_values[tree, k]
            class_scores = scores[k]
            for i in range(n_rows):
                class_scores[i] += leaf_values[leaves[i]]
    return scores
