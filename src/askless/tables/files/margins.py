"""Telling titles, headers, units and footers from data, by the text of a few rows.

Each rule leans toward data: a row is given up only on a sign that data does not show. The thresholds were set by
judgement, not by a tuning run, and tests/tables/files/test_read.py has the files that they must tell apart.
"""

from __future__ import annotations

import re
from statistics import median_high

import numpy as np
import pandas as pd

from askless.tables.cells import GAPS, is_value

Row = list[str]

_REMARK = re.compile(r"#.|```|sep=")
TOTAL_WORDS = (  # As spreadsheets write them in English, German, French, Spanish, Dutch, Polish and Russian.
    "(?:grand |sub[- ]?|sous-)?total[es]?|totaal|sum|suma|(?:zwischen|gesamt)?summe|gesamt|(?:gesamt)?ergebnis|razem"
    "|итого?|всего|average|mean|mittelwert|moyenne|promedio|(?:grand )?count|anzahl"
)
_TOTAL = re.compile(rf"({TOTAL_WORDS}):?", re.IGNORECASE)
_IMPORT_CODE = re.compile(r"""\{\s*["']ImportId["']""")  # Qualtrics's third header row.
_ANSWER_HEADINGS = {"Response", "Open-Ended Response", "Other (please specify)"}  # SurveyMonkey's second.
_TYPE_NAME = re.compile(
    r"<?(continuous|discrete|nominal|ordinal|categor(y|ical)|factor|numeric|number|real|decimal|double|dbl|fct|lgl"
    r"|u?int(eger)?|bigint|long|float|bool(ean)?|str(ing)?|text|object|chr|char(acter)?|n?varchar|date|time|datetime"
    r"|timestamp|dttm)\d*([(\[].*[)\]])?>?",
    re.IGNORECASE,
)
_UNIT_SIGN = re.compile(r"\w/\w|[%°µ]")
_ROLE_NAMES = {"class", "meta", "ignore", "weight", "target", "feature", "input"}  # Orange's third header row.
_VALUE_SHARE = 0.8  # Of its filled cells, for a column to be one of numbers or dates.
_ROWS_PER_LEVEL = 10  # For a column to be one of labels.


def filled_width(row: Row) -> int:
    return sum(map(bool, row))


def has_value(row: Row) -> bool:
    """Whether some cell is a number or a date."""
    return any(map(is_value, row))


