"""The cache of compiled code, as real processes meet it."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from askless.numerics.compiled import compiled
@compiled
def scaled(number):
    return 2 * number
"""
CALLER = """
from askless.numerics.compiled import compiled
from callee import scaled
from constants import SHIFT
@compiled
def shifted(number):
    return scaled(number) + SHIFT
"""
RUN = """
import sys
from caller import shifted
print(*[shifted(eval(number)) for number in sys.argv[1:]], "compiled", sum(shifted.stats.cache_misses.values()))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE)
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "constants.py").write_text("SHIFT = 1")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(*numbers, before="", says=""):
        command = [sys.executable, "-B", "-c", before + RUN, *map(str, numbers)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert says in done.stderr if says else not done.stderr
        return done.stdout.strip()

    return run


def garbled(contents):
    """One bit is changed in the middle, where a data file still unpickles."""
    middle = len(contents) // 2
    return contents[:middle] + bytes([contents[middle] ^ 1]) + contents[middle + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"], ids=["index", "data"])
def test_an_emptied_truncated_or_garbled_file_is_compiled_again_and_kept(run, tmp_path, suffix):
    assert run(10) == "21 compiled 1"
    files = list(tmp_path.rglob(f"*.{suffix}"))
    assert len(files) == 2
    for damage in [lambda contents: b"", lambda contents: contents[: len(contents) // 2], garbled]:
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        assert run(10) == "21 compiled 1"
    assert run(10) == "21 compiled 0"


def test_a_change_to_an_imported_function_or_constant_reaches_its_caller(run, tmp_path):
    assert run(10) == "21 compiled 1"
    callee = tmp_path / "callee.py"
    callee.write_text(callee.read_text().replace("2 * number", "30 * number"))
    assert run(10) == "301 compiled 1"
    (tmp_path / "constants.py").write_text("SHIFT = 5")
    assert run(10) == "305 compiled 1"


def test_an_index_that_points_to_other_code_is_not_believed(run, tmp_path):
    assert run(10, 0.25) == "21 1.5 compiled 2"
    for_integers, for_floats = sorted(tmp_path.rglob("caller*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert run(0.25) == "1.5 compiled 1"


def test_code_that_cannot_be_written_still_runs(run):
    pytest.importorskip("resource")
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"
    assert run(10, before=no_room, says="could not be kept") == "21 compiled 1"


def test_a_users_own_generated_function_compiles_beside_ours():
    script = "import numba, askless.numerics.compiled; print(numba.njit(eval('lambda x: x + 1', {}))(1))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2\n", "")
