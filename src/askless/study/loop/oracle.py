"""Putting questions to a function, and making sense of what it returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.study.pool.intake import as_list
from askless.study.store.classes import Classes
from askless.study.store.records import SKIPPED
from askless.tables.cells import cell_text, is_gap
from askless.wording import counted

Oracle = Callable[[pd.DataFrame], Any]


def consult(oracle: Oracle, rows: pd.DataFrame, classes: Classes) -> tuple[list[int | None], str | None]:
    """Each row's class code or SKIPPED. A row with no usable answer has None, and the first such fault is named.

    A fault is not raised, because the batch's other labels have been paid for.
    """
    ids = rows.index.tolist()
    reply, order = oracle(rows), rows.index.tolist()
    labels = _by_id(order if set(order) == set(ids) else ids, reply)  # The oracle may have sorted the rows in place.
    codes = [None if id not in labels else SKIPPED if is_gap(labels[id]) else classes.get(labels[id]) for id in ids]
    if None not in codes:
        return codes, None
    if (id := ids[codes.index(None)]) in labels:
        return codes, str(classes.unknown(labels[id], f", from the oracle for the row {id!r},"))
    return codes, f"The oracle gave no label for the row {id!r}. Return one, or None to skip it."


def _by_id(ids: list[Any], reply: Any) -> dict[Any, Any]:
    """A mapping or a Series goes by id. A sequence, or a Series that was given no index, is in the rows' order."""
    if isinstance(reply, pd.DataFrame) and reply.shape[1] == 1:
        reply = reply.iloc[:, 0]
    if isinstance(reply, Mapping | pd.Series):
        labels = dict(reply.items())
        if isinstance(reply, Mapping) or set(ids) <= labels.keys() or list(labels) != list(range(len(ids))):
            as_text = {id: labels[text] for id in ids if (text := cell_text(id)) in labels and text not in ids}
            return as_text | labels
    ordered = reply.ravel().tolist() if isinstance(reply, np.ndarray) else as_list(reply)
    if len(ordered) != len(ids) or isinstance(reply, pd.DataFrame):
        gave = "a frame" if isinstance(reply, pd.DataFrame) else counted(len(ordered), "label")
        raise AsklessError(f"The oracle gave {gave} for {len(ids):,} rows. Return one label for each row.")
    return dict(zip(ids, ordered, strict=True))
