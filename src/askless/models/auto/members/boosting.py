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
        self._boosting = Boosting(rows, training.codes, training.n_classes, training.viewer.tickets, training.seed)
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
    """Fitted boosted trees. Its scores are log probabilities, up to a constant, averaged over the folds.

    Args:
        tickets: The features' numbers, each as often as it should be drawn.
    """

    def __init__(self, rows: np.ndarray, codes: np.ndarray, n_classes: int, tickets: np.ndarray, seed: int) -> None:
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
                _boost(trees, np.ascontiguousarray(rows[train].T), codes[train], tickets.copy(), seed + fold)
            self.held_out[~train] = _sum_of_trees(trees, rows[~train])

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _sum_of_trees(self.trees, rows) / FOLDS


def _boost(trees: Trees, columns: np.ndarray, codes: np.ndarray, tickets: np.ndarray, seed: int) -> None:
    """Fill `trees`, each with a Newton step on the softmax loss of the trees before it."""
    seed_draws(seed)
    tries = cuts_to_try(len(columns))
    n_classes = trees.leaf_values.shape[1]
    prior_counts = np.bincount(codes, minlength=n_classes).astype(np.float32) + 1
    probabilities = np.tile(prior_counts, (len(codes), 1))
    # Two classes have opposite residuals, so one of them is enough to choose cuts, and both move the log odds.
    residuals = np.empty((len(codes), 1 if n_classes == 2 else n_classes), np.float32)
    rate = LEARNING_RATE / 2 if n_classes == 2 else LEARNING_RATE
    hessians = np.empty(len(codes), np.float32)
    leaves = np.empty(len(codes), np.uint32)
    for features, cuts, leaf_values in zip(*trees, strict=True):
        _find_residuals(probabilities, codes, residuals, hessians)
        _choose_cuts(features, cuts, columns, residuals, hessians, tries, leaves, tickets)
        _take_step(probabilities, codes, leaves, rate, leaf_values)
    trees.leaf_values[0] += np.log(prior_counts)[:, None]


@compiled
def _find_residuals(probabilities: np.ndarray, codes: np.ndarray, residuals: np.ndarray, hessians: np.ndarray) -> None:
    """Normalise the n by K probabilities, and fill in each row's residuals and its Hessian."""
    for i in range(len(codes)):
        total = np.float32(0)
        for k in range(probabilities.shape[1]):
            total += probabilities[i, k]
        hessian = np.float32(0)
        for k in range(probabilities.shape[1]):
            probability = max(probabilities[i, k] / total, np.float32(1e-12))
            probabilities[i, k] = probability
            hessian += probability * (np.float32(1) - probability)
        hessians[i] = hessian / 2
        for k in range(residuals.shape[1]):
            residuals[i, k] = (codes[i] == k) - probabilities[i, k]


@compiled
def _take_step(
    probabilities: np.ndarray, codes: np.ndarray, leaves: np.ndarray, rate: float, leaf_values: np.ndarray
) -> None:
    """Fill one tree's `leaf_values`, and multiply the probabilities by their exponentials."""
    n_classes, n_leaves = leaf_values.shape
    sums = np.empty((n_leaves, n_classes), np.float32)
    leaf_hessians = np.empty((n_leaves, n_classes), np.float32)
    for leaf in range(n_leaves):
        for k in range(n_classes):
            sums[leaf, k] = 0
            leaf_hessians[leaf, k] = L2_PENALTY
    for i in range(len(codes)):
        leaf = leaves[i]
        sums[leaf, codes[i]] += 1
        for k in range(n_classes):
            sums[leaf, k] -= probabilities[i, k]
            leaf_hessians[leaf, k] += probabilities[i, k] * (np.float32(1) - probabilities[i, k])
    factors = np.empty((n_leaves, n_classes), np.float32)
    for leaf in range(n_leaves):
        for k in range(n_classes):
            leaf_values[k, leaf] = rate * sums[leaf, k] / leaf_hessians[leaf, k]
            factors[leaf, k] = np.exp(leaf_values[k, leaf])
    for i in range(len(codes)):
        leaf = leaves[i]
        for k in range(n_classes):
            probabilities[i, k] *= factors[leaf, k]


@compiled
def _choose_cuts(
    features: np.ndarray,
    cuts: np.ndarray,
    columns: np.ndarray,
    residuals: np.ndarray,
    hessians: np.ndarray,
    tries: int,
    leaves: np.ndarray,
    tickets: np.ndarray,
) -> None:
    """Fill each level's feature and cut with the best of `tries` random ones, and `leaves` with each row's leaf.

    Drawing shuffles the tickets.
    """
    n_outputs = residuals.shape[1]
    leaf_residuals = np.empty((1 << len(cuts), n_outputs), np.float32)
    leaf_hessians = np.empty((1 << len(cuts), 1), np.float32)
    for i in range(len(leaves)):
        leaves[i] = 0
    for level in range(len(cuts)):
        best_gain = -1.0
        for attempt in range(tries):
            feature = draw_without_replacement(tickets, attempt % len(tickets))
            values = columns[feature]
            cut = _random_cut(values)
            if cut == np.inf:
                continue
            for node in range(2 << level):
                leaf_hessians[node, 0] = L2_PENALTY
                for k in range(n_outputs):
                    leaf_residuals[node, k] = 0
            for i in range(len(values)):
                leaf = np.uint32(leaves[i] * 2 + (values[i] > cut))
                leaf_hessians[leaf, 0] += hessians[i]
                if n_outputs == 1:  # Spares two classes the set-up of a loop.
                    leaf_residuals[leaf, 0] += residuals[i, 0]
                else:
                    for k in range(n_outputs):
                        leaf_residuals[leaf, k] += residuals[i, k]
            gain = 0.0
            for node in range(2 << level):
                for k in range(n_outputs):
                    gain += leaf_residuals[node, k] * leaf_residuals[node, k] / leaf_hessians[node, 0]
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


def _sum_of_trees(trees: Trees, rows: np.ndarray) -> np.ndarray:
    """n by K scores."""
    scores = np.zeros((trees.leaf_values.shape[1], len(rows)), np.float32)
    _add_trees(*trees, np.ascontiguousarray(rows.T), np.empty(len(rows), np.uint8), scores)
    return scores.T


@compiled
def _add_trees(
    features: np.ndarray,
    cuts: np.ndarray,
    leaf_values: np.ndarray,
    columns: np.ndarray,
    leaves: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add to the K by n scores of the rows whose transpose is `columns`. `leaves` is room for each row's leaf."""
    for tree in range(len(cuts)):
        for i in range(len(leaves)):
            leaves[i] = 0
        for level in range(cuts.shape[1]):
            feature = features[tree, level]
            cut = cuts[tree, level]
            for i in range(len(leaves)):
                leaves[i] = leaves[i] * 2 + (columns[feature, i] > cut)
        for k in range(len(scores)):
            for i in range(len(leaves)):
                scores[k, i] += leaf_values[tree, k, leaves[i]]
