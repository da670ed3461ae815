"""Numba's cache of compiled functions, made to notice a damaged or outdated file and to compile again.

Numba unpickles its files unchecked, so a damaged one raises an error, or runs as machine code. It also looks only at
a function's own source file, though the functions and constants that it imports are compiled into it.
"""

from __future__ import annotations

import hashlib
import io
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class CheckedCache(FunctionCache):
    """The cache of one function, compiled with these options.

    Attributes:
        stamp: Changes with the function's file, the options, and the compiled functions and numbers that it imports.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        # The order of a set differs from one process to the next.
        settings = {name: sorted(value) if isinstance(value, set) else value for name, value in options.items()}
        sources = (self._impl.locator.get_source_stamp(), settings, _dependencies(function))
        self.stamp = hashlib.sha256(repr(sources).encode()).hexdigest()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, self.stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own first imports all that it needs for compiling. Loading needs only its runtime."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _CheckedFiles(IndexDataCacheFile):
    """An index and its data files. Each ends in a checksum, which pickle does not read, and without it is absent."""

    def save(self, key: Any, data: Any) -> None:
        try:
            super().save(key, (self._source_stamp, key, data))
        except OSError as error:
            _say_not_kept(error.strerror)

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None:
            return None
        stamp, saved_key, data = entry
        # A new index numbers the data files afresh, so after a kill it can point to one that holds other code.
        return data if (stamp, saved_key) == (self._source_stamp, key) else None

    def _load_index(self) -> dict[Any, str]:
        return super()._load_index() if _intact_contents(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        contents = _intact_contents(self._data_path(name))
        return _CodeUnpickler(io.BytesIO(contents)).load() if contents else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[io.BytesIO]:
        buffer = io.BytesIO()
        yield buffer
        contents = buffer.getvalue()
        with super()._open_for_write(filepath) as file:
            file.write(contents + hashlib.sha256(contents).digest())


class _CodeUnpickler(pickle.Unpickler):
    """Spares the import of each module of Numba's that the code was compiled from.

    Numba imports them for their global variables, which code that is compiled without Python objects never reads.
    """

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if (module, name) == ("numba.core.environment", "_rebuild_env"):
            return lambda _module, *others: found("builtins", *others)
        return found


def _intact_contents(path: str) -> bytes | None:
    try:
        stored = Path(path).read_bytes()
    except OSError:
        return None
    contents = stored[:-_CHECKSUM_BYTES]
    checksum = stored[-_CHECKSUM_BYTES:]
    return contents if hashlib.sha256(contents).digest() == checksum else None


def _dependencies(function: Callable[..., Any]) -> dict[str, Any]:
    """The numbers in the function's module, and the stamp of each compiled function that the module imports."""
    found: dict[str, Any] = {}
    for name, value in function.__globals__.items():
        if isinstance(value, Number):
            found[name] = value
        elif isinstance(value, Dispatcher) and value.py_func.__globals__ is not function.__globals__:
            callee_cache = value._cache  # type: ignore[attr-defined]
            found[name] = getattr(callee_cache, "stamp", None)  # It has none if its folder is not writable.
    return found


@cache  # Once for each reason, not for each function.
def _say_not_kept(reason: str) -> None:
    logging.getLogger("askless").warning(
        f"The compiled code could not be kept ({reason}), so the next run will compile it again. "
        "Set NUMBA_CACHE_DIR to a writable folder with free space."
    )