def is_title(row: Row, below: list[Row], apart: bool) -> bool:
    """Whether a row comes before the table. It is `apart` if an empty row follows it."""
    if not below:
        return False
    width = filled_width(row)
    next_row = below[0]
    next_width = filled_width(next_row)
    if _REMARK.match(row[0]) and (width == 1 or width < next_width or _REMARK.match(next_row[0])):
        return True
    if (width < next_width or apart) and not has_value(next_row) and _has_word_above_values(next_row, below[1:]):
        return True  # The next row is the header.
    if not row[0] and all(row[1:]):  # pandas gives its index no name.
        return False
    table_width = median_high(map(filled_width, below[len(below) // 2 :]))
    if width <= table_width / 2:
        return True
    if apart and width < next_width and width < max(table_width, 2):
        return True
    if len(row) == 1:
        # Above a single column of sentences, a title is followed by a much shorter name.
        word_counts = [len(other[0].split()) for other in below]
        return apart and word_counts[0] <= 2 and median_high(word_counts) > 4
    # Lines such as `Exported:, 1 May` may be as wide as a narrow table.
    is_detail = width == 2 and row[0].endswith(":") and not row[1].endswith(":")
    return is_detail and not _has_word_above_values(["", row[1]], below)


def is_header(row: Row, below: list[Row]) -> bool | None:
    """Whether a table's first row holds names. None if the signs point both ways."""
    if not below or _has_word_above_values(row, below):
        return True
    others = [other for other in below if other != row]  # A header may be repeated further down.
    columns = [[other[position] for other in others] for position in range(len(row))]
    if has_value(row):
        return _has_numbers_for_names(row, columns, below[0])
    if len(row) == 1:
        return True
    if all(cell in column for cell, column in zip(row, columns, strict=True)):
        return False
    like_data = sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=True))
    like_names = sum(map(_stands_out, row, columns))
    return None if like_data > like_names else True


def _stands_out(cell: str, column: Row) -> bool:
    """Whether a word differs from the cells below it more than they differ from each other."""
    filled = [other for other in column if other]
    if cell in column or not filled:
        return False
    if len(set(filled)) <= len(filled) / 2:
        return True
    if not re.search(r"\d", cell) and all(re.search(r"\d", other) for other in filled):
        return True
    return len(cell.split()) <= median_high(len(other.split()) for other in filled) / 2


def _has_numbers_for_names(row: Row, columns: list[Row], next_row: Row) -> bool:
    """Names can be numbers: wavelengths beside a named label, years, or the 0, 1, 2 that pandas writes."""
    values = list(filter(is_value, row))
    names_a_label = any(
        cell and not is_value(cell) and cell not in column and len(set(column)) <= len(column) / _ROWS_PER_LEVEL
        for cell, column in zip(row, columns, strict=True)
    )
    if names_a_label:
        ascending = values == sorted(set(values)) or bool((_differences(values) > 0).all())
        return len(values) > 1 and ascending
    if not _counts_up(row) or _counts_up(next_row) or not values[0].isdecimal():
        return False
    fractions_below = any(is_value(cell) and not cell.isdecimal() for column in columns for cell in column)
    are_years = 1900 <= int(values[0]) <= 2100
    return len(values) > 3 or fractions_below or are_years


def _counts_up(row: Row) -> bool:
    return set(_differences(list(filter(is_value, row)))) == {1}


def _differences(values: Row) -> np.ndarray:
    return np.diff(pd.to_numeric(values, errors="coerce"))


def count_further_headers(header: Row, rows: list[Row]) -> int:
    """How many of the rows below a header say more about the columns: the questions, codes, types or roles."""
    for count, row in enumerate(rows[:3], 1):
        if any(map(_IMPORT_CODE.match, row)):
            return count
    count = 0
    while count < min(3, len(rows) - 1):
        row = rows[count]
        below = rows[count + 1 :]
        gives_roles = count > 0 and _gives_roles(row, below)
        is_further = _gives_types(row, below) or gives_roles or _gives_wording(row, header, below[2:])
        if has_value(row) or row == header or not is_further:
            break
        count += 1
    return count


def _gives_types(row: Row, below: list[Row]) -> bool:
    """Whether a row has the names of types, and no row below does."""

    def has_types(cells: Row) -> bool:
        return sum(bool(_TYPE_NAME.fullmatch(cell)) for cell in cells) >= max(filled_width(cells) * 2 / 3, 2)

    # Orange writes c for continuous and t for time, and may list a category's levels in place of its type.
    above_values = [cell for position, cell in enumerate(row) if _holds_only_values(below[1:], position)]
    is_orange = len(above_values) > 1 and set(above_values) <= {"c", "d", "t", "continuous", "discrete", "time"}
    return (is_orange or has_types(row)) and not any(map(has_types, below))


def _gives_roles(row: Row, below: list[Row]) -> bool:
    """Whether a row has a word such as `class` that no cell below it has."""
    roles = [(position, cell) for position, cell in enumerate(row) if cell.lower() in _ROLE_NAMES]
    return any(all(other[position] != cell for other in below) for position, cell in roles)


def _gives_wording(row: Row, header: Row, below: list[Row]) -> bool:
    """Whether a row names the columns again, as the questions of a survey do below their codes."""
    if len(below) < 2 or has_value(row) or gives_units(row, below):
        return False
    filled = [(position, cell) for position, cell in enumerate(row) if cell]
    if any(other[position] == cell for other in below for position, cell in filled) and all(header):
        return False
    if _ANSWER_HEADINGS.intersection(row) and not row[0]:
        return True
    words = [(position, cell) for position, cell in filled if cell.lower() not in GAPS]
    above_values = {cell for position, cell in words if _holds_only_values(below, position)}
    like_names = sum(_letters(cell) == _letters(header[position]) for position, cell in words)
    if above_values and not all(header) and fills_gaps(row, header) and not row[0]:
        return True
    has_unit = any(_UNIT_SIGN.search(cell) for cell in above_values)
    asks = any(_is_question_above_answers(cell, [other[position] for other in below]) for position, cell in words)
    is_unlike_data = len(above_values) + like_names + has_unit >= 2 or asks
    return is_unlike_data and (len(words) == filled_width(header) or not row[0])


def _is_question_above_answers(cell: str, column: Row) -> bool:
    """Whether a question stands above short answers, none of which is a question."""
    answers = [other for other in column if other]
    is_question = cell.endswith("?") and len(cell.split()) > 2
    are_short = bool(answers) and (len(set(answers)) <= len(answers) / 3 or all(map(is_value, answers)))
    return is_question and are_short and not any(answer.endswith("?") for answer in answers)


def fills_gaps(row: Row, other: Row) -> bool:
    """Whether a row has a name where the other has none, as one tier of a header of two has."""
    return any(cell and not name for cell, name in zip(row, other, strict=True))


def joined_names(upper: Row, lower: Row) -> Row:
    """One name for each column of a header of two tiers, in which an upper name also covers the gaps to its right."""
    names = []
    group = ""
    for top, bottom in zip(upper, lower, strict=True):
        group = top or group
        if not bottom or bottom == top or (top and bottom in _ANSWER_HEADINGS):
            names.append(top)
        else:
            names.append(f"{group}: {bottom}" if group else bottom)
    return names


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _holds_only_values(rows: list[Row], position: int) -> bool:
    cells = [row[position] for row in rows if row[position].lower() not in GAPS]
    return bool(cells) and all(map(is_value, cells))


def gives_units(row: Row, below: list[Row]) -> bool:
    """Whether a row has words such as `kg` or `-` above numbers, and elsewhere only brackets or dashes."""
    if not below or len(row) < 2 or has_value(row):
        return False
    if any(cell.lower() in GAPS - {"", "-"} for cell in row):
        return False
    elsewhere = [cell for position, cell in enumerate(row) if cell and not _holds_values(below, position)]
    if len(elsewhere) == filled_width(row):
        return False
    return all(cell[0] in "([" or set(cell) == {"-"} for cell in elsewhere)


def is_footer(row: Row, above: list[Row], apart: bool) -> bool:
    """Whether a last row is a remark, or a summary where a number should be. It is `apart` if after an empty row."""
    position, first = next((position, cell) for position, cell in enumerate(row) if cell)
    if first == "```":
        return True
    if len(row) < 2 or is_value(first) or first.lower() in GAPS or any(other[position] == first for other in above):
        return False
    if is_called_total(row) and _holds_values(above, position):
        return True
    width = filled_width(row)
    remark_width = 2 if first.endswith(":") else 1
    if width > remark_width:
        return False
    widths_above = list(map(filled_width, above))
    if width < median_high(widths_above) and _holds_values(above, position):
        return True
    return width < min(widths_above) and (apart or is_called_total(row) or bool(_REMARK.match(first)))


def is_called_total(row: Row) -> bool:
    first, *rest = filter(None, row)
    return bool(_TOTAL.fullmatch(first)) and all(map(is_value, rest))


def _holds_values(rows: list[Row], position: int) -> bool:
    cells = [row[position] for row in rows if row[position].lower() not in GAPS]
    return sum(map(is_value, cells)) > _VALUE_SHARE * len(cells)


def _has_word_above_values(row: Row, below: list[Row]) -> bool:
    return any(
        cell.lower() not in GAPS and not is_value(cell) and _holds_values(below, position)
        for position, cell in enumerate(row)
    )
