"""Running one function over many blocks, here or on a Dask cluster."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import cycle
from typing import TYPE_CHECKING, Any, TypeVar

from askless.errors import AsklessError

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")
# Jobs handed out for each thread of the cluster: enough to keep it busy, while few results pile up. Set by hand.
_AHEAD = 3


def run_blocks(
    function: Callable[..., Result], items: Iterable[Any], *, shared: Sequence[Any] = (), client: Client | None = None
) -> Iterator[Result]:
    """Yield function(*shared, item) for each item, in order. With a client, `shared` goes to each worker once."""
    if client is None:
        yield from (function(*shared, item) for item in items)
        return
    from cloudpickle import dumps  # comes with Dask, and takes classes defined in a notebook too
    from distributed import KilledWorker

    # A task, unlike scattered data, is computed again if its worker dies. As bytes, Dask does not look inside it.
    job = client.submit(pickle.loads, dumps((function, *shared)), pure=False)
    threads = [worker for worker, count in client.nthreads().items() for _ in range(count)]
    turns = cycle(threads)
    running: deque[Future] = deque()
    try:
        for number, item in enumerate(items):
            # Dealt out in turn, blocks finish in about their order, so the caller can write while the workers go on.
            hints = {"priority": -number, "workers": next(turns, None), "allow_other_workers": bool(threads)}
            running.append(client.submit(_run, job, dumps(item), pure=False, **hints))
            if len(running) >= _AHEAD * max(len(threads), 1):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except (ImportError, KilledWorker, CancelledError) as error:
        raise AsklessError(
            f"The cluster could not do the work: {str(error).rstrip('.')}. "
            "Check that it is still running, and that each worker has this version of askless and enough memory."
        ) from error
    finally:
        client.cancel([*running, job])


def _run(job: tuple[Any, ...], item: bytes) -> Any:
    function, *shared = job
    return function(*shared, pickle.loads(item))
