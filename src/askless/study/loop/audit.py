"""Drawing audit rows, reading the figures off their answers, and withdrawing an audit."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.goals import Route
from askless.quality.audit import AUDIT_POOL, Audit, Quality
from askless.quality.draws import Population
from askless.quality.estimates import UNANSWERED
from askless.study.arguments import check_count
from askless.study.learning.training_set import TrainingSet
from askless.study.loop.agreement import truth
from askless.study.loop.ask import Batch
from askless.study.loop.claims import Hold
from askless.study.loop.second_opinions import question_for, skipped_by_others
from askless.study.people import person_of
from askless.study.pool.ids import Ids
from askless.study.results import AuditProgress
from askless.study.seeds import Purpose, generator, sample_except
from askless.study.state.audits import AuditState, stored_plan
from askless.study.state.second_opinions import SKIPPED
from askless.study.state.state import State
from askless.study.store.records import Draw, Entry, Question
from askless.study.store.store import Store
from askless.study.workspace import Workspace
from askless.wording import counted


class Preparation(NamedTuple):
    """What was worked out with the store unlocked.

    Attributes:
        moment: What `_moment` gave for the state that it was worked out from.
        plan: The plan of a new audit, if one is needed and there are decisions to audit.
    """

    moment: tuple[int, int, bool]
    ids: Ids
    plan: Audit | None


def audit(workspace: Workspace, count: int, hold: Hold, draw: bool) -> Batch:
    """Open audit rows and then, if `draw`, new ones: of the live audit, or of a new one if there is none."""
    check_count(count, "audit rows")
    store = workspace.store

    def prepare() -> Preparation:
        with store.reading() as state:
            moment = _moment(state)
            training = workspace.fits.training_set(state)
            answered = np.sort(state.answered_rows())
            # An audit that is withdrawn unanswered comes back the same, so nobody can redraw until the rows look easy.
            rng = generator(state.settings.seed, Purpose.AUDIT, len(answered))
            planning = draw and state.live_audit is None
        ids = workspace.pools.pool(training.origins, training.settings).ids
        return Preparation(moment, ids, _plan(workspace, training, answered, count, rng) if planning else None)

    def commit(state: State, prepared: Preparation) -> Batch | None:
        if _moment(state) != prepared.moment:
            return None  # Someone changed the decisions while they were being frozen.
        if prepared.plan:
            plan = stored_plan(prepared.plan, state.settings.classes)
            drawn = _places_for(state, plan.positions, 0, count)
            plan = replace(plan, look=plan.look._replace(draws=drawn))
            store.append(Entry("audit", hold.asker, draw=Draw(drawn, plan, state.recipe)))
        elif state.live_audit is None:
            return Batch([], _why_none(state, draw))
        elif draw:
            _draw_more(store, state, state.live_audit, count, hold.asker)
        offered = _offered(state, hold.asker)[:count]
        store.put_questions(_questions(state, offered, prepared.ids, hold))
        return Batch(offered, None if len(offered) == count else _why_short(state, len(offered), draw))

    return store.retrying(prepare, commit)


def withdraw(store: Store, asker: str) -> None:
    """End the audit, or take back only the rows that were added to a finished one and that nobody has answered."""
    with store.writing() as state:
        latest = state.audits.latest
        if latest is None or latest.withdrawn:
            raise AsklessError("There is no audit to withdraw. Every row without an answer can be asked about.")
        finished = _finished_part(state, latest) if latest is state.live_audit else None
        store.append(Entry("audit", asker, draw=Draw(finished)) if finished else Entry("withdraw", asker))


def _finished_part(state: State, audit: AuditState) -> int | None:
    """How many places a finished audit had, if it was enlarged and none of the further rows has an answer."""
    for drawn in audit.earlier_draws:
        if {row for row in audit.rows if row in state.standings} == set(audit.queue[:drawn].tolist()):
            return drawn if state.open_audit_rows() else None
    return None


def quality(state: State) -> Quality | None:
    """The figures of the latest audit that has an answer."""
    for audit in reversed(state.audits.all):
        live = audit is state.live_audit
        answers = _answers(state, audit)
        if answers:
            plan, classes = audit.plan(state.settings)
            by_place = np.array([answers.get(row, UNANSWERED) for row in audit.queue[: audit.drawn].tolist()], np.intp)
            waiting = len(state.open_audit_rows()) if live else 0
            found = state.settings.goal.estimate(plan, by_place, classes, stale=not live, open=waiting)
            return found and replace(found, why_stale="" if live else _why_stale(state, audit), truth=truth(state))
    return None


def _why_stale(state: State, audit: AuditState) -> str:
    if audit.withdrawn:
        return "the audit was withdrawn"
    if not audit.recipe.decides_like(state.recipe):
        return "the model is another version than the one that was audited"
    return "the study has changed since the audit"


def audit_progress(state: State) -> AuditProgress | None:
    audit = state.audits.latest
    if audit is None:
        return None
    return AuditProgress(
        drawn=len(audit.rows),
        answered=len(_answers(state, audit)),
        open=len(state.open_audit_rows()),
        stale=audit is not state.live_audit,
        withdrawn=audit.withdrawn,
    )


def _answers(state: State, audit: AuditState) -> dict[int, int]:
    """The labels of an audit's rows. Once it is over, `ask` picks the hard ones among them, and those do not count."""
    labelled = [row for row in audit.rows if row in state.labels]
    if audit is not state.live_audit:
        labelled = [row for row in labelled if state.standings[row].answer.source == "audit"]
    return {row: state.labels[row] for row in labelled}


