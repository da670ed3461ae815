"""Set up `.venv` from the lock file, then run something in it. Needs nothing but Python.

python scripts/dev.py demo      the whole job on a bundled table
python scripts/dev.py test      the tests; further arguments go to pytest
python scripts/dev.py lint      ruff, mypy, and the direction of imports
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "demo": [["askless", "demo"]],
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache"]],
}


def set_up() -> None:
    """Install the locked dependencies and askless itself, unless these very ones are installed."""
    wanted = (ROOT / "requirements.lock").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    installed = VENV / "installed"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print("Installing askless and its dependencies into .venv", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run(["python", "-m", "pip", "install", "--quiet", "--requirement", "requirements.lock", "--editable", "."])
    installed.write_bytes(wanted)


def run(command: list[str]) -> None:
    if status := subprocess.call([PROGRAMS / command[0], *command[1:]], cwd=ROOT):
        sys.exit(status)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before pip can say so)
        sys.exit("askless needs Python 3.11 or later.")
    set_up()
    for command in TASKS[sys.argv[1]]:
        run(command + sys.argv[2:])
