"""Running one function over many blocks, here or on a Dask cluster."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")
_AHEAD = 3  # jobs handed out for each thread of the cluster: enough to keep it busy, while few results pile up


def run_blocks(
    function: Callable[..., Result], items: Iterable[Any], *, shared: Sequence[Any] = (), client: Client | None = None
) -> Iterator[Result]:
    """Yield function(*shared, item) for each item, in order. With a client, `shared` goes to each worker once."""
    if client is None:
        yield from (function(*shared, item) for item in items)
        return
    from cloudpickle import dumps  # comes with Dask, and takes classes defined in a notebook too

    # A task, unlike scattered data, is computed again if its worker dies. As bytes, Dask does not look inside it.
    job = client.submit(pickle.loads, dumps((function, *shared)), pure=False)
    ahead = _AHEAD * max(sum(client.nthreads().values()), 1)
    running: deque[Future] = deque()
    try:
        for item in items:
            running.append(client.submit(_run, job, dumps(item), pure=False))
            if len(running) >= ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        client.cancel([*running, job])


def _run(job: tuple[Any, ...], item: bytes) -> Any:
    function, *shared = job
    return function(*shared, pickle.loads(item))
