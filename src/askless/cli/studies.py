"""Opening a study for a command, here or with a Dask cluster to do its work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askless.cli.output import progress_bars
from askless.errors import AsklessError
from askless.wording import install_command, quoted

if TYPE_CHECKING:
    from askless.study import Study

_CONNECT_SECONDS = 10  # Dask's own 30 would make a mistyped address look like a hang


@contextmanager
def opened(path: Path, client: Any = None) -> Iterator[Study]:
    """The study, which draws a progress bar for any long task."""
    from askless.study import Study

    with progress_bars() as progress:
        try:
            study = Study.open(path, client=client, progress=progress)
        except AsklessError as error:
            meant = path.parent / f"{path.stem}.study"
            if meant != path and meant.is_file():
                raise AsklessError(f"{error} Did you mean {quoted(meant)}?") from None
            raise
        with study:
            yield study


@contextmanager
def dask_client(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at the address, or None if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise AsklessError(f"--scheduler needs Dask. Install it with:\n  {install_command('dask')}") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AsklessError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that `dask scheduler` prints."
        ) from None
    with client:
        yield client
