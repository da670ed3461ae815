"""Recording labels, skips and notes. Each call is one transaction."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from askless.errors import AsklessError
from askless.study.exports import holds_decisions
from askless.study.loop.lookup import Located, locate
from askless.study.people import asker_for
from askless.study.results import ConflictError, Step
from askless.study.state.state import State
from askless.study.store.classes import Classes
from askless.study.store.records import Answer, Entry, Kind, Note
from askless.study.workspace import Workspace
from askless.wording import counted, listing

Result = TypeVar("Result")


class Telling(NamedTuple):
    """Who answers, and how.

    Attributes:
        by: The person's name, or nothing.
        replace: Whether an answer may correct a stored one.
        final: Whether the labels settle their rows.
    """

    asker: str = ""
    by: str = ""
    replace: bool = True
    final: bool = False


def tell(workspace: Workspace, labels: Mapping[Any, Any] | pd.Series, skip: list[Any], telling: Telling) -> Step:
    if not isinstance(labels, Mapping | pd.Series):
        raise AsklessError(f"The labels cannot be a {type(labels).__name__}. Give a dict or a Series by row id.")
    given = list(labels.items())

    def record(state: State, rows: list[Located]) -> Step:
        # Labels are matched under the lock, so that no renaming or merge can come between.
        classes = state.settings.classes
        class_ids: list[int | None] = [
            classes.ids[classes.code(label, f", for the row {id!r},")] for id, label in given
        ]
        answers = _answers(state, rows, class_ids + [None] * len(skip), telling)
        changes = [answer for answer in answers if is_news(state, answer, telling.final)]
        changed_rows = {answer.row for answer in changes}
        unchanged = [answer.id for answer in answers if answer.row not in changed_rows]
        if changes and holds_decisions(labels):
            raise AsklessError(
                f"These labels come from predict, and would turn {counted(len(changes), 'decision')} into labels. "
                "Tell only rows that a person has checked, as a dict: labels[checked].to_dict()."
            )
        earlier = (
            (answer, replaced(state, answer, telling.final)) for answer in changes if answer.row in state.standings
        )
        corrected = {answer.id: classes.names[code] for answer, code in earlier if code is not None}
        if corrected and not telling.replace:
            stored = listing(f"{id}: {label}" for id, label in corrected.items())
            raise ConflictError(f"Other labels are stored already ({stored}). Replace them on purpose.", corrected)
        if not changes:
            return Step(unchanged=unchanged)
        workspace.store.append(Entry("tell", telling.asker, changes))
        return step_of(classes, changes, corrected, unchanged, state.revision)

    return on_rows(workspace, [id for id, _ in given] + skip, record)


def note(workspace: Workspace, id: Any, text: str, seen: str | None, by: str) -> None:
    text = _storable(text)

    def record(state: State, rows: list[Located]) -> bool:
        ((row, id),) = rows
        stored = state.note(id, by)
        if stored == text:
            return False
        if seen is not None and stored != _storable(seen):
            raise ConflictError(
                f"The note on the row {id!r} was changed meanwhile. Read it, and then write yours again.", {id: stored}
            )
        workspace.store.append(Entry("note", asker_for("", by), note=Note(row, id, text)))
        return True

    on_rows(workspace, [id], record)


def step_of(
    classes: Classes,
    answers: Sequence[Answer],
    corrected: dict[Hashable, Hashable],
    unchanged: list[Hashable],
    number: int,
) -> Step:
    told = {answer.id: classes.name_of(answer.class_id) for answer in answers if answer.class_id is not None}
    skipped = [answer.id for answer in answers if answer.class_id is None]
    return Step(told, skipped, corrected, unchanged, number=number)


def on_rows(workspace: Workspace, ids: list[Any], record: Callable[[State, list[Located]], Result]) -> Result:
    """Find rows, which may mean reading the table, and then write about them if they are still where they were."""

    def prepare() -> tuple[int, list[Located]]:
        with workspace.store.reading() as state:
            setup_step = state.setup_step
        return setup_step, locate(workspace, ids)

    def commit(state: State, prepared: tuple[int, list[Located]]) -> Result | None:
        setup_step, rows = prepared
        return record(state, rows) if state.setup_step == setup_step else None

    return workspace.store.retrying(prepare, commit)


def _answers(state: State, rows: list[Located], class_ids: list[int | None], telling: Telling) -> list[Answer]:
    """One for each row. A class id of None is a skip."""
    answers: dict[int, Answer] = {}
    by = state.answers.spelling(telling.by)
    for (row, id), class_id in zip(rows, class_ids, strict=True):
        answer = Answer(
            row, id, "skip" if class_id is None else _kind(state, row, telling), class_id, state.source(row), by
        )
        earlier = answers.setdefault(row, answer).class_id
        if earlier != class_id:
            classes = state.settings.classes
            both = ["skipped" if one is None else repr(classes.name_of(one)) for one in (earlier, class_id)]
            raise AsklessError(f"The row {id!r} is given twice, as {' and '.join(both)}. Keep one of them.")
    return list(answers.values())


def _kind(state: State, row: int, telling: Telling) -> Kind:
    """A label without a name corrects its row, as in a study of one person. Over others' votes, that settles it."""
    overrules = not telling.by and (row in state.answers.voted or state.answers.is_settled(row))
    return "final" if telling.final or overrules else "label"


def is_news(state: State, answer: Answer, final: bool = False) -> bool:
    """A skip never erases a label."""
    if answer.class_id is None:
        return state.answers.own(answer) is None if answer.by else answer.row not in state.standings
    if answer.kind == "final" and not state.answers.is_settled(answer.row):
        return True
    return _stored_code(state, answer, final) != state.settings.classes.codes[answer.class_id]


def replaced(state: State, answer: Answer, final: bool = False) -> int | None:
    """The code of another label that a new one takes the place of, if there is one."""
    if answer.class_id is None:
        return None
    stored = _stored_code(state, answer, final)
    return None if stored == state.settings.classes.codes[answer.class_id] else stored


def _stored_code(state: State, answer: Answer, final: bool) -> int | None:
    """A person's answer is held against their own alone, so that nothing they are told gives another's away."""
    if final:
        return state.labels[answer.row] if state.answers.is_settled(answer.row) else None
    if not answer.by:
        return state.labels.get(answer.row)
    own = state.answers.own(answer)
    return None if own is None or own.answer.class_id is None else state.answers.code(own)


def _storable(text: Any) -> str:
    return str(text or "").encode(errors="replace").decode()  # SQLite refuses a lone surrogate
