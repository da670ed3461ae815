"""Requests about rows: the next questions, an answer, an undo, a note and a guess."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, abort, jsonify

from askless.page.messages import field, given_asker, given_row, positions
from askless.page.rows import Rows
from askless.study.results import ConflictError
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study
    from askless.study.results import Status

# A tab holds the row on show and three more. Each answer brings one new question, chosen by the newest model, so a
# quick run of answers never waits for a refit, and no question is older than those of a batch of four.
AHEAD = 4
LEASE = 180  # seconds; a tab renews its questions twice a minute, or once a minute when the browser slows it down

Reply = dict[str, Any]


def audit_rows_open(status: Status) -> int:
    """How many rows the audit under way still lacks."""
    return status.audit.open if status.audit and not status.audit.stale else 0


def answering(study: Study) -> Blueprint:
    routes, rows = Blueprint("answering", __name__), Rows(study)

    @routes.post("/questions")
    def questions() -> Reply:
        """While an audit's figure holds, one more label would make it stale. So a tab has to `leave` it on purpose."""
        status, asker = study.status(), given_asker()
        audit = status.audit.drawn if status.audit and not status.audit.stale else None
        auditing = audit is not None and audit != field("leave", int | None)
        if auditing:
            asked = study.audit(AHEAD, asker=asker, lease=LEASE, draw=False)
        else:
            asked = study.ask(AHEAD, asker=asker, lease=LEASE)
        why_none = _why_none(study.status(), auditing) if asked.empty else None
        return rows.describe(list(asked.index), audit=auditing) | {
            "audit": audit,
            "auditing": auditing,
            "why_none": why_none,
        }

    @routes.post("/answer")
    def answer() -> Reply:
        """It replaces only the label that the user had `seen` on the row, unless they `insist`."""
        row_id, label, asker = given_row(), field("label", int | None), given_asker()
        if label is None:
            study.skip([row_id], asker=asker)
            return {}
        if label not in range(len(study.classes)):
            abort(400, "There is no such class.")
        told = {row_id: study.classes[label]}
        try:
            study.tell(told, replace=bool(field("insist", bool | None)), asker=asker)
        except ConflictError as conflict:
            (stored,) = conflict.conflicts.values()
            if positions(study)[stored] != field("seen", int | None):
                abort(409, f"It was labelled “{cell_text(stored)}” meanwhile, in another tab or program.")
            study.tell(told, asker=asker)
        return {}

    @routes.post("/undo")
    def undo() -> Reply:
        step = study.undo(asker=given_asker())
        ids = [*step.told, *step.skipped, *step.unchanged][:1]
        if step.unchanged:
            text = "Not undone: it was changed elsewhere since"
        else:
            text = f"Took back “{cell_text(step.told[ids[0]])}”" if step.told else "Took back the skip"
        return rows.describe(ids, audit=audit_rows_open(study.status()) > 0) | {"text": text}

    @routes.post("/note")
    def note() -> Reply:
        study.note(given_row(), field("text", str))
        return {}

    @routes.get("/row")
    def row() -> Reply:
        return rows.describe([given_row()], audit=False)

    @routes.get("/guess")
    def guess() -> Response:
        status = study.status()
        if audit_rows_open(status):
            abort(400, "The model's guess is hidden during an audit, so that it cannot sway the answers.")
        if not status.labelled:
            return jsonify(None)
        label, *probabilities, _, _ = study.predict(ids=[given_row()]).astype(object).iloc[0]
        return jsonify(decision=positions(study)[label], probabilities=probabilities)

    return routes


def _why_none(status: Status, auditing: bool) -> Reply:
    """What the page says in place of a row, and which of its buttons it offers."""
    if not status.unanswered:
        text = "The history lists the skipped rows, which can still be labelled." if status.skipped else ""
        return {"title": "Every row is answered", "text": text, "offers": ["downloads"] if status.labelled else []}
    if auditing and not audit_rows_open(status):
        text = str(status.quality or "Every one of its rows was skipped, so it measured nothing.")
        return {"title": "The audit is finished", "text": text, "offers": ["downloads", "audit", "leave"]}
    text = "Another tab or a questions file holds them. Those of a closed tab come here within a few minutes."
    return {"title": "The last rows are open elsewhere", "text": text, "offers": []}
