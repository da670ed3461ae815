"""Adding, renaming, merging, removing and describing classes, and taking that back. The costs follow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from askless.costs import Costs, plain_name
from askless.errors import AsklessError
from askless.goals import Find, Goal
from askless.study.store.classes import Classes, ClassRecord
from askless.study.store.settings import Settings
from askless.wording import listing, rounded


@dataclass(frozen=True)
class ClassEdits:
    """What one call changes, in the order in which it is done. So all but `rename` go by the new names."""

    rename: Mapping[Any, Any] = field(default_factory=dict)
    add: Sequence[Any] = ()
    merge: Mapping[Any, Any] = field(default_factory=dict)
    remove: Sequence[Any] = ()
    descriptions: Mapping[Any, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = {"rename_classes": self.rename, "merge_classes": self.merge, "descriptions": self.descriptions}
        for argument, mapping in given.items():
            if not isinstance(mapping, Mapping):
                raise AsklessError(f"{argument}= cannot be a {type(mapping).__name__}. Give a dict by class.")

    def applied(self, classes: Classes) -> Classes:
        classes = Classes([*_renamed(classes, self.rename), *self.add])
        records = list(classes.records)
        for source, into in self.merge.items():
            _merge(records, classes.id(source, ", to be merged,"), classes.id(into, ", to be merged into,"))
        for name in self.remove:
            id = classes.id(name, ", to be removed,")
            if records[id].merged_into is not None:
                raise AsklessError(f"The class {name!r} cannot be both merged and removed. Choose one.")
            records[id] = replace(records[id], removed=True)
        for name, text in self.descriptions.items():
            id = classes.id(name, ", in the descriptions,")
            if text is not None and not isinstance(text, str):
                raise AsklessError(f"The description of {name!r} is {text!r}. Give text, or none to remove it.")
            records[id] = replace(records[id], description=(text or "").strip())
        return _checked(records)


def with_classes(
    settings: Settings, classes: Classes, costs: Costs | None = None, goal: Goal | None = None
) -> Settings:
    """The settings with other classes. Without `costs`, those that stay keep theirs, and new ones get alike costs.

    Without a `goal`, the present one stays, and follows its class if it has one.
    """
    if goal is None:
        goal = _following(settings.goal, settings.sought, classes)
    if costs is not None:
        return replace(settings, classes=classes, costs=classes.in_costs(costs), goal=goal)
    new = [id for id in classes.ids if id not in settings.classes.ids]
    by_id = _costs_by_id(settings)
    if new:
        by_id = by_id.extended(settings.classes.ids, new)
    return replace(settings, classes=classes, costs=_costs_by_name(by_id, classes), goal=goal)


def taken_back(now: Settings, before: Settings, after: Settings) -> Settings:
    """The settings `now`, without the class changes that led from `before` to `after`. Later changes stay."""
    records = list(now.classes.records)
    for id, changed in enumerate(after.classes.records):
        earlier = _record_in(before.classes, id, changed)
        for names in (("name", "former_names"), ("description",), ("merged_into", "removed")):
            if all(getattr(records[id], name) == getattr(changed, name) for name in names):
                records[id] = replace(records[id], **{name: getattr(earlier, name) for name in names})
    try:
        classes = _checked(records)
    except AsklessError as error:
        raise AsklessError(f"The classes have changed since, so that this cannot be undone. {error}") from None
    sought = now.sought
    if before.sought is not None and after.classes.successor(before.sought) == sought:
        sought = before.sought  # The goal followed its class into a merge, and follows it out again.
    settings = with_classes(now, classes, goal=_following(now.goal, sought, classes))
    shared = {id: id for id in after.classes.ids if id in now.classes.ids}
    if _costs_by_id(now).renamed(shared) != _costs_by_id(after).renamed(shared):
        return settings  # Someone has set the costs since, perhaps on another scale.
    newer = [id for id in classes.ids if id not in before.classes.ids]
    restored = _costs_by_id(before)
    if newer:
        restored = restored.extended(before.classes.ids, newer)
    if newer and _costs_by_id(before).renamed(shared) == _costs_by_id(after).renamed(shared):
        current = _costs_by_id(now)
        restored = Costs({**restored.misses, **current.misses}, {**restored.pairs, **current.pairs})
    return replace(settings, costs=_costs_by_name(restored, classes))


def describe_changes(before: Classes, after: Classes) -> list[str]:
    """A phrase for each change."""
    phrases = []
    for id, record in enumerate(after.records):
        earlier = _record_in(before, id, record)
        subject = f"the class {record.name!r}"
        if earlier.name != record.name:
            phrases.append(f"the class {earlier.name!r} renamed to {record.name!r}")
        if earlier.removed != record.removed:
            phrases.append(f"{subject} {'removed' if record.removed else 'added'}")
        if earlier.merged_into != record.merged_into:
            phrases.append(f"{subject} merged into {after.name_of(id)!r}")
        if earlier.description != record.description and not earlier.removed:
            phrases.append(f"a new description of {subject}")
    return phrases


def cost_remarks(before: Settings, after: Settings) -> list[str]:
    """What new and merged classes cost now, since the user did not say. Nothing where all mistakes cost the same."""
    if before.costs == Costs():
        return []
    remarks = []
    for code, id in enumerate(after.classes.ids):
        merged = [old for old in before.classes.ids if old != id and after.classes.successor(old) == id]
        name = after.classes.names[code]
        if id not in before.classes.ids:
            remarks.append(f"The class {name!r} has costs like the others'. {_costs_of(after, code)}")
        elif merged:
            sources = listing(after.classes.records[old].name for old in merged)
            remarks.append(f"The class {name!r} keeps its own costs, not those of {sources}. {_costs_of(after, code)}")
    return remarks


def _following(goal: Goal, sought: int | None, classes: Classes) -> Goal:
    """The goal, which seeks the class of this id if it seeks one, by that class's name among `classes`."""
    if not isinstance(goal, Find) or sought is None:
        return goal
    if classes.codes[sought] is None:
        raise AsklessError(
            f"The class {goal.sought!r} cannot be removed, because the goal is to find it. Set another goal first."
        )
    return goal.seeking(classes.name_of(sought))


