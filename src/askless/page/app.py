"""The web application: the page, its routes, and how a failure is reported."""

from __future__ import annotations

import hashlib
import logging
import mimetypes
from importlib.resources import files
from typing import TYPE_CHECKING

from flask import Flask, Response, render_template
from werkzeug.exceptions import HTTPException, InternalServerError

from askless.errors import AsklessError
from askless.page.answering import answer_routes
from askless.page.audits import audit_routes
from askless.page.classes import class_routes
from askless.page.columns import column_routes
from askless.page.costs import cost_routes
from askless.page.downloads import download_routes
from askless.page.explanations import explanation_routes
from askless.page.goals import goal_routes
from askless.page.guards import Door, guard
from askless.page.history import history_routes
from askless.page.instructions import instruction_routes
from askless.page.messages import OutdatedError, Reply
from askless.page.panel import panel_routes
from askless.page.people import people_routes
from askless.page.pictures import picture_routes
from askless.page.questions import question_routes
from askless.page.rows import Rows
from askless.page.search import search_routes
from askless.page.spares import spare_routes
from askless.page.tables import table_routes
from askless.page.visitors import for_labellers, is_owner_asking, visitor
from askless.study.addresses import file_identity
from askless.tables import name_key

if TYPE_CHECKING:
    from askless.study import Study


def identity(study: Study) -> int:
    """What a browser knows the study by."""
    return file_identity(study.uid, study.path)


def make_app(study: Study, door: Door) -> Flask:
    """A WSGI application that serves the study to those whom the door admits."""
    app = guarded_app(door)
    rows = Rows(study)
    for routes in (
        question_routes(study, rows),
        explanation_routes(study),
        spare_routes(study, rows),
        answer_routes(study, rows),
        history_routes(study),
        picture_routes(study),
        panel_routes(study),
        class_routes(study),
        cost_routes(study),
        audit_routes(study),
        goal_routes(study),
        people_routes(study, rows),
        search_routes(study, rows),
        column_routes(study),
        table_routes(study),
        instruction_routes(study),
    ):
        app.register_blueprint(routes, url_prefix="/api")
    app.register_blueprint(download_routes(study), url_prefix="/download")
    name = study.path.stem if study.path else "study"

    @app.get("/")
    @for_labellers
    def page() -> str:
        return render_template("page.html", name=name, identity=_identity_for_visitor(study), visitor=visitor())

    return app


def _identity_for_visitor(study: Study) -> str:
    """Tabs with the same identity share their token and their unsaved answers, so two people must never have one."""
    name = visitor().name
    person = "" if name is None else f"-{hashlib.sha256(name_key(name).encode()).hexdigest()}"
    return f"{identity(study)}{person}"


def guarded_app(door: Door) -> Flask:
    """An application with the guards, the static files and the reports of failures, and with no route of a study."""
    mimetypes.add_type("text/javascript", ".js")  # Windows often says text/plain, which browsers will not run.
    app = Flask(__name__)
    guard(app, door)

    @app.get("/theme.css")
    def theme() -> Response:
        return Response((files("askless.report") / "templates" / "theme.css").read_bytes(), mimetype="text/css")

    @app.errorhandler(OutdatedError)
    def conflict(error: OutdatedError) -> tuple[Reply, int]:
        return {"about": error.about, "message": str(error), "stored": error.stored}, 409

    @app.errorhandler(AsklessError)
    def mistake(error: AsklessError) -> Response:
        if is_owner_asking():
            return Response(str(error), 400, mimetype="text/plain")
        # The study's messages can name its files, and what others have answered.
        logging.getLogger("askless").warning(f"A labeller's request was refused. {error}")
        return Response("The study could not do this. Its owner's terminal shows why.", 400, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        text = error.description
        if isinstance(error, InternalServerError) and is_owner_asking():
            text = f"askless failed: {error.original_exception!r}. The terminal shows the details."
        return Response(text, error.code, mimetype="text/plain")

    return app
