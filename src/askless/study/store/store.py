"""Transactions on a study's database, and keeping the state in step with it."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar
from weakref import WeakMethod
from zipfile import BadZipFile

import pyarrow as pa

from askless.errors import AsklessError
from askless.quality.snapshots import Snapshot
from askless.study.state.state import State
from askless.study.store import codec, log
from askless.study.store.database import create_database, damaged, explained, new_file
from askless.study.store.file import StudyFile
from askless.study.store.invitations import Invitation, put_invitation, read_invitations
from askless.study.store.recipes import Recipes
from askless.study.store.records import Entry, Question, SnapshotStamp
from askless.study.store.replica import Replica
from askless.tables import Table, table_from_bytes, table_to_bytes

Prepared = TypeVar("Prepared")
Result = TypeVar("Result")
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OSError, BadZipFile, pa.ArrowException)


class Store:
    """One connection, shared by threads. Its state may be used only inside `reading` or `writing`.

    Without a path, cells and snapshots are not turned into bytes: they are in memory already.

    Attributes:
        on_reset: Called when the history is no longer the one that was read, because the file was replaced or a
            write was rolled back. Whatever is cached by step must then be dropped. The reference is weak, so
            that a study which is let go frees its table at once.
    """

    def __init__(self, path: Path | None, recipes: Recipes, connection: sqlite3.Connection | None = None) -> None:
        self.path = path
        self.on_reset: WeakMethod[Callable[[], None]] | None = None
        self._recipes = recipes
        self._lock = threading.RLock()
        self._replica: Replica | None = None
        self._in_step = False
        self._resets = 0
        self._write: log.Write | None = None  # of the transaction under way, once it has changed something
        self._snapshots: list[Snapshot] = []  # by class id
        self._file: StudyFile | None = None
        if connection is None:
            assert path is not None
            with self._explaining(), self._decoding():
                self._file = StudyFile(path, self._verify)
            connection = self._file.connection
        self._connection = connection

    @classmethod
    def create(cls, path: Path | None, recipes: Recipes, first: Entry, table: Table | None) -> Store:
        """A store with one step. Its file appears whole or not at all."""
        assert first.settings is not None
        with nullcontext(create_database(None)) if path is None else new_file(path) as connection:
            log.add_recipe(connection, recipes.first(first.settings))
            store = cls(path, recipes, connection)
            store._replica = Replica(connection, recipes)
            store._in_step = True
            with store.writing():
                store.append(first, table)
        return store if path is None else cls(path, recipes)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._file = None
            self._in_step = False

    def reading(self) -> AbstractContextManager[State]:
        return self._transaction(writes=False)

    def writing(self) -> AbstractContextManager[State]:
        """What the block writes is on disk when it ends. If it raises, none of it is."""
        return self._transaction(writes=True)

    def retrying(self, prepare: Callable[[], Prepared], commit: Callable[[State, Prepared], Result | None]) -> Result:
        """Do slow work with the store unlocked, and write its outcome only if that still fits the state.

        `commit` runs in a write transaction. It returns None to have the work done again.
        """
        while True:
            resets = self._resets
            prepared = prepare()
            with self.writing() as state:
                result = commit(state, prepared) if resets == self._resets else None
            if result is not None:
                return result

    def append(self, entry: Entry, table: Table | None = None) -> None:
        """Add a step to the history, with the cells that it brings."""
        replica, _ = self._changing()
        state = replica.state
        entry = entry._replace(step=state.revision + 1, time=datetime.now(UTC).isoformat(timespec="milliseconds"))
        log.add_entry(self._connection, entry, replica.recipe_number)
        if table is not None and self.path:
            log.add_cells(self._connection, entry.step, table_to_bytes(table))
        rows = state.rows
        state.apply(entry)
        if state.rows < rows:
            log.delete_questions(self._connection, state.rows)

    def put_questions(self, questions: Sequence[Question]) -> None:
        """Keep new questions, or a change in who holds old ones."""
        if not questions:
            return
        replica, write = self._changing()
        state = replica.state
        new = [_as_stored(question, state) for question in questions if question.step is None]
        old = [question for question in questions if question.step is not None]
        log.add_questions(self._connection, new, replica.recipe_number, write)
        log.update_holds(self._connection, old, write)
        for question in new:
            state.put_question(question)
        for question in old:
            state.hand_over(question)

    def add_snapshot(self, snapshot: Snapshot) -> None:
        """Keep a snapshot whose probabilities are in today's codes."""
        replica, _ = self._changing()
        state = replica.state
        by_id = state.settings.classes.by_id(snapshot.probabilities)
        snapshot = replace(snapshot, probabilities=by_id, step=state.revision, recipe=state.recipe)
        if self.path:
            log.add_snapshot(self._connection, snapshot, replica.recipe_number)
        else:
            self._snapshots.append(snapshot)

    def last_snapshot(self) -> Snapshot | SnapshotStamp | None:
        """When the latest snapshot was kept. Its probabilities are not read."""
        with self.reading(), self._decoding():
            assert self._replica is not None
            if self.path:
                return log.last_snapshot(self._connection, self._replica.recipes)
            return self._snapshots[-1] if self._snapshots else None

    def snapshots(self) -> list[Snapshot]:
        """All snapshots, oldest first, with probabilities in today's codes."""
        with self.reading() as state, self._decoding():
            assert self._replica is not None
            self._snapshots += log.read_snapshots(self._connection, len(self._snapshots), self._replica.recipes)
            return self._replica.recoded(self._snapshots, state.settings.classes)

    def invitations(self) -> list[Invitation]:
        """Oldest first."""
        with self.reading():
            return read_invitations(self._connection)

    def put_invitation(self, invitation: Invitation) -> None:
        """Keep a person's link, in place of their earlier one."""
        with self.writing():
            put_invitation(self._connection, invitation)

    def table(self, step: int) -> Table:
        """The cells that a step brought."""
        with self.reading():
            data = log.read_cells(self._connection, step)
        with self._decoding():
            return table_from_bytes(data)

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[State]:
        with self._lock:
            # In memory nobody else can write, so a state that is in step stays so.
            if not writes and self.path is None and self._in_step:
                assert self._replica is not None
                yield self._replica.state
                return
        with self._lock, self._explaining():
            if self._connection.in_transaction:  # the transaction is this thread's own, further out
                assert self._replica is not None
                yield self._replica.state
                return
            if self._file:
                with self._decoding():
                    self._connection = self._file.refresh()
            snapshots = len(self._snapshots)
            try:
                self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield self._catch_up()
                self._connection.execute("COMMIT")
                if self._write and self._file:
                    self._file.wrote()
            except BaseException:
                if self._write:
                    self._in_step = False  # the state has run ahead of the database
                    del self._snapshots[snapshots:]
                self._connection.rollback()
                raise
            finally:
                self._write = None

    def _catch_up(self) -> State:
        """Bring the state up to date with the database, by replaying only what is new where that is possible."""
        replica = self._replica
        if replica and self._in_step and (self._file is None or replica.write == log.last_write(self._connection)):
            return replica.state
        continues = self._in_step
        self._in_step = False  # until it is done, for an interruption would leave a step half applied
        with self._decoding():
            if replica is None or not continues or not replica.is_continued_by(self._connection):
                replica = self._start_afresh()
            replica.catch_up(self._connection)
        self._in_step = True
        return replica.state

    def _start_afresh(self) -> Replica:
        if self._replica is not None:
            self._resets += 1
            listener = self.on_reset and self.on_reset()
            if listener:
                listener()
        if self.path:
            self._snapshots = []
        self._replica = Replica(self._connection, self._recipes)
        return self._replica

    def _changing(self) -> tuple[Replica, log.Write]:
        """Record, once in a transaction, that it changes the study and with which recipe."""
        assert self._replica is not None
        if self._write is None:
            self._write = log.add_write(self._connection)
            self._replica.write = self._write
            self._replica.store_recipe(self._connection)
        return self._replica, self._write

    def _verify(self, connection: sqlite3.Connection) -> None:
        Replica(connection, self._recipes).catch_up(connection)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise explained(error, self.path) from None

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except AsklessError:
            raise
        except _UNREADABLE as error:
            raise damaged(self.path, error) from error


def _as_stored(question: Question, state: State) -> Question:
    probabilities = question.probabilities
    if probabilities is not None:
        by_id = state.settings.classes.by_id(codec.decode_probabilities(probabilities))
        probabilities = codec.encode_probabilities(by_id)
    return question._replace(probabilities=probabilities, step=state.revision, recipe=state.recipe)
