"""All that one server serves. A request's token says which study it is for, so no answer can reach another study."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Flask, Request

from askless.page.app import guarded_app, identity, make_app
from askless.page.embedding import BackgroundEmbedding
from askless.page.guards import Door, door

if TYPE_CHECKING:
    from askless.study import Study

TOKEN_BYTES = 24  # 192 bits, far more than can be guessed


class Site(ExitStack):
    """A WSGI application. Leaving it, as a context, ends the studies' background work. It closes no study."""

    def __init__(self) -> None:
        super().__init__()
        self._apps: list[tuple[Door, Flask]] = []
        self._paths: dict[int, str] = {}
        self._opening = threading.Lock()

    def open(self, study: Study) -> str:
        """Serve the study from now on, unless its file is served already. Returns the path of its owner's page."""
        with self._opening:
            if identity(study) not in self._paths:
                token = secrets.token_urlsafe(TOKEN_BYTES)
                admit = door(token)
                app = make_app(study, admit)
                self.enter_context(BackgroundEmbedding(study, app))
                self._apps.append((admit, app))
                self._paths[identity(study)] = f"/?token={token}"
            return self._paths[identity(study)]

    def add_screen(self, routes: Blueprint) -> str:
        """Serve routes that belong to no study, to the owner alone. Returns the path of the route `/` among them."""
        token = secrets.token_urlsafe(TOKEN_BYTES)
        admit = door(token)
        app = guarded_app(admit)
        app.register_blueprint(routes)
        self._apps.append((admit, app))
        return f"/?token={token}"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token = Request(environ, populate_request=False).args.get("token", "")
        _, first = self._apps[0]  # It serves the static files, and refuses all else that comes with no known token.
        app = next((app for admit, app in self._apps if admit(token)), first)
        return app(environ, start_response)
