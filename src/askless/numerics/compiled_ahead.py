"""Compiling our loops in the background, once for each installation, while the user answers the first questions.

A process does it, since a thread would hold Numba's lock and the GIL against those questions, and would end with a
short command. Nothing waits for it or depends on it: a loop that is not yet on disk is compiled where it is needed.
"""

from __future__ import annotations

import hashlib
import logging
import os
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

SWITCH = "ASKLESS_COMPILE_AHEAD"

_announced = threading.Event()


def compile_ahead(module: str) -> None:
    """Run a module that calls the loops, unless that has been done, or the variable `SWITCH` is 0."""
    if os.environ.get(SWITCH) == "0" or not _is_run_by_python():
        return
    try:
        _start(module)
    except FileExistsError:
        return
    except (OSError, RuntimeError) as error:  # The second is for a user without a home folder.
        logging.getLogger("askless").info(f"Numerical code cannot be compiled in the background: {error}")
        return
    _announce("Compiling numerical code for this machine in the background, once. It takes a few seconds.")


def announce_compiling() -> None:
    """Say once why the user waits, and where to look if the background process failed."""
    message = "Compiling numerical code for this machine, which takes a few seconds. It is kept for later runs."
    try:
        log = _log_path()
        has_failed = log.stat().st_size > 0
    except (OSError, RuntimeError):  # No process was started.
        has_failed = False
    _announce(f"{message} Doing so in the background went wrong: see {log}." if has_failed else message)


def _start(module: str) -> None:
    log = _log_path()
    log.parent.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {SWITCH: "0", "PYTHONPATH": os.pathsep.join(_import_folders())}
    if environment.get("NUMBA_CACHE_DIR"):
        environment["NUMBA_CACHE_DIR"] = str(log.parent)
    with log.open("xb") as errors:  # Of several processes that get here at once, only one can create it.
        # It shares no stream and no folder with the caller, so no pipe waits for it, and no folder is held open.
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-W", "ignore", "-m", module],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd=log.parent,
                env=environment,
                start_new_session=True,
            )
        except OSError:
            errors.close()
            log.unlink()  # So that a later run tries again.
            raise
    threading.Thread(target=process.wait, daemon=True).start()


def _import_folders() -> list[str]:
    """Ours, less the working folder: on PYTHONPATH, a `sitecustomize.py` in a user's data folder would be run."""
    folders = [Path(folder).absolute() for folder in sys.path]
    own = Path(__file__).absolute().parents[2]
    return [str(folder) for folder in folders if folder != Path.cwd() or folder == own]


def _log_path() -> Path:
    """The file of the process's errors. Its name changes when askless, Numba or Python is installed anew."""
    numba: Any = find_spec("numba")  # It is found, and not loaded.
    installed = [(file, Path(file).stat().st_mtime_ns) for file in (__file__, numba.origin)]
    digest = hashlib.sha256(repr((installed, sys.version)).encode()).hexdigest()
    folder = os.environ.get("NUMBA_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "askless"
    )
    return Path(folder, f"compiling-{digest[:16]}.log").absolute()


def _is_run_by_python() -> bool:
    """In a packaged application or a web server, `sys.executable` is that program, which must not be started again."""
    is_packaged = getattr(sys, "frozen", False)
    return not is_packaged and Path(sys.executable or "").name.lower().startswith("python")


def _announce(message: str) -> None:
    if not _announced.is_set():
        _announced.set()
        logging.getLogger("askless").warning(message)
