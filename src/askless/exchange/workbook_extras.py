"""What a person can type in a workbook outside the table's cells: comments on cells, and further sheets."""

from __future__ import annotations

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from askless.errors import AsklessError
from askless.exchange.export_columns import CLASSES_SHEET, INSTRUCTIONS_SHEET
from askless.tables.files.sheet_marks import WORKBOOK_PART, related_parts, sheet_parts


@dataclass
class WorkbookExtras:
    """What a workbook holds besides its table.

    Attributes:
        comments: The comments on the table's sheet, by row number.
        other: A description of each further thing, which belongs to no row.
    """

    comments: dict[int, list[str]] = field(default_factory=dict)
    other: list[str] = field(default_factory=list)


def workbook_extras(path: Path) -> WorkbookExtras:
    """Nothing, for a file that is no .xlsx. Call it after `read_table`, which checks the unpacked size."""
    if not zipfile.is_zipfile(path):
        return WorkbookExtras()
    try:
        with zipfile.ZipFile(path) as archive:
            return _extras(archive) if WORKBOOK_PART in archive.namelist() else WorkbookExtras()
    except (KeyError, ElementTree.ParseError, zipfile.BadZipFile) as error:
        raise AsklessError(f"Cannot read the comments of {path.name} ({error}). Save it again as .xlsx.") from None


def _extras(archive: zipfile.ZipFile) -> WorkbookExtras:
    sheets = sheet_parts(archive)
    tables = [name for name in sheets if name not in (CLASSES_SHEET, INSTRUCTIONS_SHEET)]
    extras = WorkbookExtras()
    if len(tables) > 1:
        extras.other.append(f"the sheets {' and '.join(map(repr, tables))}")
    for name, part in sheets.items():
        comments = _comments(archive, part)
        if [name] == tables:
            extras.comments = comments
        elif comments:
            extras.other.append(f"comments on the sheet {name!r}")
    return extras


def _comments(archive: zipfile.ZipFile, sheet_part: str) -> dict[int, list[str]]:
    """Excel keeps a copy of its threaded comments among the plain ones, so those need no reading of their own."""
    by_row: dict[int, list[str]] = {}
    for part in related_parts(archive, sheet_part, "/comments").values():
        for comment in ElementTree.fromstring(archive.read(part)).iterfind(".//{*}comment"):
            text = "".join(run.text or "" for run in comment.iterfind(".//{*}t")).strip()
            row = re.search(r"\d+", comment.attrib["ref"])
            if text and row:
                by_row.setdefault(int(row[0]), []).append(text)
    return by_row
