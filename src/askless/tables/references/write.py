"""Writing a table of papers as RIS, for a reference manager."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from pathlib import Path

import pandas as pd
import rispy

from askless.errors import AsklessError
from askless.tables.cells import cell_text
from askless.tables.references.fields import LISTS, RIS_TAGS
from askless.tables.references.papers import field_column
from askless.tables.references.records import Record
from askless.tables.table import Table

_PREFIX = "askless"
_TAG = re.compile(r"(?!TY|ER|UK)[A-Z][A-Z0-9]")


class _Writer(rispy.RisWriter):
    def set_header(self, count: int) -> str:
        return ""  # rispy numbers the records, which some programs refuse.


def write_ris(blocks: Iterable[pd.DataFrame], path: Path) -> None:
    """Each column that RIS has no tag for becomes a note. A label is also a keyword, by which programs can filter."""
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for block in blocks:
            fields = _fields_of(Table(block))
            records = [_record(row, fields) for row in block.to_dict("records")]
            tags = {"UK", *(tag for record in records for tag in record)}
            mapping = {tag: tag.lower() for tag in tags} | {"TY": _Writer.REFERENCE_TYPE_KEY}
            references = [_reference(record) for record in records]
            _Writer(mapping=mapping, list_tags=list(tags), delimiter_tags_mapping={}).format_lines(file, references)
            file.write("\n")


def is_written_by_us(table: Table) -> bool:
    """Whether every reference has a note that `write_ris` made."""
    notes = table.cells.get("notes")
    return table.holds_references and notes is not None and bool(notes.str.contains(f"(?m)^{_PREFIX} ", na=False).all())


def _fields_of(table: Table) -> dict[Hashable, str]:
    """The field that each column holds, if it holds one."""
    columns = {field: field_column(table, field) for field in RIS_TAGS}
    if columns["title"] is None:
        raise AsklessError("RIS is for papers, and these rows have no column 'title'. Write .csv, .xlsx or .parquet.")
    return {column: field for field, column in columns.items() if column is not None}


def _record(row: dict[Hashable, object], fields: dict[Hashable, str]) -> Record:
    record: Record = {}
    ours = []
    for name, cell in row.items():
        text = cell_text(cell)
        field = fields.get(name)
        if field in LISTS:
            record.setdefault(RIS_TAGS[field], []).extend(text.split(";"))
        elif field:
            record.setdefault(RIS_TAGS[field], []).extend(text.splitlines() if field == "notes" else [text])
        elif _TAG.fullmatch(str(name)):
            record.setdefault(str(name), []).extend(text.splitlines())
        elif text:
            ours.append(f"{_PREFIX} {name}: {text}")
    # What an earlier study wrote would contradict this one.
    for tag in ("KW", "N1"):
        record[tag] = [value for value in record.get(tag, []) if not re.match(rf"\s*{_PREFIX}[: ]", value)]
    if label := cell_text(row.get(f"{_PREFIX}_label", row.get("label"))):
        record["KW"].append(f"{_PREFIX}:{label}")
    record["N1"] += ours
    # A value on one line cannot pass for another field.
    return {tag: [" ".join(value.split()) for value in values if value.strip()] for tag, values in record.items()}


def _reference(record: Record) -> dict[str, object]:
    """The record as rispy takes it."""
    stated = "".join(record.get("TY", []))
    kind = stated if stated in rispy.TYPE_OF_REFERENCE_MAPPING else "GEN" if stated else "JOUR"
    return {_Writer.REFERENCE_TYPE_KEY: kind} | {tag: values for tag, values in record.items() if tag != "TY"}
