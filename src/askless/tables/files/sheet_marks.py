"""What a sheet says about its cells besides their values: merges, hidden rows, and formulas never worked out.

calamine gives merges only by parsing a sheet twice, and the rest not at all. A search of the XML is far quicker.
"""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

WORKBOOK_PART = "xl/workbook.xml"
_ODS_PART = "content.xml"
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Cell = tuple[int, int]  # The row and the column, from 0.


class SheetMarks(NamedTuple):
    """Rows and columns count from 0.

    Attributes:
        merges: The first and last cell of each merged range.
        hidden_rows: Those hidden by hand or by a filter.
        unsaved_rows: Those with a formula whose value was never saved.
    """

    merges: Sequence[tuple[Cell, Cell]] = ()
    hidden_rows: Sequence[int] = ()
    unsaved_rows: Sequence[int] = ()


def has_xml_sheets(archive: zipfile.ZipFile) -> bool:
    """Whether this is an .xlsx or .ods file."""
    return not {WORKBOOK_PART, _ODS_PART}.isdisjoint(archive.namelist())


def sheet_marks(archive: zipfile.ZipFile, sheet: str, height: int) -> SheetMarks:
    """The marks of a sheet whose filled cells lie in its first `height` rows."""
    if _ODS_PART in archive.namelist():
        return _ods_marks(archive.read(_ODS_PART), sheet, height)
    xml = archive.read(sheet_parts(archive, hidden_too=True)[sheet])
    after_cells = xml[xml.rfind(b"sheetData") :]
    ranges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', after_cells)
    merges = [(_cell(left, top), _cell(right, bottom)) for left, top, right, bottom in ranges]
    hidden = [_row_around(xml, mark.start()) for mark in re.finditer(rb' hidden="(?:1|true)"', xml)]
    recalculates = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(WORKBOOK_PART)))
    unsaved = [_row_around(xml, start) for start in _unsaved_formulas(xml, recalculates)]
    return SheetMarks(merges, [row for row in hidden if row >= 0], unsaved)


def sheet_parts(archive: zipfile.ZipFile, hidden_too: bool = False) -> dict[str, str]:
    """Each visible sheet's part of an .xlsx archive, by the sheet's name."""
    parts = related_parts(archive, WORKBOOK_PART, "/worksheet")
    sheets = {}
    for sheet in ElementTree.fromstring(archive.read(WORKBOOK_PART)).iterfind(".//{*}sheet"):
        relation = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if (hidden_too or sheet.get("state", "visible") == "visible") and relation in parts:
            sheets[sheet.attrib["name"]] = parts[relation]
    return sheets


def related_parts(archive: zipfile.ZipFile, part: str, type_ending: str) -> dict[str, str]:
    """The parts of one type that a part refers to, by the id of the relation."""
    folder, name = posixpath.split(part)
    listing = f"{folder}/_rels/{name}.rels"
    if listing not in archive.namelist():
        return {}
    related = {}
    for relation in ElementTree.fromstring(archive.read(listing)):
        if relation.attrib["Type"].endswith(type_ending):
            target = posixpath.normpath(posixpath.join(folder, relation.attrib["Target"]))
            related[relation.attrib["Id"]] = target.lstrip("/")
    return related


def _cell(letters: bytes, row: bytes) -> Cell:
    column = 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(row) - 1, column - 1


def _row_around(xml: bytes, position: int) -> int:
    """The row in whose XML a position lies, or -1 before the first."""
    start = xml.rfind(b"<row ", 0, position)
    number = re.compile(rb'[^>]* r="(\d+)"').match(xml, start) if start >= 0 else None
    return int(number[1]) - 1 if number else -1


def _unsaved_formulas(xml: bytes, recalculates: bool) -> list[int]:
    """Where such formulas stand. A program that cannot calculate saves no value, or 0 and a plea to recalculate."""
    formulas = list(re.finditer(rb"<f(?: [^>]*/>|(?: [^>]*)?>[^<]*</f>)\s*(?:<v>([^<]*))?", xml))
    if recalculates and all(formula[1] == b"0" for formula in formulas):
        return [formula.start() for formula in formulas]
    empty = (formula.start() for formula in formulas if not formula[1])
    # A formula that gave the empty text has no value either, and its cell says so.
    return [start for start in empty if b't="str"' not in xml[xml.rfind(b"<c", 0, start) : start]]


def _ods_marks(xml: bytes, sheet: str, height: int) -> SheetMarks:
    if b"covered-table-cell" not in xml and b"table:visibility" not in xml:
        return SheetMarks()

    def count(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{_ODS_TABLE}number-{name}", 1))

    tables = ElementTree.fromstring(xml).iter(f"{_ODS_TABLE}table")
    table = next(table for table in tables if table.get(f"{_ODS_TABLE}name") == sheet)
    merges = []
    hidden: list[int] = []
    row = 0
    for line in table.iter(f"{_ODS_TABLE}table-row"):
        column = 0
        for cell in line:
            last = row + count(cell, "rows-spanned") - 1, column + count(cell, "columns-spanned") - 1
            if last != (row, column):
                merges.append(((row, column), last))
            column += count(cell, "columns-repeated")
        next_row = row + count(line, "rows-repeated")
        if line.get(f"{_ODS_TABLE}visibility", "visible") != "visible":
            hidden += range(row, min(next_row, height))
        row = next_row
    return SheetMarks(merges, hidden)
