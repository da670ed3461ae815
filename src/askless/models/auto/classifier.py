"""The default model: several simple ones, blended by their held-out predictions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.models.auto.blend import BLEND_ROWS, Blend, rows_to_blend_on
from askless.models.auto.calibration import Calibration
from askless.models.auto.members import MEMBERS
from askless.models.auto.members.member import Member, TrainingViews
from askless.models.auto.priors import prior_of
from askless.models.auto.remoteness import Remoteness, background_of
from askless.models.auto.views import POOL_ROWS, Views, viewer_of
from askless.models.plain import PlainPoolClassifier, check_random_state
from askless.numerics.threads import cores, on_cores, serial_blas
from askless.wording import suggestion

Result = TypeVar("Result")

# Bounds on the work, set by hand.
_BLOCK = 12_000  # Rows. In smaller blocks, threads spend their time waiting for the GIL.
_BLOCK_CELLS = 2**23  # A block has fewer rows where there are many features or classes.
_FEWEST_SHARED = 750  # Fewer rows are not worth a second thread.
_SAMPLE_ROWS = 320  # Rows of the pool that the calibration looks at.
_FEWEST_UNSEEN = 50


class AutoClassifier(PlainPoolClassifier):
    """Trees and kernel machines, some of which learn from the unlabelled rows, blended by held-out likelihood.

    It is made for tens to hundreds of labels, and has nothing to tune. Units, skew and useless columns do little harm.
    Its probabilities are calibrated, and approach even odds far from every label.

    >>> AutoClassifier().fit([[0], [1], [2], [8], [9], [10]], list("aaabbb")).predict([[1.5], [7]]).tolist()
    ['a', 'b']

    Args:
        groups: For each feature, a number for the column that it was made from, so that the pieces of a category or
            of a text are weighed together. By default each feature is a column.
        members: The names of the members to blend. By default, all. One that earns too little weight is dropped.
        random_state: Seeds the trees and the clusters.

    Attributes:
        member_weights_: Each member's share of the blend, by name. It is 0 for one that was dropped.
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
        names = self._member_names()
        seed = int(check_random_state(self.random_state).randint(2**30))
        pool = X if unlabelled is None else unlabelled
        if len(pool) < min(len(X), POOL_ROWS):
            pool = np.vstack([pool, X])
        sample = pool[np.random.default_rng(seed).choice(len(pool), min(len(pool), _SAMPLE_ROWS), replace=False)]
        with serial_blas():
            self._viewer = viewer_of(pool, self._groups(X.shape[1]), seed)
            training = TrainingViews(self._viewer.view(X), codes, n_classes, self._viewer, seed + len(X))
            sample_views = self._viewer.view(sample)

            members = on_cores(lambda name: resolve_name(MEMBERS[name])(training), names)
            some = rows_to_blend_on(codes)
            priors = [prior_of(name, self._viewer.mix, len(X)) for name in names]
            self._blend = Blend([member.held_out for member in members], priors, codes, some)
            self._members: list[Member] = [members[number] for number in self._blend.kept]
            held_out = self._blend.scores([member.held_out for member in self._members])
            unseen_scores = self._scores(sample_views)[~_are_among(sample, X)]
            # Without enough rows that the model has not seen, the held-out scores stand in for the pool's.
            pool_scores = unseen_scores if len(unseen_scores) >= _FEWEST_UNSEEN else held_out[:BLEND_ROWS]
            self._calibration = Calibration.fit(held_out[some], codes[some], pool_scores, len(X))
        self.held_out_ = self._calibration.probabilities(held_out)
        self.member_weights_ = dict(zip(names, self._blend.weights.tolist(), strict=True))
        importances = [member.importance for member in members if hasattr(member, "importance")]
        self.column_weights_ = self._viewer.by_feature(np.mean(importances, axis=0)) if importances else None
        self._remoteness = Remoteness(training.views.tempered, sample_views.tempered)
        within_pool, _ = self._remoteness.of(sample_views.tempered)
        self._background = background_of(self._calibration.probabilities(pool_scores), within_pool)
        return self

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate(self._in_blocks(lambda rows: self._calibrated_and_scores(rows)[0], X))

    def predict_calibrated_and_bold(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """`predict_proba`, and the same without the floors and remoteness that allow for what no label has shown."""

        def of_block(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            calibrated, scores = self._calibrated_and_scores(rows)
            return calibrated, self._calibration.without_floors(scores)

        calibrated, bold = zip(*self._in_blocks(of_block, self._checked_rows(X)), strict=True)
        return np.concatenate(calibrated), np.concatenate(bold)

    def _calibrated_and_scores(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """n by K probabilities, and the blend's log odds that they come from."""
        views = self._viewer.view(rows)
        scores = self._scores(views)
        within_pool, outside_pool = self._remoteness.of(views.tempered)
        probabilities = self._calibration.probabilities(scores)
        probabilities += within_pool[:, None] * (self._background - probabilities)
        probabilities += outside_pool[:, None] * (1 / scores.shape[1] - probabilities)
        return probabilities, scores

    def _scores(self, views: Views) -> np.ndarray:
        return self._blend.scores([member.scores(views) for member in self._members])

    def _in_blocks(self, work: Callable[[np.ndarray], Result], rows: np.ndarray) -> list[Result]:
        """The work's result for each block of the rows. Every thread gets as many, so that none waits for another."""
        cells_of_row = rows.shape[1] + len(MEMBERS) * len(self._background)
        size = min(_BLOCK, math.ceil(_BLOCK_CELLS / cells_of_row))
        is_small = len(rows) < min(size // 2, _FEWEST_SHARED)
        n_blocks = 1 if is_small else cores() * math.ceil(len(rows) / (size * cores()))
        return on_cores(work, np.array_split(rows, min(n_blocks, len(rows) or 1)))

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


def _are_among(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which rows equal one of the others."""
    known = set(map(bytes, np.ascontiguousarray(others)))
    return np.array([bytes(row) in known for row in np.ascontiguousarray(rows)])
