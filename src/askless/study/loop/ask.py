"""Handing out questions, and keeping track of who holds them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from askless.goals import StatedGoal
from askless.quality.ledger import Move
from askless.quality.snapshots import Snapshot, snapshot_due
from askless.study.arguments import check_count
from askless.study.learning.plugins import prepare_model
from askless.study.loop import second_opinions
from askless.study.loop.candidates import Choice, Chooser
from askless.study.loop.claims import Claims, Hold
from askless.study.loop.doubted import doubted_rows, open_to_doubt
from askless.study.loop.scene import StudyScene
from askless.study.people import person_of
from askless.study.seeds import Purpose, generator
from askless.study.state.moves import stored_move
from askless.study.state.second_opinions import DOUBT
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


class Proposal(NamedTuple):
    """Questions chosen at one revision of the study. They get their numbers once they are stored.

    Attributes:
        doubted: Labelled rows on which the asker's opinion is worth more than on a new row.
        dead_end: Why the goal has no use for another question, if it has none.
    """

    revision: int
    questions: list[Question]
    snapshot: Snapshot | None = None
    move: Move | None = None
    doubted: Sequence[int] = ()
    dead_end: str = ""


def ask(workspace: Workspace, count: int, hold: Hold) -> Batch:
    """The asker's open questions, and then new ones.

    New ones are chosen with the store unlocked. Any that someone else takes meanwhile are chosen anew.
    """
    check_count(count, "rows to ask about")
    with workspace.asking:
        if person_of(hold.asker):
            second_opinions.hand_out(workspace, count, hold)
        return workspace.store.retrying(
            lambda: _propose(workspace, count, hold.asker),
            lambda state, proposal: _hand_out(workspace.store, state, proposal, count, hold),
        )


def _propose(workspace: Workspace, count: int, asker: str) -> Proposal:
    """Choose the questions that the asker lacks."""
    with workspace.store.reading() as state:
        revision = state.revision
        claims = Claims.of(state, asker)
        lacking = count - len(claims.own)
        wanted = min(lacking, claims.free)
        doubtable = open_to_doubt(state, person_of(asker)) if lacking > 0 else []
        goal = state.settings.goal
        ledger = state.ledger() if isinstance(goal, StatedGoal) else None
        if isinstance(goal, StatedGoal) and ledger and (dead_end := goal.dead_end(ledger)):
            return Proposal(revision, [], dead_end=dead_end)
        if wanted < 1 and not doubtable and (ledger is None or ledger.remaining):
            return Proposal(revision, [])
        training = workspace.fits.training_set(state)
        answered = state.answered_rows()
        rng = generator(training.settings.seed, Purpose.QUESTIONS, state.questions_asked)
        watch = ledger is None and wanted > 0 and _snapshot_due(workspace.store, state, training.asked)
    if len(training.seen) < 2:  # The study may have been started on another machine.
        prepare_model(training.settings)
    chooser = Chooser(workspace, training, answered, np.array(sorted(claims.pending), np.intp), wanted, rng)
    snapshot = chooser.snapshot() if watch else None
    move = None
    doubted = doubted_rows(chooser, doubtable, lacking)
    wanted = min(wanted, lacking - len(doubted))
    if isinstance(goal, StatedGoal) and ledger:
        scene = StudyScene(chooser, ledger)
        if not wanted:
            return Proposal(revision, [], move=goal.closing_move(scene))
        move = goal.move(scene, wanted)
        choices = _choices_of(move, chooser)
    else:
        choices = [chooser.taught[row] for row in chooser.teach(wanted).tolist()] if wanted else []
    chooser.finish()
    ids = workspace.pools.pool(training.origins, training.settings).ids.at([choice.row for choice in choices])
    questions = [_question(choice, id, asker) for choice, id in zip(choices, ids, strict=True)]
    return Proposal(revision, questions, snapshot, move, doubted)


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
    doubted = _hand_out_doubted(store, state, proposal.doubted, hold)
    rows = [*(question.row for question in claims.own + new), *doubted][:count]
    if len(rows) == count:
        return Batch(rows, None)
    if proposal.dead_end:
        return Batch(rows, f"No more labels can help. {proposal.dead_end}")
    if len(new) == claims.free:
        return Batch(rows, _why_short(state, rows))
    if hold.lease is not None and new and len(new) == len(proposal.questions):
        # The asker is answering meanwhile. It needs these now, rather than a full batch after another fit.
        return Batch(rows, "Some of the asker's questions were answered meanwhile. Ask again for more.")
    return None


def _hand_out_doubted(store: Store, state: State, rows: Sequence[int], hold: Hold) -> list[int]:
    """Store a question about each of the rows that nobody else has taken meanwhile."""
    still_open = set(open_to_doubt(state, person_of(hold.asker))) if rows else set()
    rows = [row for row in rows if row in still_open]
    ids = [state.standings[row].answer.id for row in rows]
    store.put_questions([second_opinions.question_for(state, *row, DOUBT, hold) for row in zip(rows, ids, strict=True)])
    return rows


def _without_claims(proposal: Proposal) -> Proposal:
    """Hints came in while the questions were chosen, and more may follow faster than they can be chosen again.

    The rows are still worth a label. But they test an earlier model, and so count for no check and no advice.
    """
    questions = [_question(Choice(question.row), question.id, question.asker) for question in proposal.questions]
    return Proposal(proposal.revision, questions, doubted=proposal.doubted)


def _snapshot_due(store: Store, state: State, asked: int) -> bool:
    last = store.last_snapshot()
    return last is None or not state.is_current(last.step, last.recipe) or snapshot_due(last.asked, asked)


def _why_short(state: State, rows: list[int]) -> str:
    offered = len(rows)
    audited = len(state.open_audit_rows())
    reasons = {
        "labelled": len(state.labels),
        "skipped": len(state.standings) - len(state.labels),
        "waiting for an audit's answers": audited,
        "held by another asker": state.rows - len(state.standings) - audited - len(set(rows) - state.standings.keys()),
    }
    others = ", ".join(f"{number:,} {reason}" for reason, number in reasons.items() if number)
    left = f"Only {counted(offered, 'row')} can be asked about" if offered else "No row is left to ask about"
    breakdown = f" ({others})" if others else ""
    return f"{left}: the study has {state.rows:,}{breakdown}."
