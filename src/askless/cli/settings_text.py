"""A study's classes, costs and columns in words, which stay short however many classes there are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from askless.cli.goal_text import goal_title
from askless.cli.output import FEW_CLASSES, aligned

if TYPE_CHECKING:
    from askless.costs import Costs
    from askless.study import Study

_PAIRS_SHOWN = 12  # all the mistakes among four classes
_MISSES_SHOWN = 4


def settings_lines(study: Study) -> list[tuple[str, str]]:
    """The goal, the lines of `terms_lines`, and any instructions."""
    instructions = [("Instructions", " ".join(study.instructions.split()))] if study.instructions else []
    return [("Goal", goal_title(study.goal)), *terms_lines(study), *instructions]


def terms_lines(study: Study) -> list[tuple[str, str]]:
    """The classes, the costs, the price and the overlap, each with its heading."""
    from askless.goals.levels import percent
    from askless.goals.stated import LevelGoal, StatedGoal

    unused = " (not used under this goal)"
    has_costs = study.costs.pairs or study.costs.misses
    costs = _costs_text(study.costs) + (unused if has_costs and isinstance(study.goal, LevelGoal) else "")
    lines = [("Classes", _classes_text(study.classes)), ("Costs", costs)]
    if study.price is not None:
        lines.append(("Price", f"{study.price:,.10g} a label{unused if isinstance(study.goal, StatedGoal) else ''}"))
    if study.overlap:
        lines.append(("Overlap", f"{percent(study.overlap)} of the questions get a second opinion"))
    return lines


def class_lines(study: Study, names: Sequence[Hashable]) -> list[str]:
    """These classes, one to a line, each with its number of labels and its description."""
    from askless.exchange.class_names import ClassNames

    shown = set(map(ClassNames(study).get, names))
    counts = Counter(study.labels())
    descriptions = study.descriptions
    lines = [("Class", "Labels", "Description" if any(descriptions.values()) else "")]
    for name in study.classes:
        if name in shown:
            lines.append((str(name), f"{counts[name]:,}", " ".join(descriptions.get(name, "").split())))
    return aligned(lines)


def column_lines(study: Study) -> list[str]:
    """What each column was taken to be."""
    lines = [("Column", "Taken as", ""), (study.id_name, "id", "")]
    if study.label_name is not None:
        lines.append((study.label_name, "label", ""))
    for column in study.columns:
        lines.append((column.name, column.kind if column.used else f"left out: {column.kind}", column.summary))
    for name, confidence in study.hint_columns.items():
        lines.append((name, "hint", "not shown to those who label"))
        if confidence is not None:
            lines.append((confidence, "confidence", f"of the hints in {name}"))
    lines += [(name, "ignored", "") for name in study.ignored]
    return aligned(lines)


def _classes_text(classes: Sequence[Hashable]) -> str:
    names = [repr(name) if "," in name else name for name in map(str, classes)]
    if len(names) <= FEW_CLASSES:
        return ", ".join(names)
    return f"{len(names):,}, from {names[0]} to {names[-1]}. `askless set` lists them."


def _costs_text(costs: Costs) -> str:
    """In words, since costs that were given the wrong way round look fine as numbers."""
    pairs = {(true, decided): cost for (true, decided), cost in costs.pairs.items() if cost or true != decided}
    if len(pairs) > _PAIRS_SHOWN:
        return f"from {min(pairs.values()):,.10g} to {max(pairs.values()):,.10g}, by true and predicted class"
    if pairs:
        return "; ".join(
            f"deciding {str(decided)!r} for a true {str(true)!r} costs {cost:,.10g}"
            for (true, decided), cost in pairs.items()
        )
    if not costs.misses:
        return "every mistake costs 1"
    if len(costs.misses) > _MISSES_SHOWN:
        amounts = costs.misses.values()
        misses = [f"missing one of {len(amounts):,} classes costs from {min(amounts):,.10g} to {max(amounts):,.10g}"]
    else:
        misses = [f"missing a true {str(name)!r} costs {cost:,.10g}" for name, cost in costs.misses.items()]
    return "; ".join([*misses, "any other mistake costs 1"])
