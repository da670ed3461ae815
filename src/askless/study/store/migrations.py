"""Bringing a study of an earlier format up to the present one.

A migration describes two formats that never change again. So it has its own SQL and keys, and uses no codec.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from askless.study.store.database import FORMAT


def stored_format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, verify: Callable[[sqlite3.Connection], None]) -> None:
    """Run every migration that is due in one transaction, which is committed only if `verify` can read the result."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # The format is read under the lock, because another process may just have done the work.
        for format in range(stored_format(connection), FORMAT):
            MIGRATIONS[format](connection)
            connection.execute(f"PRAGMA user_version = {format + 1}")
        verify(connection)


# In format 1 a class's number was its position, which becomes its id. -1 stood for a skip, and -2 for no answer.
# It did not say when a question or a snapshot was made, so they get step 1: any change since may have outdated them.
_TABLES_1_TO_2 = """
ALTER TABLE answers RENAME TO answers_1;
CREATE TABLE answers (
    answer INTEGER PRIMARY KEY, step INTEGER NOT NULL, position INTEGER NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, class INTEGER, source TEXT NOT NULL, person TEXT NOT NULL);
INSERT INTO answers
    SELECT answer, step, position, id,
        CASE WHEN action = 'undo' THEN 'undo' WHEN class = -1 THEN 'skip' ELSE 'label' END,
        CASE WHEN class >= 0 THEN class END, source, ''
    FROM answers_1 LEFT JOIN steps USING (step);
DROP TABLE answers_1;

ALTER TABLE questions RENAME TO questions_1;
CREATE TABLE questions (
    position INTEGER NOT NULL, person TEXT NOT NULL, id TEXT NOT NULL, number INTEGER NOT NULL, source TEXT NOT NULL,
    purpose TEXT NOT NULL, probabilities BLOB, chance REAL, step INTEGER NOT NULL, recipe INTEGER NOT NULL,
    asker TEXT NOT NULL, expires REAL, write INTEGER NOT NULL, PRIMARY KEY (position, person)) WITHOUT ROWID;
INSERT INTO questions
    SELECT position, '', id, number, source, 'teach', probabilities, NULL, 1, 1, asker, expires, 1 FROM questions_1;
DROP TABLE questions_1;
CREATE INDEX questions_by_write ON questions (write);

ALTER TABLE snapshots RENAME TO snapshots_1;
CREATE TABLE snapshots (
    snapshot INTEGER PRIMARY KEY, asked INTEGER NOT NULL, step INTEGER NOT NULL, recipe INTEGER NOT NULL,
    data BLOB NOT NULL);
INSERT INTO snapshots SELECT snapshot, asked, 1, 1, data FROM snapshots_1;
DROP TABLE snapshots_1;

ALTER TABLE audits ADD COLUMN recipe INTEGER;
UPDATE audits SET recipe = 1 WHERE plan IS NOT NULL;

CREATE TABLE hints (
    step INTEGER NOT NULL, source TEXT NOT NULL, position INTEGER NOT NULL, class INTEGER NOT NULL, confidence REAL,
    PRIMARY KEY (step, source, position)) WITHOUT ROWID;
CREATE TABLE recipes (recipe INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE writes (write INTEGER PRIMARY KEY, token INTEGER NOT NULL);
INSERT INTO writes VALUES (1, random())
"""
_MEMBERS_1 = ["relevance", "forest", "boosting", "clusters", "graph", "additive"]
_OWN_CLASSES_1 = {
    "custom:AutoClassifier": "auto",
    "custom:NeighborsClassifier": "neighbors",
    "custom:GaussianClassifier": "gaussian",
    "custom:KernelClassifier": "kernel",
    "custom:LogisticClassifier": "logistic",
    "custom:SingleFeatureClassifier": "single-feature",
    "custom:FeatureVoteClassifier": "vote",
}


def _from_1_to_2(connection: sqlite3.Connection) -> None:
    for statement in _TABLES_1_TO_2.split(";"):  # executescript would commit
        connection.execute(statement)

    for step, text in connection.execute("SELECT step, json FROM settings").fetchall():
        settings = json.loads(text)
        unchanged: dict[str, Any] = {"description": "", "former_names": [], "merged_into": None, "removed": False}
        settings["class_records"] = [{"name": name, **unchanged} for name in settings["classes"]]
        settings["goal"] = {"name": "lowest-cost", "parameters": {}}
        connection.execute("UPDATE settings SET json = ? WHERE step = ?", (json.dumps(settings), step))
        if step == 1:
            recipe = {role: _recipe_part_1(role, settings[role]) for role in ("model", "strategy", "encoder")}
            connection.execute("INSERT INTO recipes VALUES (1, ?)", (json.dumps(recipe),))

    for step, text in connection.execute("SELECT step, json FROM origins").fetchall():
        origin = json.loads(text) | {"names": _column_names_1(connection, step) if step > 1 else []}
        connection.execute("UPDATE origins SET json = ? WHERE step = ?", (json.dumps(origin), step))


def _recipe_part_1(role: str, name: str) -> dict[str, Any]:
    """Every built-in model was at version 1. Of the user's own objects only the type was kept."""
    built_in = []
    model = _OWN_CLASSES_1.get(name, name)
    if role == "model" and not model.startswith("custom:"):
        members = {"members": _MEMBERS_1} if model == "auto" else {}
        built_in.append({"model": model, "version": 1, **members})
    return {"name": name, "digest": None, "built_in": built_in}


def _column_names_1(connection: sqlite3.Connection, step: int) -> list[Any]:
    chunks = connection.execute("SELECT data FROM cells WHERE step = ? ORDER BY chunk", (step,))
    data = b"".join(chunk for (chunk,) in chunks)
    try:
        schema = pq.read_schema(pa.BufferReader(data))
    except (pa.ArrowException, OSError):
        # A Parquet pool has no cells here. Damaged cells are refused when they are read, and must not lock labels in.
        return []
    return json.loads(schema.metadata[b"askless"])["names"]


def _from_2_to_3(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE moves (step INTEGER PRIMARY KEY, recipe INTEGER NOT NULL, json TEXT NOT NULL)")
    connection.execute(
        "CREATE TABLE invitations (person TEXT PRIMARY KEY, digest TEXT, address TEXT NOT NULL, time TEXT NOT NULL)"
    )


# By the format that each starts from.
MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_1_to_2, 2: _from_2_to_3}
