"""The table that a request is about: a file that the browser has sent, or a path on this machine."""

from __future__ import annotations

import re
import secrets
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, abort, request

from askless.errors import AsklessError
from askless.limits import UPLOAD_BYTES
from askless.page.messages import Reply, field, field_of
from askless.tables import Reading
from askless.tables.files.parquet import large_parquet

NOT_IN_FILE_NAMES = re.compile(r'[\0-\x1f<>:"/\\|?*\ud800-\udfff]')  # on Windows, which allows the fewest
LONGEST_FILE_NAME = 60  # characters; at four bytes each they still fit any file system
_KEPT = 8  # temporary files; the page uses two at a time
_READING_OPTIONS = ("sheet", "header", "delimiter", "decimal", "dates", "encoding")


class _File(NamedTuple):
    folder: tempfile.TemporaryDirectory[str]  # It is removed with its last reference.
    path: Path


class Sources:
    """Temporary files, each known to the browser by a key. Relative paths start in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, _File] = {}
        self._lock = threading.Lock()

    def routes(self) -> Blueprint:
        routes = Blueprint("sources", __name__)

        @routes.post("/new-upload")
        def begin() -> Reply:
            name = field("name", str)
            if field("size", int) > UPLOAD_BYTES:
                raise _too_large(name)
            return {"upload": self.new_file(name)}

        @routes.post("/upload")
        def append() -> Reply:
            """A file comes in pieces, so that no request has to be large."""
            path = self.path(request.args.get("upload", ""))
            with path.open("ab") as file:
                if file.tell() + len(request.get_data()) > UPLOAD_BYTES:
                    raise _too_large(path.name)
                file.write(request.get_data())
            return {}

        return routes

    def new_file(self, name: str) -> str:
        """The key of an empty file. It keeps the name, which the readers' messages use."""
        folder = tempfile.TemporaryDirectory(prefix="askless-")
        path = Path(folder.name, NOT_IN_FILE_NAMES.sub("_", name)[-LONGEST_FILE_NAME:].strip(". ") or "table")
        path.touch()
        key = secrets.token_hex()
        with self._lock:
            self._files[key] = _File(folder, path)
            if len(self._files) > _KEPT:
                self._files.pop(next(iter(self._files))).folder.cleanup()
        return key

    def path(self, key: str) -> Path:
        file = self._files.get(key)
        if file is None:
            abort(404, "askless no longer has that file. Choose it again.")
        return file.path

    def given(self) -> Path:
        """The request's `upload`, or else its `path`."""
        upload = field("upload", str | None)
        if upload is None:
            return self._typed_path(field("path", str))
        path = self.path(upload)
        if large_parquet(path, None, None):  # A study would refer to the temporary file.
            raise _too_large(path.name)
        return path

    def _typed_path(self, text: str) -> Path:
        text = text.strip().strip('"')  # Windows's "Copy as path" adds the quotes.
        if not text:
            raise AsklessError("Choose a file, or give the path of a file or a folder.")
        try:
            return (self._folder / Path(text).expanduser()).resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            raise AsklessError(f"There is no file or folder {text!r}. A short path starts in {self._folder}.") from None


def given_reading() -> Reading:
    """The request's `reading`, whose options are as they were typed. An empty one is worked out from the file."""
    typed = field("reading", dict | None) or {}
    options = {name: field_of(typed, name, str | None) or None for name in _READING_OPTIONS}
    header = options.pop("header")
    return Reading(header=int(header) if header and header.isdecimal() else header, **options)


def _too_large(name: str) -> AsklessError:
    return AsklessError(f"{name} is too large to send through the browser. Give its path instead.")
