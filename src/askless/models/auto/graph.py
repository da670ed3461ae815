"""The pool's graph of nearest neighbours: which rows are linked by a chain of similar ones."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy import sparse

from askless.numerics.distances import nearest, project, single

_LINKS = 8
_ANCHORS = 3  # A row takes its coordinates from this many of the nearest nodes.
_DIRECTIONS = 48  # Neighbours are found in this many principal components.
_MODES = 60
_REACH = 0.03  # The chance that a walk ends at each step. The smaller it is, the farther a label spreads.


class Graph:
    """Coordinates in which rows are close if a random walk gets from one to the other, and a metric to go with them."""

    def __init__(self, pool: np.ndarray, rng: np.random.Generator) -> None:
        self._axes = single(np.linalg.eigh(pool.T.astype(float) @ pool)[1][:, -_DIRECTIONS:].T)
        self._nodes, self.width = project(pool, self._axes), len(self._axes)
        linked, weights = self._links(self._nodes, _LINKS + 1)
        self._modes = _slow_modes(linked, weights, rng)

        # Directions in which neighbours differ much are mostly noise, or the slant of a stroke: they count less.
        steps = (self._nodes[:, None] - self._nodes[linked[:, :6]]).reshape(-1, len(self._axes)).astype(float)
        sizes, directions = np.linalg.eigh(steps.T @ steps)
        self._metric = single((directions / np.sqrt(np.abs(sizes) + 0.1 * sizes.mean() + 1e-12)).T)

    def place(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows under the neighbours' metric, and their coordinates in the graph, each of length 1."""
        rows = project(rows, self._axes)
        return project(rows, self._metric), _remembered(self, rows.tobytes())

    def coordinates(self, projected: np.ndarray) -> np.ndarray:
        linked, weights = self._links(projected, _ANCHORS)
        coordinates = np.einsum("ik,ikj->ij", weights, self._modes[linked])
        return coordinates / np.sqrt(np.square(coordinates).sum(axis=1, keepdims=True) + 1e-20)

    def _links(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        linked, squares = nearest(rows, self._nodes, min(count, len(self._nodes)))
        return linked, np.exp(-4 * squares / (squares[:, -1:] + 1e-6))


@lru_cache(maxsize=16)
def _remembered(graph: Graph, projected: bytes) -> np.ndarray:
    """Finding the anchors is half the cost of a prediction, and a study scores the same blocks in every round."""
    return graph.coordinates(np.frombuffer(projected, np.float32).reshape(-1, graph.width).copy())


def _slow_modes(linked: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The walk's leading eigenvectors, each divided by (1 - eigenvalue + reach), and centred."""
    nodes, links = linked.shape
    sources = np.repeat(np.arange(nodes), links)
    weights = np.where(linked.ravel() == sources, 1e-3, weights.ravel())
    graph = sparse.csr_array((weights, (sources, linked.ravel())), shape=(nodes, nodes))
    graph += graph.T
    roots = graph.sum(axis=1) ** -0.5
    walk = (graph * roots[:, None] * roots).tocsr().astype(np.float32)

    # Subspace iteration with a Chebyshev filter that damps the eigenvalues from -1 to 0.8. ARPACK is several times
    # slower here, and stalls on the repeated eigenvalue of a graph in many pieces.
    shifted = (walk + 0.1 * sparse.eye_array(nodes, dtype=np.float32)) * np.float32(2 / 0.9)
    basis = rng.standard_normal((nodes, min(_MODES + 20, nodes)), dtype=np.float32)
    for _ in range(3):
        before, basis = basis, shifted @ basis / 2
        for _ in range(9):
            before, basis = basis, shifted @ basis - before
        basis = np.linalg.qr(basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ (walk @ basis))
    modes = basis @ vectors[:, -_MODES:] * roots[:, None] / (np.maximum(1 - values[-_MODES:], 0) + _REACH)
    return single(modes - modes.mean(axis=0))
