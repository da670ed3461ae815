"""Handing out questions, and keeping track of who holds them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.quality.stopping import snapshot_due
from askless.study.chance import Purpose, generator
from askless.study.choosing import Choice, choose
from askless.study.learning.learner import Learner
from askless.study.results import counted
from askless.study.store.records import Question
from askless.study.store.state import State
from askless.study.store.store import Store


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


def ask(learner: Learner, count: int, hold: Hold) -> Batch:
    """The asker's open questions, and then new ones.

    New ones are chosen with the store unlocked. Any that someone else takes meanwhile are chosen anew.
    """
    check_count(count, "rows to ask about")
    store = learner.store
    while True:
        with store.reading() as state:
            own, free = _own(state, hold.asker), _free(state, hold.asker)
        choice, ids = None, list[Any]()
        if len(own) < count and free:
            with learner.choosing:
                choice, ids = _choose(learner, count, hold.asker)
        elif hold.lease is None and all(question.expires is None for question in own):
            with store.reading() as state:
                return _batch(state, count, hold.asker)
        with store.writing() as state:
            expires = hold.expiry()
            renewed = [old._replace(expires=expires) for old in _own(state, hold.asker) if old.expires != expires]
            store.pose(renewed + (_still_free(state, choice, ids, hold.asker, expires) if choice else []))
            if choice and choice.snapshot and snapshot_due(state.last_snapshot, choice.snapshot.asked):
                store.keep(choice.snapshot)
            batch = _batch(state, count, hold.asker)
            if batch.note is None or not _free(state, hold.asker):
                return batch


def release(store: Store, asker: str) -> None:
    with store.writing() as state:
        store.pose([question._replace(asker=None) for question in state.waiting.values() if question.asker == asker])


def check_count(count: Any, what: str, least: int = 1) -> None:
    if not isinstance(count, Integral) or count < least:
        raise AsklessError(f"The number of {what} is {count!r}. Give a whole number, {least} or more.")


def _own(state: State, asker: str) -> list[Question]:
    """An expired question is still the asker's to renew, until another asker has taken its row."""
    own = [question for question in state.waiting.values() if question.asker == asker and question.source != "audit"]
    return sorted(own, key=lambda question: question.number)


def _pending(state: State, asker: str) -> list[int]:
    """The rows that are waiting for an answer from anyone."""
    questions = [*state.held_questions(time.time()), *_own(state, asker)]
    return sorted({*(question.row for question in questions), *state.open_audit_rows()})


def _free(state: State, asker: str) -> int:
    return state.rows - len(state.standings) - len(_pending(state, asker))


def _choose(learner: Learner, count: int, asker: str) -> tuple[Choice | None, list[Any]]:
    with learner.store.reading() as state:
        lesson, wanted = learner.lesson(state), min(count - len(_own(state, asker)), _free(state, asker))
        answered = np.fromiter(state.standings, np.intp, len(state.standings))
        pending = np.array(_pending(state, asker), np.intp)
        rng = generator(lesson.settings.seed, Purpose.QUESTIONS, state.questions_asked)
        watch = snapshot_due(state.last_snapshot, lesson.asked)
    if wanted < 1:
        return None, []
    choice = choose(learner, lesson, answered=answered, pending=pending, count=wanted, rng=rng, watch=watch)
    ids: pd.Index = learner.pool(lesson.origins, lesson.settings).ids.index
    return choice, ids.take(choice.rows).tolist()


def _still_free(state: State, choice: Choice, ids: Sequence[Any], asker: str, expires: float | None) -> list[Question]:
    pending, questions = set(_pending(state, asker)), []
    for place, (row, id) in enumerate(zip(choice.rows, ids, strict=True)):
        if row not in state.standings and row not in pending:
            raw = None if choice.probabilities is None else choice.probabilities[place].astype("<f8").tobytes()
            questions.append(Question(row, id, state.questions_asked + 1 + place, choice.source, raw, asker, expires))
    return questions


def _batch(state: State, count: int, asker: str) -> Batch:
    rows = [question.row for question in _own(state, asker)[:count]]
    if len(rows) == count:
        return Batch(rows, None)
    audited = len(state.open_audit_rows())
    reasons = {
        "labelled": len(state.labels),
        "skipped": len(state.standings) - len(state.labels),
        "waiting for an audit's answers": audited,
        "held by another asker": len(_pending(state, asker)) - audited - len(rows),
    }
    others = ", ".join(f"{number:,} {reason}" for reason, number in reasons.items() if number)
    left = f"Only {counted(len(rows), 'row')} can be asked about" if rows else "No row is left to ask about"
    return Batch(rows, f"{left}: the study has {state.rows:,}{f' ({others})' if others else ''}.")
