"""Compiling in the background, as real processes meet it."""

import os
import subprocess
import sys
import time

import pytest
from filelock import FileLock

KERNEL = """
from askless.numerics.compiled import compiled
@compiled
def doubled(number):
    return 2 * number
"""
START = "from askless.numerics.compiled_ahead import compile_ahead; compile_ahead('ahead')"
USE = "from kernel import doubled; doubled.py_func.__module__ = 'askless.kernel'; print(doubled(1))"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "data").mkdir()
    folders = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"NUMBA_CACHE_DIR": "../cache", "ASKLESS_COMPILE_AHEAD": "1", "PYTHONPATH": folders}

    def run(code, **variables):
        command = [sys.executable, "-B", "-c", code]
        return subprocess.run(
            command, cwd=tmp_path / "data", env=environment | variables, capture_output=True, text=True
        )

    return run


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_is_announced_runs_once_holds_up_no_caller_and_leaves_the_code_on_disk(run, tmp_path):
    gate, done = tmp_path / "gate", tmp_path / "done"
    (tmp_path / "ahead.py").write_text(
        f"import filelock, kernel\nwith filelock.FileLock({str(gate)!r}): kernel.doubled(1)\nopen({str(done)!r}, 'x')"
    )
    with FileLock(gate):
        said = [run(START).stderr for _ in range(2)]
    assert ["in the background" in message for message in said] == [True, False]
    wait_until(done.exists)
    used = run(USE)
    assert (used.stdout, used.stderr) == ("2\n", "")


def test_a_failure_is_named_by_the_process_that_then_compiles(run, tmp_path):
    (tmp_path / "ahead.py").write_text("raise SystemExit('No room')")
    run(START)
    (log,) = (tmp_path / "cache").glob("*.log")
    wait_until(lambda: "No room" in log.read_text())
    used = run(USE)
    assert used.stdout == "2\n"
    assert "went wrong: see " in used.stderr
    assert log.name in used.stderr


def test_nothing_starts_when_it_is_switched_off_or_the_program_is_not_python(run, tmp_path):
    assert not run(START, ASKLESS_COMPILE_AHEAD="0").stderr
    assert not run(f"import sys; sys.executable = 'their-app'; {START}").stderr
    assert not run(f"import sys; sys.frozen = True; {START}").stderr
    assert not (tmp_path / "cache").exists()


def test_nothing_in_the_working_folder_is_run(run, tmp_path):
    ran, done = tmp_path / "ran", tmp_path / "done"
    (tmp_path / "data/sitecustomize.py").write_text(f"open({str(ran)!r}, 'x')")
    (tmp_path / "ahead.py").write_text(f"open({str(done)!r}, 'x')")
    run(START)
    wait_until(done.exists)
    assert not ran.exists()


def test_a_start_that_fails_is_tried_again(run, tmp_path):
    (tmp_path / "ahead.py").touch()
    assert not run(f"import sys; sys.executable = 'python-that-is-gone'; {START}").stderr
    assert "in the background" in run(START).stderr
