"""How a study is going. None of this needs a model."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from askless.goals import Advice, Outcome, StatedGoal
from askless.quality.audit import Quality
from askless.quality.history import History
from askless.study.learning.fitted import known_classes
from askless.study.loop.agreement import truth
from askless.study.loop.audit import audit_progress, quality
from askless.study.loop.grounds import hints_in_reach, rests_on
from askless.study.results import Status
from askless.study.state.state import State
from askless.study.store.settings import CUSTOM
from askless.study.workspace import Workspace


def advice(workspace: Workspace, state: State, price: float | None) -> Advice:
    settings = state.settings if price is None else replace(state.settings, price=price)  # refuses a wrong price
    return settings.goal.advise(_history(workspace, state, _live_quality(state)), settings.price)


def outcome(workspace: Workspace, state: State) -> Outcome:
    return _with_truth(state, state.settings.goal.assess(_history(workspace, state, _live_quality(state)))[1])


def is_reached(workspace: Workspace) -> bool:
    """Whether the study has a stated goal, and its claim holds."""
    with workspace.store.reading() as state:
        goal = state.settings.goal
        return isinstance(goal, StatedGoal) and goal.judge(state.ledger()).reached


def _with_truth(state: State, outcome: Outcome) -> Outcome:
    said = truth(state)
    if not said or not outcome.is_stated:
        return outcome
    return replace(outcome, truth=said, statement=f"{outcome.statement} {said}")


def _live_quality(state: State) -> Quality | None:
    return quality(state) if state.live_audit else None


def _history(workspace: Workspace, state: State, audit: Quality | None) -> History:
    training = workspace.fits.training_set(state)
    stored = workspace.store.snapshots()
    snapshots = [snapshot for snapshot in stored if state.has_same_basis(snapshot.step, snapshot.recipe)]
    is_current = bool(snapshots) and state.is_current(snapshots[-1].step, snapshots[-1].recipe)
    remaining = state.rows - len(state.standings)
    if isinstance(state.settings.goal, StatedGoal):  # Its claim is about every row, copy or not.
        only_copies_left = False
    elif is_current:
        exhausted_at = snapshots[-1].exhausted_at
        only_copies_left = exhausted_at is not None and training.asked >= exhausted_at
    else:  # With no snapshot to say so, it takes a look at the table.
        only_copies_left = workspace.fits.settled_rows(state) == remaining
    # Hints can only add a class that has no label, and reading them may take the table.
    hints = [] if training.counts.all() else hints_in_reach(workspace, training)[0]
    return History(
        snapshots=snapshots,
        record=training.record(since=state.basis_step),
        skill=training.skill,
        is_current=is_current,
        only_copies_left=only_copies_left,
        has_changed=len(snapshots) < len(stored),
        classes=state.settings.classes.names,
        counts=training.counts,
        known=known_classes(training, hints),
        costs=state.settings.matrix,
        asked=training.asked,
        remaining=remaining,
        ledger=state.ledger(),
        price=state.settings.price,
        audit=audit if audit and not audit.stale else None,
    )


def status(workspace: Workspace, state: State) -> Status:
    settings = state.settings
    counts = Counter(state.labels.values())
    measured = quality(state)
    advice, outcome = settings.goal.assess(_history(workspace, state, measured))
    return Status(
        rows=state.rows,
        labelled=len(state.labels),
        skipped=len(state.standings) - len(state.labels),
        open=len(state.open_rows()) + sum(question.held() for question in state.second_opinions.waiting.values()),
        counts={name: counts[code] for code, name in enumerate(settings.classes.names)},
        classes=list(settings.classes.names),
        model=settings.model.removeprefix(CUSTOM),
        strategy=settings.strategy.removeprefix(CUSTOM),
        price=settings.price,
        revision=state.revision,
        audit=audit_progress(state),
        quality=measured,
        advice=advice,
        goal=_with_truth(state, outcome),
        people=list(state.answers.people.values()),
        disputes=len(state.answers.disputed),
        rests_on=rests_on(workspace, workspace.fits.training_set(state)),
    )
