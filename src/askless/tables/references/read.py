"""A file of references as a table, with the same columns whatever its format."""

from __future__ import annotations

import re

import pandas as pd

from askless.tables.cells import TEXT
from askless.tables.references.fields import COLUMNS, LEARNED_FROM, LISTS, RIS_TYPES, SEPARATOR, tags_of
from askless.tables.references.papers import find_doi
from askless.tables.references.records import Record, split_references
from askless.tables.table import Reading, Table
from askless.wording import counted, listing


def read_references(text: str, format: str, source: str, reading: Reading) -> Table:
    """A row for each record. RIS tags that have no column of ours keep their own names, and can be written again."""
    records = split_references(text, format, source)
    tags = tags_of(format)
    known = {tag for choices in tags.values() for choice in choices for tag in choice}
    others = sorted({tag for record in records for tag, values in record.items() if any(values)} - known)
    columns = {column: [_cell(column, choices, record) for record in records] for column, choices in tags.items()}
    notes = [f"Read {counted(len(records), 'reference')} from {source}, as {format}."]
    if format == "RIS":
        columns |= {tag: ["\n".join(record.get(tag, [])) for record in records] for tag in others}
    elif others:
        notes[0] += f" Left out the fields {listing(others)}."
    filled = {name: cells for name, cells in columns.items() if name in LEARNED_FROM or any(cells)}
    frame = pd.DataFrame({name: [cell or None for cell in cells] for name, cells in filled.items()}, dtype=TEXT)
    return Table(frame, source, reading=reading, notes=tuple(notes), holds_references=True)


def in_usual_order(cells: pd.DataFrame) -> pd.DataFrame:
    """The columns of several joined files, with ours first."""
    return cells[[*(name for name in COLUMNS if name in cells), *(name for name in cells if name not in COLUMNS)]]


def _cell(column: str, choices: list[list[str]], record: Record) -> str:
    found = ([value for tag in choice for value in record.get(tag, []) if value] for choice in choices)
    values = list(dict.fromkeys(next(filter(None, found), [])))
    if not values:
        return ""
    if column == "doi":
        return next(filter(None, map(find_doi, values)), "")
    if column == "year":
        year = re.search(r"\d{4}", values[0])
        return year[0] if year else values[0]
    if column == "type":
        return next(filter(None, (RIS_TYPES.get(value.lower()) for value in values)), values[0])
    if column == "notes":
        return "\n".join(values)
    return (SEPARATOR if column in (*LISTS, "issn", "language") else " ").join(values)
