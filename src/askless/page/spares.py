"""Spare rows, which a tab shows when its questions run out before the model has chosen more.

They need no model and no features. They are not stored as questions either: a goal counts an open question as the
worst case, and most spares are never shown. So an answer to one is like any label that was not asked for.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from flask import Blueprint

from askless.page.messages import Reply, given_asker
from askless.page.questions import LEASE
from askless.page.rows import Rows
from askless.page.visitors import for_labellers, visitor
from askless.study.people import asker_for
from askless.study.pool.features import SAMPLE_ROWS

if TYPE_CHECKING:
    from askless.study import Study

SPARES = 24  # A tab fetches more when half are gone, which leaves the server three seconds at four answers a second.


class Reserve(NamedTuple):
    ids: list[Hashable]
    expires: float


def spare_routes(study: Study, rows: Rows) -> Blueprint:
    routes = Blueprint("spares", __name__)
    reserves: dict[str, Reserve] = {}  # by asker, so that two tabs get different rows
    lock = threading.Lock()

    @routes.post("/spares")
    @for_labellers
    def spares() -> Reply:
        """The first free rows of the study's fixed sample.

        Its order is random. Its first rows are also the first to be embedded or read from a Parquet pool, and `Route`
        does not hold them out.
        """
        asker = asker_for(given_asker(), visitor().name)
        sample = study.sample(SAMPLE_ROWS)
        free = sample[~sample.isin([*study.labels().index, *study.skipped(), *study.open_rows()])]
        with lock:
            now = time.monotonic()
            for holder in [holder for holder, reserve in reserves.items() if holder == asker or reserve.expires < now]:
                del reserves[holder]
            reserved = [row_id for reserve in reserves.values() for row_id in reserve.ids]
            ids = list(free[~free.isin(reserved)][:SPARES])
            reserves[asker] = Reserve(ids, now + LEASE)
        return rows.describe(ids, audit=False)

    return routes
