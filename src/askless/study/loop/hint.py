"""Recording the hints of a source, and dropping a source. Each call is one transaction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.hints import NO_HINT, find_sorted
from askless.study.loop.lookup import Located
from askless.study.loop.tell import on_rows
from askless.study.pool.confidences import WrittenConfidences, are_in_percent
from askless.study.results import Step
from askless.study.state.state import State
from askless.study.store.classes import Classes, is_blank, may_be_blank
from askless.study.store.records import Entry, GivenHints
from askless.study.store.store import Store
from askless.study.workspace import Workspace
from askless.wording import counted, suggestion

ById: TypeAlias = Mapping[Any, Any] | pd.Series


def hint(workspace: Workspace, hints: ById, source: str, confidences: ById | float | None) -> Step:
    if not isinstance(hints, Mapping | pd.Series):
        raise AsklessError(f"The hints cannot be a {type(hints).__name__}. Give a dict or a Series by row id.")
    ids = list(hints.keys())
    labels = [label for _, label in hints.items()]
    shares = _shares(confidences, ids)

    def record(state: State, located: list[Located]) -> Step:
        rows = np.array([row for row, _ in located], np.intp)
        class_ids = _class_ids(state.settings.classes, labels, ids)
        given = GivenHints(source, rows, class_ids, shares)
        _check_no_row_differs(given, ids)
        news = append_hints(workspace.store, state, given)
        hinted = counted(int(np.sum(news.class_ids != NO_HINT)), "hint")
        changes = [f"{hinted} from {source!r}"]
        if unhinted := int(np.sum(news.class_ids == NO_HINT)):
            changes.append(f"{counted(unhinted, 'row')} without a hint")
        if repeated := len(np.unique(rows)) - len(news.rows):
            changes.append(f"{counted(repeated, 'row')} left unchanged")
        return Step(changes=changes, number=state.revision if len(news.rows) else None)

    return on_rows(workspace, ids, record)


def append_hints(store: Store, state: State, given: GivenHints) -> GivenHints:
    """Store as one step what a source says that it has not said before, and return that. Call it while writing.

    A class id of NO_HINT records that the source was asked about a row, and gave no usable class.
    """
    check_source(state, given.source)
    given = given.subset(np.unique(given.rows, return_index=True)[1])
    before = state.hints.of(given.source)
    found, places = find_sorted(before.rows, given.rows)
    is_repeated = np.zeros(len(given.rows), bool)
    is_repeated[found] = _are_alike(given.subset(found), before.subset(places))
    news = given.subset(~is_repeated)
    if len(news.rows):
        store.append(Entry("hint", hints=news))
    return news


def check_source(state: State, source: Any) -> None:
    """Refuse a name under which hints cannot be stored."""
    if not isinstance(source, str) or not source.strip() or not source.isprintable():
        raise AsklessError(f"The source of the hints cannot be {source!r}. Give it a name, such as 'old model'.")
    if source in (column.source for column in state.settings.hint_columns):
        raise AsklessError(f"The hints of {source!r} are a column of the table. Give these ones another source.")


def drop_stored(store: Store, source: str, asker: str) -> Step:
    """The hints stay in the file, so that `undo` can bring them back."""
    with store.writing() as state:
        stored = [given.source for given in state.hints.sources()]
        if source not in stored:
            known = [*(column.source for column in state.settings.hint_columns), *stored]
            remedy = suggestion(source, known) if known else "The study has none."
            raise AsklessError(f"No hints are from {source!r}. {remedy}")
        store.append(Entry("drop", asker, hints=GivenHints.none(source)))
        return Step(changes=[describe_drop(source)], number=state.revision)


def describe_drop(source: str) -> str:
    return f"the hints of {source!r} dropped"


def _class_ids(classes: Classes, labels: Sequence[Any], ids: Sequence[Any]) -> np.ndarray:
    class_ids = np.full(len(labels), NO_HINT, np.intp)
    for place, label in enumerate(labels):
        code = classes.get(label)
        if code is not None:
            class_ids[place] = classes.ids[code]
        elif not is_blank(label) and not may_be_blank(label):
            raise classes.unknown(label, f", the hint for the row {ids[place]!r},")
    return class_ids


def _shares(confidences: ById | float | None, ids: list[Any]) -> np.ndarray:
    """The confidence for each id, from 0 to 1, or NaN."""
    if confidences is None:
        return np.full(len(ids), np.nan)
    if isinstance(confidences, Real | str):
        confidences = dict.fromkeys(ids, confidences)
    if not isinstance(confidences, Mapping | pd.Series):
        raise AsklessError(
            f"The confidences cannot be a {type(confidences).__name__}. Give one number, or a dict or a Series by id."
        )
    by_id = dict(confidences.items())
    if by_id and by_id.keys().isdisjoint(ids) and ids:
        raise AsklessError("None of the confidences is for a row that is given a hint. Give both by the same ids.")
    cells = pd.Series([by_id.get(id) for id in ids], dtype=object).infer_objects()
    written = WrittenConfidences.read(cells, lambda place: f"for the row {ids[place]!r}")
    return written.shares(are_in_percent(written.highest_bare, "the confidences"))


def _are_alike(first: GivenHints, second: GivenHints) -> np.ndarray:
    same_confidence = np.isclose(first.confidences, second.confidences, rtol=0, atol=0, equal_nan=True)
    return (first.class_ids == second.class_ids) & same_confidence


def _check_no_row_differs(given: GivenHints, ids: list[Any]) -> None:
    _, firsts, numbers = np.unique(given.rows, return_index=True, return_inverse=True)
    differs = given.class_ids != given.class_ids[firsts[numbers]]
    if differs.any():
        raise AsklessError(f"The row {ids[int(differs.argmax())]!r} is given two different hints. Keep one of them.")
