"""A questions file: rows go out with an empty label and a check, and come back filled in."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from askless.errors import AsklessError
from askless.exchange.class_names import ClassNames
from askless.exchange.export_columns import (
    CLASSES_SHEET,
    INSTRUCTIONS_SHEET,
    LABEL,
    NOTE,
    SKIP,
    VOTES,
    added_columns,
    number_columns,
    table_columns,
)
from askless.exchange.marks import Mark, label_letters, name_in, row_checks, with_label, with_person, with_tails
from askless.exchange.returned_file import ReturnedFile
from askless.exchange.row_matching import compare_cells, rows_by_check
from askless.exchange.typed_lines import TypedLine, TypedLines
from askless.exchange.typed_notes import TypedNotes, find_notes
from askless.study.agreement import votes_text
from askless.study.exports import CHECK
from askless.study.people import person_name
from askless.tables import Table, cell_text, name_key, write_table
from askless.wording import listing

if TYPE_CHECKING:
    from askless.study import Study


def write_questions(study: Study, questions: pd.DataFrame, path: Path | None, by: str | None = None) -> None:
    """Write each row's id, a label to fill in, the columns of `questions`, the row's cells, its note and a check.

    A file for one person has only their own notes, and their name in its checks.
    """
    cells = study.rows(questions.index)
    ours = questions if LABEL in questions else questions.assign(label=None)
    sheet = pd.concat([ours.rename(columns=study.own_name), cells], axis=1).reset_index(drop=True)
    sheet.insert(0, study.id_name, cells.index)
    notes = pd.Series(list(map(study.notes(by=by).to_dict().get, cells.index)), dtype=object)
    if notes.notna().any():
        sheet[study.own_name(NOTE)] = notes
    # With the hidden cells too, so that the file can still be told if the columns of hints change meanwhile.
    checks = row_checks(study.rows(questions.index, with_hints=True))
    if LABEL in questions and questions[LABEL].notna().any():
        checks = list(map(with_label, checks, questions[LABEL]))
    if by:
        checks = [with_person(check, person_name(by)) for check in checks]
    naming = ClassNames(study).naming
    sheet[study.own_name(CHECK)] = with_tails(pa.array(checks, pa.large_string()), notes, naming).to_pylist()
    choices = {study.own_name(LABEL): [*study.classes, SKIP]}
    pictures = {name: list(column) for name, column in study.pictures(questions.index).items()}
    numbers = number_columns(study)
    sheets = _instructions_sheet(study) | _class_sheet(study)
    write_table(sheet, path, choices=choices, numbers=numbers, sheets=sheets, pictures=pictures)


def write_disputes(study: Study, disputes: pd.DataFrame, path: Path | None) -> None:
    """The same, with each row's votes beside its empty label."""
    write_questions(study, pd.DataFrame({LABEL: None, VOTES: disputes["votes"].map(votes_text)}), path)


def filled_lines(study: Study, file: ReturnedFile) -> TypedLines:
    """The labels and notes in a loaded file of questions, or the labels in a plain file of ids and labels."""
    table = file.header
    id_column, label_column = _id_and_label_columns(study, table)
    check_column = table.get(study.own_name(CHECK))
    labels = column_texts(table, label_column)
    checks = [Mark.parse(cell) for cell in column_texts(table, check_column)]
    notes = TypedNotes()
    if check_column is not None:
        added = added_columns(table, [*table_columns(study), label_column], study.classes)
        notes = find_notes(file, check_column, table.get(study.own_name(NOTE)), added)

    # Lines with no label are checked too: they can be the only sign that some columns were sorted without the rest.
    positions = [line for line in range(len(table)) if labels[line] or checks[line].head]
    if set(notes.by_line) - set(positions):
        notes.unrecorded.append("text on a line that is no question")
    checked = table.take(positions)
    ids = rows_by_check(study, checked, id_column, [checks[line].head for line in positions])
    compare_cells(study, checked.drop([id_column, label_column, *notes.added]), ids)

    typed = TypedLines(label_column, notes=notes, blank=labels.count(""), by=_person(table, checks))
    for id, line in zip(ids, positions, strict=True):
        # A doubtful label that was left as it stood must not undo a correction made elsewhere since.
        label = "" if label_letters(labels[line]) == checks[line].label else labels[line]
        if label or line in notes.by_line:
            naming = checks[line].naming if checks[line].head else None
            typed.lines.append(TypedLine(id, table.place(line), label, naming, notes.by_line.get(line, [])))
    return typed


