"""Embedding the pool while the person answers the first questions."""

from __future__ import annotations

import logging
import threading
from typing import TYPE_CHECKING

from flask import Flask, Response, request

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.study import Study


class BackgroundEmbedding:
    """A thread that starts work once the first questions are chosen, so that it does not hold them up."""

    def __init__(self, study: Study, app: Flask) -> None:
        self._study = study
        self._may_start = threading.Event()
        self._must_stop = threading.Event()
        self._thread = threading.Thread(target=self._embed, daemon=True)
        app.after_request(self._after_request)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *exception: object) -> None:
        self._must_stop.set()
        self._may_start.set()
        self._thread.join()

    def _after_request(self, response: Response) -> Response:
        if request.endpoint == "questions.questions" and response.status_code == 200:
            self._may_start.set()
        return response

    def _embed(self) -> None:
        self._may_start.wait()
        if self._must_stop.is_set():
            return
        try:
            self._study.embed(stop=self._must_stop)
        except AsklessError as error:
            logging.getLogger("askless").warning(f"Embedding in the background has stopped. {error}")