def _moment(state: State) -> tuple[int, int, bool]:
    """Equal for as long as the decisions and the audit of them stay the same."""
    return state.training_step, state.audits.begun, state.live_audit is None


def _plan(
    workspace: Workspace, training: TrainingSet, answered: np.ndarray, count: int, rng: np.random.Generator
) -> Audit | None:
    frozen = decided_rows(workspace, training, answered, rng)
    if frozen is None:
        return None
    population, decisions = frozen
    copies = workspace.fits.copy_groups(training, population.positions)
    return Audit.plan(population, training.settings.matrix, decisions=decisions, count=count, rng=rng, copies=copies)


def decided_rows(
    workspace: Workspace, training: TrainingSet, answered: np.ndarray, rng: np.random.Generator
) -> tuple[Population, np.ndarray] | None:
    """The rows that the model decides, and its decisions. Copies of labelled rows, and referred rows, are left out."""
    rows = sum(origin.rows for origin in training.origins.values())
    positions = sample_except(rows, answered, AUDIT_POOL, rng)
    if not len(positions):
        return None
    predictions = workspace.fits.predictions(training, positions)
    decided = ~predictions.copied & ~predictions.referred
    if not decided.any():
        return None
    size = round((rows - len(answered)) * decided.mean())
    positions = positions[decided]
    probabilities = predictions.probabilities[decided]
    fitted = workspace.fits.predictor(training).fitted
    if fitted.model is not None:
        # The draw has its own floor, so it goes by the probabilities that lack the model's.
        pool = workspace.fits.inputs(training, positions)
        blocks = map(pool.at, pool.features.blocks(positions))
        probabilities = np.concatenate([fitted.without_floors(block) for block in blocks])
    return Population(positions, probabilities, size, rows, answered), predictions.decisions[decided]


def _draw_more(store: Store, state: State, audit: AuditState, count: int, asker: str) -> None:
    """Go down the queue until there are `count` rows to offer."""
    wanted = count - len(_offered(state, asker))
    if wanted > 0:
        drawn = _places_for(state, audit.queue, audit.drawn, wanted)
        if drawn > audit.drawn:
            store.append(Entry("audit", asker, draw=Draw(drawn)))


def _places_for(state: State, queue: np.ndarray, start: int, wanted: int) -> int:
    """How far to draw for `wanted` more rows to ask about. Copies, and rows skipped since, count as drawn."""
    seen = set(queue[:start].tolist())
    for place, row in enumerate(queue[start:].tolist(), start):
        if row not in seen and row not in state.standings:
            wanted -= 1
        if not wanted:
            return place + 1
        seen.add(row)
    return len(queue)


def _offered(state: State, asker: str) -> list[int]:
    """The open rows that no other asker has on lease, the asker's own first. Any asker may finish an audit.

    A person gets no row that another person holds, and does get those that others have skipped.
    """
    person = person_of(asker)
    own, free = [], []
    for row in state.open_audit_rows():
        question = state.waiting.get(row)
        if question is None or question.source != "audit":
            free.append(row)
        elif question.asker == asker:
            own.append(row)
        elif not question.held() or (question.expires is None and not _is_anothers(question, person)):
            free.append(row)
    if person:
        held = [row for (row, _), question in state.second_opinions.waiting.items() if question.asker == asker]
        skipped = dict.fromkeys([*sorted(held), *skipped_by_others(state, person)])
        own += [row for row in skipped if row in state.audit_rows and row in state.standings]
    return own + free


def _is_anothers(question: Question, person: str) -> bool:
    return bool(person) and person_of(question.asker) not in ("", person)


def _questions(state: State, rows: list[int], ids: Ids, hold: Hold) -> list[Question]:
    audit = state.live_audit
    assert audit is not None
    chances = dict(zip(audit.queue.tolist(), audit.stored_plan.chances(audit.drawn).tolist(), strict=False))
    expires = hold.expiry()
    questions = []
    for number, (row, id) in enumerate(zip(rows, ids.at(rows), strict=True), state.questions_asked + 1):
        if row in state.standings:
            questions.append(question_for(state, row, id, SKIPPED, hold))
            continue
        earlier = state.questions.by_row.get(row)
        if earlier and earlier.source == "audit" and (earlier.step or 0) >= audit.step:
            questions.append(earlier._replace(asker=hold.asker, expires=expires))
            continue
        # A row that was asked about before keeps its number, so that the questions that come later do not change.
        number = earlier.number if earlier else number
        questions.append(Question(row, id, number, "audit", None, hold.asker, expires, chance=chances[row]))
    return questions


def _why_none(state: State, draw: bool) -> str:
    if not draw:
        return "No row is left to audit: no audit is under way."
    if len(state.standings) == state.rows:
        return "Every row is labelled or skipped, so there are no decisions to audit."
    if isinstance(state.settings.goal, Route):
        return "Every row that is left is referred, or a copy of a labelled row, so there are no decisions to audit."
    return "Every row that is left is a copy of a labelled row, so there are no decisions to audit."


def _why_short(state: State, offered: int, draw: bool) -> str:
    left = f"Only {counted(offered, 'row')} can be audited" if offered else "No row is left to audit"
    reason = "the audit has drawn all the rows that it can" if draw else "no more of the audit's rows are open"
    held = max(len(state.open_audit_rows()) - offered, 0)
    return f"{left}: {reason}, and other askers hold {held:,}." if held else f"{left}: {reason}."
