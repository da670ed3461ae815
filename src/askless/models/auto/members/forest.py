"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), with out-of-bag predictions.

A forest is refitted every round on a few hundred rows. scikit-learn spends nearly all of that time setting up each
tree, so each of these is grown in one compiled call. benchmarks/own_kernels.py times the two.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import Views
from askless.numerics.compiled import compiled
from askless.numerics.draws import draw_uniform, draw_without_replacement, seed_draws
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import row_blocks

# These two and `features_to_try` were chosen by paired runs, on the tables that benchmarks/paired.py tunes on.
TREES = 96
BAG_SHARE = 0.75  # The share of the rows that a tree sees. The rest give it held-out predictions.
_LOCKSTEP = 16  # Rows that go down a tree together, so that the processor need not guess at branches.
_SWEPT_NODES = 256  # Further down, too few rows reach a node to test them all at it. Set by hand.
_SWEPT_ROWS = 512  # Rows whose columns stay in a core's cache.


class ForestMember(HeldOutStaysBehind):
    """For thresholds and rules that involve several columns."""

    def __init__(self, training: TrainingViews) -> None:
        rows = training.views.tempered
        tickets = training.viewer.tickets
        self._forest = Forest(rows, training.codes, training.n_classes, TREES, tickets, training.seed)
        self.held_out = self._forest.held_out
        self.importance = self._forest.importance

    def scores(self, views: Views) -> np.ndarray:
        return self._forest.scores(views.tempered)


def features_to_try(n_features: int) -> int:
    """How many features a node chooses among."""
    return max(2, int(min(0.7 * n_features, 5.6 * n_features**0.5)))


class Tree(NamedTuple):
    """Node i sends a row to `child[i]`, or to the next node if `row[feature[i]] > cut[i]`. A leaf points to itself.

    A leaf lists only the classes that it has, which is mostly one: they are `classes[firsts[i] : firsts[i + 1]]`, and
    `shares` has their shares in the same places. A forest is one `Tree` whose arrays have a first axis of trees.
    """

    feature: np.ndarray
    cut: np.ndarray
    child: np.ndarray
    firsts: np.ndarray
    classes: np.ndarray
    shares: np.ndarray


