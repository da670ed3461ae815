"""How far each source of hints has proved right. It needs no model, and the table only for hints in its columns."""

from __future__ import annotations

from dataclasses import replace

from askless.quality.hint_accuracy import HintAccuracy
from askless.study.loop.grounds import hints_in_reach
from askless.study.state.samples import FEW_UNREACHED, all_draws
from askless.study.workspace import Workspace


def hint_accuracies(workspace: Workspace) -> list[HintAccuracy]:
    """The columns are read with the store unlocked, since that takes a pass over a large pool."""
    with workspace.store.reading() as state:
        training = workspace.fits.training_set(state)
        sources = [column.source for column in state.settings.hint_columns]
        sources += [given.source for given in training.stored_hints]
        if not sources:
            return []
        # A running figure would tell the person auditing what the hint was for the last row.
        is_auditing = bool(state.open_audit_rows())
        labels = dict(state.training() if is_auditing else state.labels)
        chosen = {row for row in labels if state.standings[row].answer.source == "asked"}
        ledger, unreached = all_draws(state, with_live_audit=not is_auditing)
        snapshots = workspace.store.snapshots()[-1:]
        # Before any label, a snapshot only repeats what the hints say of themselves.
        snapshot = next((one for one in snapshots if one.labels and state.is_current(one.step, one.recipe)), None)
    ledger = replace(ledger, labels=labels)
    added = ledger.rows - min((batch.table_rows for batch in ledger.draws), default=ledger.rows)

    found = {source: HintAccuracy(source, 0) for source in sources}
    all_hints, has_columns = hints_in_reach(workspace, training)
    if not has_columns:
        found |= {column.source: HintAccuracy(column.source, None) for column in training.settings.hint_columns}
    for hints in all_hints:
        known = HintAccuracy.of(hints, labels, chosen).measured(hints, ledger, unreached + added)
        accuracy = known.accuracy
        if accuracy is None and snapshot and known.labelled:
            known = known.guessed(hints, snapshot)
        elif accuracy and accuracy.low < accuracy.high and unreached > FEW_UNREACHED * ledger.rows:
            known = replace(known, accuracy=accuracy._replace(value=None))  # The rows in reach need not be typical.
        found[hints.source] = known
    return list(found.values())
