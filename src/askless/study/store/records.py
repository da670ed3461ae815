"""What a study keeps: a history of entries that only grows, and the questions that it has asked."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from askless.quality.audit import Audit
from askless.study.store.settings import Settings
from askless.tables import Reading

# In place of a class's code.
SKIPPED = -1
UNANSWERED = -2


class Answer(NamedTuple):
    """Where a row stands after a step. `row` is its position in the pool, and `source` is how it was chosen."""

    row: int
    id: Hashable
    code: int
    source: str


class Note(NamedTuple):
    row: int
    id: Hashable
    text: str


class Origin(NamedTuple):
    """Where some of the pool's rows came from.

    Attributes:
        first_id: The id of the first of them, if askless numbered them.
        path: That of their file, if they had one.
        fingerprint: That of a Parquet pool, which is referred to. None if the study holds the cells.
        reading: How such a pool spells its numbers and dates, as far as the user said.
    """

    rows: int
    first_id: int | None
    path: str | None
    fingerprint: str | None = None
    reading: Reading | None = None


class Draw(NamedTuple):
    """How many rows of its queue an audit has drawn by now. Only an audit's first draw has the plan."""

    drawn: int
    plan: Audit | None


class Entry(NamedTuple):
    """One step of the history. Its `action` is add, set, tell, undo, note or audit."""

    action: str
    asker: str = ""
    answers: Sequence[Answer] = ()
    undoes: int | None = None
    settings: Settings | None = None
    origin: Origin | None = None
    note: Note | None = None
    draw: Draw | None = None
    step: int = 0
    time: str = ""


class Question(NamedTuple):
    """A row that was handed out. It is kept after the answer, because calibration reads it.

    Attributes:
        number: Counts the questions, in the order of asking.
        probabilities: The model's own when it was asked, as little-endian doubles. None if there was no model.
        expires: When the hold ends, in seconds since 1970. None for never.
    """

    row: int
    id: Hashable
    number: int
    source: str
    probabilities: bytes | None
    asker: str
    expires: float | None

    def held(self) -> bool:
        return self.expires is None or self.expires > time.time()
