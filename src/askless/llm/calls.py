"""Several calls at a time, whose outcomes are each handed over as they arrive."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from contextlib import suppress
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

GRACE_SECONDS = 10  # How long the calls under way get once the run has to stop. A judgement, not tuned.


def call_each(
    call: Callable[[Item], Outcome],
    items: Iterable[Item],
    receive: Callable[[list[tuple[Item, Outcome]]], None],
    at_once: int,
    on_stop: Callable[[], None],
) -> None:
    """Run `call` on other threads, and `receive` on this one. An item is taken only when its call can begin.

    Outcomes that arrived meanwhile are received together, so that a slow `receive` does not limit the rate of calls.

    After an exception or Ctrl-C no call is begun. Those under way are paid for, so they are still received for a
    while, or until another Ctrl-C. An outcome whose `receive` was cut short is received again.
    """
    waiting = iter(items)
    running: dict[Future[Outcome], Item] = {}
    try:
        while True:
            for item in islice(waiting, at_once - len(running)):
                running[_begun(call, item)] = item
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            receive([(running[future], future.result()) for future in done])
            for future in done:
                del running[future]
    except BaseException:
        on_stop()
        with suppress(TimeoutError):
            for future in as_completed(running, GRACE_SECONDS):
                with suppress(Exception):  # The first exception is the one to report.
                    receive([(running[future], future.result())])
        raise


def _begun(call: Callable[[Item], Outcome], item: Item) -> Future[Outcome]:
    """On a daemon thread. An executor's threads would keep the program alive for as long as a server hangs."""
    future: Future[Outcome] = Future()

    def run() -> None:
        try:
            future.set_result(call(item))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
