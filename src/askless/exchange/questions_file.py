"""A questions file: rows go out with an empty label and a check, and come back filled in."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.exchange.cell_check import row_checks, same_cells
from askless.tables import Reading, Table, cell_text, name_key, read_table, write_table
from askless.wording import listing

if TYPE_CHECKING:
    from askless.study import Study

CHECK = "askless_check"
SKIP = "?"


@dataclass
class Answers:
    """What a file says, by row id.

    Attributes:
        places: Where each labelled or skipped row stands in the file.
        blank: How many lines have no label.
        notes: What the user should be told about how the file was read.
    """

    labels: dict[Hashable, Any] = field(default_factory=dict)
    skipped: list[Hashable] = field(default_factory=list)
    places: dict[Hashable, str] = field(default_factory=dict)
    blank: int = 0
    notes: tuple[str, ...] = ()


def write_questions(study: Study, questions: pd.DataFrame, path: Path | None) -> None:
    """Write each row's id, a label to fill in, the columns of `questions`, the row's own cells and their check."""
    cells = study.rows(questions.index)
    ours = questions if "label" in questions else questions.assign(label=None)
    sheet = pd.concat([ours.rename(columns=study.own_name), cells], axis=1).reset_index(drop=True)
    sheet.insert(0, study.id_name, cells.index)
    sheet[study.own_name(CHECK)] = row_checks(cells)
    write_table(sheet, path, choices={study.own_name("label"): [*study.classes, SKIP]}, numbers=number_columns(study))


def number_columns(study: Study) -> list[Hashable]:
    """The columns that a workbook should hold as numbers, though a text file spelled them."""
    return [column.name for column in study.columns if column.kind == "number"]


def read_answers(study: Study, path: Path, reading: Reading | None = None) -> Answers:
    """The labels in a questions file, or in a plain file of ids and labels. Any doubt about a line refuses them all."""
    wanted = [study.id_name, study.own_name("label"), study.label_name, study.own_name(CHECK)]
    table = read_table(path, reading, escaped=True, wanted=wanted)
    if _is_export(table):
        raise AsklessError(
            f"{table.title} came from predict or history, so not all of its labels are answers. "
            "Copy the ids and labels that you vouch for to a file of two columns, and tell that."
        )
    id_column, label_column = _columns(study, table)
    given, checks = _texts(table, label_column), _texts(table, table.get(study.own_name(CHECK)))
    if not any(given) and (column := _misplaced(study, table)) is not None:
        raise AsklessError(
            f"The column {label_column!r} of {table.title} is empty, and {column!r} seems to hold the labels. "
            f"Move them to {label_column!r}."
        )
    # Lines with no label are checked too: they can be the only sign that some columns were sorted without the rest.
    lines = np.flatnonzero((given != "") | (checks != ""))
    answers = Answers(blank=int((given == "").sum()), notes=table.notes if table.named else ())
    checked = table.take(lines).drop([label_column])
    ids = _find_rows(study, checked, id_column, checks[lines]) if len(lines) else []
    meanings: dict[str, Any] = {SKIP: SKIP}
    said: dict[Hashable, Any] = {}
    for line, (row, text) in enumerate(zip(ids, given[lines], strict=True)):
        if not text:
            continue
        place = checked.place(line)
        if text not in meanings:
            meanings[text] = _match_class(study, text, place)
        if said.setdefault(row, meanings[text]) != meanings[text]:
            raise AsklessError(
                f"Row {row} is {said[row]!r} in {answers.places[row]}, but {text!r} in {place}. Keep one of them."
            )
        answers.places.setdefault(row, place)
    answers.labels = {row: label for row, label in said.items() if label != SKIP}
    answers.skipped = [row for row, label in said.items() if label == SKIP]
    return answers


def holds_untold_labels(path: Path, study: Study | None) -> bool:
    """Whether the file has a label filled in that the study has never been told."""
    table = read_table(path, escaped=True, wanted=["label", CHECK])
    names = [table.get(name) for name in ("askless_label", "label", study and study.label_name) if name]
    label_column = next((name for name in names if name is not None), None)
    if _is_export(table):
        return False
    if set(_texts(table, label_column)) <= {"", SKIP}:
        return study is not None and _misplaced(study, table) is not None
    if study is None:
        return True
    told = study.history()["label"]
    return not set(read_answers(study, path).labels.items()) <= set(told.items())


def _misplaced(study: Study, table: Table) -> Hashable | None:
    """A column that someone added to a questions file, or renamed, and typed classes in."""
    if table.get(study.own_name(CHECK)) is None:
        return None
    sent, classes = {study.id_name, *study.rows([])}, set(map(name_key, study.classes))
    added = (name for name in table.names if name_key(name) not in map(name_key, sent))
    return next((name for name in added if classes & set(map(name_key, _texts(table, name)))), None)


def _is_export(table: Table) -> bool:
    names = {name_key(name).removeprefix("askless_") for name in table.names}
    return table.get(CHECK) is None and ({"source", "expected_cost"} <= names or {"source", "step", "action"} <= names)


def _columns(study: Study, table: Table) -> tuple[Hashable, Hashable]:
    """The file's columns of ids and of labels."""
    own_label = study.own_name("label")
    id_column = table.get(study.id_name)
    label_column = table.get(own_label)
    if label_column is None and study.label_name is not None:
        label_column = table.get(study.label_name)
    if len(table.names) == 2:
        # Two columns need no particular names. But one of the table's own may hold other numbers than the ids.
        theirs = {name_key(name) for name in (*study.ignored, *(column.name for column in study.columns))}
        others = [name for name in table.names if name not in (id_column, label_column)]
        if id_column is None and not (table.named and name_key(others[0]) in theirs):
            id_column = others.pop(0)
        if id_column is not None and label_column is None:
            label_column = others[0]
            _check_header(study, table, label_column)
    for column, name, what in ((id_column, study.id_name, "ids"), (label_column, own_label, "labels")):
        if column is None:
            raise AsklessError(
                f"{table.title} has no column {name!r} for the {what}; it has {listing(table.names)}. "
                f"Tell a file from askless ask, or one with the columns {study.id_name!r} and {own_label!r}."
            )
    return id_column, label_column


