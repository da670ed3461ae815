"""Columns of numbers."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from askless.features.column import Column, LeftOut
from askless.features.kinds.spelled import SpelledColumn, left_out_if_uniform
from askless.features.sample import FEW_LEVELS, ColumnSample, stray_positions
from askless.features.source import Source
from askless.progress import Progress
from askless.tables.cells import GLANCE_CELLS, TEXT, matches
from askless.tables.parsing.ambiguity import NumberSpeller
from askless.tables.parsing.numbers import PADDED
from askless.tables.parsing.quantities import find_unit, may_be_quantities, quantity_readings
from askless.tables.parsing.readings import any_reading

BOUND = 3.0  # Of a feature, in standard deviations. The customary limit of an ordinary value; not tuned.
_CODE_NAMES = {"id", "code", "zip", "zipcode", "postcode"}
_COUNTER_NAMES = _CODE_NAMES | {"index", "key", "no", "nr", "number", "row", "serial", "#"}
# Set by judgement, not by a tuning run.
_DISTINCT_SHARE = 0.95  # Of the values of a column that is named as an identifier.
_MIN_RUN = 10  # Rows that count up from 0 or 1.
_EXPECTED_TIES = 15  # Where chance gives this many equal pairs, it gives none once in e¹⁵ times.


@dataclass(frozen=True)
class NumberColumn(SpelledColumn):
    """Numbers, in any spelling.

    Attributes:
        delimiter: The delimiter of the text file in which the decimal mark was seen.
        unit: The unit of the values, such as "kg". Others of its family are converted.
    """

    kind: str = "number"
    delimiter: str | None = None
    unit: str = ""

    is_quantity: ClassVar[bool] = True
    speller_class: ClassVar = NumberSpeller

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        if sample.has_declared_codes:
            return None
        if sample.numbers is None:
            return cls(sample.name) if _are_quantities(sample) else None
        if uniform := left_out_if_uniform(sample.name, sample.numbers):
            return uniform
        present = sample.numbers[~np.isnan(sample.numbers)]
        if present.min() == present.max():
            return cls(sample.name)
        if np.isin(present, (0, 1)).all():
            return None
        if np.abs(present).max() > 2.0**64 or (present % 1).any():
            return cls(sample.name)
        # Whole numbers may be codes or identifiers.
        if sample.cells.dtype.kind == "O" and matches(sample.texts, PADDED).any():
            return None
        last_word = sample.name_words[-1]
        if _is_identifier(present, named_so=last_word in _COUNTER_NAMES):
            return LeftOut(sample.name, "identifier")
        return None if last_word in _CODE_NAMES else cls(sample.name)

    def described(self, sample: ColumnSample, source: Source) -> Column:
        table = source.table
        column = replace(self, unit=find_unit(sample.cells)) if _may_have_unit(sample) else self
        values, spelling = column._parse(self.name, source)
        if spelling is not None:
            column = replace(column, spelling=spelling, delimiter=table.reading.delimiter)
        column = column._with_gaps_noted(table, values)
        if column.unit:
            column = replace(column, note=f"in {column.unit}, {column.note}".removesuffix(", "))
        return column

    def _parse(self, name: Hashable, source: Source) -> tuple[np.ndarray, str | None]:
        return self._speller(source).read(name, self.unit, self.delimiter, self.notations)

    def encoder(self, values: np.ndarray, seed: int, progress: Progress) -> NumberEncoder:
        return NumberEncoder(values)

    def _own_json(self) -> dict[str, Any]:
        return super()._own_json() | {"delimiter": self.delimiter, "unit": self.unit}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return super()._own_fields(stored) | {"delimiter": stored["delimiter"], "unit": stored["unit"]}


class NumberEncoder:
    """z / √(1 + (z/3)²) of the standard score z: close to z for ordinary values, and in order but bounded beyond.

    A gap is the median, and sets a flag if the pool has gaps.
    """

    def __init__(self, values: np.ndarray) -> None:
        self._flags_gaps = np.isnan(values).any()
        self.suffixes = ["", " (gap)"] if self._flags_gaps else [""]
        usual = _winsorised(values)
        # Dividing by a power of two is exact, and keeps the squares of 1e300 and 1e-300 in range.
        _, exponent = np.frexp(np.abs(usual).max())
        self._magnitude = np.ldexp(1.0, int(exponent) - 1)
        usual = usual / self._magnitude
        self._mean = usual.mean()
        self._median = np.median(usual)
        self._spread = usual.std() if usual[0] < usual[-1] else 1.0

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        gaps = np.isnan(values)
        with np.errstate(over="ignore"):
            filled = np.where(gaps, self._median, values / self._magnitude)
            scores = (filled - self._mean) / self._spread
        scores = scores.clip(-1e100, 1e100)  # So that the square is finite.
        out[0] = scores / np.sqrt(1 + (scores / BOUND) ** 2)
        if self._flags_gaps:
            out[1] = gaps


def _winsorised(values: np.ndarray) -> np.ndarray:
    """The finite values in order, with the outer hundredths pulled in, so that a wild one does not squeeze the rest."""
    finite = np.sort(values[np.isfinite(values)])
    if not len(finite):
        return np.zeros(1)
    tail = max(len(finite) // 100, 1) if len(finite) >= 10 else 0
    low = finite[tail]
    high = finite[-1 - tail]
    return finite.clip(low, high) if low < high else finite


def _may_have_unit(sample: ColumnSample) -> bool:
    if sample.cells.dtype.kind != "O":
        return sample.cells.dtype.kind == "m"
    return sample.numbers is None or len(stray_positions(sample.cells, sample.numbers)) > 0


def _are_quantities(sample: ColumnSample) -> bool:
    """Whether the cells are numbers with units or in a notation. A few, such as `36 months`, do well as a category."""
    if sample.cells.dtype.kind != "O" or not may_be_quantities(sample.some_texts):
        return False
    filled = sample.texts.drop_null()
    if len(filled.unique()) <= max(1, min(FEW_LEVELS, len(filled) / 2)):
        return False
    unit = find_unit(pd.Series(pd.array(sample.some_texts, TEXT)))
    glance = pd.Series(pd.array(sample.some_texts[:GLANCE_CELLS], TEXT))
    if np.isnan(any_reading(quantity_readings(glance, unit))).all():
        return False
    return sample.is_mostly_read(any_reading(quantity_readings(sample.cells, unit)))


def _is_identifier(integers: np.ndarray, named_so: bool) -> bool:
    count = len(integers)
    distinct = len(np.unique(integers))
    if named_so and count > 2 and distinct >= _DISTINCT_SHARE * count:
        return True
    if count >= _MIN_RUN and integers[0] in (0, 1) and (np.diff(integers) == 1).all():
        return True
    # n measurements over a span s would have about n²/2s equal pairs. With none, the values were handed out.
    span = np.ptp(integers) + 1
    return bool(distinct == count and count**2 / 2 > _EXPECTED_TIES * span)
