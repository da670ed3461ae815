"""Keeping the vectors of texts and pictures between commands, in a folder that only its owner can open."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from askless.errors import AsklessError

_STORED_TYPE = "<f2"
_SAVE_EVERY = 200  # Vectors that an interruption may lose: a few seconds of work. A round figure, not tuned.
_KEYS_PER_QUERY = 900  # Old builds of SQLite take at most 999 parameters.


class VectorCache:
    """The float16 vectors of one model, by a hash of their key, in a SQLite file among the Hugging Face assets."""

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

    def get(self, key: str | bytes) -> np.ndarray | None:
        return self.get_many([key])[0]

    def get_many(self, keys: Sequence[str | bytes]) -> list[np.ndarray | None]:
        """The vector under each key, or None."""
        hashes = [_hash(key) for key in keys]
        found: dict[bytes, bytes] = {}
        with _explaining_failure():
            for start in range(0, len(hashes), _KEYS_PER_QUERY):
                some = hashes[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                found.update(self._database.execute(f"SELECT key, vector FROM vectors WHERE key IN ({marks})", some))
        return [np.frombuffer(found[hash], _STORED_TYPE) if hash in found else None for hash in hashes]

    def put(self, key: str | bytes, vector: np.ndarray) -> None:
        self._unsaved.append((_hash(key), vector.astype(_STORED_TYPE).tobytes()))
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


def _hash(key: str | bytes) -> bytes:
    return hashlib.sha256(key.encode() if isinstance(key, str) else key).digest()


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, sqlite3.Error) as error:
        raise AsklessError(
            f"The cache of embeddings cannot be used ({error}). "
            "Set HF_ASSETS_CACHE to a folder of your own that has room."
        ) from None
