"""Handing out questions, and keeping track of who holds them."""

from __future__ import annotations

import time
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.quality.stopping import Snapshot, snapshot_due
from askless.study.loop.candidates import choose
from askless.study.seeds import Purpose, generator
from askless.study.state.state import State
from askless.study.store.records import Question
from askless.study.workspace import Workspace
from askless.wording import counted


class Batch(NamedTuple):
    """Rows for an asker, and why there are fewer than it wanted, if there are."""

    rows: list[int]
    note: str | None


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
        pending: The rows that wait for an answer from anyone.
        free: How many rows are neither answered nor pending.
    """

    own: list[Question]
    pending: set[int]
    free: int

    @classmethod
    def of(cls, state: State, asker: str) -> Claims:
        own = sorted((question for question in state.asked() if question.asker == asker), key=attrgetter("number"))
        pending = {*state.open_rows(), *(question.row for question in own)}
        return cls(own, pending, state.rows - len(state.standings) - len(pending))


def ask(workspace: Workspace, count: int, hold: Hold) -> Batch:
    """The asker's open questions, and then new ones.

    New ones are chosen with the store unlocked. Any that someone else takes meanwhile are chosen anew.
    """
    check_count(count, "rows to ask about")
    store = workspace.store
    with workspace.asking:
        while True:
            chosen, snapshot = _choose(workspace, count, hold.asker)
            with store.writing() as state:
                (own, pending, free), expires = Claims.of(state, hold.asker), hold.expiry()
                new = [
                    question._replace(number=number, expires=expires)
                    for number, question in enumerate(chosen, state.questions_asked + 1)
                    if question.row not in state.standings and question.row not in pending
                ]
                store.pose([old._replace(expires=expires) for old in own if old.expires != expires] + new)
                if snapshot and snapshot_due(state.last_snapshot, snapshot.asked):
                    store.keep(snapshot)
                rows = [question.row for question in own + new][:count]
                if len(rows) == count:
                    return Batch(rows, None)
                if len(new) == free:
                    return Batch(rows, _why_short(state, len(rows)))


def check_count(count: Any, what: str, least: int = 1) -> None:
    if not isinstance(count, Integral) or count < least:
        raise AsklessError(f"The number of {what} is {count!r}. Give a whole number, {least} or more.")


def _choose(workspace: Workspace, count: int, asker: str) -> tuple[list[Question], Snapshot | None]:
    """The questions that the asker lacks, which get their numbers once they are stored."""
    with workspace.store.reading() as state:
        own, pending, free = Claims.of(state, asker)
        if (wanted := min(count - len(own), free)) < 1:
            return [], None
        training, answered = workspace.fits.training_set(state), state.answered_rows()
        rng = generator(training.settings.seed, Purpose.QUESTIONS, state.questions_asked)
        watch = snapshot_due(state.last_snapshot, training.asked)
    waiting = np.array(sorted(pending), np.intp)
    choice = choose(workspace, training, answered=answered, pending=waiting, count=wanted, rng=rng, watch=watch)
    ids = workspace.pools.pool(training.origins, training.settings).ids.at(choice.rows)
    beliefs = [None] * wanted if choice.probabilities is None else map(bytes, choice.probabilities.astype("<f8"))
    asked = zip(choice.rows, ids, beliefs, strict=True)
    return [Question(row, id, 0, choice.source, belief, asker, None) for row, id, belief in asked], choice.snapshot


def _why_short(state: State, offered: int) -> str:
    audited = len(state.open_audit_rows())
    reasons = {
        "labelled": len(state.labels),
        "skipped": len(state.standings) - len(state.labels),
        "waiting for an audit's answers": audited,
        "held by another asker": state.rows - len(state.standings) - audited - offered,
    }
    others = ", ".join(f"{number:,} {reason}" for reason, number in reasons.items() if number)
    left = f"Only {counted(offered, 'row')} can be asked about" if offered else "No row is left to ask about"
    return f"{left}: the study has {state.rows:,}{f' ({others})' if others else ''}."
