"""Requests that bring another file to a study: more rows, hints, or a table to decide."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, send_file

from askless.exchange.claims import claim_lines
from askless.exchange.decisions_file import write_decisions
from askless.exchange.hints_file import read_hints
from askless.page.audits import minding_audit
from askless.page.messages import Reply, field, given_asker
from askless.page.sources import Sources, given_reading
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study import Study


def table_routes(study: Study) -> Blueprint:
    routes = Blueprint("tables", __name__)
    sources = Sources(Path.cwd())
    routes.register_blueprint(sources.routes())

    @routes.post("/add-rows")
    def add() -> Reply:
        with minding_audit(study):
            ids = study.add(sources.given(), reading=given_reading(), asker=given_asker())
            remarks = list(study.remarks)
        labelled = int(study.labels().index.isin(ids).sum())
        added = f"Added {counted(len(ids), 'row')}, {labelled:,} of them labelled. The study has {len(study):,}."
        return {"remarks": [added, *remarks]}

    @routes.post("/hints")
    def hint() -> Reply:
        """Record a file's hints under its name. `column` is that of the guesses, where it is not clear."""
        path = sources.given()
        remarks: list[str] = []
        hints = read_hints(study, path, field("column", str) or None, None, given_reading(), remarks.append)
        with minding_audit(study):
            step = study.hint(hints.classes, source=path.stem, confidence=hints.confidences)
        return {"remarks": [f"{'Recorded' if step.number else 'Nothing new'}: {step}", *remarks]}

    @routes.post("/decide")
    def decide() -> Reply:
        """Decide another table's rows. The reply has the key and the name of the `file` with the decisions."""
        path = sources.given()
        extension = field("extension", str)
        if extension not in ("csv", "xlsx"):
            abort(400, "The request lacks a proper 'extension'.")
        key = sources.new_file(f"{path.stem}-decisions.{extension}")
        counts = write_decisions(study, sources.path(key), path, reading=given_reading(), force=field("force", bool))
        referred = counts.pop(None, 0)
        others = f", and referred {referred:,} to people" if referred else ""
        outcome = study.outcome()
        claims = claim_lines(outcome, is_own_table=False) if outcome.is_stated else []
        remarks = [f"Decided {counted(counts.total(), 'row')}{others}.", *study.remarks, study.rests_on, *claims]
        return {"file": key, "name": sources.path(key).name, "remarks": list(filter(None, remarks))}

    @routes.get("/decided")
    def decided() -> Response:
        return send_file(sources.path(field("file", str)), "application/octet-stream", as_attachment=True)

    return routes
