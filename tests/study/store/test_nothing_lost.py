"""Kills, rival writers and bad files, with real processes. Those are forked from one that has loaded askless."""

import contextlib
import shutil
import signal
import sqlite3
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import writers
from writers import BATCH, child, drain, label_of

from askless import AsklessError, Study
from askless.study.store import database

ROWS = 2000


@pytest.fixture
def path(tmp_path):
    table = writers.rows_from(0, ROWS).assign(risk=None)
    Study.create(tmp_path / "s.study", table, classes=["good", "bad"], label="risk", strategy="random").close()
    return tmp_path / "s.study"


@pytest.mark.parametrize("action", ["tell", "add"])
def test_a_hundred_kills_lose_no_label_and_leave_no_half_batch(path, action):
    rng, copy, torn = np.random.default_rng(0), path.with_name("killed.study"), 0
    first, journal = 0 if action == "tell" else ROWS, copy.with_name("killed.study-journal")
    for kill in range(100):
        journal.unlink(missing_ok=True)
        shutil.copy(path, copy)
        with child(writers.write_for_ever, copy, action) as (process, pipe):
            acknowledged = [pipe.recv()]
            if kill % 2:
                time.sleep(rng.uniform(0, 0.01))
            else:  # most of an add is checking, so half the kills wait until the file is being written
                while not journal.exists() and process.is_alive():
                    time.sleep(0)
                time.sleep(rng.uniform(0, 0.0005))
            process.kill()
            acknowledged += drain(pipe)
            process.join()
            assert process.exitcode == -signal.SIGKILL
        torn += journal.exists()
        with Study.open(copy) as study:
            labels = study.labels().to_dict()
            assert len(labels) in (BATCH * len(acknowledged), BATCH * (len(acknowledged) + 1))
            assert labels == {row: label_of(row) for row in range(first, first + len(labels))}
            assert len(study) == ROWS + len(labels) * (action == "add")
            assert study.rows([len(study) - 1])["x"].item() == pytest.approx(np.sin(len(study) - 1))
            study.tell({ROWS - 1: "bad"})
        with contextlib.closing(sqlite3.connect(copy)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert torn >= 5, "too few kills came in the middle of a write to show anything"


def test_a_kill_during_a_refit(tmp_path):
    path = tmp_path / "s.study"
    Study.create(path, writers.rows_from(0, 20)[["x"]], classes=["good", "bad"], model=writers.Dies()).close()
    with child(writers.die_in_a_refit, path) as (process, _):
        process.join()
    assert process.exitcode == -signal.SIGKILL
    with Study.open(path) as study:
        assert (study.labels().to_dict(), study.status().open) == ({0: "good", 1: "bad"}, 0)


def test_four_writers_at_once_get_different_rows_and_lose_nothing(tmp_path):
    path, table = tmp_path / "s.study", writers.rows_from(0, ROWS)[["x"]]
    Study.create(path, table, classes=["good", "bad"], strategy="random", model=writers.Guesses()).close()
    with contextlib.ExitStack() as stack:
        pipes = [stack.enter_context(child(writers.label_beside_others, path, name, 15))[1] for name in "abcd"]
        assert [pipe.recv() for pipe in pipes] == ["ready"] * 4
        for pipe in pipes:
            pipe.send("go")
        told = [pipe.recv() for pipe in pipes]
    with Study.open(path) as study:
        assert study.labels().to_dict() == told[0] | told[1] | told[2] | told[3]
        assert (len(study.labels()), len(study)) == (4 * 15 * 3, ROWS + 15 * BATCH)
        askers = study.history()["asker"]
        assert (askers != askers.shift()).sum() > 4


def test_a_full_disk_changes_nothing_and_the_study_goes_on(path):
    with child(writers.run_out_of_room, path) as (_, pipe):
        reports = dict(drain(pipe))
    assert list(reports) == ["tell", "add", "create"]
    for refusals in reports.values():
        assert len(refusals) >= 3
        assert all("has room" in message and unchanged for message, unchanged in refusals)
    with Study.open(path) as study:
        assert (len(study), len(study.labels())) == (ROWS + 3000, 4000)


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_can_be_read_and_refuses_the_rest(path, file_mode):
    with Study.open(path) as study:
        study.tell({0: "good", 1: "bad"})
    with tempfile.TemporaryDirectory() as folder:  # unlike pytest's own, this one is open to another user
        copy = Path(shutil.copy(path, folder))
        copy.chmod(file_mode)
        copy.parent.chmod(0o555)
        with child(writers.work_without_permission, copy) as (_, pipe):
            status, predict, *refusals = pipe.recv()
        assert (status, predict) == (None, None)
        assert all("writable" in message for message in refusals)
        assert (copy.read_bytes(), list(copy.parent.iterdir())) == (path.read_bytes(), [copy])


def refused(path, message):
    before = path.read_bytes()
    with pytest.raises(AsklessError, match=message):
        Study.open(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 10, 100, 4096, 20_000, -4096, -100, -1])
def test_a_truncated_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    refused(path, "is not an askless study" if 0 <= kept < 100 else "is damaged")


def test_other_files_are_refused(path, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE steps (step)")
    refused(tmp_path / "other.db", "is not an askless study")
    (tmp_path / "table.csv").write_text("a,b\n" * 100)
    refused(tmp_path / "table.csv", "is not an askless study")
    for missing in (tmp_path / "missing.study", tmp_path):
        with pytest.raises(AsklessError, match="There is no study"):
            Study.open(missing)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["other.db", "s.study", "table.csv"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "newer askless"),
        ("UPDATE settings SET json = '{'", "is damaged"),
        ("DELETE FROM settings", "is damaged"),
        ("DELETE FROM steps", "is damaged"),
        ("DROP TABLE answers", "is damaged"),
    ],
)
def test_a_newer_or_mangled_study_is_refused(path, statement, message):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)
    refused(path, message)


def test_labels_can_be_read_though_the_cells_are_damaged(path):
    with Study.open(path) as study:
        study.tell({0: "good", 1: "bad"})
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE cells SET data = substr(data, 100)")
    with Study.open(path) as study:
        assert study.labels().to_dict() == {0: "good", 1: "bad"}
        with pytest.raises(AsklessError, match="is damaged"):
            study.predict()


def test_a_locked_or_vanished_file_takes_no_label(path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with Study.open(path) as study, contextlib.closing(sqlite3.connect(path)) as other:
        other.executescript("BEGIN; SELECT * FROM steps")  # a reader, which lets a write begin but not commit
        with pytest.raises(AsklessError, match="locked"):
            study.tell({0: "good"})
        other.rollback()
        assert study.labels().empty
        study.tell({1: "bad"})
        path.unlink()
        with pytest.raises(AsklessError, match="moved"):
            study.tell({0: "good"})
    with pytest.raises(AsklessError, match="closed"):
        study.labels()