def _person(table: Table, checks: list[Mark]) -> str:
    """Whom the questions were made for. Empty if for nobody."""
    try:
        names = [person_name(name_in(letters)) for letters in {check.person: None for check in checks if check.head}]
    except ValueError:
        raise AsklessError(
            f"The column {CHECK!r} of {table.title} was changed, and no longer says whom the questions were for. "
            "Copy the ids and labels to a file of two columns, and tell that with --by."
        ) from None
    if len(set(map(name_key, names))) > 1:
        whose = listing(name or "nobody" for name in names)
        raise AsklessError(
            f"{table.title} has questions that were made for {whose}. Tell each person's file by itself."
        )
    return names[0] if names else ""


def column_texts(table: Table, column: Hashable | None) -> list[str]:
    """A column's cells as text without outer spaces. All are empty if there is no column."""
    if column is None:
        return [""] * len(table)
    return [cell_text(cell).strip() for cell in table.cells[column]]


def _instructions_sheet(study: Study) -> dict[str, pd.DataFrame]:
    """For a workbook: the instructions, if there are any, with a row for each of their lines."""
    lines = [line for line in study.instructions.splitlines() if line.strip()]
    return {INSTRUCTIONS_SHEET: pd.DataFrame({"instructions": lines})} if lines else {}


def _class_sheet(study: Study) -> dict[str, pd.DataFrame]:
    """For a workbook: the classes with their descriptions, if any has one."""
    descriptions = study.descriptions
    if not any(descriptions.values()):
        return {}
    lines = [(cell_text(name), descriptions.get(name) or None) for name in study.classes]
    return {CLASSES_SHEET: pd.DataFrame(lines, columns=["class", "description"])}


def _id_and_label_columns(study: Study, table: Table) -> tuple[Hashable, Hashable]:
    own_label = study.own_name(LABEL)
    id_column = table.get(study.id_name)
    label_column = table.get(own_label)
    if label_column is None and study.label_name is not None:
        label_column = table.get(study.label_name)
    if len(table.names) == 2:
        # Two columns need no particular names. But one of the table's own may hold other numbers than the ids.
        theirs = {name_key(name) for name in table_columns(study)[1:]}
        others = [name for name in table.names if name not in (id_column, label_column)]
        if id_column is None and not (table.named and name_key(others[0]) in theirs):
            id_column = others.pop(0)
        if id_column is not None and label_column is None:
            label_column = others[0]
            _check_header(study, table, label_column)
            _check_no_hints(study, table, label_column)
    for column, name, what in ((id_column, study.id_name, "ids"), (label_column, own_label, "labels")):
        if column is None:
            raise AsklessError(
                f"{table.title} has no column {name!r} for the {what}; it has {listing(table.names)}. "
                f"Tell a file from askless ask, or one with the columns {study.id_name!r} and {own_label!r}."
            )
    return id_column, label_column


def _check_no_hints(study: Study, table: Table, label_column: Hashable) -> None:
    if table.named and name_key(label_column) in map(name_key, ["hint", *study.hint_columns]):
        raise AsklessError(
            f"The column {label_column!r} of {table.title} seems to hold hints, and a hint must not become a label. "
            "Give the file to askless hint or, if a person has checked every line, name the column 'label'."
        )


def _check_header(study: Study, table: Table, label_column: Hashable) -> None:
    if table.named and name_key(label_column) in map(name_key, [*study.classes, SKIP]):
        raise AsklessError(
            f"{table.title} starts with {listing(table.names)}, which could be column names or an answer. "
            f"Give --header 0 if it is an answer, or name the columns {study.id_name!r} and 'label'."
        )
