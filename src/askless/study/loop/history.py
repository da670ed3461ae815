"""The labels, the notes and the history, as pandas objects by id. None of them needs the table."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.study.loop.lookup import id_index
from askless.study.state.state import State
from askless.study.store.records import Answer, Entry


class _Line(NamedTuple):
    entry: Entry
    answer: Answer
    action: str
    label: Hashable | None


def labels(state: State) -> pd.Series:
    codes = np.fromiter(state.labels.values(), np.intp, len(state.labels))
    ids = id_index(state, [state.standings[row].answer.id for row in state.labels])
    return pd.Series(state.settings.classes.labels(codes), ids, name="label")


def skipped(state: State) -> pd.Index:
    return id_index(state, [answer.id for answer in state.skipped()])


def notes(state: State) -> pd.Series:
    written = {id: text for id, text in state.notes.items() if text}
    return pd.Series(list(written.values()), id_index(state, written), name="note", dtype=object)


def history(state: State) -> pd.DataFrame:
    lines = list(_lines(state))
    columns = {
        "step": np.array([line.entry.step for line in lines], np.int64),
        "time": pd.to_datetime([line.entry.time for line in lines], utc=True, format="ISO8601"),
        "action": [line.action for line in lines],
        "label": pd.Series([line.label for line in lines], dtype=object),
        "source": [line.answer.source for line in lines],
        "asker": [line.entry.asker for line in lines],
        "note": [state.notes.get(line.answer.id, "") for line in lines],
    }
    return pd.DataFrame(columns).set_axis(id_index(state, [line.answer.id for line in lines]))


def _lines(state: State) -> Iterator[_Line]:
    """Each line has the class that its row got then, under the latest name of that class."""
    latest = state.settings.classes.records
    names: dict[int | None, Hashable] = {}
    for entry in state.entries:
        if entry.settings:
            classes = entry.settings.classes
            names = {id: latest[classes.successor(id)].name for id in range(len(classes.records))}
        for answer in state.relabelled.get(entry.step, ()):
            yield _Line(entry, answer, "undo" if entry.undoes else "merge", names[answer.class_id])
        for answer in entry.answers:
            yield _Line(entry, answer, answer.kind, names.get(answer.class_id))
