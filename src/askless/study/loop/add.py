"""Adding a table's rows to a study."""

from __future__ import annotations

from typing import Any, NamedTuple

import pandas as pd

from askless.errors import AsklessError
from askless.study.exports import holds_decisions, is_export
from askless.study.loop.imported import imported
from askless.study.loop.leaks import leaks
from askless.study.pool import checks, intake, mismatch, overlap, pictures
from askless.study.pool.columns import with_columns
from askless.study.pool.hint_checks import check_hint_cells
from askless.study.pool.parts import AnyTable, Part, header_of
from askless.study.pool.pool import Pool
from askless.study.pool.text_model import TextSample, remark_on_size, text_columns, with_text_model
from askless.study.state.state import State
from askless.study.store.records import Entry, Origin
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables import Reading, Table
from askless.tables.pictures.folder import is_picture_folder


class Addition(NamedTuple):
    """A table that has been checked against the `settings` and the `origins` of a study, and the pool with it."""

    settings: Settings
    origins: dict[int, Origin]
    entry: Entry
    pool: Pool
    remarks: list[str]


def add(workspace: Workspace, table: Any, reading: Reading | None, asker: str) -> tuple[pd.Index, list[str]]:
    """The ids of the new rows, and remarks for the user."""
    source = intake.read_later(table, reading, workspace.current_settings(), workspace.progress)
    if isinstance(source, Table) and is_picture_folder(table):
        source = pictures.without_known(source, workspace.current_pool(), workspace.current_settings())
    checks.check_filled(source)
    header = header_of(source)
    if is_export(header) or holds_decisions(table):
        raise AsklessError(
            f"askless wrote {header.title} itself, and its decisions must not become labels. "
            "Add the table that it was made from, and then tell the labels that a person has checked."
        )

    def commit(state: State, addition: Addition) -> Addition | None:
        if state.origins != addition.origins or state.settings is not addition.settings:
            return None  # Another writer came first, perhaps with the same ids.
        rows = addition.pool.parts[-1].table
        workspace.store.append(addition.entry._replace(asker=asker), rows if isinstance(rows, Table) else None)
        workspace.pools.remember(list(state.origins), addition.pool)
        return addition

    added = workspace.store.retrying(lambda: _checked(workspace, table, source), commit)
    remarks = added.remarks
    if added.entry.answers:
        remarks += leaks(workspace, workspace.current_training())
    return added.pool.ids.index[added.pool.starts[-2] :], remarks


def _checked(workspace: Workspace, table: Any, source: AnyTable) -> Addition:
    with workspace.store.reading() as state:
        settings = state.settings
        origins = dict(state.origins)
        labels = dict(state.labels)
        training = workspace.fits.training_set(state)
    before = workspace.pools.pool(origins, settings)
    remarks = list(header_of(source).notes)
    whole = Part(source, _next_id(table, source, before, settings))
    part = overlap.without_known(whole, before, settings, labels, remarks.append)
    pool = Pool([*before.parts, part], settings)
    checks.check_ids(pool)
    if len(part) == len(whole):
        checks.check_new(pool, settings)
    answers = []
    if settings.label is not None and part.header.get(settings.label) is not None:
        answers = imported(pool, part.column(settings.label), settings.classes, remarks.append)
    check_hint_cells(settings, part, remarks.append)
    after = with_columns(settings, pool, settings.ignored, {}, remarks.append)
    if after.text_model and text_columns(after.columns):
        remark_on_size(TextSample.of(pool, after), remarks.append)
    after = with_text_model(after, None, lambda: pool, remarks.append)
    remarks += pictures.record(part.table, after, workspace.store.path, workspace.progress)
    if len(part) >= mismatch.FEWEST_ROWS:
        # Rows of new kinds are a reason to add a table, and the study will ask about them. So this is no refusal.
        remarks += mismatch.find_mismatches(workspace.fits.profile(training), part)
    changed = after if after.columns != settings.columns else None
    origin = intake.origin_of(table, part)._replace(names=tuple(part.header.names))
    return Addition(settings, origins, Entry("add", answers=answers, settings=changed, origin=origin), pool, remarks)


def _next_id(table: Any, source: AnyTable, pool: Pool, settings: Settings) -> int | None:
    """Where the numbers of added rows begin. None if they bring their own ids."""
    if settings.id is not None:
        return None
    if intake.is_indexed(table):
        assert isinstance(source, Table)
        # In a study that numbers its rows, a frame's default index is no id.
        if pool.parts[0].first_id is None or not source.cells.index.equals(pd.RangeIndex(len(source))):
            return None
    if pool.ids.index.dtype.kind not in "iu":
        raise AsklessError("This study's ids are a frame's index, and the new rows have none. Add them as a frame.")
    return int(pool.ids.index.max()) + 1
