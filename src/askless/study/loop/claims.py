"""Who holds which questions."""

from __future__ import annotations

import time
from numbers import Real
from operator import attrgetter
from typing import NamedTuple

from askless.errors import AsklessError
from askless.study.state.state import State
from askless.study.store.records import Question


class Hold(NamedTuple):
    """Who takes questions, and for how many seconds; None is until they are answered."""

    asker: str = ""
    lease: float | None = None

    def expiry(self) -> float | None:
        if self.lease is not None and not (isinstance(self.lease, Real) and self.lease >= 0):
            raise AsklessError(f"The lease is {self.lease!r}. Give a number of seconds, or None.")
        return None if self.lease is None else time.time() + self.lease


class Claims(NamedTuple):
    """How the unanswered rows stand for one asker.

    Attributes:
        own: Its open questions, oldest first. An expired one is still its own until another asker takes the row.
            A goal's draw that another asker has let expire is its own too.
        pending: The rows that wait for an answer from anyone.
        free: How many rows are neither answered nor pending.
    """

    own: list[Question]
    pending: set[int]
    free: int

    @classmethod
    def of(cls, state: State, asker: str) -> Claims:
        own = [question for question in state.asked() if question.asker == asker or _is_owed(question)]
        pending = {*state.open_rows(), *(question.row for question in own)}
        firsts = {question.row for question in own}
        for question in sorted(state.second_opinions.waiting.values(), key=attrgetter("number", "row")):
            is_own = question.asker == asker and question.row not in firsts and question.row not in state.audit_rows
            if is_own:
                own.append(question)
            if (is_own or question.held()) and question.row not in state.standings:
                pending.add(question.row)
        own.sort(key=attrgetter("number"))
        return cls(own, pending, state.rows - len(state.standings) - len(pending))


def _is_owed(question: Question) -> bool:
    """A drawn row counts as the worst case until it is answered, so it never goes back among the others."""
    return question.is_drawn and not question.held()
