"""Drawing audit rows, and reading the figures off their answers."""

from __future__ import annotations

import numpy as np

from askless.quality.audit import AUDIT_POOL, Audit, Quality
from askless.study.loop.ask import Batch, Hold, check_count
from askless.study.results import AuditProgress
from askless.study.seeds import Purpose, generator, sample_except
from askless.study.state.state import State
from askless.study.store.records import Draw, Entry, Question
from askless.study.store.store import Store
from askless.study.workspace import Workspace
from askless.wording import counted


def audit(workspace: Workspace, count: int, hold: Hold, draw: bool) -> Batch:
    """Open audit rows and then, if `draw`, new ones: of the live audit, or of a new one if there is none."""
    check_count(count, "audit rows")
    store = workspace.store
    while True:
        with store.reading() as state:
            training, audits = workspace.fits.training_set(state), len(state.audits)
            answered = np.sort(state.answered_rows())
            rows, planning = state.rows, draw and state.live_audit is None
        if planning and len(answered) == rows:
            return Batch([], "Every row is labelled or skipped, so there are no decisions to audit.")
        ids, plan = workspace.pools.pool(training.origins, training.settings).ids, None
        if planning:
            rng = generator(training.settings.seed, Purpose.AUDIT, audits)
            positions = sample_except(rows, answered, AUDIT_POOL, rng)
            probabilities = workspace.fits.predictions(training, positions).probabilities
            costs = training.settings.matrix
            plan = Audit.plan(positions, probabilities, costs, rows=rows - len(answered), count=count, rng=rng)
        with store.writing() as state:
            if (state.taught, len(state.audits)) != (training.step, audits):
                continue  # someone changed the decisions while they were being frozen
            if draw:
                _draw(store, state, plan, count, hold.asker)
            offered = _offered(state, hold.asker)[:count]
            first, expires = state.questions_asked + 1, hold.expiry()
            taken = enumerate(zip(offered, ids.at(offered), strict=True), first)
            questions = (Question(row, id, number, "audit", None, hold.asker, expires) for number, (row, id) in taken)
            store.pose([_numbered_as_before(state, question) for question in questions])
            return Batch(offered, None if len(offered) == count else _why_short(state, len(offered), draw))


def quality(state: State) -> Quality | None:
    """The figures of the latest audit that has an answer."""
    for audit in reversed(state.audits):
        answers = np.array([state.labels.get(row, -1) for row in audit.rows], np.intp)
        if figures := audit.plan.quality(answers, state.settings.classes.names, stale=audit is not state.live_audit):
            return figures
    return None


def audit_progress(state: State) -> AuditProgress | None:
    if not state.audits:
        return None
    answered = sum(row in state.labels for row in state.audit_rows)
    return AuditProgress(len(state.audit_rows), answered, len(state.open_audit_rows()), state.live_audit is None)


def _draw(store: Store, state: State, plan: Audit | None, count: int, asker: str) -> None:
    """Go down the queue until there are `count` rows to offer. Rows skipped since count as drawn."""
    queue = (plan or state.audits[-1].plan).positions
    start = 0 if plan else len(state.audit_rows)
    wanted = count if plan else count - len(_offered(state, asker))
    fresh = [place for place, row in enumerate(queue[start:].tolist(), start) if row not in state.standings]
    if plan or (wanted > 0 and fresh):
        store.append(Entry("audit", asker, draw=Draw(fresh[:wanted][-1] + 1 if fresh else len(queue), plan)))


def _offered(state: State, asker: str) -> list[int]:
    """The open rows that no other asker has on lease, the asker's own first. Any asker may finish an audit."""
    audited = [question for question in state.waiting.values() if question.source == "audit"]
    own = {question.row for question in audited if question.asker == asker}
    leased = {question.row for question in audited if question.expires is not None and question.held()} - own
    return sorted((row for row in state.open_audit_rows() if row not in leased), key=lambda row: row not in own)


def _numbered_as_before(state: State, question: Question) -> Question:
    """Offering a row again is no new question, and must not change the questions that come later."""
    earlier = state.questions.get(question.row)
    return question._replace(number=earlier.number) if earlier else question


def _why_short(state: State, offered: int, draw: bool) -> str:
    held = len(state.open_audit_rows()) - offered
    reason = "the audit has drawn all the rows that it can" if draw else "no more of the audit's rows are open"
    left = f"Only {counted(offered, 'row')} can be audited" if offered else "No row is left to audit"
    return f"{left}: {reason}{f', and other askers hold {held:,}' if held else ''}."
