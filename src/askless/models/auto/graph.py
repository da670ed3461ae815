"""The pool's graph of nearest neighbours: which rows are linked by a chain of similar ones."""

from __future__ import annotations

from hashlib import sha256

import numpy as np
from scipy import sparse

from askless.numerics.distances import as_float32, kernel_scale, nearest, project
from askless.numerics.eigen import leading_eigenpairs
from askless.numerics.recent import Recent
from askless.numerics.svd import truncated_svd

# The shrinkage, decay, eigenvectors and chance to stop were chosen by paired runs, on the tables that
# benchmarks/paired.py tunes on. The others were set by hand.
_NEIGHBOURS = 8
_METRIC_NEIGHBOURS = 5  # The nearest of them set the local metric.
_METRIC_SHRINKAGE = 0.1  # Added to the variance in each direction, as a share of the mean variance.
_ANCHORS = 3  # A row takes its coordinates from this many of the nearest nodes.
_COMPONENTS = 48  # Neighbours are found in this many principal components.
_WEIGHT_DECAY = 4  # A row's farthest link has the weight e⁻⁴.
EIGENVECTORS = 64
_STOP_CHANCE = 0.012  # The chance that a walk ends at each step. The smaller it is, the farther a label spreads.
_EXACT_FEATURES = 500  # With more, the principal components are estimated. It bounds a cubic cost.
_NEGLIGIBLE = 1e-3  # A direction with this part of the widest one's spread is mostly rounding.

# A study scores the same blocks of rows in every round, and finding their anchors is the slowest part of that.
_places: Recent[tuple[np.ndarray, np.ndarray]] = Recent(8)


class Graph:
    """A spectral embedding, in which rows are close if a random walk joins them, and the metric of neighbourhoods."""

    def __init__(self, pool: np.ndarray, rng: np.random.Generator) -> None:
        self._axes = principal_axes(pool)
        self._nodes = project(pool, self._axes)
        neighbours, weights = links(self._nodes, self._nodes)
        self._embedding = _spectral_embedding(neighbours, weights, rng)
        metric = _local_metric(self._nodes, neighbours[:, : _METRIC_NEIGHBOURS + 1])
        self._metric = metric * kernel_scale(project(self._nodes, metric).var(axis=0))

    def place(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows under the local metric, on the Matérn kernel's scale, and their coordinates in the graph."""
        return _places.get((self, sha256(rows.data).digest()), lambda: self._place(rows))

    def _place(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        projected = project(rows, self._axes)
        return project(projected, self._metric), self._coordinates(projected)

    def _coordinates(self, projected: np.ndarray) -> np.ndarray:
        """For rows in the principal components, the weighted sum of their anchors' embeddings, at length 1."""
        anchors, weights = links(projected, self._nodes, _ANCHORS)
        coordinates = np.einsum("ik,ikj->ij", weights, self._embedding.take(anchors, axis=0))
        return coordinates / np.sqrt(np.square(coordinates).sum(axis=1, keepdims=True) + 1e-20)


def principal_axes(pool: np.ndarray) -> np.ndarray:
    """As rows, the directions in which the centred pool varies most."""
    if pool.shape[1] > _EXACT_FEATURES:
        if not pool.any():  # Equal rows vary in no direction, so any will do.
            return np.eye(1, pool.shape[1], dtype=np.float32)
        return as_float32(truncated_svd(pool, _COMPONENTS, _NEGLIGIBLE, seed=0).T)
    _, axes = np.linalg.eigh(pool.T.astype(float) @ pool)
    return as_float32(axes[:, -_COMPONENTS:].T)


def links(rows: np.ndarray, nodes: np.ndarray, count: int = _NEIGHBOURS + 1) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest nodes, and the weights of its links to them. A node is among its own nearest."""
    neighbours, squares = nearest(rows, nodes, min(count, len(nodes)))
    return neighbours, np.exp(-_WEIGHT_DECAY * squares / (squares[:, -1:] + 1e-6))


def normalised_adjacency(neighbours: np.ndarray, weights: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """D^-½ W D^-½ and the diagonal of D^-½, where W has the links in both directions and D the nodes' degrees."""
    n_nodes, n_links = neighbours.shape
    starts = np.repeat(np.arange(n_nodes), n_links)
    ends = neighbours.ravel()
    weights = np.where(starts == ends, 1e-3, weights.ravel())  # A faint loop keeps every degree above 0.
    adjacency = sparse.csr_array((weights, (starts, ends)), shape=(n_nodes, n_nodes))
    adjacency += adjacency.T
    scale = adjacency.sum(axis=1) ** -0.5
    return (adjacency * scale[:, None] * scale).tocsr().astype(np.float32), scale


def _spectral_embedding(neighbours: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The random walk's leading eigenvectors, each divided by (1 - eigenvalue + the chance to stop), and centred."""
    adjacency, scale = normalised_adjacency(neighbours, weights)
    values, vectors = leading_eigenpairs(adjacency, EIGENVECTORS, rng)
    embedding = vectors * scale[:, None] / (np.maximum(1 - values, 0) + _STOP_CHANCE)
    return as_float32(embedding - embedding.mean(axis=0))


def _local_metric(nodes: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Whitens the differences between neighbours: directions in which they differ much are mostly noise."""
    differences = (nodes[:, None] - nodes[neighbours]).reshape(-1, nodes.shape[1]).astype(float)
    variances, directions = np.linalg.eigh(differences.T @ differences)
    shrunk = np.abs(variances) + _METRIC_SHRINKAGE * variances.mean() + 1e-12
    return as_float32((directions / np.sqrt(shrunk)).T)
