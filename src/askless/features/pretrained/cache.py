"""Keeping the vectors of texts between commands, in a file that gives away neither."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from askless.errors import AsklessError

_KEY_BYTES = 16
_UNSAVED = 200  # vectors that an interruption may lose


class VectorCache:
    """The float16 vectors of one model, by text, in a SQLite file among the Hugging Face assets.

    Much of a text can be recovered from its vector. So the text's SHAKE-256 stream gives first the key to look under,
    and then a pad that is XORed with the vector: only someone who has the text can read its entry.
    """

    def __init__(self, model: bytes) -> None:
        from huggingface_hub import cached_assets_path

        self._model, self._unsaved = model, list[tuple[bytes, bytes]]()
        with _reported():
            self._database = sqlite3.connect(cached_assets_path("askless") / f"{model.hex()[:16]}.sqlite", timeout=60)
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def get(self, text: str) -> np.ndarray | None:
        with _reported():
            found = self._database.execute(
                "SELECT vector FROM vectors WHERE key = ?", [self._stream(text, 0)]
            ).fetchone()
        return None if found is None else self._masked(text, found[0]).view("<f2")

    def put(self, text: str, vector: np.ndarray) -> None:
        self._unsaved.append((self._stream(text, 0), self._masked(text, vector.astype("<f2").tobytes()).tobytes()))
        if len(self._unsaved) >= _UNSAVED:
            self._save()

    def close(self) -> None:
        try:
            self._save()
        finally:
            self._database.close()

    def _save(self) -> None:
        with _reported(), self._database:
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", self._unsaved)
        self._unsaved.clear()

    def _stream(self, text: str, more: int) -> bytes:
        return hashlib.shake_256(self._model + text.encode()).digest(_KEY_BYTES + more)

    def _masked(self, text: str, data: bytes) -> np.ndarray:
        return np.frombuffer(data, np.uint8) ^ np.frombuffer(self._stream(text, len(data)), np.uint8)[_KEY_BYTES:]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, sqlite3.Error) as error:
        raise AsklessError(
            f"The cache of embedded texts cannot be used ({error}). Set HF_ASSETS_CACHE to a writable folder with room."
        ) from None
