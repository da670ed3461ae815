"""The kinds of column, by name. A new kind is a subclass of `Column` in a file of its own, and a line here."""

from __future__ import annotations

from askless.errors import AsklessError
from askless.features.column import Column
from askless.features.kinds.category import CategoryColumn
from askless.features.kinds.date import DateColumn
from askless.features.kinds.number import NumberColumn
from askless.features.kinds.picture import PictureColumn
from askless.features.kinds.text import TextColumn
from askless.features.kinds.vector import VectorColumn
from askless.features.sample import ColumnSample
from askless.wording import suggestion

# From the most general to the most particular. Where several recognise a column, the last of them takes it.
KINDS: dict[str, type[Column]] = {
    "category": CategoryColumn,
    "text": TextColumn,
    "number": NumberColumn,
    "date": DateColumn,
    "vector": VectorColumn,
    "picture": PictureColumn,
}


def kind_named(kind: str) -> type[Column]:
    if kind not in KINDS:
        raise AsklessError(f"This version of askless has no kind of column {kind!r}. {suggestion(kind, KINDS)}")
    return KINDS[kind]


def recognise(sample: ColumnSample) -> Column:
    """What a column is, judged by a sample of its cells."""
    for kind in reversed(KINDS.values()):
        column = kind.recognise(sample)
        if column is not None:
            return column
    raise AssertionError("Any column can be a category.")
