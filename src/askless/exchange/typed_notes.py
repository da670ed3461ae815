"""The remarks that a person typed beside the rows of a file, and how they join the study's notes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.exchange.marks import Mark, note_letters
from askless.exchange.returned_file import ReturnedFile
from askless.exchange.workbook_extras import workbook_extras
from askless.tables import cell_text, name_key
from askless.tables.cells import is_filled, is_value

# An added column that is filled on more lines than this was computed or pasted, not typed. A judgement, not tuned.
_MOST_TYPED = 1_000


class TypedNote(NamedTuple):
    """One remark on a row.

    Attributes:
        edits: For text in the note column, the letters of the note that stood there. None for text from elsewhere.
    """

    text: str
    edits: str | None = None


@dataclass
class TypedNotes:
    """All that was typed in a file, apart from labels.

    Attributes:
        by_line: The notes, by the position of their line.
        added: The first filled cells of each column that a person added.
        unrecorded: A description of everything else that was typed, for which a study has no place.
    """

    by_line: dict[int, list[TypedNote]] = field(default_factory=lambda: defaultdict(list))
    added: dict[Hashable, list[str]] = field(default_factory=dict)
    unrecorded: list[str] = field(default_factory=list)


def find_notes(
    file: ReturnedFile, mark_column: Hashable, note_column: Hashable | None, added: Sequence[Hashable]
) -> TypedNotes:
    """Edits to the note column, the cells of the `added` columns, and a workbook's comments."""
    notes = TypedNotes()
    if note_column is not None:
        _find_edits(file, mark_column, note_column, notes)
    if added:
        _find_added(file, added, notes)
    _find_comments(file, notes)
    if any(remark.startswith("Left out") for remark in file.header.notes):
        notes.unrecorded.append("lines outside the table")
    return notes


def joined(stored: str, typed: Sequence[TypedNote]) -> str:
    """A row's note once the typed ones are in it. An edit replaces only the very text that its writer saw."""
    note = stored
    for text, edits in typed:
        if edits == note_letters(note):
            note = text
        elif not _lines(text) <= _lines(note):
            note = f"{note}\n{text}" if note else text
    return note


def _lines(text: str) -> set[str]:
    return {name_key(line) for line in text.splitlines() if line.strip()}


def _find_edits(file: ReturnedFile, mark_column: Hashable, note_column: Hashable, notes: TypedNotes) -> None:
    for block in file.blocks([note_column, mark_column]):
        for line, note, mark in block[is_filled(block[note_column])].itertuples(name=None):
            written = Mark.parse(mark).note
            if note_letters(note) != written:
                notes.by_line[line].append(TypedNote(cell_text(note).strip(), edits=written))


def _find_added(file: ReturnedFile, added: Sequence[Hashable], notes: TypedNotes) -> None:
    filled: dict[Hashable, dict[int, str]] = {name: {} for name in added}
    line_count = 0
    for block in file.blocks(added):
        line_count += len(block)
        for name, cells in filled.items():
            room = _MOST_TYPED + 1 - len(cells)
            found = block[name][is_filled(block[name])].iloc[:room]
            cells.update((line, cell_text(cell).strip()) for line, cell in found.items())
    for name, cells in filled.items():
        notes.added[name] = list(cells.values())
        is_figures = len(cells) == line_count > 1 and all(map(is_value, cells.values()))
        if len(cells) > _MOST_TYPED or is_figures:
            notes.unrecorded.append(f"the added column {name!r}")
            continue
        for line, text in cells.items():
            notes.by_line[line].append(TypedNote(f"{name}: {text}"))


def _find_comments(file: ReturnedFile, notes: TypedNotes) -> None:
    extras = workbook_extras(file.path)
    notes.unrecorded += extras.other
    rows = list(extras.comments)
    lines = pd.Index(np.asarray(file.header.lines)).get_indexer(rows) if rows else []
    for row, line in zip(rows, lines, strict=True):
        if line < 0:
            notes.unrecorded.append(f"a comment in row {row}")
        else:
            notes.by_line[int(line)] += map(TypedNote, extras.comments[row])
