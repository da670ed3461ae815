"""What a column was taken to be. Each kind of column is a subclass, listed in `kinds/registry.py`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from askless.progress import Progress
from askless.tables.storage import from_json, to_json

if TYPE_CHECKING:
    import numpy as np

    from askless.features.sample import ColumnSample
    from askless.features.source import Source

# A column as its kind reads it: a NumPy or Arrow array with an entry for each row.
Values = Any


class ColumnEncoder(Protocol):
    """Makes the features of one column. It has learned from the pool, and can be pickled.

    Attributes:
        suffixes: For each feature, what follows the column's name in the feature's name.
    """

    suffixes: list[str]

    def write(self, values: Values, out: np.ndarray, /) -> None:
        """Fill `out`, which is features by rows and starts as zeros."""


@dataclass(frozen=True)
class Column:
    """A column's kind and spelling, which a study keeps so that it reads later tables the same way.

    A kind must define `recognise`, `read` and `encoder`. The other methods have defaults.

    Attributes:
        kind: A name in KINDS, or why the column is left out: "identifier", "constant", "empty" or "nested".
        note: A few words for the user on what the column holds.
        used: Whether models learn from the column.
        is_quantity: Whether its values are floats on a scale, which can be shown in a histogram.
        is_prose: Whether its cells are running text, which needs room and which a sentence model can embed.
        is_multidimensional: Whether one cell says as much as many columns do, as a text or a vector does.
        needs_all_rows: Whether a cell's meaning may depend on other rows, as that of 01/02/2024 does.
    """

    name: Hashable
    kind: str
    note: str = ""

    used: ClassVar[bool] = True
    is_quantity: ClassVar[bool] = False
    is_prose: ClassVar[bool] = False
    is_multidimensional: ClassVar[bool] = False
    needs_all_rows: ClassVar[bool] = False

    def __new__(cls, name: Hashable = None, kind: str = "", *args: Any, **fields: Any) -> Self:
        """`Column(name, "number")` makes a column of that kind's own class, as `pathlib.Path` makes a `PosixPath`."""
        return object.__new__(_class_of(kind) if cls is Column else cls)

    # Recognising

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        """A column of this kind, or a `LeftOut` for one that is of this kind but useless. None for other kinds."""
        raise NotImplementedError

    def may_hide_rare_values(self, sample: ColumnSample) -> bool:
        """Whether a rare value that the sample missed would make the column of another kind."""
        return False

    def described(self, sample: ColumnSample, source: Source) -> Column:
        """The column with its note, and with the fields that it learns from its first table."""
        return self

    # Reading and encoding

    def read(self, name: Hashable, source: Source) -> Values:
        """The cells under `name`. It must also read what `for_frame` gives, to the same values."""
        raise NotImplementedError

    def for_frame(self, values: Values) -> Any:
        """The values as a column of a pandas frame."""
        return values

    def encoder(self, values: Values, seed: int, progress: Progress) -> ColumnEncoder:
        """An encoder that has learned from these values of the pool."""
        raise NotImplementedError

    def with_text_model(self, model: str | None) -> Column:
        """The column as embedded by that sentence model, if it has any use for one."""
        return self

    @property
    def is_slow_to_encode(self) -> bool:
        """Whether a pretrained model must read each cell, so that only the rows that are needed should be encoded."""
        return False

    @property
    def recipe(self) -> tuple[Hashable, ...]:
        """What the user chose about the column. When it changes, so do the column's features."""
        return self.name, self.kind

    # Displaying

    @property
    def summary(self) -> str:
        """What to say of the column beside its name and kind."""
        return self.note

    def display(self, values: Any) -> list[str] | None:
        """What to show in place of the cells, given them as `for_frame` does. None shows them as they are written."""
        return None

    # Storing

    def to_json(self) -> dict[str, Any]:
        return {"name": to_json(self.name), "kind": self.kind, "note": self.note, **self._own_json()}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Column:
        kind = _class_of(stored["kind"])
        return kind(from_json(stored["name"]), stored["kind"], stored["note"], **kind._own_fields(stored))

    def _own_json(self) -> dict[str, Any]:
        """The kind's own fields, under keys that are part of the study's format and so never change."""
        return {}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """The reverse of `_own_json`. `stored` may have the keys of other kinds too."""
        return {}


@dataclass(frozen=True)
class LeftOut(Column):
    """A column that is not learned from. Its `kind` is one of REASONS."""

    REASONS: ClassVar = ("identifier", "constant", "empty", "nested")
    used: ClassVar[bool] = False

    def may_hide_rare_values(self, sample: ColumnSample) -> bool:
        return never_varies(self)


def never_varies(column: Column) -> bool:
    """Whether the column is left out only because its rows so far are all alike."""
    return column.kind in ("constant", "empty")


def _class_of(kind: str) -> Any:
    from askless.features.kinds.registry import kind_named  # The kinds are built on this module.

    return LeftOut if kind in LeftOut.REASONS else kind_named(kind)
