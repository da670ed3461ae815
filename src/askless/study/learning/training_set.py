"""What a model is fitted on, copied out of the state so that no lock is held while it learns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.study.state.state import State
from askless.study.store.records import Origin, Question
from askless.study.store.settings import Settings


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training labels at one moment.

    Attributes:
        step: The last that changed any of this. Training sets of the same step are the same.
        rows: The labelled rows, oldest first, without the answers to a live audit.
        codes: Their classes.
        questions: For each of them, the question that it answered, or None if it answered none.
    """

    step: int
    settings: Settings
    origins: dict[int, Origin]
    rows: np.ndarray
    codes: np.ndarray
    questions: list[Question | None]

    @classmethod
    def of(cls, state: State) -> TrainingSet:
        labels = state.training()
        rows, codes = (np.fromiter(items, np.intp, len(labels)) for items in (labels, labels.values()))
        return cls(
            state.taught, state.settings, dict(state.origins), rows, codes, list(map(state.answered.get, labels))
        )

    @cached_property
    def seen(self) -> np.ndarray:
        """The classes that have a label."""
        return np.flatnonzero(np.bincount(self.codes))

    @property
    def asked(self) -> int:
        return len(self.questions) - self.questions.count(None)

    def record(self) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities that questions had when they were asked, m by K, and the classes then told."""
        blobs = [question and question.probabilities for question in self.questions]
        width = len(self.settings.classes)
        # A class added since a question was asked had no probability.
        joined = b"".join([blob.ljust(8 * width, b"\0") for blob in blobs if blob])
        return np.frombuffer(joined, "<f8").reshape(-1, width), self.codes[np.array(list(map(bool, blobs)), bool)]
