"""The SQLite file: its tables, making and opening it safely, and what to say when it fails."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from askless.errors import AsklessError
from askless.tables import replacing

APPLICATION_ID = int.from_bytes(b"ASKL")
FORMAT = 3
PATIENCE = 60  # Seconds to wait for another writer. A judgement, not tuned.

# docs/format.md describes these.
SCHEMA = """
CREATE TABLE steps (
    step INTEGER PRIMARY KEY, time TEXT NOT NULL, action TEXT NOT NULL, asker TEXT NOT NULL, undoes INTEGER);
CREATE TABLE settings (step INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE origins (step INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE cells (step INTEGER NOT NULL, chunk INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (step, chunk));
CREATE TABLE answers (
    answer INTEGER PRIMARY KEY, step INTEGER NOT NULL, position INTEGER NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, class INTEGER, source TEXT NOT NULL, person TEXT NOT NULL);
CREATE TABLE hints (
    step INTEGER NOT NULL, source TEXT NOT NULL, position INTEGER NOT NULL, class INTEGER NOT NULL, confidence REAL,
    PRIMARY KEY (step, source, position)) WITHOUT ROWID;
CREATE TABLE notes (step INTEGER PRIMARY KEY, position INTEGER NOT NULL, id TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE audits (step INTEGER PRIMARY KEY, drawn INTEGER NOT NULL, plan BLOB, recipe INTEGER);
CREATE TABLE questions (
    position INTEGER NOT NULL, person TEXT NOT NULL, id TEXT NOT NULL, number INTEGER NOT NULL, source TEXT NOT NULL,
    purpose TEXT NOT NULL, probabilities BLOB, chance REAL, step INTEGER NOT NULL, recipe INTEGER NOT NULL,
    asker TEXT NOT NULL, expires REAL, write INTEGER NOT NULL, PRIMARY KEY (position, person)) WITHOUT ROWID;
CREATE INDEX questions_by_write ON questions (write);
CREATE TABLE snapshots (
    snapshot INTEGER PRIMARY KEY, asked INTEGER NOT NULL, step INTEGER NOT NULL, recipe INTEGER NOT NULL,
    data BLOB NOT NULL);
CREATE TABLE moves (step INTEGER PRIMARY KEY, recipe INTEGER NOT NULL, json TEXT NOT NULL);
CREATE TABLE invitations (person TEXT PRIMARY KEY, digest TEXT, address TEXT NOT NULL, time TEXT NOT NULL);
CREATE TABLE recipes (recipe INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE writes (write INTEGER PRIMARY KEY, token INTEGER NOT NULL);
"""


def create_database(path: Path | None) -> sqlite3.Connection:
    """Empty tables, in memory if there is no path."""
    connection = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
    connection.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {marks} {SCHEMA} COMMIT;")
    return connection


def check_free(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise AsklessError(f"{path} exists already, and a study never replaces a file. Choose another name.")


@contextmanager
def new_file(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty database, which appears at `path` only once the block has filled it."""
    check_free(path)
    with replacing(path) as temporary:
        try:
            with closing(create_database(temporary)) as connection:
                yield connection
        except sqlite3.Error as error:
            raise explained(error, path) from None
        path.touch(exist_ok=False)  # of two processes that start the same study, this stops one
        # SQLite would roll a deleted study's journal, left by a crash, back into this one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def open_database(path: Path) -> sqlite3.Connection:
    """A connection to a study of a format that this version knows."""
    if not path.is_file():
        raise AsklessError(f"There is no study {path}. Check its name, or make one with askless start.")
    address = f"{sqlite_uri(path.resolve())}?mode=rw"
    try:
        connection = sqlite3.connect(address, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        try:
            _check(connection, path)
        except BaseException:
            connection.close()
            raise
    except sqlite3.Error as error:
        raise explained(error, path) from None
    return connection


def _check(connection: sqlite3.Connection, path: Path) -> None:
    # The rollback journal, not WAL, keeps every committed label in the one file, which may be copied at any time.
    connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN")
    application, version, pages, page_size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "page_count", "page_size")
    )
    if application != APPLICATION_ID or version < 1:
        raise _no_study(path)
    if version > FORMAT:
        raise AsklessError(
            f"{path} was made by a newer askless: its format is {version}, and this version reads {FORMAT}. "
            "Upgrade askless."
        )
    if path.stat().st_size < pages * page_size:  # SQLite would read the missing end of a last page as zeros
        raise damaged(path, "it is cut short")
    connection.execute("COMMIT")


def explained(error: sqlite3.Error, path: Path | None) -> AsklessError:
    """The cause and the remedy of an error from SQLite."""
    if forbids_writing(error):
        return AsklessError(
            f"Cannot write to {path} ({error}), and nothing has changed. "
            "Check that it has not been moved, and that both it and its folder are writable."
        )
    match _primary_code(error):
        case 0:
            return AsklessError(f"The study cannot be used: {error} Open it again.")
        case sqlite3.SQLITE_NOTADB:
            return _no_study(path)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return AsklessError(f"Another program has kept {path} locked for {PATIENCE} seconds. Close it and retry.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return AsklessError(
                f"Cannot write or read {path} ({error}), and nothing has changed. Check that the disk has room."
            )
    return damaged(path, error)


def forbids_writing(error: sqlite3.Error) -> bool:
    """Whether the file or its folder is read-only."""
    return _primary_code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)


def _primary_code(error: sqlite3.Error) -> int:
    """SQLite's result code without its extension. 0 for an error of Python's own, such as a closed connection."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def damaged(path: Path | None, cause: object) -> AsklessError:
    return AsklessError(f"{path} is damaged ({cause}). If it is a copy, copy it again; otherwise restore a backup.")


def _no_study(path: Path | None) -> AsklessError:
    return AsklessError(f"{path} is not an askless study. Give the file that askless start made.")
