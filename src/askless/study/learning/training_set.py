"""What a model is fitted on, copied out of the state so that no lock is held while it learns."""

from __future__ import annotations

from dataclasses import dataclass, replace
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
        return cls(
            step=state.taught,
            settings=state.settings,
            origins=dict(state.origins),
            rows=np.fromiter(labels, np.intp, len(labels)),
            codes=np.fromiter(labels.values(), np.intp, len(labels)),
            questions=list(map(state.answered.get, labels)),
        )

    def subset(self, places: np.ndarray) -> TrainingSet:
        """Some of the labels, by their places among `rows`. Whatever is kept for each label is cut here."""
        questions = [self.questions[place] for place in places]
        return replace(self, rows=self.rows[places], codes=self.codes[places], questions=questions)

    @cached_property
    def seen(self) -> np.ndarray:
        """The classes that have a label."""
        return np.flatnonzero(np.bincount(self.codes))

    @property
    def asked(self) -> int:
        """How many of the labels answered a question."""
        return len(self.questions) - self.questions.count(None)

    def record(self) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities that questions had when they were asked, m by K, and the classes then told."""
        blobs = [question and question.probabilities for question in self.questions]
        has_probabilities = np.array(list(map(bool, blobs)), bool)
        joined = b"".join([blob for blob in blobs if blob])
        probabilities = np.frombuffer(joined, "<f8").reshape(-1, len(self.settings.classes))
        return probabilities, self.codes[has_probabilities]
