"""Telling what each column is: a number, a category, a date, text, a vector, or nothing worth learning from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless import limits
from askless.errors import AsklessError
from askless.features.ambiguity import Speller, any_reading
from askless.features.column import KINDS, Column
from askless.features.kinds.levels import MOST_LEVELS, count_levels, is_yes_no
from askless.features.kinds.vector import is_nested, read_vectors, vector_lengths
from askless.features.values import PADDED, strays
from askless.tables.cells import DOUBTFUL_GAPS, UNSPACED, matches, spelled_gaps, texts
from askless.tables.parsing.dates import date_readings, is_dotted, stored_dates
from askless.tables.parsing.numbers import number_readings, stored_numbers
from askless.tables.parsing.units import common_unit, without_unit
from askless.tables.table import Table
from askless.wording import counted, suggestion

SAMPLE_ROWS = 50_000
_FEW_LEVELS = 20
_DATE_SHAPE = r"\d[-/.:年] ?\d+[-/.:月]|\d[-/:]\d\d|[^\d\s]{3}\W{1,2}\d\d|^\d\d[A-Za-z]{3}\d\d|^(19|20)\d{6}$"
_CODE_NAMES = {"id", "code", "zip", "zipcode", "postcode"}
_SERIAL_NAMES = _CODE_NAMES | {"index", "key", "no", "nr", "number", "row", "serial", "#"}


def describe_columns(
    table: Table, *, skip: Iterable[Hashable] = (), kinds: Mapping[Any, str] | None = None
) -> list[Column]:
    """What each column is, in the table's order and without those in `skip`. `kinds` overrides the guess."""
    given = {table.find(name): kind for name, kind in (kinds or {}).items()}
    for name, kind in given.items():
        if kind not in KINDS:
            raise AsklessError(f"The column {name!r} cannot be of the kind {kind!r}. {suggestion(kind, KINDS)}")
    skipped, speller = set(skip), Speller(table)
    sample = sample_rows(table, seed=0).cells
    guesses = {name: given.get(name) or _guess(sample[name]) for name in table.names if name not in skipped}
    for name, kind in guesses.items():
        # Where the sample shows one value, or only 0 and 1, it may have missed a rare one.
        if len(sample) < len(table) and name not in given and _is_plain(kind, sample[name]):
            guesses[name] = _guess(table.cells[name])
    if not set(guesses.values()) & set(KINDS):
        # With nothing else to learn from, a running number must be what the user means to classify by.
        serial = [name for name, kind in guesses.items() if kind == "identifier" and _numbers(sample[name]).size]
        guesses |= dict.fromkeys(serial, "number")
    return [_describe(Column(name, kind), sample[name], speller) for name, kind in guesses.items()]


def sample_rows(table: Table, seed: int) -> Table:
    """At most SAMPLE_ROWS rows, at random because tables are often sorted."""
    if len(table) <= SAMPLE_ROWS:
        return table
    return table.take(np.sort(np.random.default_rng(seed).choice(len(table), SAMPLE_ROWS, replace=False)))


def _is_plain(kind: str, cells: pd.Series) -> bool:
    return kind in ("empty", "constant") or (kind == "category" and set(count_levels(texts(cells))) <= {"", "0", "1"})


def _guess(cells: pd.Series) -> str:
    if is_nested(cells):
        lengths = vector_lengths(cells)
        return "vector" if len(lengths) == 1 and lengths.index[0] else "nested"
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.categories.dtype.kind in "iuf":
        return _guess_words(texts(cells))  # the user has said that these numbers are codes
    numbers = _numbers(cells)
    dates = _dates(cells, numbers)
    values = dates if dates.size else numbers
    if not values.size:
        return "number" if _is_measured(cells) else _guess_words(texts(cells))
    present = values[~np.isnan(values)]
    if not present.size:
        return "empty"
    if present.min() == present.max():
        return "constant" if present.size == values.size else "date" if dates.size else "number"
    if dates.size:
        return "date"
    if np.isin(present, (0, 1)).all():
        return "category"
    if np.abs(present).max() > 2.0**64 or (present % 1).any():
        return "number"
    if cells.dtype.kind == "O" and matches(texts(cells), PADDED).any():
        return _guess_words(texts(cells))
    last_word = _words(cells.name)[-1]
    if _is_serial(present, last_word in _SERIAL_NAMES):
        return "identifier"
    return _guess_words(texts(cells)) if last_word in _CODE_NAMES else "number"


def _numbers(cells: pd.Series) -> np.ndarray:
    """The column's numbers if it is one of numbers, else nothing."""
    if (numbers := stored_numbers(cells)) is not None:
        return numbers
    if cells.dtype.kind == "M":
        return np.empty(0)
    return _if_mostly_read(cells, any_reading(number_readings(cells)))


def _is_measured(cells: pd.Series) -> bool:
    """Whether the cells are numbers with a unit. A few repeated ones, such as `36 months`, do well as a category."""
    unit, words = common_unit(cells), texts(cells).drop_null()
    varied = unit and len(words.unique()) > max(1, min(_FEW_LEVELS, len(words) / 2))
    return bool(varied and _numbers(without_unit(cells, unit)).size)


