"""The questions that have been asked, sorted into those that wait and those that have an answer."""

from __future__ import annotations

from collections.abc import Mapping

from askless.study.state.answers import Vote
from askless.study.store import codec
from askless.study.store.classes import Classes
from askless.study.store.records import Question

FROM_ASK = ("asked", "random")  # the sources of the questions that `ask` hands out


class Questions:
    """Each row's latest question, with its probabilities in today's codes.

    Args:
        standings: The state's own, which it keeps up to date.

    Attributes:
        waiting: The questions whose rows have no answer, whether or not anyone still holds them.
        answered: The questions that have an answer, audits aside.
        last_number: The highest number that a question has.
    """

    def __init__(self, standings: Mapping[int, Vote]) -> None:
        self._standings = standings
        self._stored_probabilities: dict[int, bytes | None] = {}  # by class id, so that a merge can be undone
        self.by_row: dict[int, Question] = {}
        self.waiting: dict[int, Question] = {}
        self.answered: dict[int, Question] = {}
        self.last_number = 0

    def add(self, stored: Question, classes: Classes) -> None:
        """Take in a question as it is stored."""
        self._stored_probabilities[stored.row] = stored.probabilities
        self.last_number = max(self.last_number, stored.number)
        if stored.probabilities is not None:
            by_id = codec.decode_probabilities(stored.probabilities)
            by_code = classes.by_code(by_id)
            if by_code is not by_id:
                stored = stored._replace(probabilities=codec.encode_probabilities(by_code))
        self.by_row[stored.row] = stored
        self.sort(stored.row)

    def hand_over(self, question: Question) -> None:
        """Take over the asker and the end of the hold from a question that is here already."""
        self.by_row[question.row] = self.by_row[question.row]._replace(asker=question.asker, expires=question.expires)
        self.sort(question.row)

    def sort(self, row: int) -> None:
        """Put a row's question with those that are waiting, or answered, or neither."""
        question = self.by_row.get(row)
        if question is None:
            return
        self.waiting.pop(row, None)
        self.answered.pop(row, None)
        if row not in self._standings:
            self.waiting[row] = question
        elif self._standings[row].answer.source in FROM_ASK:
            self.answered[row] = question

    def recode(self, classes: Classes) -> None:
        for row, question in list(self.by_row.items()):
            self.add(question._replace(probabilities=self._stored_probabilities[row]), classes)

    def drop_from(self, first_row: int) -> None:
        """Forget the questions about rows that have left the pool."""
        for row in [row for row in self.by_row if row >= first_row]:
            for kept in (self._stored_probabilities, self.by_row, self.waiting, self.answered):
                kept.pop(row, None)
        self.last_number = max((question.number for question in self.by_row.values()), default=0)
