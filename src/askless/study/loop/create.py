"""Starting a study: its first step brings a table, the settings and any labels that are known already."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import pandas as pd

from askless.costs import Costs
from askless.errors import AsklessError
from askless.goals import Goal, LowestCost
from askless.study.exports import TOLD, holds_decisions, is_export, our_column
from askless.study.learning.plugins import Plugins, check_class_count, stored_name
from askless.study.learning.trial import try_out
from askless.study.loop.imported import imported
from askless.study.pool import checks, intake, label_column, pictures
from askless.study.pool.columns import with_columns
from askless.study.pool.hint_checks import with_hint_columns
from askless.study.pool.parts import AnyTable, Part, header_of
from askless.study.pool.pool import Pool
from askless.study.pool.text_model import with_text_model
from askless.study.store.class_changes import ClassEdits
from askless.study.store.classes import Classes
from askless.study.store.records import Entry
from askless.study.store.settings import RAW, Settings
from askless.tables import Table
from askless.tables.files.atomic import AnyPath
from askless.tables.references.papers import bookkeeping_columns
from askless.wording import listing


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `Study.create` that become settings."""

    classes: Iterable[Any] | None
    add_classes: list[Any]
    descriptions: Mapping[Any, str]
    instructions: str
    id: Any
    label: Any
    ignore: list[Any]
    hint: Any
    hint_confidence: Any
    kinds: Mapping[Any, str]
    costs: Costs | None
    price: float | None
    overlap: float
    goal: Goal | None
    text_model: AnyPath | None
    picture_model: AnyPath | None
    seed: int
    count_from: int

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise AsklessError(f"The seed is {self.seed!r}. Give a whole number from 0 to {2**32 - 1}.")
        if not isinstance(self.count_from, Integral):
            raise AsklessError(f"count_from is {self.count_from!r}. Give the whole number that the first row gets.")
        if isinstance(self.classes, str):
            raise AsklessError(f"The classes are the one text {self.classes!r}. Give a list of them.")
        if self.classes is not None and not isinstance(self.classes, Iterable):
            raise AsklessError(f"The classes are {self.classes!r}. Give a list of them.")
        for role, name in (("id", self.id), ("label", self.label)):
            if not isinstance(name, Hashable):
                raise AsklessError(f"{role}= holds several values. Give the name of one column of the table.")


def first_entry(table: Any, source: AnyTable, plugins: Plugins, options: Options) -> tuple[Entry, Pool, list[str]]:
    """The first step of a study of `table`, which has been read as `source`; its pool; and remarks for the user."""
    checks.check_filled(source)
    source = intake.with_id_column(source, options.id)
    header = header_of(source)
    id = _id_column(header, options.id)
    label = None if options.label is None else header.find(options.label)
    if id is not None and id == label:
        raise AsklessError(f"The column {id!r} cannot be both the id and the label. Name another for one of them.")
    part, id_name = intake.first_part(table, source, id, int(options.count_from))
    labels = None if label is None else _label_column(table, part, label)
    classes = _classes(options, part, labels)
    settings = Settings(
        uid=uuid.uuid4().hex,
        seed=int(options.seed),
        classes=classes,
        costs=classes.in_costs(Costs() if options.costs is None else options.costs),
        instructions=options.instructions,
        price=options.price,
        overlap=options.overlap,
        goal=LowestCost() if options.goal is None else options.goal,
        names=header.names,
        id=id,
        id_name=id_name,
        label=label,
        ignored=[],
        kinds={},
        columns=[],
        model=stored_name("model", plugins.model),
        strategy=stored_name("strategy", plugins.strategy),
        encoder=stored_name("encoder", plugins.encoder),
    )
    check_class_count(settings)
    pool = Pool([part], settings)
    checks.check_ids(pool)
    remarks = list(header.notes)
    answers = [] if labels is None else imported(pool, labels, classes, remarks.append)
    settings = with_hint_columns(settings, pool, options.hint, options.hint_confidence, remarks.append)
    settings = _with_features(settings, pool, plugins, options, remarks.append)
    return Entry("add", answers=answers, settings=settings, origin=intake.origin_of(table, part)), pool, remarks


def _with_features(
    settings: Settings, pool: Pool, plugins: Plugins, options: Options, note: Callable[[str], None]
) -> Settings:
    """With the columns, and the first encoder that the model works behind. If it works behind none, it is refused."""
    failures: list[AsklessError] = []
    for encoder in plugins.encoders_to_try():
        remarks: list[str] = []
        try:
            bookkeeping = _bookkeeping(pool, settings, options, remarks.append) if encoder == "auto" else []
            ignore = [*options.ignore, *bookkeeping]
            tried = with_columns(replace(settings, encoder=encoder), pool, ignore, options.kinds)
            tried = with_text_model(tried, options.text_model, lambda: pool, remarks.append)
            tried = pictures.with_picture_model(tried, options.picture_model)
            try_out(plugins, tried, pool)
        except AsklessError as error:
            failures.append(error)
            continue
        if encoder == RAW:
            remarks.append("The model is given the table's own columns, as a frame, and encodes them itself.")
        elif failures:
            remarks.append(f"The model is given askless's features, as it fails on the table's columns. {failures[0]}")
        for remark in remarks:
            note(remark)
        return tried
    raise failures[0]


def _id_column(header: Table, given: Any) -> Hashable | None:
    if given is not None:
        return header.find(given)
    index = header.cells.index
    # A column that repeats a frame's index is the id, and no feature.
    repeats_index = index.name in header.names and pd.Index(header.cells[index.name]).equals(index)
    return header.find(index.name) if repeats_index else None


def _bookkeeping(pool: Pool, settings: Settings, options: Options, note: Callable[[str], None]) -> list[Hashable]:
    """The columns to ignore in a table of papers, other than those that the user has given a role."""
    header = pool.parts[0].header
    named = [settings.id, settings.label, *settings.hint_names, *options.ignore, *options.kinds]
    found = bookkeeping_columns(header)
    taken = {header.find(name) for name in named if name is not None and found}
    names = [name for name in found if name not in taken]
    if names:
        note(
            f"These are papers, so the model ignores {listing(names)}, which vary from one database to the next. "
            "--kind COL=KIND brings a column in."
        )
    return names


def _label_column(table: Any, part: Part, label: Hashable) -> pd.Series:
    """The column's cells, unless they are another study's decisions."""
    header = part.header
    if (is_export(header) or holds_decisions(table)) and label == our_column(header, "label"):
        source = our_column(header, "source")
        if source is None or not part.column(source).isin([TOLD]).all():
            raise AsklessError(
                f"askless wrote the column {label!r} of {header.title} itself, and its decisions must not become "
                f"labels. Keep only the rows whose source is {TOLD!r}, or start from the table that it was made from."
            )
    return part.column(label)


def _classes(options: Options, part: Part, labels: pd.Series | None) -> Classes:
    names = options.classes
    if names is None:
        names = [] if labels is None else label_column.own_classes(part, labels)
    elif isinstance(names, set | frozenset):
        names = sorted(names, key=str)  # A set's order differs from one run to the next.
    return ClassEdits(descriptions=options.descriptions).applied(Classes([*names, *options.add_classes]))
