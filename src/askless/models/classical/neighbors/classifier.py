"""k nearest neighbours."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from askless.errors import AsklessError
from askless.models.base import Classifier, check_held_out
from askless.models.classical.neighbors.votes import BLOCK_ROWS, Nearest
from askless.numerics.rows import row_blocks
from askless.numerics.threads import on_cores

# The largest k that "auto" tries. Set by hand.
MOST_NEIGHBORS = 50


class NeighborsClassifier(Classifier):
    """A vote among the k training rows that are nearest in Euclidean distance. Columns are used as they are.

    Where several rows could take the last places, those places are split evenly among them. Where classes draw level,
    the one with the closest voter gets an extra 1e-9. Reordering rows or renaming classes thus changes no result.

    >>> NeighborsClassifier(k=3).fit([[0], [1], [2], [9]], [-1, 1, 1, -1]).relative_count([[0]]).round(2).tolist()
    [0.33]

    Args:
        k: How many rows vote, or "auto" for the k up to 50 with the least squared loss in leave-one-out.

    Attributes:
        k_: The k in use. With fewer rows than that, all of them vote.
    """

    def __init__(self, k: int | Literal["auto"] = 7) -> None:
        self.k = k

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int) -> Self:
        self.k_ = self._largest_k()
        self._voters = np.ascontiguousarray(X)
        self._codes = codes
        self._n_classes = n_classes
        # A tree prunes well only once the rows number about the square of the 2^d orthants around a point.
        prunes = X.shape[1] > 0 and np.log2(len(X)) >= max(8, 2 * X.shape[1])
        self._tree = KDTree(self._voters, balanced_tree=False) if prunes else None
        if self.k == "auto":
            self.k_ = self._best_k() if len(X) > 1 else 1
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._search(X, self.k_, self._vote, held_out=False)

    def relative_count(self, X: ArrayLike) -> np.ndarray:
        """(n₊ - n₋) / k for two classes, of which the later is positive. Its sign is the prediction."""
        shares = self.predict_proba(X)
        if shares.shape[1] != 2:
            raise AsklessError(f"The relative count needs 2 classes, not {shares.shape[1]}. Use confidence instead.")
        return shares[:, 1] - shares[:, 0]

    def confidence(self, X: ArrayLike) -> np.ndarray:
        """From 0 for an even vote to 1 for a unanimous one. For two classes, the relative count's absolute value."""
        shares = self.predict_proba(X)
        even = 1 / max(shares.shape[1], 2)
        return (shares.max(axis=1) - even) / (1 - even)

    def leave_one_out(self) -> np.ndarray:
        """n by K: the vote of each training row's neighbours among the others, exactly, with k held."""
        check_is_fitted(self)
        check_held_out(len(self._voters))
        return self._search(self._voters, self.k_, self._vote, held_out=True)

    def track(self, features: np.ndarray, n_classes: int) -> Tracker:
        """Follow this model's probabilities for every row of a pool while its labels come in."""
        return Tracker(clone(self), features, n_classes)

    def _vote(self, nearest: Nearest) -> np.ndarray:
        return nearest.count(self.k_)

    def _largest_k(self) -> int:
        if self.k == "auto":
            return MOST_NEIGHBORS
        if not isinstance(self.k, Integral) or self.k < 1:
            raise AsklessError(f"k is {self.k!r}. Give a whole number, 1 or more, or 'auto'.")
        return int(self.k)

    def _best_k(self) -> int:
        """The k with the least squared loss in leave-one-out. One search serves every k."""
        choices = range(1, min(MOST_NEIGHBORS, len(self._codes) - 1) + 1)
        one_hot = np.eye(self._n_classes)

        def losses(nearest: Nearest) -> np.ndarray:
            targets = one_hot[self._codes[nearest.own]]
            return np.column_stack([((nearest.count(k) - targets) ** 2).sum(axis=1) for k in choices])

        mean_losses = self._search(self._voters, choices[-1], losses, held_out=True).mean(axis=0)
        return choices[mean_losses.round(12).argmin()]  # Rounded, so that the order of the rows cannot settle a tie.

    def _search(
        self, X: np.ndarray, depth: int, summarise: Callable[[Nearest], np.ndarray], *, held_out: bool
    ) -> np.ndarray:
        """A summary of the nearest voters of each row of X. With `held_out`, X is the voters themselves."""
        voters = self._voters
        depth = min(depth, len(voters))

        def search(block: slice) -> np.ndarray:
            own = np.arange(block.start, block.stop) if held_out else None
            nearest = Nearest(X[block], depth, self._n_classes, own)
            if self._tree is None or depth + 2 > len(voters):
                nearest.offer(voters, self._codes)
                return summarise(nearest)
            distances, shortlists = self._tree.query(nearest.rows, depth + held_out + 1)
            # Where the spare neighbour ties with the last, the tree may have left out others that do.
            last, spare = distances[:, -2:].T
            tied = ~(last * (1 + 1e-8) < spare) | np.isinf(spare)
            shortlists[tied] = np.arange(shortlists.shape[1])  # Any valid positions, since these rows are redone.
            nearest.offer_some(voters, self._codes, shortlists)
            result = summarise(nearest)
            if tied.any():
                redone = Nearest(nearest.rows[tied], depth, self._n_classes, nearest.own[tied])
                redone.offer(voters, self._codes)
                result[tied] = summarise(redone)
            return result

        return np.concatenate(on_cores(search, row_blocks(len(X), BLOCK_ROWS)))


class Tracker:
    """A pool's probabilities under `NeighborsClassifier`. A new label costs one distance per row, and no refit."""

    _positions: np.ndarray
    _codes: np.ndarray
    _shares: np.ndarray

    def __init__(self, model: NeighborsClassifier, features: np.ndarray, n_classes: int) -> None:
        self._model = model
        self._n_classes = n_classes
        self._features = np.ascontiguousarray(features, dtype=np.float64)
        self._largest_k = model._largest_k()
        self._start_over(0)

    def update(self, positions: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The pool's n by K probabilities, given all the labelled positions and their class codes, oldest first."""
        if not len(positions):
            return np.full_like(self._shares, 1 / self._n_classes)
        outgrown = min(len(positions), self._largest_k) > self._nearest.depth
        if outgrown or not self._only_adds(positions, codes):
            self._start_over(len(positions))
        new = slice(len(self._positions), None)
        self._positions = np.array(positions, dtype=np.intp)
        self._codes = np.array(codes, dtype=np.intp)
        changed = self._nearest.offer(self._features[self._positions[new]], self._codes[new])
        if self._model.k == "auto":  # Another k changes every row's vote.
            self._model.fit_codes(self._features[self._positions], self._codes, self._n_classes)
            return self._nearest.count(self._model.k_)
        return self._nearest.count(self._largest_k, self._shares, changed).copy()

    def _only_adds(self, positions: np.ndarray, codes: np.ndarray) -> bool:
        """Whether these labels begin with all the labels of the last update."""
        known = len(self._positions)
        return np.array_equal(positions[:known], self._positions) and np.array_equal(codes[:known], self._codes)

    def _start_over(self, n_labels: int) -> None:
        # A k far above the number of labels gets its memory only as they come.
        depth = min(self._largest_k, max(2 * n_labels, 16))
        self._nearest = Nearest(self._features, depth, self._n_classes)
        self._positions = np.empty(0, dtype=np.intp)
        self._codes = np.empty(0, dtype=np.intp)
        self._shares = np.empty((len(self._features), self._n_classes))
