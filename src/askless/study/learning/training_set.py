"""What a model is fitted on, copied out of the state so that no lock is held while it learns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from askless.goals.goal import Rule
from askless.quality.ledger import Frozen, Ledger
from askless.quality.reliability import UNSETTLED, Votes
from askless.quality.skill import Record, Skill
from askless.study.state.state import State
from askless.study.store import codec
from askless.study.store.records import GivenHints, Origin, Question, Recipe
from askless.study.store.settings import Settings

_LED_BY_PRIORS = 30  # Answers by which a useless source has lost its weight, in benchmarks/hints.py.


def rows_and_codes(labels: dict[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows and their classes, in the same order."""
    rows = np.fromiter(labels, np.intp, len(labels))
    codes = np.fromiter(labels.values(), np.intp, len(labels))
    return rows, codes


class Ballots(NamedTuple):
    """The votes on some rows.

    Attributes:
        is_voted: Which of the rows have a named person's vote, and are not settled.
        people: How many named people have voted on them.
    """

    votes: Votes
    is_voted: np.ndarray
    people: int

    @classmethod
    def of(cls, state: State, rows: list[int]) -> Ballots:
        votes = state.answers.as_arrays(rows)
        is_voted = np.isin(rows, list(state.answers.voted)) & (votes.settled == UNSETTLED)
        names = state.answers.names
        return cls(votes, is_voted, sum(bool(names[number]) for number in np.unique(votes.people)))


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training labels at one moment.

    Attributes:
        step: The last that changed any of this. Training sets of the same step are the same.
        rows: The labelled rows, oldest first, without the answers to a live audit.
        codes: Their classes.
        questions: For each of them, the question that it answered, or None if it answered none.
        columns_step: The last step that changed the columns that are learned from.
        rule: Which model decides, and which rows it refers.
        stored_hints: What each source has given to the study. `FitCache.hints` has these and the columns' together.
        ballots: The votes on `rows`, if people have voted under their names.
    """

    step: int
    settings: Settings
    origins: dict[int, Origin]
    rows: np.ndarray
    codes: np.ndarray
    questions: list[Question | None]
    recipe: Recipe
    columns_step: int
    rule: Rule
    stored_hints: list[GivenHints]
    ballots: Ballots | None = None

    @classmethod
    def of(cls, state: State) -> TrainingSet:
        labels = state.training()
        rows, codes = rows_and_codes(labels)
        return cls(
            step=state.training_step,
            settings=state.settings,
            origins=dict(state.origins),
            rows=rows,
            codes=codes,
            questions=list(map(state.answered.get, labels)),
            recipe=state.recipe,
            columns_step=state.columns_step,
            rule=state.settings.goal.rule(state.ledger()) if state.moves.last_step else _first_rule(state),
            stored_hints=state.hints.sources(),
            ballots=Ballots.of(state, list(labels)) if state.answers.voted else None,
        )

    def frozen(self, frozen: Frozen) -> TrainingSet:
        """The labels of a frozen model. It has no questions, since what their answers show can change."""
        return replace(self, rows=frozen.rows, codes=frozen.codes, questions=[None] * len(frozen.rows), ballots=None)

    def subset(self, places: np.ndarray) -> TrainingSet:
        """Some of the labels, by their places among `rows`. Whatever is kept for each label is cut here."""
        questions = [self.questions[place] for place in places]
        return replace(self, rows=self.rows[places], codes=self.codes[places], questions=questions, ballots=None)

    @cached_property
    def seen(self) -> np.ndarray:
        """The classes that have a label."""
        return np.flatnonzero(np.bincount(self.codes))

    @property
    def asked(self) -> int:
        """How many of the labels answered a question."""
        return len(self.questions) - self.questions.count(None)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many labels each declared class has."""
        return np.bincount(self.codes, minlength=len(self.settings.classes))

    def record(self, since: int = 0) -> Record:
        """The answered questions that today's model made a prediction for, from the step `since` on."""
        places, questions = [], []
        for place, question in enumerate(self.questions):
            if question and question.probabilities and self._is_recent(question, since):
                places.append(place)
                questions.append(question)
        joined = b"".join([question.probabilities or b"" for question in questions])
        return Record(
            probabilities=codec.decode_probabilities(joined).reshape(-1, len(self.settings.classes)),
            answers=self.codes[places],
            is_check=np.array([question.purpose == "check" for question in questions], bool),
        )

    @cached_property
    def skill(self) -> Skill:
        """Whether the model has beaten guessing since it has had these columns.

        Its first predictions do not count if they came from priors, since their answers have corrected those.
        """
        first = _LED_BY_PRIORS if self.has_priors else 0
        return Skill.of(Record(*(field[first:] for field in self.record(self.columns_step))))

    @property
    def has_priors(self) -> bool:
        """Whether hints or the classes' names have a say beside the labels."""
        return bool(self.stored_hints or self.settings.hint_columns or self.settings.class_texts)

    def _is_recent(self, question: Question, since: int) -> bool:
        return (question.step or 0) >= since and self.recipe.decides_like(question.recipe or self.recipe)


def _first_rule(state: State) -> Rule:
    """The rule before any move, which spares copying the labels."""
    return state.settings.goal.rule(Ledger(state.rows, state.settings.classes.names, {}, (), [], []))
