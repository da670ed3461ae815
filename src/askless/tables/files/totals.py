"""Telling a report's subtotals from its rows. A firm or a film may be called Total too, so the figures must add up."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from askless.tables.cells import cell_text, is_value, matches, row_texts, texts
from askless.tables.files.margins import TOTAL_WORDS, Row, filled_width
from askless.tables.parsing.numbers import number_readings
from askless.tables.table import Table

SUM_TOLERANCE = 1e-3  # The rows of a total may be rounded.
# `Subtotal`, `north Total`, `Total for north`, `** Sum`, and the same in Chinese and Japanese, which have no spaces.
_NAMED_AS_TOTAL = rf"(?i)^[-*=\s]*({TOTAL_WORDS})([\s:(-]|$)|[\s:-]({TOTAL_WORDS})[:*\s]*$|[合小总總総集][计計]$|汇总$"
_SURELY_A_TOTAL = r"(?i)^[-*=\s]*(sub[- ]?total|grand total|zwischensumme|gesamtergebnis|sous-total)[:*\s]*$"
_NAMED_AS_MEAN = r"(?i)average|mean|mittelwert|moyenne|promedio"
_NAMED_AS_COUNT = r"(?i)count\b|anzahl"
_NESTED_TOTALS = 100  # So many others may lie within a total that is not the whole table's. A bound on the time.
_NAMING_COLUMNS = 6  # A total's name stands in one of the first columns. A round figure.
_GLANCE_ROWS = 200  # A report has a total among so many of its first or last rows. Other files are spared the search.


def subtotal_rows(grid: Table, body: np.ndarray) -> np.ndarray:
    """The rows of a table's body that sum, average or count the rows above or below them."""
    is_named = _named_rows(grid, body)
    if not is_named.any() or is_named.all():
        return body[:0]
    named = body[is_named]
    rows = row_texts(grid, named)
    is_bare = np.array(list(map(_is_bare, rows, _neighbours(grid, body, is_named))))
    if not is_bare.any():
        return body[:0]
    is_mean = _has_cell(grid, named, _NAMED_AS_MEAN)
    is_count = _has_cell(grid, named, _NAMED_AS_COUNT)
    summed = np.zeros(len(named), int)
    for position, cells in grid.cells.iloc[body].items():
        if any(is_value(row[position]) for row in rows):
            for numbers in number_readings(cells).values():
                summed = np.maximum(summed, _rows_summed(numbers, is_named, is_mean, is_count))
    # One row may equal its neighbour by chance, and among many rows with such names a few add up by chance.
    adds_up = is_bare & (summed > 0)
    are_totals = (summed[adds_up] > 1).any() and adds_up.sum() >= is_bare.sum() / 2
    is_sure = is_bare & _has_cell(grid, named, _SURELY_A_TOTAL)
    # A total that does not add up, since a row was edited, still has its gaps where the others have theirs.
    shapes = [tuple(map(bool, row)) for row in rows]
    usual = {shape for shape, fits in zip(shapes, adds_up, strict=True) if fits and not all(shape)}
    is_alike = is_bare & [shape in usual for shape in shapes] & _has_cell(grid, named, _NAMED_AS_TOTAL)
    return named[is_sure | ((adds_up | is_alike) & are_totals)]


def group_headings(grid: Table, body: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The rows that open a group with nothing but its name, as `north` does for `Total for north`."""
    if not len(totals):
        return totals
    openings = np.setdiff1d(np.append(body[0], body[1:][np.isin(body[:-1], totals)]), totals)
    openings = openings[openings < totals[-1]]
    closings = row_texts(grid, totals[np.searchsorted(totals, openings)])
    pairs = zip(row_texts(grid, openings), closings, strict=True)
    is_heading = [filled_width(row) == 1 and "".join(row) in " ".join(closing) for row, closing in pairs]
    return openings[np.array(is_heading, bool)]


def _named_rows(grid: Table, body: np.ndarray) -> np.ndarray:
    """Which rows are named as totals. Where the last row lacks the name that the others have, so may other totals."""
    first_columns = grid.cells.iloc[:, :_NAMING_COLUMNS]
    glanced = [*_words(first_columns, body[:_GLANCE_ROWS]), *_words(first_columns, body[-_GLANCE_ROWS:])]
    if matches(pa.array(glanced, pa.large_string()), _NAMED_AS_TOTAL).any():
        return _has_cell(grid, body, _NAMED_AS_TOTAL)
    if len(body) > 2 and _words(first_columns, body[:1]) and not any(map(_has_letters, _words(grid.cells, body[-1:]))):
        names = grid.cells.iloc[body, 0]
        if pd.isna(names.iloc[-1]) and _has_letters(cell_text(names.iloc[0])):
            return names.isna().to_numpy()
    return np.zeros(len(body), bool)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _words(cells: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """The text cells of some rows that lie close together. Slicing first spares a pass over the whole column."""
    block = cells.iloc[rows.min(initial=len(cells)) : rows.max(initial=0) + 1].to_numpy(object)
    return [cell for cell in block.flat if isinstance(cell, str)]


def _has_cell(grid: Table, rows: np.ndarray, pattern: str) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for _, cells in grid.cells.iloc[rows, :_NAMING_COLUMNS].items():
        found |= matches(texts(cells), pattern)
    return found


def _neighbours(grid: Table, body: np.ndarray, is_named: np.ndarray) -> list[Row]:
    """For each named row, the cells of the nearest other rows above and below."""
    others = np.flatnonzero(~is_named)
    places = np.searchsorted(others, np.flatnonzero(is_named))
    above = row_texts(grid, body[others.take(places - 1, mode="clip")])
    below = row_texts(grid, body[others.take(places, mode="clip")])
    return [upper + lower for upper, lower in zip(above, below, strict=True)]


def _is_bare(row: Row, neighbours: Row) -> bool:
    """Whether a row has figures, and hardly a word but its name and those of its group."""
    words = [cell for cell in row if _has_letters(cell) and not re.search(r"\d", cell) and cell not in neighbours]
    return bool(re.search(r"\d", "".join(row))) and len(words) <= 2


def _rows_summed(numbers: np.ndarray, is_named: np.ndarray, is_mean: np.ndarray, is_count: np.ndarray) -> np.ndarray:
    """For each named row, how many other rows its number is the sum, mean or count of, or 0.

    Those rows run from it, up or down, to another named row or to the table's end.
    """
    if (np.diff(numbers) == 1).all():  # The column numbers the rows, and 1 + 2 is 3 by chance.
        return np.zeros(is_named.sum(), int)
    stops = np.concatenate([[0], np.flatnonzero(is_named) + 1, [len(numbers)]])
    is_counted = ~is_named & np.isfinite(numbers)
    sums = np.concatenate([[0], np.cumsum(np.where(is_counted, numbers, 0))])[stops]
    counts = np.concatenate([[0], np.cumsum(is_counted)])[stops]
    last = len(stops) - 1
    summed = []
    for stop, number in enumerate(numbers[is_named], 1):
        ends = np.r_[0, max(stop - _NESTED_TOTALS, 0) : min(stop + _NESTED_TOTALS, last), last]
        sizes = np.abs(counts[stop] - counts[ends])
        totals = (sums[stop] - sums[ends]) * np.sign(stop - ends)
        fits = np.isclose(totals, number, rtol=SUM_TOLERANCE)
        fits |= is_mean[stop - 1] & np.isclose(totals, number * sizes, rtol=SUM_TOLERANCE)
        fits |= is_count[stop - 1] & (sizes == number)
        summed.append(sizes[fits].max(initial=0) if number else 0)
    return np.array(summed, int)
