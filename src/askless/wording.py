"""The wording that messages share."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def rounded(amount: float) -> str:
    """`0.0786`, `12.5`, `12,345`: three significant digits, and no exponent for a large amount."""
    return f"{amount:,.0f}" if abs(amount) >= 100 else f"{amount:.3g}"


def roughly(count: int) -> int:
    """A forecast, to two significant digits."""
    return int(float(f"{count:.2g}"))


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message: `'a', 'b' and 3 more`."""
    names = [repr(str(item)) for item in items]
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def some_numbers(numbers: Iterable[int], most: int = 8) -> str:
    """The first few numbers of lines or rows: `3, 7 and 12 more`."""
    return listing(numbers, most).replace("'", "")


def suggestion(wrong: object, known: Iterable[object]) -> str:
    """A sentence that offers the known name nearest to `wrong`, and lists the choices."""
    names = {str(name).casefold(): str(name) for name in known}
    nearest = get_close_matches(str(wrong).casefold(), names, n=1, cutoff=0)
    offer = f"The nearest is {names[nearest[0]]!r}. " if nearest else ""
    return f"{offer}The choices are {listing(names.values())}."


def quoted(*words: object) -> str:
    """A path, or the words of a command, as they must be typed in this system's shell."""
    texts = [str(word) for word in words]
    if os.name != "nt":
        return shlex.join(texts)
    # list2cmdline leaves < and > bare, and the shell would take them for redirections.
    return " ".join(f'"{text}"' if set(text) & set("<>&|^") else subprocess.list2cmdline([text]) for text in texts)


def install_command(extra: str) -> str:
    """The command that installs the packages of an extra, such as "text", for the interpreter that is running.

    It names the packages themselves, because `askless[text]` would fetch another project of that name from PyPI.
    """
    from importlib.metadata import requires  # slow to import, and needed only for a refusal

    packages = []
    for requirement in requires("askless") or []:
        package, _, marker = requirement.partition(";")
        if marker.replace('"', "'").strip() == f"extra == '{extra}'":
            packages.append(package.strip())
    if find_spec("pip") is None:  # An environment made by uv has no pip.
        return quoted("uv", "pip", "install", "--python", sys.executable, *packages)
    return quoted(sys.executable, "-m", "pip", "install", *packages)
