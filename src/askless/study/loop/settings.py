"""Changing a study's settings: its classes, costs, price, goal and columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from askless.costs import Costs
from askless.errors import AsklessError
from askless.goals import Goal
from askless.study.learning.plugins import check_class_count
from askless.study.learning.trial import try_out
from askless.study.pool.columns import with_columns
from askless.study.pool.hint_checks import with_hint_columns
from askless.study.pool.pictures import with_picture_model
from askless.study.pool.text_model import with_text_model
from askless.study.state.state import State
from askless.study.store.class_changes import ClassEdits, cost_remarks, with_classes
from askless.study.store.classes import Classes
from askless.study.store.codec import encode_settings
from askless.study.store.records import Entry
from askless.study.store.settings import Settings, own_name
from askless.study.workspace import Workspace
from askless.tables import name_key
from askless.tables.files.atomic import AnyPath
from askless.wording import counted, listing


@dataclass(frozen=True)
class SettingEdits:
    """The arguments of `Study.set`. None leaves a setting as it is."""

    classes: ClassEdits
    costs: Costs | None
    price: float | None
    clear_price: bool
    goal: Goal | None
    ignore: list[Any] | None
    kinds: Mapping[Any, str] | None
    text_model: AnyPath | None
    picture_model: AnyPath | None
    hint: Any
    hint_confidence: Any
    overlap: float | None
    instructions: str | None = None


def change(workspace: Workspace, changes: SettingEdits, asker: str) -> list[str]:
    """Make all the changes or none, and return remarks for the user."""
    remarks: list[str] = []

    def prepare() -> tuple[int, Settings, Settings]:
        with workspace.store.reading() as state:
            setup_step = state.setup_step
            before = state.settings
        remarks.clear()
        return setup_step, before, _changed(workspace, before, changes, remarks.append)

    def commit(state: State, prepared: tuple[int, Settings, Settings]) -> list[str] | None:
        setup_step, before, after = prepared
        if state.setup_step != setup_step or state.settings is not before:
            return None
        check_no_label_is_lost(state, after.classes)
        _check_sources_differ(state, after)
        if after.classes.records != before.classes.records:
            workspace.store.append(Entry("classes", asker, settings=after))
        elif encode_settings(after) != encode_settings(before):
            workspace.store.append(Entry("set", asker, settings=after))
        return remarks + (cost_remarks(before, after) if changes.costs is None else [])

    return workspace.store.retrying(prepare, commit)


def check_no_label_is_lost(state: State, classes: Classes) -> None:
    """Refuse classes that lack one which has labels."""
    if None not in classes.codes:
        return
    class_ids = (vote.answer.class_id for row in state.standings for vote in state.answers.counting(row))
    lost = Counter(classes.name_of(id) for id in class_ids if id is not None and classes.codes[id] is None)
    if lost:
        name, count = lost.most_common(1)[0]
        raise AsklessError(
            f"The class {name!r} cannot be removed, because it has {counted(count, 'label')}. "
            "Merge it into another class, or give those rows other labels first."
        )


def name_beside_columns(state: State, name: str) -> str:
    """What a column of ours is called beside the columns of all the study's tables."""
    settings = state.settings
    hidden = {name_key(column) for column in (settings.id, settings.label) if column is not None}
    columns: list[Hashable] = [*settings.names, *(name for origin in state.origins.values() for name in origin.names)]
    return own_name(name, [settings.id_name, *(column for column in columns if name_key(column) not in hidden)])


def _check_sources_differ(state: State, settings: Settings) -> None:
    for column in settings.hint_columns:
        if len(state.hints.of(column.source).rows):
            raise AsklessError(f"Hints from a source called {column.source!r} are stored already. Drop those first.")


def _check_none_is_ignored(hint_names: list[Hashable], ignored: list[Any]) -> None:
    for name in hint_names:
        if name_key(name) in map(name_key, ignored):
            raise AsklessError(
                f"The column {name!r} is read for hints. To stop that, use askless hint --drop, or drop_hints."
            )


def _changed(workspace: Workspace, settings: Settings, changes: SettingEdits, note: Callable[[str], None]) -> Settings:
    """This may read the table or load a sentence model, so it runs with the store unlocked."""
    learned_from = settings.learned_from
    classes = changes.classes.applied(settings.classes)
    settings = with_classes(settings, classes, changes.costs, changes.goal)
    if changes.instructions is not None:
        settings = replace(settings, instructions=changes.instructions)
    if changes.price is not None or changes.clear_price:
        settings = replace(settings, price=changes.price)
    if changes.overlap is not None:
        settings = replace(settings, overlap=changes.overlap)
    ignored = settings.ignored if changes.ignore is None else changes.ignore
    hint_names = settings.hint_names
    if changes.hint is None:
        _check_none_is_ignored(hint_names, ignored)
    if changes.hint is not None or changes.hint_confidence is not None:
        settings = with_hint_columns(settings, workspace.current_pool(), changes.hint, changes.hint_confidence, note)
    # Were it to become a feature, the study would go on relying on a source that the user has given up.
    former = [name for name in hint_names if name not in settings.hint_names and name in settings.names]
    if former:
        ignored = [*ignored, *former]
        note(f"No longer read for hints, and now ignored, which means shown but not learned from: {listing(former)}.")
    if changes.ignore is not None or changes.kinds or settings.hint_names != hint_names:
        settings = with_columns(settings, workspace.current_pool(), ignored, changes.kinds or {})
    settings = with_text_model(settings, changes.text_model, workspace.current_pool, note)
    settings = with_picture_model(settings, changes.picture_model)
    check_class_count(settings)
    if settings.learned_from != learned_from:
        try_out(workspace.plugins, settings, workspace.current_pool())
    return settings
