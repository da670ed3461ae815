"""Handing out questions, and keeping track of who holds them."""

from __future__ import annotations

import time
from collections.abc import Hashable
from numbers import Real
from typing import NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.goals import StatedGoal
from askless.quality.ledger import Move
from askless.quality.snapshots import Snapshot, snapshot_due
from askless.study.arguments import check_count
from askless.study.loop.candidates import Choice, Chooser
from askless.study.loop.scene import StudyScene
from askless.study.seeds import Purpose, generator
from askless.study.state.moves import stored_move
from askless.study.state.state import State
from askless.study.store import codec
from askless.study.store.records import Entry, Question
from askless.study.store.store import Store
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
        return cls(own, pending, state.rows - len(state.standings) - len(pending))


def _is_owed(question: Question) -> bool:
    """A drawn row counts as the worst case until it is answered, so it never goes back among the others."""
    return question.is_drawn and not question.held()


class Proposal(NamedTuple):
    """Questions chosen at one revision of the study. They get their numbers once they are stored."""

    revision: int
    questions: list[Question]
    snapshot: Snapshot | None = None
    move: Move | None = None


def ask(workspace: Workspace, count: int, hold: Hold) -> Batch:
    """The asker's open questions, and then new ones.

    New ones are chosen with the store unlocked. Any that someone else takes meanwhile are chosen anew.
    """
    check_count(count, "rows to ask about")
    with workspace.asking:
        return workspace.store.retrying(
            lambda: _propose(workspace, count, hold.asker),
            lambda state, proposal: _hand_out(workspace.store, state, proposal, count, hold),
        )


def _propose(workspace: Workspace, count: int, asker: str) -> Proposal:
    """Choose the questions that the asker lacks."""
    with workspace.store.reading() as state:
        revision = state.revision
        claims = Claims.of(state, asker)
        wanted = min(count - len(claims.own), claims.free)
        goal = state.settings.goal
        ledger = state.ledger() if isinstance(goal, StatedGoal) else None
        if wanted < 1 and (ledger is None or ledger.remaining):
            return Proposal(revision, [])
        training = workspace.fits.training_set(state)
        answered = state.answered_rows()
        rng = generator(training.settings.seed, Purpose.QUESTIONS, state.questions_asked)
        watch = ledger is None and _snapshot_due(workspace.store, state, training.asked)
    chooser = Chooser(workspace, training, answered, np.array(sorted(claims.pending), np.intp), wanted, rng)
    snapshot = chooser.snapshot() if watch else None
    move = None
    if isinstance(goal, StatedGoal) and ledger:
        scene = StudyScene(chooser, ledger)
        if not wanted:
            return Proposal(revision, [], move=goal.closing_move(scene))
        move = goal.move(scene, wanted)
        choices = _choices_of(move, chooser)
    else:
        choices = [chooser.taught[row] for row in chooser.teach(wanted).tolist()]
    chooser.finish()
    ids = workspace.pools.pool(training.origins, training.settings).ids.at([choice.row for choice in choices])
    questions = [_question(choice, id, asker) for choice, id in zip(choices, ids, strict=True)]
    return Proposal(revision, questions, snapshot, move)


def _choices_of(move: Move, chooser: Chooser) -> list[Choice]:
    drawn = {row: Choice(row, None, "random", "check", chance) for row, chance in move.chances().items()}
    return [drawn.get(row) or chooser.taught.get(row) or Choice(row) for row in move.rows.tolist()]


def _question(choice: Choice, id: Hashable, asker: str) -> Question:
    blob = None if choice.probabilities is None else codec.encode_probabilities(choice.probabilities)
    return Question(choice.row, id, 0, choice.source, blob, asker, None, chance=choice.chance, purpose=choice.purpose)


def _hand_out(store: Store, state: State, proposal: Proposal, count: int, hold: Hold) -> Batch | None:
    """Store the proposed questions whose rows are still free. None if more have to be chosen."""
    if state.setup_step > proposal.revision:  # positions and class codes may now mean something else
        return None
    if state.basis_step > proposal.revision:
        proposal = _without_claims(proposal)
    claims = Claims.of(state, hold.asker)
    expires = hold.expiry()
    changed = (question for question in claims.own if (question.asker, question.expires) != (hold.asker, expires))
    renewed = [question._replace(asker=hold.asker, expires=expires) for question in changed]
    new = [
        question._replace(number=number, expires=expires)
        for number, question in enumerate(proposal.questions, state.questions_asked + 1)
        if question.row not in state.standings and question.row not in claims.pending
    ]
    if proposal.move:
        # A move is kept whole or not at all, and builds on the one before it.
        if len(new) < len(proposal.questions) or state.moves.last_step > proposal.revision:
            return None
        store.append(Entry("move", hold.asker, move=(stored_move(proposal.move, state.settings.classes), state.recipe)))
    store.put_questions(renewed + new)
    is_current = state.unasked_step <= proposal.revision
    if proposal.snapshot and is_current and _snapshot_due(store, state, proposal.snapshot.asked):
        store.add_snapshot(proposal.snapshot)
    rows = [question.row for question in claims.own + new][:count]
    if len(rows) == count:
        return Batch(rows, None)
    if len(new) == claims.free:
        return Batch(rows, _why_short(state, len(rows)))
    if hold.lease is not None and new and len(new) == len(proposal.questions):
        # The asker is answering meanwhile. It needs these now, rather than a full batch after another fit.
        return Batch(rows, "Some of the asker's questions were answered meanwhile. Ask again for more.")
    return None


def _without_claims(proposal: Proposal) -> Proposal:
    """Hints came in while the questions were chosen, and more may follow faster than they can be chosen again.

    The rows are still worth a label. But they test an earlier model, and so count for no check and no advice.
    """
    questions = [_question(Choice(question.row), question.id, question.asker) for question in proposal.questions]
    return Proposal(proposal.revision, questions)


def _snapshot_due(store: Store, state: State, asked: int) -> bool:
    last = store.last_snapshot()
    return last is None or not state.is_current(last.step, last.recipe) or snapshot_due(last.asked, asked)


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
    breakdown = f" ({others})" if others else ""
    return f"{left}: the study has {state.rows:,}{breakdown}."
