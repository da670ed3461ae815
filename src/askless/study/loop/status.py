"""How a study is going. None of this needs the table or a model."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from askless.quality.stopping import Advice, advise
from askless.study.loop.audit import audit_progress, quality
from askless.study.results import Status
from askless.study.state.state import State
from askless.study.store.settings import CUSTOM
from askless.study.workspace import Workspace


def advice(workspace: Workspace, state: State, price: float | None) -> Advice:
    training = workspace.fits.training_set(state)
    settings = state.settings if price is None else replace(state.settings, price=price)
    return advise(
        workspace.store.snapshots(),
        *training.record(),
        settings.matrix,
        labels=len(training.rows),
        asked=training.asked,
        remaining=state.rows - len(state.standings),
        price=settings.price,
    )


def status(workspace: Workspace, state: State) -> Status:
    settings, counts = state.settings, Counter(state.labels.values())
    return Status(
        rows=state.rows,
        labelled=len(state.labels),
        skipped=len(state.standings) - len(state.labels),
        open=len(state.open_rows()),
        counts={name: counts[code] for code, name in enumerate(settings.classes.names)},
        classes=list(settings.classes.names),
        model=settings.model.removeprefix(CUSTOM),
        strategy=settings.strategy.removeprefix(CUSTOM),
        price=settings.price,
        revision=state.revision,
        audit=audit_progress(state),
        quality=quality(state),
        advice=advice(workspace, state, None),
    )
