"""What numbers and dates share: a spelling to settle, and stray words that count as gaps."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from askless.errors import AsklessError
from askless.features.column import Column, LeftOut
from askless.features.sample import stray_positions
from askless.features.source import Source
from askless.tables.cells import quoted_start, texts
from askless.tables.parsing.ambiguity import Speller
from askless.tables.table import Table
from askless.wording import counted

# A few rows may hold nothing but strays. This many more distinct words than the first table had show another kind of
# column. Set by judgement.
_NEW_STRAYS = 5


@dataclass(frozen=True)
class SpelledColumn(Column):
    """A column whose values are floats, with NaN for a gap.

    Attributes:
        spelling: The decimal mark, or the order of day, month and year, if its first table showed one.
        strays: How many cells of its first table could not be read, though they were not gaps.
        notations: Whether cells such as `<2.6` or `14:30 CET` are read. In studies of version 0.1 they are strays.
    """

    spelling: str | None = None
    strays: int = 0
    notations: bool = field(default=True, kw_only=True)

    needs_all_rows: ClassVar[bool] = True
    speller_class: ClassVar[type[Speller]]

    def _parse(self, name: Hashable, source: Source) -> tuple[np.ndarray, str | None]:
        """The values under `name`, and the spelling that they have there."""
        raise NotImplementedError

    def read(self, name: Hashable, source: Source) -> np.ndarray:
        values, _ = self._parse(name, source)
        gaps = np.isnan(values)
        if not gaps.any():
            return values
        cells = source.table.cells[name]
        strays = stray_positions(cells, values)
        if not len(strays):
            return values
        example = _example(source.table, name, strays[0])
        if gaps.all() and len(texts(cells.iloc[strays]).unique()) >= self.strays + _NEW_STRAYS:
            raise AsklessError(
                f"The column {name!r} should hold {self.kind}s, but has none: see {example}. "
                "Check that the names stand above the right columns, or give another --kind."
            )
        if source.note:
            source.note(f"Cells of {name!r} that are no {self.kind} count as gaps: {len(strays):,}, such as {example}.")
        return values

    def _speller(self, source: Source) -> Any:
        """The one speller of all the table's columns of this kind, which are witnesses for each other."""
        if self.kind not in source.shared:
            stored = {name: other.spelling for name, other in source.columns.items() if isinstance(other, type(self))}
            source.shared[self.kind] = self.speller_class(source.table, stored)
        return source.shared[self.kind]

    def _with_gaps_noted(self, table: Table, values: np.ndarray) -> Self:
        """The column with a count of the gaps and strays in its first table."""
        gaps = int(np.isnan(values).sum())
        if not gaps:
            return self
        note = counted(gaps, "gap")
        strays = stray_positions(table.cells[self.name], values)
        if len(strays):
            example = _example(table, self.name, strays[0])
            if gaps == len(values):
                raise AsklessError(f"The column {self.name!r} holds no {self.kind}: see {example}. Give another kind.")
            note += f", counting {len(strays):,} unreadable, such as {example}"
        return replace(self, note=note, strays=len(strays))

    def _own_json(self) -> dict[str, Any]:
        return {"spelling": self.spelling, "strays": self.strays, "notations": self.notations}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return {"spelling": stored["spelling"], "strays": stored["strays"], "notations": stored.get("notations", False)}


def left_out_if_uniform(name: Hashable, values: np.ndarray) -> LeftOut | None:
    """A column with no value, or with the same one in every row. One value beside gaps does tell rows apart."""
    if np.isnan(values).all():
        return LeftOut(name, "empty")
    if values.min() == values.max():  # With a gap both are NaN, and so unequal.
        return LeftOut(name, "constant")
    return None


def _example(table: Table, name: Hashable, position: int) -> str:
    return f"{quoted_start(table.cells[name].iloc[position])} in {table.place(position)}"
