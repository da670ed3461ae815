"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), with out-of-bag predictions.

A forest is refitted every round on a few hundred rows. scikit-learn spends nearly all of that time setting up each
tree, so this one is grown in one compiled call. benchmarks/own_kernels.py times the two.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import Views
from askless.numerics.compiled import compiled
from askless.numerics.draws import draw_uniform, draw_without_replacement, seed_draws
from askless.numerics.pickling import HeldOutStaysBehind

# These two and `features_to_try` were set by hand with the default model, and no sweep is recorded.
TREES = 64
BAG_SHARE = 0.75  # The share of the rows that a tree sees. The rest give it held-out predictions.
_LOCKSTEP = 16  # Rows that go down a tree together, so that the processor need not guess at branches.
_SWEPT_NODES = 256  # Further down, too few rows reach a node to test them all at it. Set by hand.
_SWEPT_ROWS = 512  # Rows whose columns stay in a core's cache.


class ForestMember(HeldOutStaysBehind):
    """For thresholds and rules that involve several columns."""

    def __init__(self, training: TrainingViews) -> None:
        rows = training.views.tempered
        tries = features_to_try(rows.shape[1])
        self._forest = Forest(rows, training.codes, training.n_classes, TREES, tries, training.seed)
        self.held_out = self._forest.held_out
        self.importance = self._forest.importance

    def scores(self, views: Views) -> np.ndarray:
        return self._forest.scores(views.tempered)


def features_to_try(n_features: int) -> int:
    """How many features a node chooses among."""
    return max(2, int(min(n_features / 2, 4 * n_features**0.5)))


class Tree(NamedTuple):
    """Node i sends a row to `child[i]`, or to the next node if `row[feature[i]] > cut[i]`. A leaf points to itself.

    `shares[i]` are the classes' shares at node i. A forest is one `Tree` whose arrays have a first axis of trees.
    """

    feature: np.ndarray
    cut: np.ndarray
    child: np.ndarray
    shares: np.ndarray


class Forest(HeldOutStaysBehind):
    """A fitted forest. Its scores are the mean class shares of the leaves that a row falls in."""

    def __init__(self, rows: np.ndarray, codes: np.ndarray, n_classes: int, trees: int, tries: int, seed: int) -> None:
        bag_size = max(1, round(BAG_SHARE * len(rows)))
        shape = (trees, 2 * bag_size)
        self.trees = Tree(
            feature=np.zeros(shape, np.uint32),
            cut=np.full(shape, np.inf, np.float32),
            child=np.zeros(shape, np.uint32),
            shares=np.zeros((*shape, n_classes), np.float32),
        )
        votes, gains = _grow_forest(self.trees, rows, codes, bag_size, tries, seed)
        votes += 1e-3  # A row may have been in every bag.
        gains += 1e-9  # No tree may have a split.
        self.held_out = votes / votes.sum(axis=1, keepdims=True)
        self.importance = gains / gains.sum()

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _mean_votes(self.trees, rows)


@compiled
def _tree_at(trees: Tree, index: int) -> Tree:
    return Tree(trees.feature[index], trees.cut[index], trees.child[index], trees.shares[index])