def _dates(cells: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """The column's dates if it is one of dates, else nothing. Numbers can be: 20240325, or a spreadsheet's 45376."""
    if numbers.size and not ((numbers < 10_000) | (numbers > 80_000)).any() and "date" in _words(cells.name):
        return any_reading(date_readings(cells))
    if ((numbers < 1900_01_01) | (numbers > 2099_12_31)).any():
        return np.empty(0)
    if (dates := stored_dates(cells)) is not None:
        return dates
    glance = texts(cells.dropna().iloc[:200])
    shaped = matches(glance, _DATE_SHAPE)
    if 2 * shaped.sum() <= (~spelled_gaps(glance)).sum():
        return np.empty(0)
    return _if_mostly_read(cells, any_reading(date_readings(cells, serials=False)))


def _if_mostly_read(cells: pd.Series, values: np.ndarray) -> np.ndarray:
    """Unreadable cells are tolerated if they are rare, or a few words such as `not measured` among many values."""
    read = values[~np.isnan(values)]
    if read.size in (0, values.size):
        return read
    words = texts(cells.iloc[strays(cells, values)])
    kinds_of_word = len(words.unique())
    few_words = kinds_of_word <= 10 and 4 * kinds_of_word <= len(np.unique(read))
    return values if len(words) <= 0.05 * len(read) or few_words else np.empty(0)


def _is_serial(integers: np.ndarray, named_so: bool) -> bool:
    count, span = len(integers), np.ptp(integers) + 1
    distinct = len(np.unique(integers))
    if named_so and distinct >= 0.95 * count and count > 2:
        return True
    running = count >= 10 and integers[0] in (0, 1) and (np.diff(integers) == 1).all()
    # n measurements over a span s would have about n²/2s equal pairs. With none, the values were handed out.
    return bool(running or (distinct == count and count**2 / 2 > 15 * span))


def _guess_words(cells: pa.Array) -> str:
    levels = count_levels(cells)
    gaps = levels.pop("", 0)
    filled = levels.total()
    if len(levels) + bool(gaps) <= 1:
        return "constant" if levels else "empty"
    if len(levels) <= _FEW_LEVELS and 2 * len(levels) <= filled:
        return "category"
    sentences = cells.drop_null()
    sentences = sentences[:: -(-len(sentences) // 2000)]
    words = pc.mean(pc.count_substring_regex(sentences, rf"[{UNSPACED}]|[^\s{UNSPACED}]+")).as_py()
    if (words >= 3 and len(levels) > MOST_LEVELS) or (words >= 2 and len(levels) > max(filled / 2, 20)):
        return "text" if matches(sentences, r"\pL").mean() > 0.5 else "identifier"
    if words >= 4 and len(levels) > filled / 2:
        return "text"
    repeated = sum(count for count in levels.values() if count > 2)
    unique = len(levels) >= filled / 2 and repeated < filled / 10
    numbered = len(levels) == filled > 2 and matches(sentences, r"\d").all()
    return "identifier" if numbered or (unique and len(levels) > 20) else "category"


def _words(name: Hashable) -> list[str]:
    """The words of `customerID` or `due_date`, in lower case; never none."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", str(name))] or [""]


def _describe(column: Column, sample: pd.Series, speller: Speller) -> Column:
    """The column with its spelling and its note. Numbers and dates are read in full, so a doubt comes up now."""
    if column.kind == "category":
        return replace(column, note=_levels_note(count_levels(texts(sample))))
    if column.kind == "vector":
        length = int(next(iter(vector_lengths(sample).index), 0))
        limits.check_columns(length, f"the vectors of {column.name!r}")
        read_vectors(speller.table, column.name, length)
        return replace(column, note=f"{length:,} numbers", length=length)
    if column.kind not in ("number", "date"):
        return column
    table = speller.table
    cells = table.cells[column.name]
    values, spelling = speller.read(column.name, column)
    if column.kind == "number" and len(strays(cells, values)) and (unit := common_unit(sample)):
        column = replace(column, unit=unit)
        values, spelling = speller.read(column.name, column)
    unread, gaps = strays(cells, values), int(np.isnan(values).sum())
    note = counted(gaps, "gap") if gaps else ""
    if len(unread):
        example = f"{str(cells.iloc[unread[0]])[:40]!r} in {table.place(unread[0])}"
        if gaps == len(values):
            raise AsklessError(f"The column {column.name!r} holds no {column.kind}: see {example}. Give another kind.")
        note += f", counting {len(unread):,} unreadable, such as {example}"
    if column.unit:
        note = f"in {column.unit}, {note}".removesuffix(", ")
    column = replace(column, note=note, strays=len(unread))
    if spelling is None:
        return column
    dotted = column.kind == "date" and is_dotted(sample)
    return replace(column, spelling=spelling, delimiter=table.reading.delimiter, dotted=dotted)


def _levels_note(counts: Counter[str]) -> str:
    levels = set(counts) - {""}
    if is_yes_no(levels - DOUBTFUL_GAPS):
        return "yes or no"
    pooled = ", the rare ones pooled" if len(counts) > MOST_LEVELS else ""
    return f"{counted(len(levels), 'level')}{pooled}"
