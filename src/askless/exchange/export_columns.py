"""The columns of the files that askless writes, and how such a file is recognised when it comes back."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from askless.study.exports import CHECK, MARK, bare_name, is_export, namesakes, our_column
from askless.tables import Table, name_key

if TYPE_CHECKING:
    from askless.study import Study

LABEL = "label"
NOTE = "note"
VOTES = "votes"
SKIP = "?"
CLASSES_SHEET = "Classes"
INSTRUCTIONS_SHEET = "Instructions"

_DECISION_COLUMNS = {"expected_cost", "source"}
_HISTORY_COLUMNS = {"step", "time", "action", "source", "asker", "by"}
_DOUBT_COLUMNS = {"suggested", "p_label", "p_suggested"}


class FileKind(enum.Enum):
    QUESTIONS = "from ask, audit or doubts"
    MARKED_EXPORT = "from predict or history, with the marks that say what it held"
    UNMARKED_EXPORT = "from predict or history, without marks: piped, or written by version 0.1"
    OTHER = "any other table, such as one of ids and labels"


def kind_of(header: Table) -> FileKind:
    if header.get(CHECK) is not None and not _ends_in_mark(header):
        return FileKind.QUESTIONS
    if header.get(MARK) is not None:
        return FileKind.MARKED_EXPORT
    if is_export(header):
        return FileKind.UNMARKED_EXPORT
    return FileKind.OTHER


def is_history(header: Table) -> bool:
    names = set(map(bare_name, header.names))
    return {"step", "action"} <= names and "expected_cost" not in names


def added_columns(header: Table, known: Iterable[Hashable], classes: Iterable[Hashable]) -> list[Hashable]:
    """The columns that a person added: those that are neither `known` nor written by askless in this kind of file."""
    if kind_of(header) is FileKind.QUESTIONS:
        ours = {LABEL, NOTE, VOTES, *_DOUBT_COLUMNS}
    elif is_history(header):
        ours = {LABEL, NOTE, *_HISTORY_COLUMNS}
    else:
        ours = {LABEL, NOTE, *_DECISION_COLUMNS, *(name_key(f"p_{name}") for name in classes)}
    known_keys = set(map(name_key, [*known, *namesakes(header, CHECK), *namesakes(header, MARK)]))
    return [name for name in header.names if name_key(name) not in known_keys and bare_name(name) not in ours]


def table_columns(study: Study) -> list[Hashable]:
    """The study's id and the user's columns, as they stand in questions and decisions."""
    return [study.id_name, *study.rows([], with_hints=True).columns]


def number_columns(study: Study) -> list[Hashable]:
    """The columns that a workbook should hold as numbers, though a text file spelled them."""
    return [column.name for column in study.columns if column.is_quantity]


def _ends_in_mark(header: Table) -> bool:
    """A table that was once a questions file keeps its check among the cells of its decisions."""
    mark = our_column(header, MARK)
    return mark is not None and header.names.index(mark) > header.names.index(our_column(header, CHECK))
