"""What a person typed in a file that the study has not been told, and that replacing the file would lose."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from askless.exchange.answers import Answers, answers_in, expected_columns
from askless.exchange.corrections import MarkedExport
from askless.exchange.export_columns import LABEL, MARK, NOTE, SKIP, FileKind, kind_of, table_columns
from askless.exchange.marks import Mark, row_checks
from askless.exchange.questions_file import column_texts, filled_lines
from askless.exchange.returned_file import LOADED_BYTES, ReturnedFile, examine
from askless.exchange.typed_notes import find_notes
from askless.exchange.unmarked_export import is_untouched
from askless.study.exports import CHECK, our_column
from askless.tables import Table, name_key, read_table
from askless.tables.files.parquet import ParquetPool
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study import Study

_HEAD_BYTES = 2**20  # room for a title and the widest header
_TELL = "Record {} with askless tell, or write to another name."
_DELETE = "Delete the file if you are done with it, or write to another name."


def untold_work(path: Path, study: Study | None) -> str | None:
    """What the file holds and what to do about it, to follow "FILE holds". None if nothing would be lost.

    Raises:
        AsklessError: If something was typed, and `tell` would refuse it.
    """
    if path.suffix.lower() == ".ris":
        from askless.tables.references.write import is_written_by_us  # only this format needs rispy loaded

        return None if is_written_by_us(read_table(path)) else f"references that askless did not write. {_DELETE}"
    if not _may_hold_labels(path, study):
        return None
    return examine(path, None, expected_columns(study), lambda file: _untold(file, study))


def _may_hold_labels(path: Path, study: Study | None) -> bool:
    """A large table that has no column of labels is somebody else's, and is not worth loading."""
    if path.stat().st_size <= LOADED_BYTES or path.suffix.lower() == ".xlsx":
        return True
    if path.suffix.lower() == ".parquet":
        head = " ".join(map(str, ParquetPool(path).header.names))
    else:
        with path.open("rb") as file:
            start = file.read(_HEAD_BYTES)
        head = start.replace(b"\0", b"").decode(errors="ignore")  # UTF-16 has a 0 beside each Latin letter
    names = [LABEL, CHECK, MARK]
    if study is not None and study.label_name is not None:
        names.append(str(study.label_name))
    return any(name_key(name) in head.casefold() for name in names)


def _untold(file: ReturnedFile, study: Study | None) -> str | None:
    kind = kind_of(file.header)
    if kind is FileKind.MARKED_EXPORT:
        return _untold_corrections(file, study)
    if kind is FileKind.UNMARKED_EXPORT:
        if study and is_untouched(study, file):
            return None
        return (
            "decisions or history with no marks, in which something may have been corrected. Copy any corrected ids "
            f"and labels to a file of two columns, and tell that. {_DELETE}"
        )
    if _is_blank_questions(file) or (kind is FileKind.OTHER and not _has_labels(file.header, study)):
        return None
    if study is None:
        return f"labels or notes that may not have been told. {_DELETE}"
    typed = filled_lines(study, file)
    if kind is FileKind.OTHER and len(file.header.names) > 2:
        known = set(map(name_key, [*table_columns(study), typed.label_column]))
        filled = file.header.cells.dropna(axis=1, how="all")
        typed.notes.unrecorded += [f"the column {name!r}" for name in filled if name_key(name) not in known]
    return _untold_answers(study, answers_in(study, file, typed), file.path)


def _untold_corrections(file: ReturnedFile, study: Study | None) -> str | None:
    export = MarkedExport(file, study)
    if study is None:
        is_typed_in = export.label_changes.lines or export.notes.by_line or export.notes.unrecorded
        return f"corrections or notes that may not have been told. {_DELETE}" if is_typed_in else None
    untold = _untold_answers(study, answers_in(study, file, export.typed_lines()), file.path)
    if untold is None:
        export.check_cells()
    return untold


def _is_blank_questions(file: ReturnedFile) -> bool:
    """Whether these are questions, of any study, with nothing typed: each line's check is that of its own cells."""
    table = file.header
    check_column = our_column(table, CHECK)
    if check_column is None or len(table.names) < 3:
        return False
    id_column, label_column = table.names[:2]
    checks = [Mark.parse(cell) for cell in table.cells[check_column]]
    note_column = our_column(table, NOTE) if any(check.note for check in checks) else None
    notes = find_notes(file, check_column, note_column, added=[])
    if any(column_texts(table, label_column)) or notes.by_line or notes.unrecorded:
        return False
    cells = table.cells.drop(columns=[label_column, check_column, note_column], errors="ignore").set_index(id_column)
    return row_checks(cells) == [check.head for check in checks]


def _has_labels(table: Table, study: Study | None) -> bool:
    """Whether a table that askless did not write has something in a column of labels."""
    columns = [our_column(table, LABEL)]
    if study and study.label_name is not None:
        columns.append(table.get(study.label_name))
    if any(any(column_texts(table, column)) for column in columns):
        return True
    if study is None or len(table.names) != 2:
        return False
    answers = set(map(name_key, [*study.classes, SKIP]))  # two columns need no particular names
    return any(name_key(cell) in answers for cell in column_texts(table, table.names[1]))


def _untold_answers(study: Study, answers: Answers, path: Path) -> str | None:
    labels, skips = _untold_counts(study, answers, path) if answers.places else (0, 0)
    counts = {"corrected label" if answers.is_export else "label": labels, "? mark": skips, "note": len(answers.notes)}
    untold = [counted(count, noun) for noun, count in counts.items() if count]
    if untold:
        remedy = _TELL.format("it" if sum(counts.values()) == 1 else "them")
        return f"{' and '.join(untold)} that the study has not been told. {remedy}"
    if answers.unrecorded:
        return f"{' and '.join(answers.unrecorded)}, for which the study has no place. {_DELETE}"
    return None


def _untold_counts(study: Study, answers: Answers, path: Path) -> tuple[int, int]:
    """How many of the labels, and of the ? marks, the study neither has now nor got since the file was last saved."""
    by = answers.by or None
    history = study.history(by=by)
    saved = pd.Timestamp(path.stat().st_mtime, unit="s", tz="UTC").floor("ms")
    since = history[history["time"] >= saved]
    labels = study.labels(by=by)
    told = {*labels.items(), *since["label"].items()}
    settled: set[Hashable] = {*study.skipped(by=by), *since.index}
    if not answers.is_export:
        settled.update(labels.index)  # a question that someone else has answered needs no ?
    return len(set(answers.labels.items()) - told), len(set(answers.skipped) - settled)
