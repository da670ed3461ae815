"""All that one server serves. A request's token says which study it is for, so no answer can reach another study."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Flask, Request

from askless.errors import AsklessError
from askless.page.app import guarded_app, identity, make_app
from askless.page.embedding import BackgroundEmbedding
from askless.page.guards import Door
from askless.study.addresses import new_token, path_with

if TYPE_CHECKING:
    from askless.study import Study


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
                door = Door(new_token(), study)
                app = make_app(study, door)
                self.enter_context(BackgroundEmbedding(study, app))
                self._apps.append((door, app))
                self._paths[identity(study)] = path_with(door.owner_token)
            return self._paths[identity(study)]

    def add_screen(self, routes: Blueprint) -> str:
        """Serve routes that belong to no study, to the owner alone. Returns the path of the route `/` among them."""
        door = Door(new_token())
        app = guarded_app(door)
        app.register_blueprint(routes)
        self._apps.append((door, app))
        return path_with(door.owner_token)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token = Request(environ, populate_request=False).args.get("token", "")
        return self._app_for(token)(environ, start_response)

    def _app_for(self, token: str) -> Flask:
        """Owners' tokens are tried first, since that reads no file."""
        for door, app in self._apps:
            if door.is_owners(token):
                return app
        for door, app in self._apps:
            with suppress(AsklessError):  # One unreadable study must not shut the others' labellers out.
                if door.admit(token):
                    return app
        _, first = self._apps[0]  # It serves the static files, and refuses all else that comes with no known token.
        return first
