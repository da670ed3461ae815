"""Writing records into the database's tables, and reading those that are new. Classes go by their ids here."""

from __future__ import annotations

import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from askless.hints import NO_HINT
from askless.quality.snapshots import Snapshot
from askless.study.store import codec
from askless.study.store.move_codec import decode_move, encode_move
from askless.study.store.records import Answer, Draw, Entry, GivenHints, Note, Question, Recipe, SnapshotStamp

_CHUNK = 2**25  # bytes of a table in one BLOB, which SQLite limits to a gigabyte
_WHOLE_SOURCE = -1  # the position in the one row of `hints` that a "drop" has


class Write(NamedTuple):
    """A transaction that changed the study. Its random token tells two copies apart that had as many writes."""

    number: int
    token: int


def last_write(connection: sqlite3.Connection) -> Write | None:
    found = connection.execute("SELECT write, token FROM writes ORDER BY write DESC LIMIT 1").fetchone()
    return found and Write(*found)


def has_write(connection: sqlite3.Connection, write: Write) -> bool:
    return connection.execute("SELECT 1 FROM writes WHERE write = ? AND token = ?", write).fetchone() is not None


def add_write(connection: sqlite3.Connection) -> Write:
    token = secrets.randbits(63)
    return Write(_insert(connection, "INSERT INTO writes VALUES (NULL, ?)", token), token)


def read_recipes(connection: sqlite3.Connection) -> dict[int, Recipe]:
    stored = connection.execute("SELECT recipe, json FROM recipes ORDER BY recipe")
    return {number: codec.decode_recipe(text) for number, text in stored}


def add_recipe(connection: sqlite3.Connection, recipe: Recipe) -> int:
    return _insert(connection, "INSERT INTO recipes VALUES (NULL, ?)", codec.encode_recipe(recipe))


def add_entry(connection: sqlite3.Connection, entry: Entry, recipe: int) -> None:
    step = entry.step
    run = connection.execute
    run("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", (step, entry.time, entry.action, entry.asker, entry.undoes))
    answers = (
        (step, row, codec.encode_id(id), kind, class_id, source, by)
        for row, id, kind, class_id, source, by in entry.answers
    )
    connection.executemany("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", answers)
    if entry.settings:
        run("INSERT INTO settings VALUES (?, ?)", (step, codec.encode_settings(entry.settings)))
    if entry.origin:
        run("INSERT INTO origins VALUES (?, ?)", (step, codec.encode_origin(entry.origin)))
    if entry.note:
        row, id, text = entry.note
        run("INSERT INTO notes VALUES (?, ?, ?, ?)", (step, row, codec.encode_id(id), text))
    if entry.hints:
        _add_hints(connection, step, entry.hints)
    if entry.move:
        run("INSERT INTO moves VALUES (?, ?, ?)", (step, recipe, encode_move(entry.move[0])))
    if entry.draw and entry.draw.plan:
        plan = codec.encode_plan(entry.draw.plan)
        run("INSERT INTO audits VALUES (?, ?, ?, ?)", (step, entry.draw.drawn, plan, recipe))
    elif entry.draw:
        run("INSERT INTO audits VALUES (?, ?, NULL, NULL)", (step, entry.draw.drawn))


def read_entries(
    connection: sqlite3.Connection, after_step: int, after_answer: int, recipes: Mapping[int, Recipe]
) -> Iterator[Entry]:
    """The steps after a given one, in order. `after_answer` counts the answers up to it, which spares a search."""

    def newer(table: str, columns: str) -> sqlite3.Cursor:
        return connection.execute(f"SELECT step, {columns} FROM {table} WHERE step > ? ORDER BY step", (after_step,))

    answers = defaultdict(list)
    query = "SELECT step, position, id, kind, class, source, person FROM answers WHERE answer > ? ORDER BY answer"
    for step, row, id, kind, class_id, source, by in connection.execute(query, (after_answer,)):
        answers[step].append(Answer(row, codec.decode_id(id), kind, class_id, source, by))
    settings = {step: codec.decode_settings(text) for step, text in newer("settings", "json")}
    origins = {step: codec.decode_origin(text) for step, text in newer("origins", "json")}
    notes = {step: Note(row, codec.decode_id(id), text) for step, row, id, text in newer("notes", "position, id, text")}
    draws = {
        step: Draw(drawn) if plan is None else Draw(drawn, codec.decode_plan(plan, drawn), recipes[recipe])
        for step, drawn, plan, recipe in newer("audits", "drawn, plan, recipe")
    }
    moves = {step: (decode_move(text), recipes[recipe]) for step, recipe, text in newer("moves", "recipe, json")}
    hints = _read_hints(connection, after_step)
    for step, time, action, asker, undoes in newer("steps", "time, action, asker, undoes").fetchall():
        brought = settings.get(step), origins.get(step), notes.get(step), draws.get(step), moves.get(step)
        yield Entry(action, asker, answers[step], undoes, *brought, hints.get(step), step, time)


