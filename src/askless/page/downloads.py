"""The files that the page offers: the decisions and the report."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, Response

from askless.exchange.decisions_file import write_decisions

if TYPE_CHECKING:
    from askless.study import Study

PIECE = 2**20  # bytes of a file that are in memory at a time


def download_routes(study: Study) -> Blueprint:
    routes = Blueprint("downloads", __name__)

    @routes.get("/report.html")
    def report() -> Response:
        from askless.report import study_report  # Matplotlib is slow to load, and the page itself does not need it.

        return _attachment(study_report(study))

    @routes.get("/decisions.<any(csv, xlsx):extension>")
    def decisions(extension: str) -> Response:
        folder = tempfile.TemporaryDirectory(prefix="askless-")  # Removed with its last reference, on a failure too.
        path = Path(folder.name) / f"decisions.{extension}"
        write_decisions(study, path)

        def pieces() -> Iterator[bytes]:
            with folder, path.open("rb") as file:
                yield from iter(lambda: file.read(PIECE), b"")

        return _attachment(pieces())

    return routes


def _attachment(content: str | Iterator[bytes]) -> Response:
    return Response(content, mimetype="application/octet-stream", headers={"Content-Disposition": "attachment"})
