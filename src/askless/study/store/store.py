"""Writing records to the database, and keeping the state in step with it."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa

from askless.quality.audit import Audit
from askless.quality.stopping import Snapshot
from askless.study.state.state import State
from askless.study.store.database import create_database, damaged, explained, new_file, open_database
from askless.study.store.records import Answer, Draw, Entry, Note, Origin, Question
from askless.study.store.settings import Settings
from askless.tables import Reading, Table, from_json, table_from_bytes, table_to_bytes, to_json

_CHUNK = 2**25  # bytes of a table in one BLOB, which SQLite limits to a gigabyte
_UNREADABLE = (ValueError, LookupError, TypeError, OSError, BadZipFile, pa.ArrowException)


class Store:
    """One connection, shared by threads. Its state may be used only inside `reading` or `writing`.

    Without a path, cells and snapshots are not turned into bytes: they are in memory already.
    """

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.path = path
        self._connection = connection
        self._lock = threading.RLock()
        self._state = State()
        self._version: int | None = None  # `_others_commits` when the state was read
        self._snapshots: list[Snapshot] = []

    @classmethod
    def create(cls, path: Path | None, first: Entry, table: Table | None) -> Store:
        """A store with one step. Its file appears whole or not at all."""
        with nullcontext(create_database(None)) if path is None else new_file(path) as connection:
            store = cls(connection, path)
            store._version = store._others_commits()  # there is no history to replay yet
            with store.writing():
                store.append(first, table)
        return store if path is None else cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Store:
        return cls(open_database(path), path)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._version = None

    def reading(self) -> AbstractContextManager[State]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[State]:
        """What the block writes is on disk when it ends. If it raises, none of it is."""
        return self._transaction("BEGIN IMMEDIATE")

    def append(self, entry: Entry, table: Table | None = None) -> None:
        """Add a step to the history, with the cells that it brings."""
        step, run = self._state.revision + 1, self._connection.execute
        entry = entry._replace(step=step, time=datetime.now(UTC).isoformat(timespec="milliseconds"))
        run("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", (step, entry.time, entry.action, entry.asker, entry.undoes))
        answers = ((step, row, _dump(id), code, source) for row, id, code, source in entry.answers)
        self._connection.executemany("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?)", answers)
        if entry.settings:
            run("INSERT INTO settings VALUES (?, ?)", (step, entry.settings.to_json()))
        if origin := entry.origin:
            fields = origin._asdict() | {"reading": origin.reading and asdict(origin.reading)}
            run("INSERT INTO origins VALUES (?, ?)", (step, json.dumps(fields)))
        if table is not None and self.path:
            data = memoryview(table_to_bytes(table))
            for chunk, start in enumerate(range(0, len(data), _CHUNK)):
                run("INSERT INTO cells VALUES (?, ?, ?)", (step, chunk, data[start : start + _CHUNK]))
        if note := entry.note:
            run("INSERT INTO notes VALUES (?, ?, ?, ?)", (step, note.row, _dump(note.id), note.text))
        if draw := entry.draw:
            run("INSERT INTO audits VALUES (?, ?, ?)", (step, draw.drawn, draw.plan and draw.plan.to_bytes()))
        self._state.apply(entry)

    def pose(self, questions: Sequence[Question]) -> None:
        """Keep new questions, or a change in who holds old ones."""
        rows = ((row, _dump(id), *rest) for row, id, *rest in questions)
        self._connection.executemany("INSERT OR REPLACE INTO questions VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        for question in questions:
            self._state.pose(question)

    def keep(self, snapshot: Snapshot) -> None:
        if self.path:
            self._connection.execute("INSERT INTO snapshots VALUES (NULL, ?, ?)", (snapshot.asked, snapshot.to_bytes()))
        else:
            self._snapshots.append(snapshot)
        self._state.last_snapshot = snapshot.asked

    def snapshots(self) -> list[Snapshot]:
        with self.reading(), self._decoding():
            query = "SELECT data FROM snapshots WHERE snapshot > ? ORDER BY snapshot"
            newer = self._connection.execute(query, (len(self._snapshots),)).fetchall()
            self._snapshots += [Snapshot.from_bytes(data) for (data,) in newer]
            return list(self._snapshots)

    def table(self, step: int) -> Table:
        """The cells that a step brought."""
        with self.reading():
            chunks = self._connection.execute("SELECT data FROM cells WHERE step = ? ORDER BY chunk", (step,))
            data = b"".join(chunk for (chunk,) in chunks)
        with self._decoding():
            return table_from_bytes(data)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[State]:
        connection = self._connection
        with self._lock:
            try:
                # In memory nobody else can write, so a state that is in step stays so.
                current = begin == "BEGIN" and self.path is None and self._version is not None
                if current or connection.in_transaction:  # the transaction is this thread's own, further out
                    yield self._state
                    return
                changes = connection.total_changes
                try:
                    connection.execute(begin)
                    if (version := self._others_commits()) != self._version:
                        with self._decoding():
                            self._state, self._version = self._replay(), version
                    yield self._state
                    connection.execute("COMMIT")
                except BaseException:
                    if connection.total_changes != changes:
                        self._version = None  # the state has run ahead of the file
                    connection.rollback()
                    raise
            except sqlite3.Error as error:
                raise explained(error, self.path) from None

    def _others_commits(self) -> int:
        return int(self._connection.execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            raise damaged(self.path, error) from error

    def _replay(self) -> State:
        state, read = State(), self._connection.execute
        answers = defaultdict(list)
        for _, step, row, id, code, source in read("SELECT * FROM answers ORDER BY answer"):
            answers[step].append(Answer(row, _load(id), code, source))
        settings = {step: Settings.from_json(text) for step, text in read("SELECT * FROM settings")}
        origins = {step: _origin(json.loads(text)) for step, text in read("SELECT * FROM origins")}
        notes = {step: Note(row, _load(id), text) for step, row, id, text in read("SELECT * FROM notes")}
        draws = {
            step: Draw(drawn, plan and Audit.from_bytes(plan)) for step, drawn, plan in read("SELECT * FROM audits")
        }
        for step, time, action, asker, undoes in read("SELECT * FROM steps ORDER BY step"):
            brought = settings.get(step), origins.get(step), notes.get(step), draws.get(step)
            state.apply(Entry(action, asker, answers[step], undoes, *brought, step, time))
        if 1 not in settings or 1 not in state.origins:
            raise ValueError("its first step is missing")
        for row, id, *rest in read("SELECT * FROM questions ORDER BY number"):
            state.pose(Question(row, _load(id), *rest))
        for (asked,) in read("SELECT asked FROM snapshots ORDER BY snapshot DESC LIMIT 1"):
            state.last_snapshot = asked
        return state


def _origin(fields: dict[str, Any]) -> Origin:
    reading = fields.pop("reading")
    return Origin(**fields, reading=reading and Reading(**reading))


def _dump(id: Hashable) -> str:
    return str(id) if type(id) is int else json.dumps(to_json(id))


def _load(text: str) -> Hashable:
    return int(text) if text.isdecimal() else from_json(json.loads(text))
