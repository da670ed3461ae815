"""What only a real process shows: its imports, its streams and its exit status."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ASKLESS = [sys.executable, "-m", "askless"]
REPORT_IMPORTS = """
import sys
from askless.cli import main
for line in sys.argv[1:]:
    main(line.split(), standalone_mode=False)
print(*{name.partition(".")[0] for name in sys.modules})
"""
ONE_KERNEL = """
from askless.numerics.compiled import compiled
__name__ = "askless.numerics.compiled"  # Only our own kernels are announced, and this one compiles at once.
@compiled
def twice(number):
    return 2 * number
twice(1), twice(1.5)
"""


def imported_by(*lines):
    done = subprocess.run([sys.executable, "-c", REPORT_IMPORTS, *lines], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_large_library():
    assert not imported_by("--help", "start --help") & {"numpy", "pandas", "pyarrow", "flask", "tqdm", "sqlite3"}


def test_commands_that_fit_nothing_load_no_model(askless, study, tell, truth):
    tell(dict(list(truth.items())[:20]))
    questions = askless.table("ask", study)
    questions.assign(label="good").to_csv("questions.csv", index=False)
    lines = [f"tell {study} questions.csv", f"status {study}", f"undo {study}", f"skip {study} 100", f"history {study}"]
    assert not imported_by(*lines) & {"sklearn", "scipy", "numba", "matplotlib", "distributed"}


@pytest.fixture
def default_study(askless, truth):
    """With the default model, and 40 labels."""
    table = askless.read("loans.csv")
    table.assign(risk=table["id"][:40].map(truth)).to_csv("loans.csv", index=False)
    askless("start", "loans.csv", "--id", "id", "--label", "risk")
    return "loans.study"


def test_asking_with_the_default_model_does_not_load_scikit_learn(default_study):
    imported = imported_by(f"ask {default_study}")
    assert "numba" in imported
    assert "sklearn" not in imported


def test_the_rehearsal_compiles_all_that_asking_and_deciding_need(default_study, tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    rehearsal = [sys.executable, "-m", "askless.study.rehearsal"]
    assert not subprocess.run(rehearsal, env=fresh, capture_output=True, check=True).stderr
    for name in ("ask", "predict"):
        done = subprocess.run([*ASKLESS, name, default_study], env=fresh, capture_output=True, check=True)
        assert b"Compiling" not in done.stderr


def test_a_first_run_says_why_it_waits(tmp_path):
    script = tmp_path / "kernel.py"
    script.write_text(ONE_KERNEL)
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = [subprocess.run([sys.executable, script], env=fresh, capture_output=True, check=True).stderr for _ in "12"]
    assert [message.count(b"Compiling") for message in said] == [1, 0]


def test_a_later_run_compiles_nothing(askless, default_study):
    askless("ask", default_study)
    done = subprocess.run([*ASKLESS, "ask", default_study, "-n", "20"], capture_output=True, text=True, check=True)
    assert len(done.stdout.splitlines()) == 21
    assert "Compiling" not in done.stderr


def test_a_closed_pipe_is_quiet(study):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*ASKLESS, "history", study], stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert done.stderr == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_message(study):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*ASKLESS, "history", study], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: No space left")
    assert done.stderr.count("\n") == 1


def test_a_table_is_utf8_whatever_the_locale(askless):
    Path("cities.csv").write_text("size,kind\n1,東京\n2,Łódź\n", encoding="utf-8")
    askless("start", "cities.csv", "--label", "kind")
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert "東京" in subprocess.check_output([*ASKLESS, "history", "cities.study"], env=latin).decode()
