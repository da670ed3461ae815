"""Finding what a person changed in a file of decisions or history, by each line's mark.

A label is a correction only if it is not the one that its mark names. The study's present decisions play no part, so
an untouched prediction stays one whatever the study has learnt since.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from askless.errors import AsklessError
from askless.exchange import marks
from askless.exchange.cell_check import same_cells
from askless.exchange.class_names import ClassNames
from askless.exchange.export_columns import LABEL, MARK, NOTE, added_columns, table_columns
from askless.exchange.marks import Mark, label_letters
from askless.exchange.misplaced_labels import BLANK, how_misplaced
from askless.exchange.questions_file import column_texts
from askless.exchange.returned_file import ReturnedFile
from askless.exchange.row_matching import UnknownIdError, WrongRowError, compare_cells, rows_by_mark
from askless.exchange.typed_lines import TypedLine, TypedLines
from askless.exchange.typed_notes import TypedNotes, find_notes
from askless.study.exports import namesakes, our_column
from askless.tables import Table, name_key
from askless.tables.cells import GAPS, distinct_texts, texts
from askless.wording import listing

if TYPE_CHECKING:
    from askless.study import Study


@dataclass
class LabelChanges:
    """How a file's labels differ from its marks.

    Attributes:
        lines: The positions of the lines whose label was changed to something else.
        blanked: How many labels were deleted.
        misplaced: "sorted" or "shifted", if the changes are what doing that to the label column alone would make.
        has_notes: Whether the note column holds anything. If not, a large file is spared a second pass.
    """

    lines: list[int] = field(default_factory=list)
    blanked: int = 0
    misplaced: str | None = None
    has_notes: bool = False


class MarkedExport:
    """A file with marks. Without a study it can still say which lines were changed, though not whose they are."""

    def __init__(self, file: ReturnedFile, study: Study | None) -> None:
        self._file = file
        self._header = file.header
        self._study = study
        self._names = ClassNames(study) if study else None
        self._mark_column = our_column(file.header, MARK)

    def typed_lines(self) -> TypedLines:
        """The corrections and notes, each matched to its row of the study."""
        if self.label_changes.misplaced:
            raise AsklessError(
                f"The column {self._label_column!r} of {self._header.title} was {self.label_changes.misplaced} without "
                "the rest, so its labels stand beside other rows. Undo that in the spreadsheet, and move whole rows."
            )
        typed = TypedLines(self._label_column, notes=self.notes, blank=self.label_changes.blanked)
        changed = set(self.label_changes.lines)
        positions = sorted(changed | set(self.notes.by_line))
        if not positions:
            return typed
        table = self._file.take(np.array(positions))
        line_marks = self._marks(table)
        ids = self._match_rows(table, line_marks)
        labels = column_texts(table, self._label_column)
        for line, position in enumerate(positions):
            label = labels[line] if position in changed else ""
            if label and not self._names_a_label(line_marks[line]):
                raise _unreadable_mark(table, line)
            notes = self.notes.by_line.get(position, [])
            typed.lines.append(TypedLine(ids[line], table.place(line), label, line_marks[line].naming, notes))
        return typed

    def check_cells(self) -> None:
        """Refuse a loaded file of the study's own decisions in which any of the rows' cells was edited."""
        study = self._study
        if study is None or not len(self._header) or not self._is_own(self._first_mark):
            return
        line_marks = self._marks(self._header)
        # An undo of `add` takes rows out of the study, and their untouched lines are no loss.
        found = study.find(column_texts(self._header, self._header.get(study.id_name)))
        lines = [line for line, row in enumerate(found) if row is not None]
        if lines:
            self._match_rows(self._header.take(lines), [line_marks[line] for line in lines])

    @cached_property
    def label_changes(self) -> LabelChanges:
        """One pass over the file. Only each distinct pair of a label and a mark's letters is judged in Python."""
        changes = LabelChanges()
        is_change = cache(self._is_change)
        numbers = {label_letters(""): BLANK}  # one for each label's letters
        shown_and_written = [np.empty((0, 2), np.int32)]
        note_column, _ = self._remark_columns
        note_columns = [] if note_column is None else [note_column]
        for block in self._file.blocks([self._label_column, self._mark_column, *note_columns]):
            changes.has_notes |= bool(block[note_columns].notna().any(axis=None))
            pairs, pair_of_line = _distinct_pairs(block[self._label_column], block[self._mark_column])
            is_changed = np.array([is_change(*pair) for pair in pairs], bool)[pair_of_line]
            is_blank = np.array([not label for label, _ in pairs], bool)[pair_of_line]
            changes.lines += block.index[is_changed & ~is_blank].tolist()
            changes.blanked += int(np.count_nonzero(is_changed & is_blank))
            letters = [each for label, written in pairs for each in (label_letters(label), written)]
            numbered = np.array([numbers.setdefault(each, len(numbers)) for each in letters], np.int32)
            shown_and_written.append(numbered.reshape(-1, 2)[pair_of_line])
        if changes.lines:
            changes.misplaced = how_misplaced(*np.concatenate(shown_and_written).T)
        return changes

    @cached_property
    def notes(self) -> TypedNotes:
        note_column, added = self._remark_columns
        return find_notes(self._file, self._mark_column, note_column if self.label_changes.has_notes else None, added)

    @cached_property
    def _remark_columns(self) -> tuple[Hashable | None, list[Hashable]]:
        """Our column of notes, and the columns that a person added."""
        if self._first_mark.head[marks.COLUMNS_PART] == marks.columns_letters(self._header.names):
            return our_column(self._header, NOTE), []
        known = self._known_columns()
        unknown_notes = [name for name in namesakes(self._header, NOTE) if name_key(name) not in map(name_key, known)]
        note_column = unknown_notes[-1] if unknown_notes else None
        classes = [] if self._study is None else [*self._study.classes, *self._study.former_names]
        return note_column, added_columns(self._header, known, classes)

    def _known_columns(self) -> list[Hashable]:
        """The user's columns that askless may have written."""
        if self._study is None:
            return self._header.names[:1]
        table = self._first_mark.head[marks.TABLE_PART]
        if table == marks.HISTORY:
            return [self._study.id_name]
        if table == marks.ANOTHER_TABLE:
            return [*table_columns(self._study), self._study.label_name]
        return table_columns(self._study)

    @cached_property
    def _first_mark(self) -> Mark:
        for block in self._file.blocks([self._mark_column]):
            for cell in block[self._mark_column].dropna().iloc[:1]:
                return Mark.parse(cell)
        return Mark.parse(None)

    @cached_property
    def _label_column(self) -> Hashable:
        """Where the user's table has a column `label` too, ours is the one that agrees most with the marks."""
        candidates = namesakes(self._header, LABEL)
        if not candidates:
            raise AsklessError(
                f"{self._header.title} has no column 'label'; it has {listing(self._header.names)}. "
                "Give the column of labels its name back."
            )
        block = next(self._file.blocks([*candidates, self._mark_column]), None) if len(candidates) > 1 else None
        if block is None:
            return candidates[-1]

        def agreements(column: Hashable) -> int:
            pairs, pair_of_line = _distinct_pairs(block[column], block[self._mark_column])
            agrees = np.array([label_letters(label) == written for label, written in pairs], bool)
            return int(agrees[pair_of_line].sum())

        return max(reversed(candidates), key=agreements)

    def _is_change(self, label: str, written_letters: str) -> bool:
        if label_letters(label) == written_letters or not (label or written_letters):
            return False
        names = self._names
        written = names.written_as(written_letters) if names else None
        if names is None or written is None or names.is_reused(label) or names.is_reused(written):
            return True
        meant = names.get(label)
        if meant is not None:
            return meant != names.get(written)  # a class's new name in place of its old one corrects nothing
        if name_key(label) in GAPS:
            return True
        # A spreadsheet respells labels as it does cells: the class 5-9 comes back as 09-May.
        return not same_cells(pd.Series([label]), pd.Series([written], dtype=object))[0]

    def _names_a_label(self, mark: Mark) -> bool:
        """False for a mark that a search and replace has hit, beside which an untouched label would look changed."""
        assert self._names is not None
        letters = mark.head[marks.LABEL_PART]
        return letters == label_letters("") or self._names.written_as(letters) is not None

    def _marks(self, table: Table) -> list[Mark]:
        line_marks = [Mark.parse(cell) for cell in table.cells[self._mark_column]]
        for line, mark in enumerate(line_marks):
            if len(mark.head) != marks.TABLE_PART.stop:
                raise _unreadable_mark(table, line)
        return line_marks

    @cached_property
    def _own_letters(self) -> str:
        assert self._study is not None
        return marks.table_letters(self._study)

    def _is_own(self, mark: Mark) -> bool:
        """Whether the line is a decision for the study's own table."""
        table = mark.head[marks.TABLE_PART]
        return table not in (marks.HISTORY, marks.ANOTHER_TABLE) and table == self._own_letters

    def _match_rows(self, table: Table, line_marks: Sequence[Mark]) -> list[Hashable]:
        study = self._study
        assert study is not None
        id_column = table.get(study.id_name)
        is_history = all(mark.head[marks.TABLE_PART] == marks.HISTORY for mark in line_marks)
        is_foreign = not is_history and not all(map(self._is_own, line_marks))
        # Another table may have the same ids for other rows. Only its cells can show that the study has them.
        needed = [study.id_name, *(column.name for column in study.columns if column.used and is_foreign)]
        missing = [name for name in needed if table.get(name) is None]
        if missing and is_foreign:
            raise _foreign(table, f"It has no column {listing(missing)} by which to find its rows in the study")
        if missing:
            raise AsklessError(f"{table.title} has no column {study.id_name!r} for the ids. Give it its name back.")
        try:
            ids = rows_by_mark(study, table, id_column, [mark.head[marks.ID_PART] for mark in line_marks])
            if not is_history:
                compare_cells(study, table.drop([id_column, self._label_column]), ids)
        except (WrongRowError, UnknownIdError) as error:
            if is_foreign:
                raise _foreign(table, error.cause) from None
            raise
        return ids


