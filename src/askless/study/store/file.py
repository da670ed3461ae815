"""A connection that follows a study's path: to the present format, and to whatever file is put there."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from askless.study.store.database import FORMAT, forbids_writing, open_database
from askless.study.store.migrations import migrate, stored_format

Verify = Callable[[sqlite3.Connection], None]


class _Signature(NamedTuple):
    inode: int
    size: int
    changed: tuple[int, int]


class StudyFile:
    """SQLite goes on reading a file that another has replaced, and trusts its cache if the write counts agree.

    A write based on either would destroy labels, so each transaction begins with `refresh`.
    """

    def __init__(self, path: Path, verify: Verify) -> None:
        self._path = path.absolute()
        self._verify = verify
        self._signature = self._look()
        self.connection = _connect(path, verify)

    def refresh(self) -> sqlite3.Connection:
        """A connection that will read what is at the path now. If nothing is, it can still read, but not write."""
        signature = self._look()
        if signature is not None and signature != self._signature:
            connection = _connect(self._path, self._verify)
            self.connection.close()
            self.connection = connection
            self._signature = signature
        else:
            # File times are too coarse to show a copy made just after a write, so drop the cached pages anyway.
            self.connection.execute("PRAGMA shrink_memory")
        return self.connection

    def wrote(self) -> None:
        """Note that the latest change was this connection's own, which spares connecting again."""
        signature = self._look()
        if signature and self._signature and signature.inode == self._signature.inode:
            self._signature = signature

    def _look(self) -> _Signature | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return _Signature(status.st_ino, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))


def _connect(path: Path, verify: Verify) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(open_database(path)))
        if stored_format(connection) < FORMAT:
            try:
                migrate(connection, verify)
            except sqlite3.Error as error:
                if not forbids_writing(error):
                    raise
                return _migrated_copy(connection, verify)
        on_failure.pop_all()
        return connection


def _migrated_copy(connection: sqlite3.Connection, verify: Verify) -> sqlite3.Connection:
    """A read-only study of an earlier format, brought up to date in memory. It refuses writes as its file would."""
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    copy.execute("PRAGMA trusted_schema = OFF")
    connection.backup(copy)
    migrate(copy, verify)
    copy.execute("PRAGMA query_only = ON")
    return copy
