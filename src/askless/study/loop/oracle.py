"""Putting questions to a function, and keeping every answer that it gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.study.arguments import as_list, check_count
from askless.study.loop.ask import ask
from askless.study.loop.claims import Hold
from askless.study.loop.status import is_reached
from askless.study.loop.tell import Telling, tell
from askless.study.store.classes import Classes
from askless.study.workspace import Workspace
from askless.tables.cells import cell_text, is_gap
from askless.wording import counted, listing

Oracle = Callable[[pd.DataFrame], Any]


def run(workspace: Workspace, oracle: Oracle, budget: int, batch: int, telling: Telling) -> int:
    """Put up to `budget` questions to the oracle, or until a stated goal is reached, and count its labels."""
    check_count(budget, "questions", least=0)
    check_count(batch, "rows in a batch")
    asked = 0
    told = 0
    while asked < budget and not is_reached(workspace):
        rows = ask(workspace, min(batch, budget - asked), Hold(telling.asker)).rows
        if not rows:
            break
        cells = workspace.without_hints(workspace.current_pool().typed(np.array(rows)))
        told += _consult(workspace, oracle, cells, telling)
        asked += len(rows)
        workspace.progress("Asking the oracle", asked, budget)
    return told


def _consult(workspace: Workspace, oracle: Oracle, rows: pd.DataFrame, telling: Telling) -> int:
    """Record the oracle's answers to one batch. They have been paid for, so they are kept whatever goes wrong."""
    ids = rows.index.tolist()
    answers: dict[Any, Any] = {}
    try:
        _collect(oracle(rows), rows, ids, answers, workspace.current_settings().classes)
        _record(workspace, ids, answers, telling)
    except BaseException:  # Ctrl-C too, which may also have cut the recording short
        with suppress(_Unusable):
            _record(workspace, ids, answers, telling)
        raise
    return sum(not is_gap(answers[id]) for id in ids)


class _Unusable(AsklessError):
    """The oracle's answer for a row is missing, or is no class."""


def _record(workspace: Workspace, ids: list[Any], answers: dict[Any, Any], telling: Telling) -> None:
    """Tell the usable answers, and then refuse the first of the others."""
    classes = workspace.current_settings().classes
    labels, skipped, faults = {}, [], []
    for id in ids:
        if id not in answers:
            faults.append(f"The oracle gave no label for the row {id!r}. Return one, or None to skip it.")
        elif is_gap(answers[id]):
            skipped.append(id)
        elif classes.get(answers[id]) is None:
            faults.append(str(classes.unknown(answers[id], f", from the oracle for the row {id!r},")))
        else:
            labels[id] = answers[id]
    tell(workspace, labels, skipped, telling)
    if faults:
        raise _Unusable(f"{faults[0]} The other labels of the batch are kept.")


def _collect(reply: Any, rows: pd.DataFrame, ids: list[Any], answers: dict[Any, Any], classes: Classes) -> None:
    """Put a reply into `answers` by id. Of a generator that fails, what it had yielded is put there too."""
    if isinstance(reply, Iterator):
        yielded = []
        try:
            for label in reply:
                yielded.append(label)  # list() would drop them all on an exception
        except BaseException:
            answers.update(yielded_by_id(yielded, rows, ids, classes))
            raise
        reply = yielded
    answers.update(reply_by_id(reply, rows, ids, classes))


def yielded_by_id(yielded: list[Any], rows: pd.DataFrame, ids: list[Any], classes: Classes) -> dict[Any, Any]:
    """What a generator has yielded so far. `ids` are those of `rows` as they were handed out."""
    in_order = zip(_order(rows, ids), yielded, strict=False)
    return dict(yielded if _are_pairs(yielded, ids, classes) else in_order)


def reply_by_id(reply: Any, rows: pd.DataFrame, ids: list[Any], classes: Classes) -> dict[Any, Any]:
    """A whole reply that is no generator."""
    if isinstance(reply, list) and _are_pairs(reply, ids, classes):
        reply = dict(reply)
    return _by_id(_order(rows, ids), reply)


def _are_pairs(items: list[Any], ids: list[Any], classes: Classes) -> bool:
    """Whether each item is (id, label). A class can be a tuple too, and is then taken as a label."""
    return bool(items) and all(
        isinstance(item, tuple) and len(item) == 2 and item[0] in ids and classes.get(item) is None for item in items
    )


def _order(rows: pd.DataFrame, ids: list[Any]) -> list[Any]:
    """The ids in the order that the oracle left the rows in, since it may have sorted them in place."""
    order = rows.index.tolist()
    return order if set(order) == set(ids) else ids


def _by_id(ids: list[Any], reply: Any) -> dict[Any, Any]:
    """A mapping or a Series goes by id. A sequence, or a Series that was given no index, is in the rows' order."""
    if isinstance(reply, pd.DataFrame):
        if reply.shape[1] != 1:
            raise AsklessError(f"The oracle gave a frame for {len(ids):,} rows. Return one label for each row.")
        reply = reply.iloc[:, 0]
    if isinstance(reply, Mapping) or (isinstance(reply, pd.Series) and not _is_in_order(reply, ids)):
        labels = dict(reply.items())
        texts = {id: cell_text(id) for id in ids}
        return {id: labels[text] for id, text in texts.items() if text in labels and text not in ids} | labels
    ordered = reply.ravel().tolist() if isinstance(reply, np.ndarray) else as_list(reply)
    if len(ordered) != len(ids):
        raise AsklessError(
            f"The oracle gave {counted(len(ordered), 'label')} for {len(ids):,} rows, so it is unclear which row "
            f"each is for: {listing(ordered, len(ids))}. Return one label for each row."
        )
    return dict(zip(ids, ordered, strict=True))


def _is_in_order(reply: pd.Series, ids: list[Any]) -> bool:
    index = reply.index.tolist()
    return index == list(range(len(ids))) and not set(ids) <= set(index)