def _distinct_pairs(labels: pd.Series, mark_cells: pd.Series) -> tuple[list[tuple[str, str]], np.ndarray]:
    """Each distinct pair of a label and the label's letters in its mark, and which pair each line has."""
    part = marks.LABEL_PART
    written = pc.utf8_slice_codeunits(pc.ascii_ltrim_whitespace(texts(mark_cells)), part.start, part.stop)
    label_codes, label_texts = distinct_texts(texts(labels))
    written_codes, written_texts = distinct_texts(written)
    pair_of_line, pair_codes = pd.factorize(label_codes.astype(np.int64) * len(written_texts) + written_codes)
    pairs = []
    for code in pair_codes.tolist():
        label_code, written_code = divmod(code, len(written_texts))
        pairs.append((label_texts[label_code].as_py().strip(), written_texts[written_code].as_py().casefold()))
    return pairs, pair_of_line


def _unreadable_mark(table: Table, line: int) -> AsklessError:
    return AsklessError(
        f"The {MARK} in {table.place(line)} is missing or was edited, so nothing says whether its label is yours or "
        "a prediction. Delete the line, and tell its id and label in a file of two columns."
    )


def _foreign(table: Table, cause: str) -> AsklessError:
    return AsklessError(
        f"{table.title} holds the decisions for another table than the study's. {cause}. Bring that table in with "
        "askless add. If the study has an id column, then tell this file again. If it numbers its rows, they get new "
        "numbers: make the corrections in the study's own decisions."
    )
