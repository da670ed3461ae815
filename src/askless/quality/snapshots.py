"""What the model believed along the way. A study keeps this, so that its advice needs no fit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

WATCHED = 2_000  # Rows whose probabilities each snapshot keeps. A bound on the file's size, set by hand.


@dataclass(frozen=True)
class Snapshot:
    """The study's probabilities for a sample of the pool, from when some questions were asked.

    Attributes:
        labels: How many labels the model was fitted on.
        asked: How many of those answered a question. Only these are history: the others came in no useful order.
        positions: Rows without a label, from a uniform sample that is the same in every snapshot.
        probabilities: Theirs, a column for each class.
        exhausted_at: After how many answers every row left is a copy that takes a labelled row's label, if known.
        step: The study's revision when it was kept. The study's store fills in this and the recipe.
        recipe: That of the model which gave the probabilities.
    """

    labels: int
    asked: int
    positions: np.ndarray
    probabilities: np.ndarray
    exhausted_at: int | None = None
    step: int = 0
    recipe: object = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "probabilities", self.probabilities.astype(np.float16))


def snapshot_due(last_asked: int, asked: int) -> bool:
    """Whether enough questions have been answered since the last snapshot to keep another: ten, or a twentieth more."""
    return abs(asked - last_asked) >= max(10, last_asked // 20)