@compiled
def _grow_forest(
    trees: Tree, rows: np.ndarray, codes: np.ndarray, bag_size: int, tries: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fill `trees`. Returns each row's out-of-bag votes, and each feature's total gain in purity."""
    seed_draws(seed)
    columns = np.ascontiguousarray(rows.T)
    votes = np.zeros((len(rows), trees.shares.shape[2]), np.float32)
    gains = np.zeros(len(columns))
    order = np.arange(len(rows))
    for index in range(len(trees.cut)):
        for place in range(bag_size):
            draw_without_replacement(order, place)
        tree = _tree_at(trees, index)
        _grow_tree(tree, columns, codes, order[:bag_size], tries, gains)
        out_of_bag = order[bag_size:]
        nodes = np.zeros(len(out_of_bag), np.uint32)
        _walk(tree, rows, out_of_bag, nodes)
        _add_votes(tree, out_of_bag, nodes, votes)
    return votes, gains


@compiled
def _grow_tree(
    tree: Tree, columns: np.ndarray, codes: np.ndarray, bag: np.ndarray, tries: int, gains: np.ndarray
) -> None:
    """Split breadth first until leaves are pure. Each node takes the best, by Gini, of `tries` features cut at random.

    The bag is reordered so that node i has the `sizes[i]` rows from `starts[i]` on. A node's purity is Σₖ countₖ² /
    size, which is its size less its weighted Gini impurity.
    """
    n_classes = tree.shares.shape[1]
    features = np.arange(len(columns))
    starts = np.empty(len(tree.cut), np.intp)
    sizes = np.empty(len(tree.cut), np.intp)
    node_values = np.empty(len(bag), np.float32)
    node_codes = np.empty(len(bag), np.int32)
    counts = np.empty(n_classes, np.int32)
    left_counts = np.empty(n_classes, np.int32)
    starts[0] = 0
    sizes[0] = len(bag)
    n_nodes = 1
    for node in range(len(tree.cut)):
        if node == n_nodes:
            break
        start = starts[node]
        size = sizes[node]
        counts[:] = 0
        for i in range(size):
            node_codes[i] = codes[bag[start + i]]
            counts[node_codes[i]] += 1
        purity = 0.0
        for k in range(n_classes):
            purity += counts[k] ** 2 / size
            tree.shares[node, k] = counts[k] / size
        tree.child[node] = node
        if counts[node_codes[0]] == size:
            continue

        # Choose the split.
        best_purity = -1.0
        tried = 0
        for place in range(len(features)):
            feature = draw_without_replacement(features, place)
            low = np.float32(np.inf)
            high = np.float32(-np.inf)
            for i in range(size):
                node_values[i] = columns[feature, bag[start + i]]
                low = min(low, node_values[i])
                high = max(high, node_values[i])
            if low == high:
                continue
            cut = np.float32(low + draw_uniform() * (high - low))
            if cut >= high:  # Rounding would leave the right side empty.
                cut = low
            left_counts[:] = 0
            left_size = 0
            for i in range(size):
                left_counts[node_codes[i]] += node_values[i] <= cut
                left_size += node_values[i] <= cut
            left_squares = 0
            right_squares = 0
            for k in range(n_classes):
                left_squares += left_counts[k] ** 2
                right_squares += (counts[k] - left_counts[k]) ** 2
            split_purity = left_squares / left_size + right_squares / (size - left_size)
            if split_purity > best_purity:
                best_purity = split_purity
                tree.feature[node] = feature
                tree.cut[node] = cut
            tried += 1
            if tried == tries:
                break
        if not tried:
            continue

        # Move the left child's rows to the front, without a branch.
        middle = start
        for i in range(start, start + size):
            bag[i], bag[middle] = bag[middle], bag[i]
            middle += columns[tree.feature[node], bag[middle]] <= tree.cut[node]
        gains[tree.feature[node]] += max(best_purity - purity, 0)
        tree.child[node] = n_nodes
        starts[n_nodes] = start
        sizes[n_nodes] = middle - start
        starts[n_nodes + 1] = middle
        sizes[n_nodes + 1] = start + size - middle
        n_nodes += 2


@compiled
def _mean_votes(trees: Tree, rows: np.ndarray) -> np.ndarray:
    votes = np.zeros((len(rows), trees.shares.shape[2]), np.float32)
    for start in range(0, len(rows), _SWEPT_ROWS):
        positions = np.arange(start, min(start + _SWEPT_ROWS, len(rows)))
        columns = np.ascontiguousarray(rows[start : start + _SWEPT_ROWS].T)
        nodes = np.empty(len(positions), np.uint32)
        for index in range(len(trees.cut)):
            tree = _tree_at(trees, index)
            if not _sweep(tree, columns, nodes):
                _walk(tree, rows, positions, nodes)
            _add_votes(tree, positions, nodes, votes)
    return votes / np.float32(len(trees.cut))


@compiled
def _sweep(tree: Tree, columns: np.ndarray, nodes: np.ndarray) -> bool:
    """Fill `nodes` with where each row stands once it is past the tree's first nodes. Returns whether those were all.

    A child comes after its parent, so one pass over the nodes is enough. Testing every row at each node vectorises.
    """
    nodes[:] = 0
    last = 0
    for node in range(_SWEPT_NODES):
        left = tree.child[node]
        if left != node:
            last = left + 1
            here, right = np.uint32(node), np.uint32(left + 1)
            values, cut = columns[tree.feature[node]], tree.cut[node]
            for i in range(len(nodes)):
                child = right if values[i] > cut else left
                nodes[i] = child if nodes[i] == here else nodes[i]
        if node == last:
            return True
    return False


@compiled
def _walk(tree: Tree, rows: np.ndarray, positions: np.ndarray, nodes: np.ndarray) -> None:
    """Move the rows at these positions from their `nodes` down to their leaves."""
    feature, cut, child, _ = tree
    for start in range(0, len(positions), _LOCKSTEP):
        end = min(start + _LOCKSTEP, len(positions))
        moved = np.uint32(1)
        while moved:
            moved = np.uint32(0)
            for i in range(np.uintp(start), np.uintp(end)):  # Unsigned indices need no check for a wrap.
                node = nodes[i]
                nodes[i] = child[node] + (rows[np.uintp(positions[i]), feature[node]] > cut[node])
                moved |= nodes[i] ^ node


@compiled
def _add_votes(tree: Tree, positions: np.ndarray, leaves: np.ndarray, votes: np.ndarray) -> None:
    """For the rows at these positions, add their leaf's shares to `votes`."""
    shares = tree.shares
    for i in range(len(leaves)):
        position, leaf = np.uintp(positions[i]), leaves[i]
        if votes.shape[1] == 2:  # Spares two classes the set-up of a loop.
            votes[position, 0] += shares[leaf, 0]
            votes[position, 1] += shares[leaf, 1]
        else:
            for k in range(votes.shape[1]):
                votes[position, k] += shares[leaf, k]
