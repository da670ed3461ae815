"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), with out-of-bag predictions.

A forest is refitted every round on a few hundred rows. scikit-learn spends nearly all of that time setting up each
tree, so these kernels grow the whole forest in one call.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from askless.numerics.compiled import compiled

_BAG = 0.75  # The share of the rows that a tree sees. The rest give it held-out predictions.
_LOCKSTEP = 16  # Rows that go down a tree together, so that the processor need not guess at branches.


class Tree(NamedTuple):
    """Node i sends a row to `child[i]`, or to the next node if `row[feature[i]] > cut[i]`. A leaf points to itself."""

    feature: np.ndarray
    cut: np.ndarray
    child: np.ndarray
    shares: np.ndarray


class Forest:
    """A fitted forest. Its scores are the mean class shares of the leaves that a row falls in."""

    def __init__(self, rows: np.ndarray, labels: np.ndarray, classes: int, trees: int, tries: int, seed: int) -> None:
        bag = max(1, round(_BAG * len(rows)))
        shape = (trees, 2 * bag)
        self.trees = Tree(
            np.zeros(shape, np.uint32),
            np.full(shape, np.inf, np.float32),
            np.zeros(shape, np.uint32),
            np.zeros((*shape, classes), np.float32),
        )
        votes, gains = _grow(self.trees, rows, labels, bag, tries, seed)
        self.held_out = (votes + 1e-3) / (votes + 1e-3).sum(axis=1, keepdims=True)
        self.importance = (gains + 1e-9) / (gains + 1e-9).sum()

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _vote(self.trees, rows)


@compiled
def _grow(
    trees: Tree, rows: np.ndarray, labels: np.ndarray, bag: int, tries: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fill `trees`. Returns each row's out-of-bag votes, and each feature's total gain in purity."""
    np.random.seed(seed)  # noqa: NPY002 (Numba keeps this state per thread, apart from NumPy's)
    columns = np.ascontiguousarray(rows.T)
    votes, gains = np.zeros((len(rows), trees.shares.shape[2]), np.float32), np.zeros(len(columns))
    order = np.arange(len(rows))
    for index in range(len(trees.cut)):
        for place in range(bag):
            swap_in(order, place)
        tree = Tree(trees.feature[index], trees.cut[index], trees.child[index], trees.shares[index])
        _grow_tree(tree, columns, labels, order[:bag], tries, gains)
        _add_votes(tree, rows, order[bag:], votes)
    return votes, gains


@compiled
def swap_in(order: np.ndarray, place: int) -> int:
    """One step of a shuffle: bring a random later item to `place`, and return it."""
    other = place + int(np.random.random() * (len(order) - place))  # noqa: NPY002
    order[place], order[other] = order[other], order[place]
    return order[place]


@compiled
def _grow_tree(
    tree: Tree, columns: np.ndarray, labels: np.ndarray, bag: np.ndarray, tries: int, gains: np.ndarray
) -> None:
    """Split until leaves are pure. Each node takes the best, by Gini, of `tries` features cut at random."""
    classes = tree.shares.shape[1]
    features, spans = np.arange(len(columns)), np.empty((len(tree.cut), 2), np.intp)
    values, codes = np.empty(len(bag), np.float32), np.empty(len(bag), np.int32)
    total, left = np.empty(classes, np.int32), np.empty(classes, np.int32)
    spans[0, 0], spans[0, 1] = 0, len(bag)
    node, nodes = -1, 1
    while node + 1 < nodes:
        node += 1
        start, size = spans[node, 0], spans[node, 1]
        total[:] = 0
        for i in range(size):
            codes[i] = labels[bag[start + i]]
            total[codes[i]] += 1
        purity = 0.0
        for k in range(classes):
            purity += total[k] ** 2 / size
            tree.shares[node, k] = total[k] / size
        tree.child[node] = node
        if total[codes[0]] == size:
            continue

        best, tried = -1.0, 0
        for place in range(len(features)):
            feature = swap_in(features, place)
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for i in range(size):
                values[i] = columns[feature, bag[start + i]]
                low, high = min(low, values[i]), max(high, values[i])
            if low == high:
                continue
            cut = np.float32(low + np.random.random() * (high - low))  # noqa: NPY002
            cut = cut if cut < high else low
            left[:] = 0
            below = 0
            for i in range(size):
                left[codes[i]] += values[i] <= cut
                below += values[i] <= cut
            on_left = on_right = 0
            for k in range(classes):
                on_left += left[k] ** 2
                on_right += (total[k] - left[k]) ** 2
            score = on_left / below + on_right / (size - below)
            if score > best:
                best, tree.feature[node], tree.cut[node] = score, feature, cut
            tried += 1
            if tried == tries:
                break
        if not tried:
            continue

        middle = start
        for i in range(start, start + size):
            bag[i], bag[middle] = bag[middle], bag[i]
            middle += columns[tree.feature[node], bag[middle]] <= tree.cut[node]
        gains[tree.feature[node]] += max(best - purity, 0)
        tree.child[node] = nodes
        spans[nodes, 0], spans[nodes, 1] = start, middle - start
        spans[nodes + 1, 0], spans[nodes + 1, 1] = middle, start + size - middle
        nodes += 2


@compiled
def _vote(trees: Tree, rows: np.ndarray) -> np.ndarray:
    votes, everyone = np.zeros((len(rows), trees.shares.shape[2]), np.float32), np.arange(len(rows))
    for index in range(len(trees.cut)):
        tree = Tree(trees.feature[index], trees.cut[index], trees.child[index], trees.shares[index])
        _add_votes(tree, rows, everyone, votes)
    return votes / np.float32(len(trees.cut))


@compiled
def _add_votes(tree: Tree, rows: np.ndarray, chosen: np.ndarray, votes: np.ndarray) -> None:
    feature, cut, child, shares = tree
    at, who = np.empty(_LOCKSTEP, np.uint32), np.empty(_LOCKSTEP, np.uint32)
    for start in range(0, len(chosen), _LOCKSTEP):
        size = min(_LOCKSTEP, len(chosen) - start)
        for i in range(size):
            at[i], who[i] = 0, chosen[start + i]
        moved = np.uint32(1)
        while moved:
            moved = np.uint32(0)
            for i in range(size):
                node = at[i]
                at[i] = child[node] + (rows[who[i], feature[node]] > cut[node])
                moved |= at[i] ^ node
        for i in range(size):
            for k in range(votes.shape[1]):
                votes[who[i], k] += shares[at[i], k]