def _add_hints(connection: sqlite3.Connection, step: int, given: GivenHints) -> None:
    # SQLite stores NaN as NULL.
    lines = zip(repeat(step), repeat(given.source), given.rows.tolist(), given.class_ids.tolist(), given.confidences)
    dropped = [(step, given.source, _WHOLE_SOURCE, NO_HINT, None)]
    connection.executemany("INSERT INTO hints VALUES (?, ?, ?, ?, ?)", lines if len(given.rows) else dropped)


def _read_hints(connection: sqlite3.Connection, after_step: int) -> dict[int, GivenHints]:
    """By step. All steps are read into one array, since there may be thousands of them."""
    sources = connection.execute("SELECT DISTINCT step, source FROM hints WHERE step > ?", (after_step,)).fetchall()
    if not sources:
        return {}
    query = """SELECT step, position, class, confidence FROM hints WHERE step > ? AND position != ?
        ORDER BY step, source, position"""
    fields = [("step", np.intp), ("row", np.intp), ("class_id", np.intp), ("confidence", float)]
    lines = np.fromiter(connection.execute(query, (after_step, _WHOLE_SOURCE)), fields)
    steps, rows, class_ids, confidences = (np.ascontiguousarray(lines[name]) for name, _ in fields)
    hints = {}
    for step, source in sources:
        its_own = slice(*steps.searchsorted([step, step + 1]))
        hints[step] = GivenHints(source, rows[its_own], class_ids[its_own], confidences[its_own])
    return hints


def add_cells(connection: sqlite3.Connection, step: int, data: bytes) -> None:
    view = memoryview(data)
    for chunk, start in enumerate(range(0, len(view), _CHUNK)):
        connection.execute("INSERT INTO cells VALUES (?, ?, ?)", (step, chunk, view[start : start + _CHUNK]))


def read_cells(connection: sqlite3.Connection, step: int) -> bytes:
    chunks = connection.execute("SELECT data FROM cells WHERE step = ? ORDER BY chunk", (step,))
    return b"".join(chunk for (chunk,) in chunks)


def add_questions(connection: sqlite3.Connection, questions: Iterable[Question], recipe: int, write: Write) -> None:
    """Each takes the place of an earlier question about its row for the same person."""
    statement = """INSERT OR REPLACE INTO questions
        (position, id, number, source, probabilities, asker, expires, chance, purpose, person, step, recipe, write)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
    rows = ((row, codec.encode_id(id), *middle, recipe, write.number) for row, id, *middle, _ in questions)
    connection.executemany(statement, rows)


def update_holds(connection: sqlite3.Connection, questions: Iterable[Question], write: Write) -> None:
    holds = ((question.asker, question.expires, write.number, question.row, question.by) for question in questions)
    statement = "UPDATE questions SET asker = ?, expires = ?, write = ? WHERE position = ? AND person = ?"
    connection.executemany(statement, holds)


def delete_questions(connection: sqlite3.Connection, first_row: int) -> None:
    connection.execute("DELETE FROM questions WHERE position >= ?", (first_row,))


def read_questions(
    connection: sqlite3.Connection, after_write: int, recipes: Mapping[int, Recipe]
) -> Iterator[Question]:
    """The questions that were asked, or that changed hands, after a given write."""
    query = """SELECT position, id, number, source, probabilities, asker, expires, chance, purpose, person, step, recipe
        FROM questions WHERE write > ?"""
    for row, id, *middle, recipe in connection.execute(query, (after_write,)).fetchall():
        yield Question._make([row, codec.decode_id(id), *middle, recipes[recipe]])


def add_snapshot(connection: sqlite3.Connection, snapshot: Snapshot, recipe: int) -> None:
    row = snapshot.asked, snapshot.step, recipe, codec.encode_snapshot(snapshot)
    connection.execute("INSERT INTO snapshots VALUES (NULL, ?, ?, ?, ?)", row)


def read_snapshots(connection: sqlite3.Connection, after: int, recipes: Mapping[int, Recipe]) -> list[Snapshot]:
    stored = connection.execute(
        "SELECT data, step, recipe FROM snapshots WHERE snapshot > ? ORDER BY snapshot", (after,)
    )
    return [codec.decode_snapshot(data, step, recipes[recipe]) for data, step, recipe in stored]


def last_snapshot(connection: sqlite3.Connection, recipes: Mapping[int, Recipe]) -> SnapshotStamp | None:
    found = connection.execute("SELECT asked, step, recipe FROM snapshots ORDER BY snapshot DESC LIMIT 1").fetchone()
    if found is None:
        return None
    asked, step, recipe = found
    return SnapshotStamp(asked, step, recipes[recipe])


def _insert(connection: sqlite3.Connection, statement: str, value: Any) -> int:
    """Insert a row, and return its key."""
    key = connection.execute(statement, (value,)).lastrowid
    assert key is not None
    return key
