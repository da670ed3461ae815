"""Studies that the last release of format 1 wrote, against what that release said that they held."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import writers
from references.format_1 import contents
from sklearn.linear_model import LogisticRegression
from writers import child

from askless import AsklessError, Study
from askless.models.registry import MODELS
from askless.study.store.database import FORMAT

STUDIES = Path(__file__).with_name("formats") / "1"
# The query of that release's docs/format.md.
OLD_QUERY = """
    SELECT json_extract(id, '$'), json_extract(json, '$.classes[' || class || ']')
    FROM answers, (SELECT json FROM settings ORDER BY step DESC LIMIT 1)
    WHERE class >= 0 AND answer IN (SELECT max(answer) FROM answers GROUP BY position)
    ORDER BY position"""


def copy_of(name, folder):
    return Path(shutil.copy(STUDIES / f"{name}.study", folder))


def check_whole(found, name, model_changed=False):
    expected = json.loads((STUDIES / f"{name}.json").read_text())
    figure, old_figure = found.pop("figure"), expected.pop("figure")
    assert found == expected | {"stale": expected["stale"] or model_changed}
    # That release had another interval, which did not allow a second look.
    assert [figure["low"], figure["high"]] == pytest.approx([old_figure["low"], old_figure["high"]], abs=0.1)
    if not expected["audit"]["unanswered"]:  # Otherwise it gave the mean of the answered rows as the error.
        assert [figure["error"], figure["cost"]] == pytest.approx([old_figure["error"], old_figure["cost"]])


def query(path, text):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(text).fetchall()


@pytest.fixture(autouse=True)
def logistic_is_unchanged():
    assert MODELS["logistic"].version == 1, "audit_under_way is stale now: have these tests expect that"


@pytest.mark.parametrize("name", ["default_model", "audit_under_way", "eventful", "own_model"])
def test_it_opens_whole_and_stays_so(name, tmp_path):
    path = copy_of(name, tmp_path)
    old_labels = query(path, OLD_QUERY)
    for _ in range(2):
        with Study.open(path) as study:
            check_whole(contents(study), name, model_changed=name == "default_model")
    assert query(path, "PRAGMA user_version") == [(FORMAT,)]
    assert query(path, OLD_QUERY) == old_labels


def test_the_default_model_goes_on_with_its_open_questions_and_learns_from_its_stale_audit(tmp_path):
    with Study.open(copy_of("default_model", tmp_path)) as study:
        waiting = study.open_rows().tolist()
        assert study.ask(5).index[:3].tolist() == waiting
        study.tell(dict.fromkeys(waiting, "good"))
        assert (study.predict()["source"] == "told").sum() == 73
        assert len(study.audit(10)) == 10
        assert not study.audit_progress().stale


def test_an_audit_under_way_is_finished_and_rows_keep_their_numbers(tmp_path):
    with Study.open(copy_of("audit_under_way", tmp_path)) as study:
        assert study.ids.tolist() == list(range(1, 81))
        study.tell(dict.fromkeys(study.audit(100, draw=False).index, "good"))
        assert (study.quality().answered, study.quality().stale) == (18, False)


def test_old_steps_can_be_undone_and_old_classes_changed(tmp_path):
    path = copy_of("eventful", tmp_path)
    with Study.open(path) as study:
        before = study.labels()
        study.merge_class("unsure", 2.5)
        study.rename_class(10, "ten")
        assert study.labels().tolist() == [{10: "ten", "unsure": 2.5}.get(label, label) for label in before]
        assert {label for _, label in query(path, OLD_QUERY)} == {"ten", 2.5}
        assert len(query(path, OLD_QUERY)) == len(before)
        assert study.class_ids == {"ten": 0, 2.5: 1}
        steps = [study.undo() for _ in range(5)]
        assert (steps[-1].changes, len(study), study.own_name("source")) == (["10 rows added"], 40, "source")


def test_the_users_own_model_is_taken_to_be_the_first_one_passed(tmp_path):
    path = copy_of("own_model", tmp_path)
    with Study.open(path) as study:
        study.note(0, "without the model")
    with Study.open(path, model=LogisticRegression(C=3)) as study:
        study.note(0, "with it")
        assert not study.quality().stale
    with Study.open(path, model=LogisticRegression(C=0.01)) as study:
        assert study.quality().stale


def after_a_kill(path):
    """Check the study, and return the format that the kill left it in."""
    ((format,),) = query(path, "PRAGMA user_version")  # This rolls an unfinished write back.
    if format == 1:
        assert path.read_bytes() == (STUDIES / path.name).read_bytes()
    with Study.open(path) as study:
        check_whole(contents(study), "eventful")
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    return format


def test_a_kill_before_any_statement_leaves_the_old_study_or_the_new(tmp_path):
    formats, torn = [], 0
    for number in range(200):
        path = copy_of("eventful", tmp_path)
        with child(writers.die_at_statement, path, number) as (process, _):
            process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        torn += (
            path.with_name("eventful.study-journal").exists()
            and path.read_bytes() != (STUDIES / path.name).read_bytes()
        )
        formats.append(after_a_kill(path))
    assert process.exitcode == 0
    assert (formats == sorted(formats), set(formats)) == (True, {1, FORMAT})
    assert torn >= 20, "too few kills left a half-written file to show anything"


def test_a_kill_at_a_random_moment_does_too(tmp_path):
    rng, journal, formats = np.random.default_rng(0), tmp_path / "eventful.study-journal", []
    for _ in range(20):
        path = copy_of("eventful", tmp_path)
        with child(writers.die_at_statement, path, -1) as (process, _):
            while not journal.exists() and process.is_alive():
                time.sleep(0)
            time.sleep(rng.uniform(0, 0.02))
        formats.append(after_a_kill(path))
    assert 1 in formats


def test_several_processes_open_it_at_once(tmp_path):
    path = copy_of("audit_under_way", tmp_path)
    with contextlib.ExitStack() as stack:
        pipes = [stack.enter_context(child(writers.open_and_note, path, id))[1] for id in (1, 2, 3)]
        assert [pipe.recv() for pipe in pipes] == ["ready"] * 3
        with contextlib.closing(sqlite3.connect(path)) as gate:
            gate.execute("BEGIN IMMEDIATE")  # All of them see format 1, and then wait for their turn to change it.
            for pipe in pipes:
                pipe.send("go")
            time.sleep(0.5)
        assert [pipe.recv() for pipe in pipes] == ["done"] * 3
    with Study.open(path) as study:
        assert study.notes().to_dict() == dict.fromkeys([1, 2, 3], "opened")
        assert (
            repr(list(study.labels().items())) == json.loads((STUDIES / "audit_under_way.json").read_text())["labels"]
        )


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_study_is_read_and_left_as_it_is(file_mode):
    with tempfile.TemporaryDirectory() as folder:  # unlike pytest's own, this one is open to another user
        path = copy_of("audit_under_way", folder)
        path.chmod(file_mode)
        path.parent.chmod(0o555)
        with child(writers.read_without_permission, path, contents) as (_, pipe):
            writable, found, decided = pipe.recv()
            assert (writable, decided) == (False, 80)
            check_whole(found, "audit_under_way")
            assert all("writable" in message for message in pipe.recv())
            assert (path.read_bytes(), os.listdir(folder)) == ((STUDIES / path.name).read_bytes(), [path.name])  # noqa: PTH208
            path.parent.chmod(0o755)
            path.chmod(0o644)
            with Study.open(path) as study:
                study.note(1, "by its owner")
            pipe.send("look again")
            assert pipe.recv() == {1: "by its owner"}


@pytest.mark.parametrize(
    "statement", ["UPDATE settings SET json = '{'", "DELETE FROM steps", "UPDATE audits SET plan = x'00'"]
)
def test_a_damaged_study_is_refused_and_left_as_it_is(statement, tmp_path):
    path = copy_of("eventful", tmp_path)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)
    before = path.read_bytes()
    with pytest.raises(AsklessError, match="is damaged"):
        Study.open(path)
    assert path.read_bytes() == before


def test_damaged_cells_do_not_lock_the_labels_in(tmp_path):
    path = copy_of("eventful", tmp_path)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE cells SET data = substr(data, 1, 100)")
    with Study.open(path) as study:
        assert len(study.labels()) > 10
