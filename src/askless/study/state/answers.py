"""Each row's votes, and the label that follows from them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from askless.quality.reliability import UNSETTLED, Reliability, Votes
from askless.study.store.classes import Classes
from askless.study.store.records import Answer, Entry
from askless.tables import name_key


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


class AnswerState:
    """Rows go by their position in the pool. Whoever gives no name counts as one person, whose name is empty.

    Attributes:
        votes: Each answered row's votes, oldest first.
        standings: The vote that stands on each of them. On a disputed row it is only the latest.
        own_standings: For each person, the vote of theirs that would stand on each row that they have answered.
        count: How many answers the history has, undos included.
        people: By `name_key`, the first spelling of each name that an answer has had.
        voted: The rows that have a named person's label.
        compared: The rows that show how reliable people are: with two people's labels, or with one and a final one.
        disputed: The rows whose labels differ, and that are not settled.
    """

    classes: Classes

    def __init__(self) -> None:
        self.votes: dict[int, tuple[Vote, ...]] = {}
        self.standings: dict[int, Vote] = {}
        self.own_standings: dict[str, dict[int, Vote]] = {}
        self.count = 0
        self.people: dict[str, str] = {}
        self.voted: set[int] = set()
        self.compared: set[int] = set()
        self.disputed: set[int] = set()
        self._keys = {"": ""}
        self._labels: dict[int, int] = {}
        self._packed: dict[int, bytes] = {}
        self._is_weighed = True

    @property
    def names(self) -> list[str]:
        """In the order of their numbers in `as_arrays`."""
        return list(self._keys)

    def spelling(self, name: str) -> str:
        """A name as the study has it."""
        return self.people.get(name_key(name), name)

    def labels(self, held_back: Container[int]) -> dict[int, int]:
        """The code of each labelled row's class, oldest first. A disputed row has the class that its votes favour.

        The votes on the rows that are `held_back` move no other row's label. If those rows change, call `reweigh`.
        """
        if not self._is_weighed and self.disputed:
            rows = list(self.disputed)
            verdicts = self.reliability(held_back).verdicts(self.as_arrays(rows))
            self._labels.update(zip(rows, verdicts.tolist(), strict=True))
        self._is_weighed = True
        return self._labels

    def reweigh(self) -> None:
        self._is_weighed = False

    def reliability(self, held_back: Container[int]) -> Reliability:
        return Reliability.of(self.as_arrays(sorted(row for row in self.compared if row not in held_back)))

    def as_arrays(self, rows: Sequence[int]) -> Votes:
        numbers = {name: number for number, name in enumerate(self._keys)}
        packed = [self._packed.get(row) or self._pack(row, numbers) for row in rows]
        pairs = np.frombuffer(b"".join(packed), np.intp).reshape(-1, 2)
        sizes = np.fromiter(map(len, packed), np.intp, len(packed)) // (2 * pairs.itemsize)
        firsts = np.cumsum(sizes) - sizes
        people, codes = np.delete(pairs, firsts, axis=0).T.copy()
        places = np.repeat(np.arange(len(packed)), sizes - 1)
        return Votes(places, people, codes, pairs[firsts, 1], len(numbers), len(self.classes))

    def counting(self, row: int) -> list[Vote]:
        """Each person's latest label on a row, and their latest final one, in the order of their first."""
        labels = (vote for vote in self.votes.get(row, ()) if vote.answer.class_id is not None)
        return list({(vote.answer.by, vote.answer.kind): vote for vote in labels}.values())

    def ballot(self, row: int) -> list[Vote]:
        """Each person's latest label on a row, without the final ones."""
        return list({vote.answer.by: vote for vote in self.votes.get(row, ()) if vote.answer.kind == "label"}.values())

    def labelled_at(self, row: int) -> list[int]:
        """The steps that gave a row the labels that count."""
        if row not in self._labels:
            return []
        votes = self.votes[row]
        return [votes[0].step] if len(votes) == 1 else [vote.step for vote in self.counting(row)]

    def answered_by(self, row: int) -> set[str]:
        """The `name_key` of each person who has labelled or skipped a row."""
        return {self._keys[vote.answer.by] for vote in self.votes.get(row, ())}

    def is_settled(self, row: int) -> bool:
        return row in self.standings and self.standings[row].answer.kind == "final"

    def own(self, answer: Answer, without: Container[int | None] = ()) -> Vote | None:
        """The vote of the same person that an answer would replace, if the votes of some steps were taken back."""
        is_final = answer.kind == "final"
        votes = (vote for vote in self.votes.get(answer.row, ()) if vote.step not in without)
        return resolve([v for v in votes if v.answer.by == answer.by and (v.answer.kind == "final") == is_final])

    def code(self, vote: Vote) -> int:
        return _code(vote.answer, self.classes)

    def record(self, answer: Answer, entry: Entry) -> None:
        """Count an answer of this entry."""
        row = answer.row
        self.count += 1
        self._packed.pop(row, None)
        if answer.by not in self._keys:
            self._keys[answer.by] = name_key(answer.by)
            self.people.setdefault(name_key(answer.by), answer.by)
        if answer.kind == "undo":
            taken_back = entry.undoes, answer.by
            votes = tuple(vote for vote in self.votes.get(row, ()) if (vote.step, vote.answer.by) != taken_back)
        else:
            votes = (*self.votes.get(row, ()), Vote(answer, entry.step))
        self._note_own(answer.by, row, votes)
        standing = resolve(votes)
        if standing is None:
            self.votes.pop(row, None)
            self.standings.pop(row, None)
        else:
            self.votes[row] = votes
            self.standings[row] = standing
        if standing is None or standing.answer.class_id is None:
            self._labels.pop(row, None)
        else:
            self._labels[row] = self.code(standing)
        if self.people:
            self._sort(row)

    def recode(self, after: Classes) -> list[Answer]:
        """Follow a change of the classes, and return the standing labels that now count for another class."""
        before = self.classes
        self.classes = after
        self._packed.clear()
        moved = []
        for row in self._labels:
            answer = self.standings[row].answer
            self._labels[row] = _code(answer, after)
            if after.ids[self._labels[row]] != before.ids[_code(answer, before)]:
                moved.append(answer)
        for row in list(self.compared):
            self._sort(row)
        return moved

    def _pack(self, row: int, numbers: dict[str, int]) -> bytes:
        """Pairs of numbers: 0 and the settled class, and then each vote's person and class.

        They are kept until the row changes, since each disputed vote has all compared rows weighed again.
        """
        settled = self.code(self.standings[row]) if self.is_settled(row) else UNSETTLED
        ballot = [(numbers[vote.answer.by], self.code(vote)) for vote in self.ballot(row)]
        self._packed[row] = np.array([(0, settled), *ballot], np.intp).tobytes()
        return self._packed[row]

    def _note_own(self, by: str, row: int, votes: Sequence[Vote]) -> None:
        standings = self.own_standings.setdefault(by, {})
        own = resolve([vote for vote in votes if vote.answer.by == by])
        if own is None:
            standings.pop(row, None)
        else:
            standings[row] = own

    def _sort(self, row: int) -> None:
        ballot = self.ballot(row)
        is_settled = self.is_settled(row)
        is_compared = len(ballot) + is_settled > 1
        if is_compared or row in self.compared:
            self.reweigh()
        _put(self.voted, row, any(vote.answer.by for vote in ballot))
        _put(self.compared, row, is_compared)
        _put(self.disputed, row, not is_settled and len(set(map(self.code, ballot))) > 1)


def _put(rows: set[int], row: int, belongs: bool) -> None:
    if belongs:
        rows.add(row)
    else:
        rows.discard(row)


def _code(label: Answer, classes: Classes) -> int:
    code = None if label.class_id is None else classes.codes[label.class_id]
    if code is None:
        raise ValueError(f"the row {label.id!r} has a class that was removed")
    return code
