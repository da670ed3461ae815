"""A file of classes: one to a line, with an optional second column that describes it.

A list is not read as a table is, because there a line without a description would pass for a title or a footer.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from askless.errors import AsklessError
from askless.tables import Table, name_key, read_raw
from askless.tables.cells import row_texts
from askless.wording import counted

_NAME_HEADERS = ("class", "classes", "label", "labels", "category", "categories", "intent", "name")
_DESCRIPTION_HEADERS = ("description", "descriptions", "definition", "meaning", "explanation")
_COMMENT = re.compile(r"^(?:# |```).*", re.MULTILINE)  # or the fence of a list pasted from a chat
_TITLE_LINES = 10  # a header is looked for this far down
_REMEDY = "Put a first line `class,description` above two columns, or `class` above names alone."

Lines = dict[int, list[str]]  # each filled line's cells, by the line's number


def read_classes(
    path: Path, remark: Callable[[str], None] | None = None, encoding: str | None = None
) -> dict[str, str]:
    """Each class with its description, which may be empty, in the file's order.

    Args:
        remark: Called with each thing that the user should know about how the file was read.
    """
    remarks: list[str] = []
    raw = read_raw(path, encoding)
    remarks += raw.notes
    lines = _sheet_lines(raw) if isinstance(raw, Table) else _text_lines(raw.text, path.name, remarks)
    described = _described(_without_header(lines, path.name, remarks), path.name)
    first, *others = described
    if len(others) > 1 and not described[first] and all(described[name] for name in others):
        remarks.append(f"Took {first!r}, which starts {path.name}, as a class. If it is a title, delete that line.")
    if remark is not None:
        for sentence in remarks:
            remark(sentence)
    return described


def _sheet_lines(grid: Table) -> Lines:
    numbers = np.asarray(grid.lines).tolist()
    return _filled(dict(zip(numbers, row_texts(grid, np.arange(len(grid))), strict=True)))


def _text_lines(text: str, source: str, remarks: list[str]) -> Lines:
    text = re.sub(r"\r\n?", "\n", text)
    text = re.sub("[\xa0\u202f]", " ", text)  # no-break spaces, as in a list pasted from a document
    comments = _COMMENT.findall(text)
    if comments:
        remarks.append(f"Left out {counted(len(comments), 'line')} of {source}, such as {comments[0].strip()!r}.")
        text = _COMMENT.sub("", text)
    delimiter = max("\t;,", key=lambda candidate: _fitness(text, candidate))
    lines = _split(text, delimiter, source)
    header = _header_line(lines)
    if header is not None:
        is_one_column = len(lines[header]) == 1
    else:
        is_one_column = _holds_names_with_delimiters(lines, delimiter, source)
        if is_one_column:
            remarks.append(f"Took each line of {source} as one name, with its {delimiter!r}. If it is not: {_REMEDY}")
    width = 1 if is_one_column else 2 if header is None else len(lines[header])
    for number, cells in lines.items():
        overflow = cells[width:]
        # Where a space follows it, a delimiter past the last column is punctuation that nobody quoted.
        if overflow and (is_one_column or header is not None or all(cell.startswith(" ") for cell in overflow)):
            lines[number] = [*cells[: width - 1], delimiter.join(cells[width - 1 :])]
    return {number: [_unquoted(cell) for cell in cells] for number, cells in lines.items()}


def _fitness(text: str, delimiter: str) -> tuple[int, int]:
    """How many lines the delimiter splits as programs do, with no space after it, and how many it splits at all."""
    lines = re.sub(r'"[^"]*"', '"', text).splitlines()
    tight = re.compile(rf"{delimiter}(?! |\d{{3}}\b)")
    return sum(bool(tight.search(line)) for line in lines), sum(delimiter in line for line in lines)


def _split(text: str, delimiter: str, source: str) -> Lines:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    lines = {}
    number = 1
    try:
        for cells in reader:
            lines[number] = cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise AsklessError(f"Cannot read line {number} of {source} ({error}). Give one class to a line.") from None
    if text.count('"') % 2 and lines and "\n" in "".join(lines[max(lines)]):
        raise AsklessError(f"A quote opens in line {max(lines)} of {source} and is never closed. Close it.")
    if lines and re.fullmatch("sep=.?", delimiter.join(lines[1])):  # Excel's way of naming the delimiter
        del lines[1]
    return _filled(lines)


def _filled(lines: Lines) -> Lines:
    """Without empty lines, empty columns, and the empty cells that end a line."""
    used = sorted({column for cells in lines.values() for column, cell in enumerate(cells) if cell.strip()})
    filled = {}
    for number, cells in lines.items():
        kept = [cells[column] for column in used if column < len(cells)]
        while kept and not kept[-1].strip():
            kept.pop()
        if kept:
            filled[number] = kept
    return filled


def _unquoted(cell: str) -> str:
    """The csv module leaves the quotes on a cell that a space precedes."""
    quoted = re.fullmatch(r' +"(.*)"\s*', cell, re.DOTALL)
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def _holds_names_with_delimiters(lines: Lines, delimiter: str, source: str) -> bool:
    """Whether a file with no header has names such as `late, then paid` or `1,000 or more`, and no descriptions."""
    split = {number: cells for number, cells in lines.items() if len(cells) > 1}
    is_prose = all(re.match(r" |\d{3}\b", cells[1]) for cells in split.values())
    if not split or not is_prose or delimiter == "\t":
        return False
    if 2 * len(split) < len(lines):
        return True
    if len(split) == len(lines) and all(cells[1].startswith(" ") for cells in split.values()):
        return False
    number, cells = next(iter(split.items()))
    raise AsklessError(
        f"Line {number} of {source}, {delimiter.join(cells)!r}, could be one name, or a name and a description. "
        f"{_REMEDY}"
    )


def _header_line(lines: Lines) -> int | None:
    """A line that names a column of descriptions, or a first line that names only columns."""
    for place, (number, cells) in enumerate(list(lines.items())[:_TITLE_LINES]):
        names_descriptions = len(cells) > 1 and _column_called(cells, _DESCRIPTION_HEADERS) is not None
        names_classes = _column_called(cells, _NAME_HEADERS) is not None
        if names_descriptions and (place == 0 or names_classes):
            return number
        if place == 0 and names_classes and all(len(cell.split()) <= 2 for cell in cells):
            return number
    return None


def _column_called(header: list[str], names: tuple[str, ...]) -> int | None:
    keys = [re.sub(r"[ _-]name$|^(class|label)[ _-]", "", name_key(_unquoted(cell))) for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)


def _without_header(lines: Lines, source: str, remarks: list[str]) -> Lines:
    """The lines of classes, each as its name and perhaps its description."""
    number = _header_line(lines)
    if number is None:
        return lines
    header = lines[number]
    if name_key(header[0]) != "class" or number != min(lines):
        remarks.append(f"Took line {number} of {source} ({header[0]!r}) as the header, and the classes from below it.")
    description_column = _column_called(header, _DESCRIPTION_HEADERS)
    name_column = _column_called(header, _NAME_HEADERS)
    others = [column for column in range(len(header)) if column not in (name_column, description_column)]
    if name_column is None and len(others) != 1:
        raise AsklessError(f"It is unclear which column of {source} names the classes. Call it `class`.")
    if name_column is None:
        name_column = others[0]
    if description_column is None and others == [1]:
        description_column = 1
    columns = [name_column] if description_column is None else [name_column, description_column]
    below = {line: cells + [""] * len(header) for line, cells in lines.items() if line > number}
    return {
        line: [cells[column] for column in columns] for line, cells in below.items() if cells[: len(header)] != header
    }


def _described(lines: Lines, source: str) -> dict[str, str]:
    described: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    for number, (name, *rest) in lines.items():
        if len(rest) > 1:
            raise AsklessError(
                f"Line {number} of {source} has {len(rest) + 1} cells. Give one class to a line, and after it at most "
                "a description. Put quotes around a text that has a comma."
            )
        if not name:
            raise AsklessError(f"Line {number} of {source} has no class. Fill it in, or delete the line.")
        if re.search(r"[\0-\x1f]", name):
            raise AsklessError(f"The class {name!r} in line {number} of {source} has a control character. Delete it.")
        first = first_lines.setdefault(name_key(name), number)
        if first != number:
            raise AsklessError(
                f"The class {name!r} is in lines {first} and {number} of {source}. Keep one. If a comma is part of "
                "the name, put quotes around the name."
            )
        described[name] = rest[0] if rest else ""
    if not described:
        raise AsklessError(f"There is no class in {source}. Give one to a line.")
    return described