def _check_header(study: Study, table: Table, label_column: Hashable) -> None:
    if table.named and name_key(label_column) in map(name_key, [*study.classes, SKIP]):
        raise AsklessError(
            f"{table.title} starts with {listing(table.names)}, which could be column names or an answer. "
            f"Give --header 0 if it is an answer, or name the columns {study.id_name!r} and 'label'."
        )


def _texts(table: Table, column: Hashable | None) -> np.ndarray:
    cells = [None] * len(table) if column is None else table.cells[column]
    return np.array([cell_text(cell).strip() for cell in cells], dtype=object)


def _match_class(study: Study, text: str, place: str) -> Any:
    try:
        return study.match_class(text)
    except AsklessError as error:
        raise AsklessError(f"In {place}: {error}") from None


def _find_rows(study: Study, table: Table, id_column: Hashable, given: np.ndarray) -> list[Hashable]:
    """The id of each line's row, once its id, its check and its cells are all seen to be that row's."""
    written = table.cells[id_column]
    ids = study.find(written.tolist())
    checks = [check.casefold() for check in given]
    owners = _by_check(study, [row for row, check in zip(ids, checks, strict=True) if check and row is not None])
    if set(checks) - {"", *owners}:
        # A spreadsheet can ruin an id, as in 1.23457E+15, or 7 for 007 beside a real 7. The check still knows the row.
        owners |= _by_check(study, [*study.open_rows(), *study.history().index]) | owners
    rows = [owners.get(check) if check else row for row, check in zip(ids, checks, strict=True)]
    for line, (row, found) in enumerate(zip(rows, ids, strict=True)):
        if row is None and found is None:
            raise _unknown_id(table, line, written.iloc[line])
        if row is None:
            raise _mismatch(table, line, f"the check is not that of this study's row {found}")
    if moved := [line for line, (row, found) in enumerate(zip(rows, ids, strict=True)) if row != found]:
        same = same_cells(written.iloc[moved], pd.Series([rows[line] for line in moved], dtype=object))
        if not same.all():
            line = moved[same.argmin()]
            raise _mismatch(
                table, line, f"the id is {cell_text(written.iloc[line])!r}, but the check is row {rows[line]}'s"
            )
    _compare_cells(study, table.drop([id_column]), rows)
    return rows


def _by_check(study: Study, ids: list[Hashable]) -> dict[str, Hashable]:
    distinct = list(dict.fromkeys(ids))
    return dict(zip(row_checks(study.rows(distinct)), distinct, strict=True)) if distinct else {}


def _compare_cells(study: Study, table: Table, ids: list[Hashable]) -> None:
    """Whoever filled in a label was looking at the cells beside it, so those must be the row's own."""
    # A line that someone added by hand has no cells to compare.
    lines = np.flatnonzero(table.cells.notna().any(axis=1))
    if not len(lines):
        return
    rows = pd.Index([ids[line] for line in lines], dtype=object, tupleize_cols=False)
    for name, stored in study.rows(rows.unique()).loc[rows].items():
        if (column := table.get(name)) is not None:
            shown = table.cells[column].iloc[lines]
            if not (same := same_cells(shown, stored)).all():
                at = same.argmin()
                seen, kept = (cell_text(cells.iloc[at])[:60] for cells in (shown, stored))
                raise _mismatch(table, lines[at], f"{name!r} is {seen!r}, but row {rows[at]} has {kept!r}")


def _unknown_id(table: Table, line: int, written: Any) -> AsklessError:
    if not cell_text(written).strip():
        return AsklessError(f"The id is missing in {table.place(line)}. Fill it in, or delete the line.")
    return AsklessError(
        f"In {table.place(line)}: the study has no row {cell_text(written)!r}. "
        "Correct the id, or tell the file to the study that it came from."
    )


def _mismatch(table: Table, line: int, what: str) -> AsklessError:
    return AsklessError(
        f"In {table.place(line)}, {what}, so a label could land on the wrong row. The file is another study's, "
        "or a cell was edited, or some columns were sorted without the rest. Undo that, or, if each label "
        "stands beside the right id, delete the other columns."
    )
