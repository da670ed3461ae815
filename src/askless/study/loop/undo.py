"""Taking back an asker's last step: labels and skips, a change of the classes, added rows or dropped hints."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

from askless.errors import AsklessError
from askless.study.learning.plugins import check_class_count
from askless.study.loop.hint import check_source, describe_drop
from askless.study.loop.import_votes import describe_votes
from askless.study.loop.settings import check_no_label_is_lost
from askless.study.loop.tell import step_of
from askless.study.people import person_of
from askless.study.pool.columns import with_columns
from askless.study.results import Step
from askless.study.state.state import State, Undoable
from askless.study.store.class_changes import describe_changes, taken_back
from askless.study.store.records import Answer, Entry, Origin
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.wording import counted, listing

_GRACE = 300  # Seconds for which whoever undoes an answer holds its question, if that was on lease. Not tuned.


def undo(workspace: Workspace, asker: str) -> Step:
    store = workspace.store
    with store.writing() as state:
        if not state.undoable[asker]:
            is_team = state.answers.people and not person_of(asker)
            remedy = " To take back a person's answers, give their name with --by, or by=." if is_team else ""
            raise AsklessError(f"There is nothing to undo: no step of yours is left to take back.{remedy}")
        last = next(reversed(state.undoable[asker].values()))
        entry = last.entry
        step = _describe(state, last, later=())
        settings = None
        if entry.action == "classes":
            settings = _without_class_changes(state, last)
        elif entry.hints:
            check_source(state, entry.hints.source)
        elif entry.action == "add":
            settings = _without_rows(workspace, state, last)
        undos = [_undo_of(state, answer, entry.step) for answer in entry.answers if _stands(state, answer, entry, ())]
        store.append(Entry("undo", asker, undos, undoes=entry.step, settings=settings))
        reopened = [state.waiting[answer.row] for answer in undos if answer.row in state.waiting]
        second_opinions = (state.second_opinions.waiting.get((answer.row, person_of(asker))) for answer in undos)
        reopened += filter(None, second_opinions)
        store.put_questions(
            [old._replace(asker=asker, expires=time.time() + _GRACE) for old in reopened if old.expires]
        )
        return step


def undoable(state: State, asker: str, count: int) -> list[Step]:
    """What `undo` would take back if it were called `count` times."""
    steps = []
    later: set[int] = set()
    for one in islice(reversed(state.undoable[asker].values()), count):
        steps.append(_describe(state, one, later))
        later.add(one.entry.step)
    return steps


def _describe(state: State, undoable: Undoable, later: Collection[int]) -> Step:
    """What undoing a step does, once the `later` steps have been undone."""
    entry = undoable.entry
    classes = state.settings.classes
    standing, corrected, unchanged = [], {}, []
    for answer in entry.answers:
        if not _stands(state, answer, entry, later):
            unchanged.append(answer.id)
            continue
        standing.append(answer)
        earlier = state.answers.own(answer, {*later, entry.step})
        if earlier and earlier.answer.class_id is not None:
            corrected[answer.id] = classes.name_of(earlier.answer.class_id)
    if any(answer.by for answer in standing) and not person_of(entry.asker):
        return replace(describe_votes(standing), number=entry.step)
    changes = []
    if entry.origin:
        changes = [_added(entry.origin)]
    elif entry.hints:
        changes = [describe_drop(entry.hints.source)]
    elif entry.settings:
        changes = describe_changes(undoable.before.classes, entry.settings.classes)
    return replace(step_of(classes, standing, corrected, unchanged, entry.step), changes=changes)


def _stands(state: State, answer: Answer, entry: Entry, later: Collection[int]) -> bool:
    """Whether its person has not answered the row differently since."""
    vote = state.answers.own(answer, later)
    return vote is not None and vote.step == entry.step


def _undo_of(state: State, answer: Answer, step: int) -> Answer:
    earlier = state.answers.own(answer, [step])
    if earlier is None:
        return answer._replace(kind="undo", class_id=None)
    class_id = earlier.answer.class_id
    classes = state.settings.classes
    if class_id is not None and classes.codes[class_id] is None:
        raise AsklessError(
            f"This cannot be undone: the row {answer.id!r} would go back to the class {classes.name_of(class_id)!r}, "
            "which has been removed since. Tell the row its right label instead."
        )
    return answer._replace(kind="undo", class_id=class_id, source=earlier.answer.source)


def _without_class_changes(state: State, undoable: Undoable) -> Settings:
    assert undoable.entry.settings is not None
    settings = taken_back(state.settings, undoable.before, undoable.entry.settings)
    check_no_label_is_lost(state, settings.classes)
    check_class_count(settings)
    return settings


def _without_rows(workspace: Workspace, state: State, undoable: Undoable) -> Settings | None:
    """The settings once a table is taken out again, if they differ. Refuses if anyone's work would go with it."""
    entry = undoable.entry
    assert entry.origin is not None
    refusal = f"The last step of yours is {_added(entry.origin)}, and cannot be undone"
    if entry.step != max(state.origins):
        raise AsklessError(f"{refusal}: someone else has added rows since. They must undo that first.")
    first_row = state.rows - entry.origin.rows
    answered = [
        votes[0].answer.id
        for row, votes in state.answers.votes.items()
        if row >= first_row and any(vote.step != entry.step for vote in votes)
    ]
    if answered:
        raise AsklessError(
            f"{refusal}: someone else has answered {counted(len(answered), 'row')} of them ({listing(answered)}). "
            "They must undo that first."
        )
    noted = [
        id for notes in state.notes.values() for id, text in notes.items() if text and state.known[id][0] >= first_row
    ]
    if noted:
        raise AsklessError(f"{refusal}: there are notes on the rows {listing(noted)}. Empty those notes first.")
    hinted = [given.source for given in state.hints.sources() if (given.rows >= first_row).any()]
    if hinted:
        raise AsklessError(f"{refusal}: the hints of {listing(hinted)} on those rows would be lost. Drop them first.")
    settings = state.settings
    if settings.columns == undoable.before.columns:
        return None
    # The added rows may have made a constant column vary.
    origins = {step: origin for step, origin in state.origins.items() if step != entry.step}
    return with_columns(settings, workspace.pools.pool(origins, settings), settings.ignored, {})


def _added(origin: Origin) -> str:
    rows = f"{counted(origin.rows, 'row')} added"
    return f"{rows} from {Path(origin.path).name}" if origin.path else rows
