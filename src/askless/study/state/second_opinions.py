"""The questions that ask one more person about a row, and the rows that were drawn for the agreement figure."""

from __future__ import annotations

from askless.study.people import ANYONE
from askless.study.state.answers import AnswerState
from askless.study.store.records import Question

# Why a second opinion is wanted, which is its question's purpose.
OVERLAP = "overlap"
SKIPPED = "skipped"
DOUBT = "doubt"


class SecondOpinions:
    """People go by their `name_key`.

    Attributes:
        drawn: The rows that were drawn at random, for two people to answer each.
        asked: By row and person, each question.
        waiting: By row and person, those that still lack their answer, whether or not they are still held.
    """

    def __init__(self, answers: AnswerState) -> None:
        self._answers = answers
        self.drawn: dict[int, Question] = {}
        self.asked: dict[int, dict[str, Question]] = {}
        self.waiting: dict[tuple[int, str], Question] = {}

    def add(self, question: Question) -> None:
        if question.by == ANYONE:
            self.drawn[question.row] = question
            return
        self.asked.setdefault(question.row, {})[question.by] = question
        self.sort(question.row)

    def sort(self, row: int) -> None:
        """Find out which of a row's questions are waiting."""
        if row not in self.asked:
            return
        for person, question in self.asked[row].items():
            if self._is_waiting(question):
                self.waiting[row, person] = question
            else:
                self.waiting.pop((row, person), None)

    def holders(self, row: int) -> set[str]:
        """The people who hold a waiting question about a row."""
        asked = self.asked.get(row, {})
        return {person for person, question in asked.items() if (row, person) in self.waiting and question.held()}

    def drop_from(self, first_row: int) -> None:
        """Forget the questions about rows that have left the pool."""
        self.drawn = {row: question for row, question in self.drawn.items() if row < first_row}
        self.asked = {row: questions for row, questions in self.asked.items() if row < first_row}
        self.waiting = {key: question for key, question in self.waiting.items() if question.row < first_row}

    def _is_waiting(self, question: Question) -> bool:
        answers = self._answers
        row = question.row
        if question.by in answers.answered_by(row):
            return False
        ballot = answers.ballot(row)
        if question.purpose == OVERLAP:
            return len(ballot) < 2
        return not answers.is_settled(row) and all(vote.step <= (question.step or 0) for vote in ballot)
