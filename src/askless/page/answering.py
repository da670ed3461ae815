"""Requests that change one row: an answer, a note, and an undo.

Each says what the user saw, and is refused if the study holds something else by now. Each reply has the tab's `recent`
steps.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from flask import Blueprint

from askless.page.audits import audit_rows_open, changing
from askless.page.messages import OutdatedError, Reply, class_name, field, given_asker, given_row
from askless.page.recent import recent_steps, row_of
from askless.page.visitors import for_labellers, visitor
from askless.study.results import ConflictError
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.page.rows import Rows
    from askless.study import Study
    from askless.study.results import Step


def answer_routes(study: Study, rows: Rows) -> Blueprint:
    routes = Blueprint("answering", __name__)

    @routes.post("/answer")
    @for_labellers
    def answer() -> Reply:
        """Give the row the class whose id is `label`, or skip it. Only the label that was `seen` is replaced."""
        row_id = given_row()
        asker = given_asker()
        class_id = field("label", int | None)
        study.find([row_id])  # This may have to load the table, which must not keep other writers waiting.
        with changing(study):
            if class_id is None:
                _skip(study, row_id, asker)
            else:
                _label(study, row_id, class_name(study, class_id), field("seen", int | None), asker)
        return {"recent": recent_steps(study, asker)}

    @routes.post("/note")
    @for_labellers
    def note() -> Reply:
        """Replace the note that was `seen` with this `text`."""
        asker = given_asker()
        text = field("text", str)
        try:
            study.note(given_row(), text, seen=field("seen", str | None), by=visitor().name)
        except ConflictError as conflict:
            (stored,) = conflict.conflicts.values()
            if stored != text:  # A note is sent again if the reply to it was lost.
                change = f"changed to “{stored}”" if stored else "removed"
                raise OutdatedError("note", f"The note was {change} meanwhile.", stored) from None
        return {"recent": recent_steps(study, asker)}

    @routes.post("/undo")
    @for_labellers
    def undo() -> Reply:
        """Take back the `step` that the page shows as last, and describe its row."""
        asker = given_asker()
        shown = field("step", int)
        with changing(study):
            if [step.number for step in study.undoable(1, by=visitor().name, asker=asker)] != [shown]:
                raise OutdatedError("undo", "Nothing was undone, since that is no longer your last step.")
            step = study.undo(by=visitor().name, asker=asker)
        row_id = row_of(step)
        described = rows.describe([] if row_id is None else [row_id], audit=audit_rows_open(study) > 0)
        return described | {"text": _what_was_undone(step), "recent": recent_steps(study, asker)}

    return routes


def _label(study: Study, row_id: Hashable, label: Hashable, seen: int | None, asker: str) -> None:
    try:
        study.tell({row_id: label}, replace=False, by=visitor().name, asker=asker)
    except ConflictError as conflict:
        (stored,) = conflict.conflicts.values()
        stored_id = study.class_ids[stored]
        if stored_id != seen:
            raise OutdatedError("label", _labelled_meanwhile(stored), stored_id) from None
        study.tell({row_id: label}, by=visitor().name, asker=asker)


def _skip(study: Study, row_id: Hashable, asker: str) -> None:
    """A skip never erases a label, so the skip of a labelled row must not pass for saved."""
    for unchanged_id in study.skip([row_id], by=visitor().name, asker=asker).unchanged:
        labels = study.labels(by=visitor().name).to_dict()
        if unchanged_id in labels:
            raise OutdatedError("skip", _labelled_meanwhile(labels[unchanged_id]))


def _labelled_meanwhile(label: Hashable) -> str:
    return f"It was labelled “{cell_text(label)}” meanwhile, in another tab or program."


def _what_was_undone(step: Step) -> str:
    if step.changes:
        return f"Took back: {step}"
    if step.unchanged:
        return "Not undone: it was changed elsewhere since"
    if step.skipped:
        return "Took back the skip"
    (label,) = step.told.values()
    return f"Took back “{cell_text(label)}”"
