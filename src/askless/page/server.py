"""Serving the page on this machine only. Colleagues reach it through a proxy."""

from __future__ import annotations

import logging
import socket
from collections.abc import Callable
from typing import Any

import waitress
from flask import Blueprint
from waitress.wasyncore import close_all

from askless.errors import AsklessError
from askless.page.app import identity
from askless.page.guards import LARGEST_REQUEST
from askless.page.site import Site
from askless.study import Study
from askless.study.addresses import LOOPBACK, port_of

PORT_ATTEMPTS = 20  # more than the studies that one person serves at a time
# Enough for 50 tabs that each wait for a refit, so that an answer never queues behind those requests.
THREADS = 64
CONNECTIONS = 400  # A browser keeps up to six open. This is below the 512 that select() can watch on Windows.

# Makes the start screen's routes, given the function that serves a study and returns the path of its owner's page.
StartScreen = Callable[[Callable[[Study], str]], Blueprint]


class Server:
    """The page of a study, or a start screen that opens studies, listening at `address` from the moment it is made."""

    def __init__(self, first: Study | StartScreen, port: int | None = None) -> None:
        self._site = Site()
        if isinstance(first, Study):
            listener = _listen_near(identity(first)) if port is None else _listen(port)
            path = self._site.open(first)
        else:
            listener = _listen_near(0) if port is None else _listen(port)
            path = self._site.add_screen(first(self._site.open))
        self.address = f"http://{LOOPBACK}:{listener.getsockname()[1]}{path}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._waitress = waitress.create_server(
            self._site,
            map=self._channels,
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=LARGEST_REQUEST,
            connection_limit=CONNECTIONS,
            trusted_proxy=LOOPBACK,  # It is believed about HTTPS, and about nothing else.
            trusted_proxy_headers={"x-forwarded-proto"},
        )

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`, and then finish the requests in hand."""
        with self._site:
            self._waitress.run()
        self._waitress.task_dispatcher.shutdown()
        close_all(self._channels)

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._waitress.trigger.pull_trigger(lambda: close_all(self._channels))


def _listen_near(preferred: int) -> socket.socket:
    """A browser keeps unsaved answers by port, so a study returns to the same one whenever it can."""
    for step in range(PORT_ATTEMPTS):
        try:
            return _listen(port_of(preferred + step))
        except AsklessError as error:
            taken = error
    raise taken


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise AsklessError(f"Port {port} is in use or not allowed. Choose another with --port.") from error
