"""The default model: several simple ones, blended by their held-out predictions."""

from __future__ import annotations

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from askless.errors import AsklessError
from askless.models.auto.blend import Blend
from askless.models.auto.members import MEMBERS
from askless.models.auto.members.member import TrainingViews
from askless.models.auto.views import POOL_ROWS, viewer_of
from askless.models.base import PoolClassifier
from askless.numerics.rows import row_blocks, spread_sample
from askless.numerics.threads import on_cores, serial_blas
from askless.wording import suggestion

_BLOCK = 1500  # Rows whose views fit in a core's cache.
_BLEND_ROWS = 3000


class AutoClassifier(PoolClassifier):
    """Trees and kernel machines, some of which learn from the unlabelled rows, blended by held-out likelihood.

    It is made for tens to hundreds of labels, and has nothing to tune. Units, skew and useless columns do little harm.

    >>> AutoClassifier().fit([[0], [1], [2], [8], [9], [10]], list("aaabbb")).predict([[1.5], [7]]).tolist()
    ['a', 'b']

    Args:
        groups: For each feature, a number for the column that it was made from, so that the pieces of a category or
            of a text are weighed together. By default each feature is a column.
        members: The names of the members to blend. By default, all.
        random_state: Seeds the trees and the clusters.

    Attributes:
        member_weights_: Each member's share of the blend, by name.
        column_weights_: Each feature's share of the importance.
        held_out_: n by K, the blend of the members' held-out predictions. It ranks rows well, and is no estimate of
            the error: the relevance of the columns and the blend have seen every label.
    """

    def __init__(
        self,
        groups: ArrayLike | None = None,
        members: Sequence[str] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.groups = groups
        self.members = members
        self.random_state = random_state

    def fit_codes(self, X: np.ndarray, codes: np.ndarray, n_classes: int, unlabelled: np.ndarray | None = None) -> Self:
        names, groups = self._member_names(), self._groups(X.shape[1])
        seed = int(check_random_state(self.random_state).randint(2**30))
        pool = X if unlabelled is None else unlabelled
        if len(pool) < min(len(X), POOL_ROWS):
            pool = np.vstack([pool, X])
        with serial_blas():
            self._viewer = viewer_of(pool, groups, seed)
            training = TrainingViews(self._viewer.view(X), codes, n_classes, self._viewer, seed + len(X))
            self._members = on_cores(lambda name: resolve_name(MEMBERS[name])(training), names)
            held_out, some = [member.held_out for member in self._members], spread_sample(len(X), _BLEND_ROWS)
            self._blend = Blend([scores[some] for scores in held_out], codes[some])
        self.held_out_ = self._blend.probabilities(held_out)
        self.member_weights_ = dict(zip(names, self._blend.weights.tolist(), strict=True))
        opinions = [member.importance for member in self._members if hasattr(member, "importance")]
        self.column_weights_ = np.mean(opinions, axis=0) if opinions else None
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        def of_block(block: slice) -> np.ndarray:
            views = self._viewer.view(X[block])
            return self._blend.probabilities([member.scores(views) for member in self._members])

        return np.concatenate(on_cores(of_block, row_blocks(len(X), _BLOCK)))

    def _member_names(self) -> list[str]:
        names = list(MEMBERS if self.members is None else self.members)
        for name in names or [""]:
            if name not in MEMBERS:
                raise AsklessError(f"There is no member {name!r}. {suggestion(name, MEMBERS)}")
        return names

    def _groups(self, features: int) -> np.ndarray:
        groups = np.arange(features) if self.groups is None else np.asarray(self.groups)
        if groups.shape != (features,):
            raise AsklessError(f"groups has the shape {groups.shape}. Give one entry for each of {features} features.")
        return groups
