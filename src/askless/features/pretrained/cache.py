"""Keeping the vectors of texts between commands, in a folder that only its owner can open."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from askless.errors import AsklessError

_STORED_TYPE = "<f2"
_SAVE_EVERY = 200  # Vectors that an interruption may lose: a few seconds of work. A round figure, not tuned.


class VectorCache:
    """The float16 vectors of one model, by a hash of their text, in a SQLite file among the Hugging Face assets."""

    def __init__(self, fingerprint: str) -> None:
        from huggingface_hub import cached_assets_path

        self._unsaved: list[tuple[bytes, bytes]] = []
        with _explaining_failure():
            folder = cached_assets_path("askless", "vectors")
            # Much of a text can be recovered from its vector. The folder's mode also covers SQLite's journal.
            folder.chmod(0o700)
            path = folder / f"{fingerprint}.sqlite"
            path.touch(0o600)
            self._database = sqlite3.connect(path, timeout=60)
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def get(self, text: str) -> np.ndarray | None:
        with _explaining_failure():
            found = self._database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone()
        return None if found is None else np.frombuffer(found[0], _STORED_TYPE)

    def put(self, text: str, vector: np.ndarray) -> None:
        self._unsaved.append((_key(text), vector.astype(_STORED_TYPE).tobytes()))
        if len(self._unsaved) >= _SAVE_EVERY:
            self._save()

    def close(self) -> None:
        try:
            self._save()
        finally:
            self._database.close()

    def _save(self) -> None:
        with _explaining_failure(), self._database:
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", self._unsaved)
        self._unsaved.clear()


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, sqlite3.Error) as error:
        raise AsklessError(
            f"The cache of embedded texts cannot be used ({error}). "
            "Set HF_ASSETS_CACHE to a folder of your own that has room."
        ) from None
