"""The web application: the page, its downloads, and how a failure is reported."""

from __future__ import annotations

import mimetypes
import tempfile
import zlib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Flask, Response, render_template
from werkzeug.exceptions import HTTPException, InternalServerError

from askless.errors import AsklessError
from askless.exchange.questions_file import number_columns
from askless.page.answering import answering
from askless.page.guards import guard
from askless.page.history import history
from askless.page.panel import panel
from askless.tables import write_table

if TYPE_CHECKING:
    from askless.study import Study


def identity(study: Study) -> int:
    """What a browser knows the study by. A copy of its file has another, so it never gets the original's answers."""
    return zlib.crc32(ascii((study.uid, study.path and study.path.resolve())).encode())


def make_app(study: Study, token: str) -> Flask:
    """A WSGI application that serves the study to whoever has the token."""
    mimetypes.add_type("text/javascript", ".js")  # Windows often says text/plain, which browsers will not run.
    app = Flask(__name__)
    guard(app, token)
    for routes in (answering, history, panel):
        app.register_blueprint(routes(study), url_prefix="/api")
    name = study.path.stem if study.path else "study"

    @app.get("/")
    def page() -> str:
        return render_template("page.html", name=name, identity=identity(study))

    @app.get("/theme.css")
    def theme() -> Response:
        return Response((files("askless.report") / "templates" / "theme.css").read_bytes(), mimetype="text/css")

    @app.get("/download/report.html")
    def report() -> Response:
        from askless.report import study_report  # Matplotlib is slow to load, and the page itself does not need it.

        return _attachment(study_report(study))

    @app.get("/download/decisions.<any(csv, xlsx):extension>")
    def decisions(extension: str) -> Response:
        folder = tempfile.TemporaryDirectory(prefix="askless-")  # Removed with its last reference, on a failure too.
        path = Path(folder.name) / f"decisions.{extension}"
        write_table(study.export(), path, numbers=number_columns(study))

        def pieces() -> Iterator[bytes]:
            with folder, path.open("rb") as file:
                yield from iter(lambda: file.read(2**20), b"")

        return _attachment(pieces())

    @app.errorhandler(AsklessError)
    def mistake(error: AsklessError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        text = error.description
        if isinstance(error, InternalServerError):
            text = f"askless failed: {error.original_exception!r}. The terminal shows the details."
        return Response(text, error.code, mimetype="text/plain")

    return app


def _attachment(content: str | Iterator[bytes]) -> Response:
    return Response(content, mimetype="application/octet-stream", headers={"Content-Disposition": "attachment"})
