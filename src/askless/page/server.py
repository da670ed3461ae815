"""Serving the page on this machine only."""

from __future__ import annotations

import logging
import secrets
import socket
from typing import TYPE_CHECKING, Any

import waitress
from waitress.wasyncore import close_all

from askless.errors import AsklessError
from askless.page.app import identity, make_app
from askless.page.embedding import BackgroundEmbedding
from askless.page.guards import LARGEST_REQUEST

if TYPE_CHECKING:
    from askless.study import Study

LOOPBACK = "127.0.0.1"
PORTS = range(20_000, 30_000)  # below those that systems hand out for outgoing connections
PORT_ATTEMPTS = 20  # more than the studies that one person serves at a time
THREADS = 16  # so that an answer never queues behind the requests that are waiting for a refit


class Server:
    """The page of one study, listening at `address` from the moment that it is made."""

    def __init__(self, study: Study, port: int | None = None) -> None:
        token = secrets.token_urlsafe(24)
        listener = _listen_at_own_port(study) if port is None else _listen(port)
        self.address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        app = make_app(study, token)
        self._embedding = BackgroundEmbedding(study, app)
        self._waitress = waitress.create_server(
            app,
            map=self._channels,
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=LARGEST_REQUEST,
        )

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`, and then finish the requests in hand."""
        with self._embedding:
            self._waitress.run()
        self._waitress.task_dispatcher.shutdown()
        close_all(self._channels)

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._waitress.trigger.pull_trigger(lambda: close_all(self._channels))


def _listen_at_own_port(study: Study) -> socket.socket:
    """A browser keeps unsaved answers by port, so a study returns to the same one whenever it can."""
    for step in range(PORT_ATTEMPTS):
        try:
            return _listen(PORTS[(identity(study) + step) % len(PORTS)])
        except AsklessError as error:
            taken = error
    raise taken


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise AsklessError(f"Port {port} is in use or not allowed. Choose another with --port.") from error
