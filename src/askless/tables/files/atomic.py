"""Writing a file so that it appears whole or not at all, and never in place of one that matters."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from askless.errors import AsklessError

AnyPath = str | os.PathLike[str]


def check_destination(path: AnyPath, protect: Iterable[AnyPath | None] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the protected files under any name."""
    path = Path(path)
    try:
        if not path.parent.is_dir():
            raise AsklessError(f"Cannot write {path}: there is no folder {path.parent}. Make it, or choose another.")
        if path.exists() and not path.is_file():
            raise AsklessError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
        for kept in (Path(other) for other in protect if other is not None):
            if kept.resolve() in path.resolve().parents:
                raise AsklessError(f"Writing {path} would change the folder {kept}, which is in use. Choose another.")
            if path.exists() and kept.exists() and path.samefile(kept):
                raise AsklessError(f"Writing {path} would overwrite {kept}, which is in use. Choose another name.")
        if path.exists():
            path.open("r+b").close()  # fails now if the file is read-only, or locked by a spreadsheet
            if is_database(path):
                raise AsklessError(f"Writing {path} would overwrite a study or database. Choose another name.")
    except OSError as error:
        raise _unwritable(path, error) from None


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


@contextmanager
def replacing(path: AnyPath, protect: Iterable[AnyPath | None] = ()) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which takes its place if the block ends well."""
    check_destination(path, protect)
    target = Path(path).resolve()
    temporary = target.with_name(f".askless-{secrets.token_hex(6)}{target.suffix}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _unwritable(path: AnyPath, error: OSError) -> AsklessError:
    return AsklessError(
        f"Cannot write {path}: {error.strerror or error}. Check that the folder is writable and has room, "
        "and that no other program has the file open."
    )