def _costs_of(settings: Settings, code: int) -> str:
    others = [other for other in range(len(settings.classes)) if other != code]
    missing = _span(settings.matrix[others, code].tolist())
    deciding = _span(settings.matrix[code, others].tolist())
    return f"Missing it costs {missing}, and deciding it wrongly costs {deciding}. Set the costs if that is not so."


def _span(costs: list[float]) -> str:
    return " to ".join(dict.fromkeys([rounded(min(costs)), rounded(max(costs))]))


def _renamed(classes: Classes, renames: Mapping[Any, Any]) -> list[ClassRecord]:
    """All at once, so that two classes can swap names."""
    new_names = {classes.id(old, ", to be renamed,"): plain_name(new) for old, new in renames.items()}
    records = list(classes.records)
    for id, name in new_names.items():
        record = records[id]
        bearer = classes.present_code(name)
        if bearer is not None and classes.ids[bearer] not in new_names:
            raise AsklessError(
                f"{record.name!r} cannot be renamed to {name!r}, which is a class already. "
                "Choose another name, or merge the two."
            )
        if name != record.name:
            records[id] = replace(record, name=name, former_names=(*record.former_names, record.name))
    return records


def _merge(records: list[ClassRecord], source: int, into: int) -> None:
    end: int | None = into
    while end is not None:
        if end == source:
            raise AsklessError(f"The class {records[source].name!r} cannot be merged into itself. Name another.")
        end = records[end].merged_into
    records[source] = replace(records[source], merged_into=into)


def _checked(records: list[ClassRecord]) -> Classes:
    left = [record.name for record in records if record.present]
    if len(left) < 2:
        raise AsklessError(
            f"That would leave {f'only the class {listing(left)}' if left else 'no class'}, and a study needs two. "
            "Add another class first."
        )
    return Classes(records)


def _record_in(classes: Classes, id: int, later: ClassRecord) -> ClassRecord:
    """A class's record in an earlier version. One that was added later counts as removed there."""
    return classes.records[id] if id < len(classes.records) else ClassRecord(later.name, removed=True)


def _costs_by_id(settings: Settings) -> Costs:
    return settings.costs.renamed(dict(zip(settings.classes.names, settings.classes.ids, strict=True)))


def _costs_by_name(by_id: Costs, classes: Classes) -> Costs:
    return by_id.renamed(dict(zip(classes.ids, classes.names, strict=True)))
