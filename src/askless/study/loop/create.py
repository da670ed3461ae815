"""The steps that bring rows or settings: starting a study, adding to it, and setting it up anew."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from askless.costs import Costs
from askless.errors import AsklessError
from askless.study.learning.plugins import Plugins, check_class_count, stored_name
from askless.study.pool import intake
from askless.study.pool.pool import Part, Pool, Source, header_of
from askless.study.store.classes import Classes
from askless.study.store.records import Entry
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables import Reading, Table
from askless.tables.files.atomic import AnyPath


def first_entry(
    table: Any,
    source: Source,
    plugins: Plugins,
    *,
    classes: Iterable[Any] | None,
    add_classes: Iterable[Any],
    id: Any,
    label: Any,
    ignore: Iterable[Any],
    kinds: Mapping[Any, str],
    costs: Costs | None,
    price: float | None,
    text_model: AnyPath | None,
    seed: int,
) -> tuple[Entry, Pool, list[str]]:
    """The first step of a study of `table`, which has been read as `source`; its pool; and remarks for the user."""
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise AsklessError(f"The seed is {seed!r}. Give a whole number from 0 to {2**32 - 1}.")
    if isinstance(classes, str):
        raise AsklessError(f"The classes are the one text {classes!r}. Give a list of them.")
    if classes is not None and not isinstance(classes, Iterable):
        raise AsklessError(f"The classes are {classes!r}. Give a list of them.")
    for role, name in (("id", id), ("label", label)):
        if not isinstance(name, Hashable):
            raise AsklessError(f"{role}= holds several values. Give the name of one column of the table.")
    if isinstance(classes, set | frozenset):
        classes = sorted(classes, key=str)  # a set's order differs from one run to the next
    intake.check_filled(source)
    source = intake.with_id_column(source, id)
    header = header_of(source)
    index = header.cells.index
    if id is None and index.name in header.names and pd.Index(header.cells[index.name]).equals(index):
        id = index.name  # a column that repeats the index is the id, and no feature
    id, label = (None if name is None else header.find(name) for name in (id, label))
    if id is not None and id == label:
        raise AsklessError(f"The column {id!r} cannot be both the id and the label. Name another for one of them.")
    part, id_name = intake.first_part(table, source, id, int(header.source is not None))
    labels = None if label is None else part.column(label)
    found = [] if labels is None or classes is not None else intake.own_classes(part, labels)
    declared = Classes([*(found if classes is None else classes), *add_classes])
    settings = Settings(
        uid=uuid.uuid4().hex,
        seed=int(seed),
        classes=declared,
        costs=declared.in_costs(Costs() if costs is None else costs),
        price=price,
        names=header.names,
        id=id,
        id_name=id_name,
        label=label,
        ignored=[],
        kinds={},
        columns=[],
        **{role: stored_name(role, choice) for role, choice in vars(plugins).items()},
    )
    check_class_count(settings)
    pool = Pool([part], settings)
    intake.check_ids(pool)
    remarks = list(header.notes)
    answers = [] if labels is None else intake.imported(pool, labels, declared, remarks.append)
    settings = intake.with_text_model(intake.with_columns(settings, pool, ignore, kinds), text_model)
    return Entry("add", answers=answers, settings=settings, origin=intake.origin_of(table, part)), pool, remarks


def add(workspace: Workspace, table: Any, reading: Reading | None, remarks: list[str]) -> pd.Index:
    store = workspace.store
    with store.reading() as state:
        settings = state.settings
    source = intake.read_later(table, reading, settings, workspace.progress)
    intake.check_filled(source)
    while True:
        with store.reading() as state:
            settings, origins = state.settings, dict(state.origins)
        before = workspace.pools.pool(origins, settings)
        part = Part(source, _next_id(table, source, before, settings))
        pool = Pool([*before.parts, part], settings)
        intake.check_ids(pool)
        intake.check_new(pool)
        remarks[:], answers = part.header.notes, []
        if settings.label is not None and part.header.get(settings.label) is not None:
            answers = intake.imported(pool, part.column(settings.label), settings.classes, remarks.append)
        after = intake.with_columns(settings, pool, settings.ignored, {}, remarks.append)
        changed = after if after.columns != settings.columns else None
        entry = Entry("add", answers=answers, settings=changed, origin=intake.origin_of(table, part))
        with store.writing() as state:
            if state.origins != origins or state.settings.to_json() != settings.to_json():
                continue  # another writer came first, perhaps with the same ids
            store.append(entry, source if isinstance(source, Table) else None)
            step = state.revision
        workspace.pools.remember([*origins, step], pool)
        return pool.ids.index[len(before) :]


def change(workspace: Workspace, edit: Callable[[Settings], Settings]) -> None:
    """Store edit(settings), which may take a while and so runs with the store unlocked."""
    store = workspace.store
    while True:
        with store.reading() as state:
            before, rows = state.settings, state.rows
        after = edit(before)
        check_class_count(after)
        with store.writing() as state:
            if (state.rows, state.settings.to_json()) != (rows, before.to_json()):
                continue
            if after.to_json() != before.to_json():
                store.append(Entry("set", settings=after))
            return


def _next_id(table: Any, source: Source, pool: Pool, settings: Settings) -> int | None:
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