class Forest(HeldOutStaysBehind):
    """A fitted forest. Its scores are the mean class shares of the leaves that a row falls in.

    Args:
        tickets: The features' numbers, each as often as it should be drawn.
    """

    def __init__(
        self, rows: np.ndarray, codes: np.ndarray, n_classes: int, trees: int, tickets: np.ndarray, seed: int
    ) -> None:
        tickets = tickets.copy()  # Drawing shuffles them.
        tries = features_to_try(rows.shape[1])
        self._n_classes = n_classes
        bag_size = max(1, round(BAG_SHARE * len(rows)))
        by_node = (trees, 2 * bag_size)
        self.trees = Tree(
            feature=np.zeros(by_node, np.uint32),
            cut=np.full(by_node, np.inf, np.float32),
            child=np.zeros(by_node, np.uint32),
            firsts=np.zeros(by_node, np.uint32),
            classes=np.zeros((trees, bag_size), np.uint32),
            shares=np.zeros((trees, bag_size), np.float32),
        )
        seed_draws(seed)
        columns = np.ascontiguousarray(rows.T)
        order = np.arange(len(rows))
        in_bag = np.zeros((trees, len(rows)), bool)
        gains = np.zeros(len(columns))
        for index, tree in enumerate(zip(*self.trees, strict=True)):
            _draw_bag(order, bag_size)
            _grow_tree(Tree(*tree), columns, codes, n_classes, order[:bag_size], tickets, tries, gains)
            in_bag[index, order[:bag_size]] = True
        votes = self._votes(rows, ~in_bag) + 1e-3  # A row may have been in every bag.
        gains += 1e-9  # No tree may have a split.
        self.held_out = votes / votes.sum(axis=1, keepdims=True)
        self.importance = gains / gains.sum()

    def scores(self, rows: np.ndarray) -> np.ndarray:
        n_trees = len(self.trees.cut)
        return self._votes(rows, np.ones((n_trees, len(rows)), bool)) / np.float32(n_trees)

    def _votes(self, rows: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """n by K, the sum of the shares in each row's leaves. `counted` is trees by rows."""
        feature, cut, child, firsts, classes, shares = self.trees
        votes = np.zeros((len(rows), self._n_classes), np.float32)
        for block in row_blocks(len(rows), _SWEPT_ROWS):
            columns = np.ascontiguousarray(rows[block].T)
            leaves = np.zeros((len(cut), columns.shape[1]), np.uint32)
            _find_leaves(feature, cut, child, columns, leaves)
            _add_votes(firsts, classes, shares, leaves, np.ascontiguousarray(counted[:, block]), votes[block])
        return votes


@compiled
def _draw_bag(order: np.ndarray, size: int) -> None:
    """Move a random `size` of the entries to the front."""
    for place in range(size):
        draw_without_replacement(order, place)


@compiled
def _grow_tree(
    tree: Tree,
    columns: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    bag: np.ndarray,
    tickets: np.ndarray,
    tries: int,
    gains: np.ndarray,
) -> None:
    """Split breadth first until leaves are pure. Each node takes the best, by Gini, of `tries` features cut at random.

    The bag is reordered so that node i has the `sizes[i]` rows from `starts[i]` on. A node's purity is Σₖ countₖ² /
    size, which is its size less its weighted Gini impurity. Each feature's gain in purity is added to `gains`.
    """
    starts = np.empty(len(tree.cut), np.intp)
    sizes = np.empty(len(tree.cut), np.intp)
    node_values = np.empty(len(bag), np.float32)
    node_codes = np.empty(len(bag), np.intp)
    present = np.empty(n_classes, np.intp)  # The node's classes. Only their counts are ever other than 0.
    counts = np.empty(n_classes, np.intp)
    left_counts = np.empty(n_classes, np.intp)
    for code in range(n_classes):
        counts[code] = 0
        left_counts[code] = 0
    starts[0] = 0
    sizes[0] = len(bag)
    n_nodes = 1
    for node in range(len(tree.cut)):
        if node == n_nodes:
            break
        start = starts[node]
        size = sizes[node]
        n_present = 0
        squares = 0
        for i in range(size):
            code = codes[bag[start + i]]
            node_codes[i] = code
            if not counts[code]:
                present[n_present] = code
                n_present += 1
            squares += 2 * counts[code] + 1
            counts[code] += 1

        # Choose the split, unless the node is pure.
        best_purity = -1.0
        tried = 0
        for place in range(len(tickets) if n_present > 1 else 0):
            feature = draw_without_replacement(tickets, place)
            low = np.float32(np.inf)
            high = np.float32(-np.inf)
            for i in range(size):
                node_values[i] = columns[feature, np.uintp(bag[start + i])]
                low = min(low, node_values[i])
                high = max(high, node_values[i])
            if low == high:
                continue
            cut = np.float32(low + draw_uniform() * (high - low))
            if cut >= high:  # Rounding would leave the right side empty.
                cut = low
            if n_present == 2:  # Sums vectorise, and counts by class do not.
                first, second = present[0], present[1]
                n_left = n_first = 0
                for i in range(size):
                    n_left += node_values[i] <= cut
                    n_first += (node_values[i] <= cut) & (node_codes[i] == first)
                left_counts[first] = n_first
                left_counts[second] = n_left - n_first
            else:
                for i in range(size):
                    left_counts[np.uintp(node_codes[i])] += node_values[i] <= cut
            left_size = 0
            left_squares = 0
            right_squares = 0
            for k in range(n_present):
                left = left_counts[present[k]]
                right = counts[present[k]] - left
                left_counts[present[k]] = 0
                left_size += left
                left_squares += left * left
                right_squares += right * right
            split_purity = left_squares / left_size + right_squares / (size - left_size)
            if split_purity > best_purity:
                best_purity = split_purity
                tree.feature[node] = feature
                tree.cut[node] = cut
            tried += 1
            if tried == tries:
                break

        # Only a leaf lists its classes.
        entry = np.intp(tree.firsts[node])
        for k in range(n_present):
            if not tried:
                tree.classes[entry] = present[k]
                tree.shares[entry] = counts[present[k]] / size
                entry += 1
            counts[present[k]] = 0
        tree.firsts[node + 1] = entry
        if not tried:
            tree.child[node] = node
            continue

        # Move the left child's rows to the front, without a branch.
        middle = start
        for i in range(start, start + size):
            bag[i], bag[middle] = bag[middle], bag[i]
            middle += columns[tree.feature[node], bag[middle]] <= tree.cut[node]
        if best_purity > squares / size:
            gains[tree.feature[node]] += best_purity - squares / size
        tree.child[node] = n_nodes
        starts[n_nodes] = start
        sizes[n_nodes] = middle - start
        starts[n_nodes + 1] = middle
        sizes[n_nodes + 1] = start + size - middle
        n_nodes += 2


@compiled
def _find_leaves(
    feature: np.ndarray, cut: np.ndarray, child: np.ndarray, columns: np.ndarray, nodes: np.ndarray
) -> None:
    """Move the rows whose transpose is `columns` from the roots to the leaves. `nodes` is trees by rows.

    A child comes after its parent, so one pass over a tree's first nodes takes every row past them. Testing every row
    at each node vectorises. From there the rows walk down, a few at a time.
    """
    n_rows = nodes.shape[1]
    for tree in range(len(nodes)):
        node = 0
        last = 0
        while node <= last and node < _SWEPT_NODES:
            left = child[tree, node]
            if left != node:
                last = left + 1
                here, right = np.uint32(node), np.uint32(left + 1)
                tested, threshold = feature[tree, node], cut[tree, node]
                for i in range(n_rows):
                    below = right if columns[tested, i] > threshold else left
                    nodes[tree, i] = below if nodes[tree, i] == here else nodes[tree, i]
            node += 1
        if node > last:
            continue
        for start in range(0, n_rows, _LOCKSTEP):
            end = min(start + _LOCKSTEP, n_rows)
            moved = np.uint32(1)
            while moved:
                moved = np.uint32(0)
                for row in range(np.uintp(start), np.uintp(end)):  # Unsigned indices need no check for a wrap.
                    at = nodes[tree, row]
                    nodes[tree, row] = child[tree, at] + (columns[feature[tree, at], row] > cut[tree, at])
                    moved |= nodes[tree, row] ^ at


@compiled
def _add_votes(
    firsts: np.ndarray,
    classes: np.ndarray,
    shares: np.ndarray,
    leaves: np.ndarray,
    counted: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add to each row's votes the shares of its `leaves` that are `counted`. Those two are trees by rows."""
    for tree in range(len(leaves)):
        for i in range(len(votes)):
            if counted[tree, i]:
                leaf = leaves[tree, i]
                entry = firsts[tree, leaf]
                votes[i, classes[tree, entry]] += shares[tree, entry]
                for other in range(entry + 1, firsts[tree, leaf + 1]):
                    votes[i, classes[tree, other]] += shares[tree, other]
