"""The lines of a returned file on which a person typed something, each matched to its row."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from askless.exchange.typed_notes import TypedNote, TypedNotes


class TypedLine(NamedTuple):
    """A line with a new label or a new note.

    Attributes:
        place: Where the user will find it, such as `line 6 of questions.csv`.
        label: What was typed as the label. Empty if nothing was.
        naming: Its `Mark.naming`, or None if askless did not write the line.
    """

    id: Hashable
    place: str
    label: str
    naming: str | None
    notes: list[TypedNote]


@dataclass
class TypedLines:
    """All such lines of a file.

    Attributes:
        blank: How many lines have an empty label, where one was asked for or stood before.
        by: The person whom the file was made for, if any.
    """

    label_column: Hashable
    lines: list[TypedLine] = field(default_factory=list)
    notes: TypedNotes = field(default_factory=TypedNotes)
    blank: int = 0
    by: str = ""
