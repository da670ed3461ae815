"""Set up a virtual environment from its lock file, then run something in it. Needs nothing but Python.

python scripts/dev.py demo          the whole job on a made-up table
python scripts/dev.py test          the tests; further arguments go to pytest
python scripts/dev.py test-torch    the tests that need PyTorch, in an environment of their own
python scripts/dev.py lint          ruff, mypy, and the direction of imports
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Environment(NamedTuple):
    """A virtual environment: its folder, its lock file, and the packages that the lock file leaves out."""

    folder: str
    lock: str
    packages: tuple[str, ...] = ()


LIGHT = Environment(".venv", "requirements.lock")
# PyTorch is pinned here, so that pip may take a build for the CPU. A lock file would list gigabytes of CUDA libraries.
WITH_TORCH = Environment(".venv-torch", "requirements-torch.lock", ("torch==2.13.0",))
TASKS = {
    "demo": (LIGHT, [["askless", "demo"]]),
    "test": (LIGHT, [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]]),
    "test-torch": (WITH_TORCH, [["pytest", "tests/torch"]]),
    "lint": (LIGHT, [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache"]]),
}


def set_up(environment: Environment) -> None:
    """Install the locked dependencies and askless itself, unless these very ones are installed."""
    files = (ROOT / environment.lock).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    wanted = files + " ".join(environment.packages).encode()
    installed = ROOT / environment.folder / "installed"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Installing askless and its dependencies into {environment.folder}", file=sys.stderr)
    venv.create(ROOT / environment.folder, with_pip=True, symlinks=os.name != "nt")
    requirements = [*environment.packages, "--requirement", environment.lock, "--editable", "."]
    run(environment, ["python", "-m", "pip", "install", "--quiet", *requirements])
    installed.write_bytes(wanted)


def run(environment: Environment, command: list[str]) -> None:
    programs = ROOT / environment.folder / ("Scripts" if os.name == "nt" else "bin")
    if status := subprocess.call([programs / command[0], *command[1:]], cwd=ROOT):
        sys.exit(status)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before pip can say so)
        sys.exit("askless needs Python 3.11 or later.")
    environment, commands = TASKS[sys.argv[1]]
    set_up(environment)
    for command in commands:
        run(environment, command + sys.argv[2:])
