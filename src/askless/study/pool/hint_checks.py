"""Settling which columns hold hints, and telling the user about cells that are no class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.study.arguments import as_list
from askless.study.pool.confidences import are_in_percent
from askless.study.pool.hint_columns import distinct_cells, written_confidences
from askless.study.pool.parts import Part
from askless.study.pool.pool import Pool
from askless.study.pool.profiles import FEWEST_ROWS
from askless.study.store.classes import Classes, is_blank, may_be_blank
from askless.study.store.settings import HintColumn, Settings
from askless.wording import counted, listing, suggestion

_MOST_UNKNOWN = 0.9  # Where more of the filled cells than this are no class, the column is a mistake. A judgement.

Note = Callable[[str], None]


def named_columns(hint: Any, confidence: Any) -> list[Any]:
    """All the columns that the arguments `hint` and `hint_confidence` name."""
    confidences = confidence.values() if isinstance(confidence, Mapping) else as_list(confidence)
    return [name for name in (*as_list(hint), *confidences) if name is not None]


def with_hint_columns(settings: Settings, pool: Pool, hint: Any, confidence: Any, note: Note) -> Settings:
    """The settings with these columns of hints and of their confidences. None keeps those that there are."""
    if hint is None and confidence is None:
        return settings
    columns = find_hint_columns(pool.parts, hint, confidence, settings.hint_columns)
    check_roles(columns, settings.id, settings.label)
    before = {(column.name, column.confidence): column for column in settings.hint_columns}
    checked = [
        before.get((column.name, column.confidence)) or checked_column(column, pool.parts, settings.classes, note)
        for column in columns
    ]
    return replace(settings, hint_columns=tuple(checked))


def find_hint_columns(
    parts: Sequence[Part], hint: Any, confidence: Any, before: Sequence[HintColumn] = ()
) -> list[HintColumn]:
    """The columns that the arguments `hint` and `hint_confidence` mean. None stands for those of `before`."""
    confidences = {column.name: column.confidence for column in before}
    names = list(confidences) if hint is None else list(dict.fromkeys(_find(parts, name) for name in as_list(hint)))
    if confidence is not None:
        confidences = _paired(parts, names, confidence)
    return [HintColumn(name, confidences.get(name)) for name in names]


def checked_column(column: HintColumn, parts: Sequence[Part], classes: Classes, note: Note) -> HintColumn:
    """A new column of hints whose cells have been checked, with the scale of its confidences."""
    column = replace(column, in_percent=_is_in_percent(column, parts))
    _check_cells(column, parts, classes, note)
    return column


def check_hint_cells(settings: Settings, part: Part, note: Note) -> None:
    """Check the hints of a table that is added or decided, and say which columns it lacks."""
    header = part.header
    for column in settings.hint_columns:
        if header.get(column.name) is None:
            note(f"There is no column {column.name!r} in {header.title}, so its rows go without those hints.")
            continue
        if column.confidence is not None and header.get(column.confidence) is None:
            note(f"There is no column {column.confidence!r} in {header.title}, so its hints have no confidences.")
        if column.in_percent and 0 < _highest_bare(column, part) <= 1:
            raise AsklessError(
                f"The column {column.confidence!r} of {header.title} has no number above 1, and the study's "
                "confidences are out of 100. Write them as the study has them, or with a per cent sign."
            )
        # One stray word is all the hints of a table of one row, which a classifier may well be given.
        _check_cells(column, [part], settings.classes, note, may_refuse=len(part) >= FEWEST_ROWS)


def check_unknown(counts: Counter[str], classes: Classes, what: str, note: Note, may_refuse: bool = True) -> None:
    """Of hints counted by their text, report those that are no class, or refuse if nearly all are."""
    known = sum(count for word, count in counts.items() if classes.get(word) is not None)
    others = (word for word in counts if classes.get(word) is None)
    unknown = Counter({word: counts[word] for word in others if not is_blank(word) and not may_be_blank(word)})
    count = unknown.total()
    filled = known + count
    if not filled:
        note(f"All of {what} are blank.")
    spellings = [word for word, _ in unknown.most_common()]
    if may_refuse and count > _MOST_UNKNOWN * filled:
        raise AsklessError(
            f"Of {what}, {count:,} out of {filled:,} are no class, such as {spellings[0][:40]!r}. "
            f"{suggestion(spellings[0], classes.names)} Spell the hints as the classes are spelled."
        )
    if count:
        examples = listing((word[:40] for word in spellings), 5)
        note(f"Of {what}, {counted(count, 'cell')} named no class and gave no hint: {examples}.")


def _find(parts: Sequence[Part], name: Any) -> Hashable:
    """A column of the first table, or else one that an added table brought."""
    holder = next((part for part in parts if part.header.get(name) is not None), parts[0])
    return holder.header.find(name)


def _paired(parts: Sequence[Part], names: list[Hashable], confidence: Any) -> dict[Hashable, Hashable | None]:
    """By column of hints, the column of its confidences."""
    if isinstance(confidence, Mapping):
        pairs = {_find(parts, name): its_own for name, its_own in confidence.items()}
        strays = [name for name in pairs if name not in names]
        if strays:
            raise AsklessError(f"The column {strays[0]!r} is given confidences, and holds no hints. Name it as a hint.")
    else:
        given = as_list(confidence)
        if given and len(given) != len(names):
            raise AsklessError(
                f"There {'is' if len(names) == 1 else 'are'} {counted(len(names), 'column')} of hints and "
                f"{len(given):,} of confidences. Give hint_confidence= a column or None for each hint."
            )
        pairs = dict(zip(names, given, strict=False))
    return {name: None if its_own is None else _find(parts, its_own) for name, its_own in pairs.items()}


def check_roles(columns: list[HintColumn], id: Hashable | None, label: Hashable | None) -> None:
    hints = [column.name for column in columns]
    confidences = [column.confidence for column in columns if column.confidence is not None]
    for name in (*hints, *confidences):
        if name in (id, label):
            role = "id" if name == id else "label"
            raise AsklessError(f"The column {name!r} is the {role}, so it cannot hold hints. Name another column.")
        if name in hints and name in confidences:
            raise AsklessError(f"The column {name!r} cannot hold both hints and their confidences. Name another.")


def _is_in_percent(column: HintColumn, parts: Sequence[Part]) -> bool:
    """Whether the bare numbers among the confidences are out of 100."""
    scales = set()
    for part in parts:
        highest = _highest_bare(column, part)
        if highest:
            scales.add(are_in_percent(highest, f"the numbers in the column {column.confidence!r}"))
    if len(scales) > 1:
        raise AsklessError(
            f"The column {column.confidence!r} is out of 1 in one of the study's tables, and out of 100 in another. "
            "Leave its confidences out."
        )
    return True in scales


def _highest_bare(column: HintColumn, part: Part) -> float:
    return max((block.highest_bare for block in written_confidences(part, column.confidence)), default=0)


def _check_cells(
    column: HintColumn, parts: Sequence[Part], classes: Classes, note: Note, may_refuse: bool = True
) -> None:
    counts: Counter[str] = Counter()
    for part in parts:
        for cells in part.column_blocks(column.name):
            places, words = distinct_cells(cells)
            for word, count in zip(words, np.bincount(places).tolist(), strict=True):
                counts[word] += count
        for block in written_confidences(part, column.confidence):
            block.shares(column.in_percent)  # refuses a number that is out of range
    check_unknown(counts, classes, f"the hints in the column {column.name!r}", note, may_refuse)
