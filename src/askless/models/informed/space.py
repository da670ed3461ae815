"""One column's embeddings, as the pool shapes them. This costs no labels."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from askless.features.embedded import EmbeddedColumn
from askless.models.informed.inputs import Inputs
from askless.numerics.gaussian_process import View
from askless.numerics.row_memo import RowMemo
from askless.numerics.rows import row_blocks

_NEIGHBOURS = 10  # The usual number, not tuned.
_SAME = 1 - 1e-9  # From this cosine on, a row of the pool is the row itself or its copy, and no neighbour.
# Bounds on memory.
_BLOCK_ROWS = 500
_REMEMBERED_ROWS = 100_000


class Placed(NamedTuple):
    """Some rows in a space. An empty cell has zeros throughout.

    Attributes:
        own: For each embedding, the rows centred on the pool, at unit length.
        smooth: The same, each averaged with a walk of two steps over its nearest neighbours in the pool.
        terms: Of a text, its terms of each kind.
        term_centres: The pool's mean of each of those.
    """

    own: list[np.ndarray]
    smooth: list[np.ndarray]
    terms: list[sparse.csr_array]
    term_centres: list[np.ndarray]

    def views(self, weight: float) -> list[View]:
        """Its kernels, which share `weight` equally. Where there are no terms, the embedding also has a linear one."""
        local = [View(rows, True, 1) for rows in self.own]
        smooth = [View(rows, False, 1) for rows in self.smooth]
        terms = [View(rows, False, 1, centre) for rows, centre in zip(self.terms, self.term_centres, strict=True)]
        views = [*local, *smooth, *(terms or [View(rows, False, 1) for rows in self.own])]
        return [view._replace(weight=weight / len(views)) for view in views]


class Space:
    """Learned from a sample of the pool, whose distinct rows are the nodes of a graph of nearest neighbours."""

    def __init__(self, column: EmbeddedColumn, pool: Inputs) -> None:
        self.column = column
        _, firsts = np.unique(pool.keys, return_index=True)
        rows = pool.features[np.sort(firsts)]
        rows = rows[rows[:, column.span].any(axis=1)]
        self._centres = [unit(rows[:, part]).sum(axis=0) / max(len(rows), 1) for part in column.embeddings]
        self._term_centres = [terms.sum(axis=0) / len(pool) for terms in self._terms(pool)]
        own = self._own(rows)
        self._pool = [embedding.astype(np.float32) for embedding in own]
        self._nodes = _as_nodes(self._pool)
        self._neighbours: RowMemo[np.ndarray] = RowMemo(_REMEMBERED_ROWS)
        self._pool_walk = self._walk(Inputs(rows).keys, own)
        self._one_step = [self._pool_walk @ embedding for embedding in self._pool]

    def place(self, inputs: Inputs) -> Placed:
        own = self._own(inputs.features)
        walk = self._walk(inputs.keys, own)
        smooth = [unit(rows + walk @ one_step) for rows, one_step in zip(own, self._one_step, strict=True)]
        return Placed(own, smooth, self._terms(inputs), self._term_centres)

    def centred(self, vectors: np.ndarray, embedding: int) -> np.ndarray:
        """Vectors of one of the column's embeddings, centred on the pool, at unit length. Zeros stay zeros."""
        vectors = unit(vectors)
        vectors -= np.outer(vectors.any(axis=1), self._centres[embedding])
        return unit(vectors)

    def __getstate__(self) -> dict[str, Any]:
        """Without what follows from the pool's embeddings, which is four times their size."""
        return vars(self) | {"_nodes": None, "_one_step": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._nodes = _as_nodes(self._pool)
        self._one_step = [self._pool_walk @ embedding for embedding in self._pool]

    def _own(self, features: np.ndarray) -> list[np.ndarray]:
        return [self.centred(features[:, part], number) for number, part in enumerate(self.column.embeddings)]

    def _terms(self, inputs: Inputs) -> list[sparse.csr_array]:
        text = self.column.text
        return [] if text is None else [inputs.terms[self.column.origin][:, kind] for kind in text.vocabulary.kinds]

    def _walk(self, keys: np.ndarray, own: list[np.ndarray]) -> sparse.csr_array:
        """Rows by nodes: the chance of a step to each. An empty cell goes nowhere."""
        count = min(_NEIGHBOURS, len(self._nodes) - 1)
        if count < 1 or not len(keys):
            return sparse.csr_array((len(keys), len(self._nodes)))

        def nearest(places: np.ndarray) -> np.ndarray:
            blocks = (places[block] for block in row_blocks(len(places), _BLOCK_ROWS))
            return np.concatenate([self._nearest(np.hstack([rows[block] for rows in own]), count) for block in blocks])

        neighbours = np.concatenate(self._neighbours.get(keys, nearest))
        is_filled = np.any([rows.any(axis=1) for rows in own], axis=0)
        chances = np.repeat(is_filled / count, count)
        starts = np.arange(len(keys) + 1) * count
        return sparse.csr_array((chances, neighbours, starts), (len(keys), len(self._nodes)))

    def _nearest(self, rows: np.ndarray, count: int) -> np.ndarray:
        cosines = unit(rows) @ self._nodes.T
        cosines[cosines > _SAME] = -2
        return np.sort(np.argpartition(cosines, -count, axis=1)[:, -count:], axis=1)


def _as_nodes(embeddings: list[np.ndarray]) -> np.ndarray:
    return unit(np.hstack(embeddings, dtype=np.float64))


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at unit length. A row that is 0 but for rounding becomes 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows * np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-9)[:, None]
