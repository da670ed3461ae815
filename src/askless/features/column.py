"""What a column was taken to be."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from askless.tables.storage import from_json, to_json

KINDS = ("number", "category", "date", "text", "vector")


@dataclass(frozen=True)
class Column:
    """A column's kind and spelling, which a study keeps so that it reads later tables the same way.

    Attributes:
        kind: One of KINDS, or why the column is left out: "identifier", "constant", "empty" or "nested".
        note: A few words for the user on what the column holds.
        spelling: The decimal mark, or the order of day, month and year, if its cells showed one.
        delimiter: That of the text file in which the spelling was seen.
        dotted: Whether its dates were written with points.
        strays: How many of its cells were no number or date, and count as gaps.
        length: For a vector, how many numbers each cell lists.
        text_model: For text, the sentence model that embeds it: a name on the hub, or a folder's full path.
        unit: For a number, what follows it in the cells: "kg".
    """

    name: Hashable
    kind: str
    note: str = ""
    spelling: str | None = None
    delimiter: str | None = None
    dotted: bool = False
    strays: int = 0
    length: int = 0
    text_model: str | None = None
    unit: str = ""

    @property
    def used(self) -> bool:
        return self.kind in KINDS

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"name": to_json(self.name)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Column:
        return cls(**fields | {"name": from_json(fields["name"])})
