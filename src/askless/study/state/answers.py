"""Each row's votes, and the label that follows from them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from askless.study.store.classes import Classes
from askless.study.store.records import Answer, Entry


class Vote(NamedTuple):
    """A label or a skip that has not been taken back, and the step that gave it."""

    answer: Answer
    step: int


_WEIGHT = {"skip": 0, "label": 1, "final": 2}


def resolve(votes: Sequence[Vote]) -> Vote | None:
    """The vote that stands, of a row's votes in order: the latest final one, or else label, or else skip."""
    if len(votes) == 1:
        return votes[0]
    return max(reversed(votes), key=lambda vote: _WEIGHT[vote.answer.kind], default=None)


def labelled_at(vote: Vote | None) -> int:
    """The step that gave a row its label, or 0 if it has none."""
    return vote.step if vote and vote.answer.class_id is not None else 0


class AnswerState:
    """Rows go by their position in the pool.

    Attributes:
        votes: Each answered row's votes, oldest first.
        standings: The vote that stands on each of them.
        labels: The code of each labelled row's class, oldest first.
        count: How many answers the history has, undos included.
    """

    def __init__(self) -> None:
        self.votes: dict[int, tuple[Vote, ...]] = {}
        self.standings: dict[int, Vote] = {}
        self.labels: dict[int, int] = {}
        self.count = 0

    def without(self, row: int, steps: Container[int | None]) -> tuple[Vote, ...]:
        """A row's votes, if those from some steps were taken back."""
        return tuple(vote for vote in self.votes[row] if vote.step not in steps)

    def record(self, answer: Answer, entry: Entry, classes: Classes) -> Vote | None:
        """Count an answer of this entry, and return the vote that stands on its row now."""
        row = answer.row
        self.count += 1
        if answer.kind == "undo":
            votes = self.without(row, [entry.undoes])
        else:
            votes = (*self.votes.get(row, ()), Vote(answer, entry.step))
        standing = resolve(votes)
        if standing is None:
            del self.votes[row], self.standings[row]
        else:
            self.votes[row] = votes
            self.standings[row] = standing
        if standing is None or standing.answer.class_id is None:
            self.labels.pop(row, None)
        else:
            self.labels[row] = _code(standing.answer, classes)
        return standing

    def recode(self, before: Classes, after: Classes) -> list[Answer]:
        """Follow a change of the classes, and return the standing labels that now count for another class."""
        moved = []
        for row, code in self.labels.items():
            answer = self.standings[row].answer
            self.labels[row] = _code(answer, after)
            if after.ids[self.labels[row]] != before.ids[code]:
                moved.append(answer)
        return moved


def _code(label: Answer, classes: Classes) -> int:
    code = None if label.class_id is None else classes.codes[label.class_id]
    if code is None:
        raise ValueError(f"the row {label.id!r} has a class that was removed")
    return code
