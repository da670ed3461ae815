"""What the state holds, as the user sees it. None of this needs the table or a model."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from askless.quality.stopping import Advice, advise
from askless.study.auditing import audit_progress, quality
from askless.study.learning.learner import Learner
from askless.study.results import Status
from askless.study.store.records import SKIPPED
from askless.study.store.settings import CUSTOM
from askless.study.store.state import State


def id_index(state: State, ids: Iterable[Hashable]) -> pd.Index:
    return pd.Index(list(ids), name=state.settings.id_name, tupleize_cols=False)


def labels(state: State) -> pd.Series:
    codes = np.fromiter(state.labels.values(), np.intp, len(state.labels))
    index = id_index(state, [state.standings[row].answer.id for row in state.labels])
    return pd.Series(state.settings.classes.labels(codes), index, name="label")


def notes(state: State) -> pd.Series:
    written = {id: text for id, text in state.notes.items() if text}
    return pd.Series(list(written.values()), id_index(state, written), name="note", dtype=object)


def history(state: State) -> pd.DataFrame:
    """An undo has the label that its row went back to, if there is one."""
    names = state.settings.classes.names
    lines = [(entry, answer) for entry in state.entries for answer in entry.answers]
    actions = ["undo" if entry.undoes else "skip" if answer.code == SKIPPED else "label" for entry, answer in lines]
    columns = {
        "step": np.array([entry.step for entry, _ in lines], np.int64),
        "time": pd.to_datetime([entry.time for entry, _ in lines], utc=True, format="ISO8601"),
        "action": actions,
        "label": pd.Series([names[answer.code] if answer.code >= 0 else None for _, answer in lines], dtype=object),
        "source": [answer.source for _, answer in lines],
        "asker": [entry.asker for entry, _ in lines],
    }
    return pd.DataFrame(columns).set_axis(id_index(state, [answer.id for _, answer in lines]))


def open_rows(state: State) -> list[int]:
    return [*(question.row for question in state.held_questions(time.time())), *state.open_audit_rows()]


def advice(learner: Learner, state: State, price: float | None) -> Advice:
    lesson = learner.lesson(state)
    return advise(
        learner.store.snapshots(),
        *lesson.record(),
        state.settings.matrix,
        labels=len(lesson.rows),
        asked=lesson.asked,
        remaining=state.rows - len(state.standings),
        price=state.settings.price if price is None else price,
    )


def status(learner: Learner, state: State) -> Status:
    settings, counts = state.settings, Counter(state.labels.values())
    return Status(
        rows=state.rows,
        labelled=len(state.labels),
        skipped=len(state.standings) - len(state.labels),
        open=len(open_rows(state)),
        counts={name: counts[code] for code, name in enumerate(settings.classes.names)},
        classes=list(settings.classes.names),
        model=settings.model.removeprefix(CUSTOM),
        strategy=settings.strategy.removeprefix(CUSTOM),
        price=settings.price,
        revision=state.revision,
        audit=audit_progress(state),
        quality=quality(state),
        advice=advice(learner, state, None),
    )
