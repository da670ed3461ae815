"""A file of hints: on each line an id, a guess at that row's class, and perhaps a confidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.exchange.class_names import ClassNames
from askless.exchange.questions_file import column_texts
from askless.study.exports import is_export
from askless.study.pool.confidences import are_in_percent
from askless.study.pool.hint_checks import check_unknown
from askless.study.pool.hint_columns import written_confidences
from askless.study.pool.parts import Part
from askless.study.store.classes import Classes
from askless.tables import Reading, Table, read_table
from askless.wording import listing

if TYPE_CHECKING:
    from askless.study import Study

_CLASS_NAMES = ("hint", "class", "guess", "prediction", "askless_label", "label")  # in order of preference
_CONFIDENCE_NAMES = ("confidence", "hint_confidence", "probability")


class FileHints(NamedTuple):
    """By id. The class is None where the line names none, and the confidence NaN."""

    classes: dict[Hashable, Hashable | None]
    confidences: dict[Hashable, float]


def read_hints(
    study: Study, path: Path, hint: str | None, confidence: str | None, reading: Reading, note: Callable[[str], None]
) -> FileHints:
    """`hint` and `confidence` name those columns. Otherwise they are found by their usual names, or by their order."""
    wanted = [study.id_name, hint, confidence, *_CLASS_NAMES]
    table = read_table(path, reading, wanted=wanted, escaped=is_export)
    for remark in table.notes if table.named else ():
        note(remark)
    id_column, class_column, confidence_column = _columns(study, table, hint, confidence)
    words = column_texts(table, class_column)
    if not any(words):
        raise AsklessError(f"The column {class_column!r} of {table.title} is empty. Name the right one with --hint.")
    class_names = ClassNames(study)
    matched = {word: class_names.get(word) for word in dict.fromkeys(words)}
    counts = Counter(str(word if matched[word] is None else matched[word]) for word in words)
    check_unknown(counts, Classes(study.classes), f"the hints in {table.title}", note)
    shares = _shares(table, confidence_column)

    hints = FileHints({}, {})
    written = column_texts(table, id_column)
    for line, (id, word) in enumerate(zip(study.find(written), words, strict=True)):
        if id is None and (word or written[line]):
            raise AsklessError(
                f"In {table.place(line)}: the study has no row {written[line]!r}. "
                f"Give ids from its column {study.id_name!r}, or delete the line."
            )
        if id is None:
            continue
        if hints.classes.setdefault(id, matched[word]) != matched[word]:
            raise AsklessError(f"Row {id} has a second, different hint in {table.place(line)}. Keep one of them.")
        hints.confidences[id] = shares[line]
    return hints


def _columns(
    study: Study, table: Table, hint: str | None, confidence: str | None
) -> tuple[Hashable, Hashable, Hashable | None]:
    """The columns of the ids, the classes and the confidences."""
    id_column = table.get(study.id_name)
    class_column = _named(table, _CLASS_NAMES) if hint is None else table.find(hint)
    confidence_column = _named(table, _CONFIDENCE_NAMES) if confidence is None else table.find(confidence)
    others = [name for name in table.names if name not in (id_column, class_column, confidence_column)]
    if len(table.names) in (2, 3):
        # So few columns need no particular names. But one of the table's own may hold other numbers than the ids.
        own_columns = Table(study.rows([], with_hints=True))
        if id_column is None and others[:1] == table.names[:1] and not (table.named and own_columns.get(others[0])):
            id_column = others.pop(0)
        if class_column is None and (len(others) == 1 or (others and not table.named)):
            class_column = others.pop(0)
        if confidence_column is None and others and not table.named:
            confidence_column = others.pop(0)
    if table.named and len(table.names) > 1 and study.find(table.names[:1]) != [None]:
        raise AsklessError(
            f"{table.title} starts with {listing(table.names)}, which could be column names or a hint. "
            f"Give --header 0 if it is a hint, or name the columns {study.id_name!r} and 'hint'."
        )
    if id_column is None:
        raise AsklessError(
            f"{table.title} has no column {study.id_name!r} for the ids; it has {listing(table.names)}. "
            "Give the column of ids that name."
        )
    if class_column is None:
        raise AsklessError(f"Say with --hint which column of {table.title} holds the hints: {listing(table.names)}.")
    return id_column, class_column, confidence_column


def _named(table: Table, names: tuple[str, ...]) -> Hashable | None:
    return next((found for found in map(table.get, names) if found is not None), None)


def _shares(table: Table, column: Hashable | None) -> list[float]:
    if column is None:
        return [np.nan] * len(table)
    (written,) = written_confidences(Part(table, None), column)
    return written.shares(are_in_percent(written.highest_bare, f"the numbers in the column {column!r}")).tolist()
