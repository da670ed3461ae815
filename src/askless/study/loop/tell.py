"""Recording labels, skips and notes. Each call is one transaction."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd

from askless.errors import AsklessError
from askless.study.exports import holds_decisions
from askless.study.loop.lookup import Located, locate
from askless.study.results import ConflictError, Step
from askless.study.state.state import State
from askless.study.store.classes import Classes
from askless.study.store.records import Answer, Entry, Note
from askless.study.workspace import Workspace
from askless.wording import counted, listing

Result = TypeVar("Result")


def tell(
    workspace: Workspace, labels: Mapping[Any, Any] | pd.Series, skip: list[Any], replace: bool, asker: str
) -> Step:
    if not isinstance(labels, Mapping | pd.Series):
        raise AsklessError(f"The labels cannot be a {type(labels).__name__}. Give a dict or a Series by row id.")
    given = list(labels.items())

    def record(state: State, rows: list[Located]) -> Step:
        # Labels are matched under the lock, so that no renaming or merge can come between.
        classes = state.settings.classes
        class_ids: list[int | None] = [
            classes.ids[classes.code(label, f", for the row {id!r},")] for id, label in given
        ]
        answers = _answers(state, rows, class_ids + [None] * len(skip))
        changes = [answer for answer in answers if _is_news(state, answer)]
        unchanged = [answer.id for answer in answers if not _is_news(state, answer)]
        if changes and holds_decisions(labels):
            raise AsklessError(
                f"These labels come from predict, and would turn {counted(len(changes), 'decision')} into labels. "
                "Tell only rows that a person has checked, as a dict: labels[checked].to_dict()."
            )
        corrected = {
            answer.id: classes.names[state.labels[answer.row]] for answer in changes if answer.row in state.labels
        }
        if corrected and not replace:
            stored = listing(f"{id}: {label}" for id, label in corrected.items())
            raise ConflictError(f"Other labels are stored already ({stored}). Replace them on purpose.", corrected)
        if not changes:
            return Step(unchanged=unchanged)
        workspace.store.append(Entry("tell", asker, changes))
        return step_of(classes, changes, corrected, unchanged, state.revision)

    return on_rows(workspace, [id for id, _ in given] + skip, record)


def note(workspace: Workspace, id: Any, text: str, seen: str | None) -> None:
    text = _storable(text)

    def record(state: State, rows: list[Located]) -> bool:
        ((row, id),) = rows
        stored = state.notes.get(id, "")
        if stored == text:
            return False
        if seen is not None and stored != _storable(seen):
            raise ConflictError(
                f"The note on the row {id!r} was changed meanwhile. Read it, and then write yours again.", {id: stored}
            )
        workspace.store.append(Entry("note", note=Note(row, id, text)))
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


def _answers(state: State, rows: list[Located], class_ids: list[int | None]) -> list[Answer]:
    """One for each row. A class id of None is a skip."""
    answers: dict[int, Answer] = {}
    for (row, id), class_id in zip(rows, class_ids, strict=True):
        answer = Answer(row, id, "skip" if class_id is None else "label", class_id, state.source(row))
        earlier = answers.setdefault(row, answer).class_id
        if earlier != class_id:
            classes = state.settings.classes
            both = ["skipped" if one is None else repr(classes.name_of(one)) for one in (earlier, class_id)]
            raise AsklessError(f"The row {id!r} is given twice, as {' and '.join(both)}. Keep one of them.")
    return list(answers.values())


def _is_news(state: State, answer: Answer) -> bool:
    """A skip never erases a label."""
    if answer.class_id is None:
        return answer.row not in state.standings
    return state.labels.get(answer.row) != state.settings.classes.codes[answer.class_id]


def _storable(text: Any) -> str:
    return str(text or "").encode(errors="replace").decode()  # SQLite refuses a lone surrogate
