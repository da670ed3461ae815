"""Requests that bring rows to show: the next questions, any one row, and the model's guess for a row."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, jsonify

from askless.page.audits import audit_rows_open, live_audit
from askless.page.goals import what_next
from askless.page.labellers import NOTHING_TO_LABEL, is_job_done
from askless.page.messages import Reply, field, given_asker, given_row, row_id_of, with_class_ids
from askless.page.rows import Rows, Standings
from askless.page.visitors import for_labellers, visitor

if TYPE_CHECKING:
    from askless.study import Study

# A tab holds the row on show and three more. Each answer brings one new question, chosen by the newest model, so a
# quick run of answers never waits for a refit, and no question is older than those of a batch of four.
AHEAD = 4
# A tab that answers faster than the model refits holds enough for two refits, up to this many. A goal takes a question
# for overdue after 30 other labels.
MOST_AHEAD = 16
LEASE = 180  # seconds; a tab renews its questions twice a minute, or once a minute when the browser slows it down


def question_routes(study: Study, rows: Rows) -> Blueprint:
    routes = Blueprint("questions", __name__)

    @routes.post("/questions")
    @for_labellers
    def questions() -> Reply:
        """The tab's questions, and the present `standings` of the rows that it has `watched` so far.

        While an audit is live, the questions are its rows, since any other label would end it. A tab has to `leave` it
        on purpose. The audit goes by its number of rows, so that a tab returns to it when more are drawn.

        A tab that is `at_goal` gets no questions, so that nobody labels on without knowing that the job is done. Its
        `pace` is the number of answers that it gave while its last questions were chosen.
        """
        asker = given_asker()
        watched = {key: row_id_of(key) for key in map(str, field("watched", list | None) or [])}
        audit = live_audit(study)
        by = visitor().name
        auditing = audit is not None and (by is not None or audit.drawn != field("leave", int | None))
        reached = None if auditing else _reached_goal(study)
        if reached:
            asked = []
        elif auditing:
            asked = list(study.audit(AHEAD, by=by, asker=asker, lease=LEASE, draw=False).index)
        else:
            ahead = min(max(2 * (field("pace", int | None) or 0), AHEAD), MOST_AHEAD)
            asked = list(study.ask(ahead, by=by, asker=asker, lease=LEASE).index)
        standings = Standings.of(study)
        return rows.describe(asked, audit=auditing, standings=standings) | {
            "revision": standings.revision,
            "standings": {key: standings.of_row(row_id) for key, row_id in watched.items()},
            "audit": audit.drawn if audit else None,
            "auditing": auditing,
            "why_no_audit": None if audit else _why_no_audit(study),
            "why_none": None if asked else reached or _why_none(study, auditing),
        }

    @routes.get("/row")
    @for_labellers
    def row() -> Reply:
        return rows.describe([given_row()], audit=False)

    @routes.get("/guess")
    def guess() -> Response:
        """The decision, and each class's id with its probability. Null while the study cannot decide.

        The decision itself is null for a row that is referred.
        """
        check_guess_may_show(study)
        if not study.can_decide:
            return jsonify(None)
        decided, class_ids = with_class_ids(study, lambda: study.predict(ids=[given_row()]))
        decision = decided.iloc[0, 0]
        probabilities = decided.iloc[0, 1 : 1 + len(class_ids)].tolist()
        odds = list(zip(class_ids.values(), probabilities, strict=True))
        return jsonify(decision=class_ids.get(decision), probabilities=odds)

    return routes


def check_guess_may_show(study: Study) -> None:
    """Refuse to say what the model makes of the request's row, where that could sway a measurement."""
    if audit_rows_open(study):
        abort(400, "The model's guess is hidden during an audit, so that it cannot sway the answers.")
    if given_row() in study.check_rows():
        abort(400, "The model's guess is hidden on this row. It is a check, and the guess could sway your answer.")


def _reached_goal(study: Study) -> Reply | None:
    """What the page says in place of a row, if the goal is reached."""
    if not visitor().is_owner:
        return NOTHING_TO_LABEL if is_job_done(study) else None
    if not field("at_goal", bool | None):
        return None
    status = study.status()
    if not status.goal.reached:
        return None
    text = f"{status.goal.statement} {what_next(status.goal)}"
    offers = ["downloads", "goal", "more"] if status.unanswered else ["downloads"]
    return {"title": "The goal is reached", "text": text, "offers": offers}


def _why_no_audit(study: Study) -> str:
    """What a tab says when the audit that it followed is no longer live."""
    if not visitor().is_owner:
        return "The audit is over."
    audit = study.audit_progress()
    if audit and audit.withdrawn:
        return "The audit is withdrawn. Its open rows can be asked about again."
    return "The study has changed, so the audit is stale. Take the change back to restore it."


def _why_none(study: Study, auditing: bool) -> Reply:
    """What the page says in place of a row, and which of its buttons it offers."""
    if not visitor().is_owner:
        return NOTHING_TO_LABEL
    status = study.status()
    if not status.unanswered:
        text = "The history lists the skipped rows, which can still be labelled." if status.skipped else ""
        return {"title": "Every row is answered", "text": text, "offers": ["downloads"] if study.can_decide else []}
    audit_open = audit_rows_open(study)
    if auditing and not audit_open:
        text = str(status.quality or "Every one of its rows was skipped, so it measured nothing.")
        return {"title": "The audit is finished", "text": text, "offers": ["downloads", "audit", "leave"]}
    if status.goal.dead_end and not auditing:
        return {"title": "No more labels can help", "text": status.goal.summary, "offers": ["goal"]}
    if audit_open and not auditing:
        text = "Resume the audit to answer them, or withdraw it to have them back as questions."
        return {"title": "The audit holds the last rows", "text": text, "offers": ["resume", "withdraw"]}
    text = "Another tab or a questions file holds them. Those of a closed tab come here within a few minutes."
    return {"title": "The last rows are open elsewhere", "text": text, "offers": []}
