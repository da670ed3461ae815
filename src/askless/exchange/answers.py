"""What a returned file tells a study: labels, rows to set aside, and notes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from askless.errors import AsklessError
from askless.exchange.class_names import ClassNames
from askless.exchange.corrections import MarkedExport
from askless.exchange.export_columns import LABEL, MARK, SKIP, FileKind, kind_of, table_columns
from askless.exchange.questions_file import filled_lines
from askless.exchange.returned_file import ReturnedFile, examine
from askless.exchange.typed_lines import TypedLines
from askless.exchange.typed_notes import joined
from askless.study.exports import CHECK
from askless.study.loop.import_votes import person_column
from askless.study.people import person_name
from askless.tables import Reading, Table, name_key

if TYPE_CHECKING:
    from askless.study import Study


@dataclass
class Answers:
    """What a person typed in a file, by row id.

    Attributes:
        is_export: Whether the file held decisions or history, so that the labels are corrections.
        notes: The whole new note of each row whose note the file changes.
        notes_seen: The stored notes from which those were made.
        places: Where each labelled or skipped row stands in the file.
        blank: How many lines have an empty label, where one was asked for or stood before.
        unrecorded: A description of everything else that was typed, for which a study has no place.
        remarks: What the user should be told about how the file was read.
        by: Whose answers they are. Empty if they have no name.
        votes: The file itself, if it names a person on each line. Nothing else is then filled in.
    """

    is_export: bool
    labels: dict[Hashable, Hashable] = field(default_factory=dict)
    skipped: list[Hashable] = field(default_factory=list)
    notes: dict[Hashable, str] = field(default_factory=dict)
    notes_seen: dict[Hashable, str] = field(default_factory=dict)
    places: dict[Hashable, str] = field(default_factory=dict)
    blank: int = 0
    unrecorded: list[str] = field(default_factory=list)
    remarks: tuple[str, ...] = ()
    by: str = ""
    votes: Table | None = None


def read_answers(study: Study, path: Path, reading: Reading | None = None, by: str | None = None) -> Answers:
    """Read questions, corrected decisions or history, or ids and labels. Any doubt about a line refuses them all."""

    def read(file: ReturnedFile) -> Answers:
        if _holds_votes(study, file.header):
            return Answers(is_export=False, remarks=file.header.notes, votes=file.header)
        return answers_in(study, file, _typed_lines(study, file), person_name(by))

    return examine(path, reading, expected_columns(study), read)


def expected_columns(study: Study | None) -> list[Hashable]:
    """The names that help to find a returned file's sheet and header."""
    ours: list[Hashable] = [LABEL, f"askless_{LABEL}", CHECK, MARK]
    return ours if study is None else [*ours, study.id_name, study.label_name]


def answers_in(study: Study, file: ReturnedFile, typed: TypedLines, by: str = "") -> Answers:
    table = file.header
    if by and typed.by and name_key(by) != name_key(typed.by):
        raise AsklessError(
            f"{table.title} was made for {typed.by}, and not for {by}. Leave out --by if {typed.by} filled it in. "
            "Otherwise copy the ids and labels to a file of two columns, and tell that."
        )
    _check_labels_are_in_place(study, table.title, typed)
    answers = Answers(
        is_export=kind_of(table) is FileKind.MARKED_EXPORT,
        blank=typed.blank,
        unrecorded=typed.notes.unrecorded,
        remarks=_remarks(table),
        by=by or typed.by,
    )
    _read_labels(study, typed, answers)
    _read_notes(study, typed, answers)
    return answers


def _holds_votes(study: Study, table: Table) -> bool:
    """Whether a plain file has a column of people, other than one of the study's own table."""
    column = person_column(table) if kind_of(table) is FileKind.OTHER and len(table.names) > 2 else None
    return column is not None and name_key(column) not in map(name_key, table_columns(study))


def _remarks(table: Table) -> tuple[str, ...]:
    """Without those that surprise nobody: that ids and labels have no header, or that the questions' sheet was read."""
    if not table.named:
        return ()
    is_questions = kind_of(table) is FileKind.QUESTIONS
    return tuple(remark for remark in table.notes if not (is_questions and remark.startswith("Read the sheet")))


def _typed_lines(study: Study, file: ReturnedFile) -> TypedLines:
    kind = kind_of(file.header)
    if kind is FileKind.UNMARKED_EXPORT:
        raise AsklessError(
            f"{file.header.title} came from predict or history, and has no column {MARK} to say which labels were "
            "changed. Copy the ids and labels that you vouch for to a file of two columns, and tell that. "
            "A file written with -o has that column."
        )
    if kind is FileKind.MARKED_EXPORT:
        return MarkedExport(file, study).typed_lines()
    return filled_lines(study, file)


def _check_labels_are_in_place(study: Study, title: str, typed: TypedLines) -> None:
    """Refuse a file whose classes were all typed in a column that someone added, or they would pass for notes."""
    if any(line.label for line in typed.lines):
        return
    classes = set(map(name_key, study.classes))
    for column, cells in typed.notes.added.items():
        if 2 * sum(name_key(cell) in classes for cell in cells) > len(cells):
            raise AsklessError(
                f"Nothing was typed in the column {typed.label_column!r} of {title}, and {column!r} seems to hold "
                f"the labels. Move them to {typed.label_column!r}."
            )


def _read_labels(study: Study, typed: TypedLines, answers: Answers) -> None:
    names = ClassNames(study)
    meanings: dict[tuple[str, str | None], Hashable] = {}
    said: dict[Hashable, Hashable] = {}
    for id, place, label, naming, _ in typed.lines:
        if not label:
            continue
        if (label, naming) not in meanings:
            try:
                meanings[label, naming] = SKIP if label == SKIP else names.match(label, naming)
            except AsklessError as error:
                raise AsklessError(f"In {place}: {error}") from None
        meaning = meanings[label, naming]
        if said.setdefault(id, meaning) != meaning:
            raise AsklessError(
                f"Row {id} is {said[id]!r} in {answers.places[id]}, but {label!r} in {place}. Keep one of them."
            )
        answers.places.setdefault(id, place)
    answers.labels = {id: meaning for id, meaning in said.items() if meaning != SKIP}
    answers.skipped = [id for id, meaning in said.items() if meaning == SKIP]


def _read_notes(study: Study, typed: TypedLines, answers: Answers) -> None:
    noted = [line for line in typed.lines if line.notes]
    answers.notes_seen = study.notes(by=answers.by).to_dict() if noted else {}
    for line in noted:
        before = answers.notes.get(line.id, answers.notes_seen.get(line.id, ""))
        after = joined(before, line.notes)
        if after != before:
            answers.notes[line.id] = after
