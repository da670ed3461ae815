"""The labels, the notes and the history, as pandas objects by id. None of them needs the table."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.study.loop.lookup import id_index
from askless.study.people import without_person
from askless.study.state.answers import Vote
from askless.study.state.state import State
from askless.study.store.records import Answer, Entry
from askless.tables import name_key


class _Line(NamedTuple):
    entry: Entry
    answer: Answer
    action: str
    label: Hashable | None


def labels(state: State, by: str | None) -> pd.Series:
    """The rows' labels, or those that one person gave."""
    found = state.labels if by is None else _own_labels(state, by)
    codes = np.fromiter(found.values(), np.intp, len(found))
    ids = id_index(state, [state.standings[row].answer.id for row in found])
    return pd.Series(state.settings.classes.labels(codes), ids, name="label")


def skipped(state: State, by: str | None) -> pd.Index:
    """The rows that have only skips, or those that one person has only skipped."""
    answers = state.skipped() if by is None else [vote.answer for vote in _own_votes(state, by)]
    return id_index(state, [answer.id for answer in answers if answer.kind == "skip"])


def notes(state: State, by: str) -> pd.Series:
    written = {id: text for id, text in state.notes.get(name_key(by), {}).items() if text}
    return pd.Series(list(written.values()), id_index(state, written), name="note", dtype=object)


def _own_votes(state: State, by: str) -> list[Vote]:
    own = state.answers.own_standings.get(state.answers.spelling(by), {})
    return sorted(own.values(), key=attrgetter("step"))


def _own_labels(state: State, by: str) -> dict[int, int]:
    return {vote.answer.row: state.answers.code(vote) for vote in _own_votes(state, by) if vote.answer.kind != "skip"}


def history(state: State, by: str | None) -> pd.DataFrame:
    name = by and state.answers.spelling(by)
    lines = [line for line in _lines(state) if name is None or line.answer.by == name]
    columns = {
        "step": np.array([line.entry.step for line in lines], np.int64),
        "time": pd.to_datetime([line.entry.time for line in lines], utc=True, format="ISO8601"),
        "action": [line.action for line in lines],
        "label": pd.Series([line.label for line in lines], dtype=object),
        "source": [line.answer.source for line in lines],
        "asker": [without_person(line.entry.asker) for line in lines],
        "note": [state.note(line.answer.id, line.answer.by) for line in lines],
    }
    if state.answers.people or by:
        columns["by"] = [line.answer.by for line in lines]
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
