"""Recognising a file of references, and splitting it into records."""

from __future__ import annotations

import itertools
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from askless.errors import AsklessError

Record = dict[str, list[str]]  # The values under each tag.


class _Syntax(NamedTuple):
    """How a tagged format writes its lines.

    Attributes:
        field: A line that begins a field, with the groups tag and value. Any other line continues the last field.
        first: The tag with which a record begins.
        is_closed: Whether each record ends in the tag ER, so that a file which was cut short shows it.
        listed: The tags under which each further line is another value.
    """

    field: str
    first: str
    is_closed: bool
    listed: tuple[str, ...] = ()


_SYNTAXES = {
    "RIS": _Syntax(r"([A-Z][A-Z0-9])\s{1,3}[-–—](?:\s+|$)(.*)", "TY", True, ("AU", "A1", "KW", "UR")),
    "PubMed": _Syntax(r"(?=.{4}-)([A-Z]{2,4}) *-(?: |$)(.*)", "PMID", False),
    "Web of Science": _Syntax(r"([A-Z][A-Z0-9])(?: |$)(.*)", "PT", True, ("AU", "AF")),
    "EndNote": _Syntax(r"(%\S)(?: |$)(.*)", "%0", False, ("%K",)),
    "RefWorks": _Syntax(r"([A-Z][A-Z0-9])(?: |$)(.*)", "RT", False),
    "Ovid": _Syntax(r"(<(?=\d+\.? ?>)|[A-Z][A-Z0-9](?= +-))(?: +-)?(.*)", "<", False, ("AU", "FA", "KW", "MH")),
    "Cochrane": _Syntax(r"(Record(?= #\d)|[A-Z]{2,3}(?=:)):?(.*)", "Record", False),
}
# How each format's first record begins.
_OPENINGS = {
    "RIS": r"TY\s{1,3}- +\w.*\s+[A-Z][A-Z0-9]\s{1,3}-",
    "PubMed": r"PMID- *\d+\s+[A-Z]{2,4} *- ",
    "Web of Science": r"PT [A-Z] *[\r\n]+[A-Z][A-Z0-9] ",
    "EndNote": r"%0 \w.*\s+%\S ",
    "RefWorks": r"RT [A-Z][a-z].*\s+[A-Z][A-Z0-9] ",
    "Ovid": r"<\d+\.? ?>\s+[A-Z][A-Z0-9] +- ",
    "Cochrane": r"Record #\d+ of \d+\s+[A-Z]{2,3}: ",
    "BibTeX": r"[ \t]*@[A-Za-z]+ *[{(][^\r\n,]*,\s*[\w-]+\s*=",
}
_OPENING = re.compile(rf"(?<![^\r\n])(?:{'|'.join(f'({opening})' for opening in _OPENINGS.values())})")
_PREAMBLE_CHARACTERS = 4_000  # Room for what databases write above the first record. A round figure.
_TAGGED_CHARACTERS = 20_000  # Room for two records.
_BETWEEN_RECORDS = ("FN", "VR", "EF", "<", "Record")  # Lines about the file, or that number a record.
_END = "ER"
_BIBTEX_KEY = r"(?im)^[ \t]*@(?!string|comment|preamble)[a-z]+ *[{(]"


def reference_format(text: str) -> str | None:
    """The format of a file of references. None for any other text, such as a table with a reference in a cell."""
    opening = _OPENING.search(text, 0, _PREAMBLE_CHARACTERS)
    if opening is None or opening.lastindex is None or text.count('"', 0, opening.start()) % 2:
        return None
    return list(_OPENINGS)[opening.lastindex - 1]


def check_untagged(text: str, source: str) -> None:
    """Refuse references in a format that is not known here, whose lines would each pass for a row."""
    head = text[:_TAGGED_CHARACTERS]
    titles = re.findall(r"(?m)^(?:(?:TI|T1|Title) *(?::| -) |TITLE\s*$)", head)
    authors = re.findall(r"(?m)^(?:(?:AU|A1|Authors?) *(?::| -) |AUTHOR NAMES\s*$)", head)
    if len(titles) > 1 and len(authors) > 1 and '"' not in head[: head.index(titles[0])]:
        raise AsklessError(
            f"{source} holds references in a format that askless cannot read. Export them as RIS or, if the file is "
            "a table, give its --delimiter."
        )


def split_references(text: str, format: str, source: str) -> list[Record]:
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")  # Files that were joined have a mark at each start.
    if format == "BibTeX":
        return _bibtex_records(text, source)
    syntax = _SYNTAXES[format]
    lines = text.split("\n")
    if syntax.is_closed:
        _check_closed(lines, syntax, source)
    return _ris_records(lines) if format == "RIS" else _tagged_records(lines, syntax)


def _check_closed(lines: list[str], syntax: _Syntax, source: str) -> None:
    """Refuse a record that lacks its first or last line, which a parser would drop or join to its neighbour."""
    opened_at = None
    for number, (tag, _) in enumerate(_tagged(lines, syntax), 1):
        if tag == syntax.first and opened_at:
            break
        if tag == syntax.first:
            opened_at = number
        elif tag == _END and not opened_at:
            raise AsklessError(
                f"The reference that ends in line {number} of {source} does not begin with {syntax.first}. "
                "Add that line, or export the file again."
            )
        elif tag == _END:
            opened_at = None
    if opened_at:
        raise AsklessError(
            f"The reference that begins in line {opened_at} of {source} has no closing line {_END}, so it may have "
            "been cut short. Add that line, or export the file again."
        )


def _tagged(lines: list[str], syntax: _Syntax) -> Iterator[tuple[str | None, str]]:
    """Each line's tag and value. A line that continues a field has no tag."""
    pattern = re.compile(syntax.field)
    for line in lines:
        field = pattern.match(line)
        yield (field[1], field[2].strip()) if field else (None, line.strip())


def _ris_records(lines: list[str]) -> list[Record]:
    import rispy  # only this format needs it loaded

    syntax = _SYNTAXES["RIS"]
    fields = _whole_fields(lines, syntax)
    # Every tag is a list under its own name. By default, rispy keeps only the first of two abstracts.
    tags = {tag for tag, _ in fields}
    text = "\n".join(f"{tag}  - {value}" for tag, value in fields)
    records = rispy.loads(text, mapping={tag: tag for tag in tags}, list_tags=list(tags), delimiter_tags_mapping={})
    return [record | {syntax.first: [record[syntax.first]]} for record in records]


def _tagged_records(lines: list[str], syntax: _Syntax) -> list[Record]:
    """For the relatives of RIS, whose tags and ends of records rispy does not know."""
    records: list[Record] = []
    for tag, value in _whole_fields(lines, syntax):
        if tag == syntax.first:
            records.append(defaultdict(list))
        if records and tag not in (_END, *_BETWEEN_RECORDS):
            records[-1][tag].append(value)
    return records


def _whole_fields(lines: list[str], syntax: _Syntax) -> list[tuple[str, str]]:
    """Each field's tag and value, with its further lines."""
    fields: list[tuple[str, list[str]]] = []
    for tag, value in _tagged(lines, syntax):
        if tag:
            fields.append((tag, [value]))
        elif fields and value and fields[-1][0] in syntax.listed:
            fields.append((fields[-1][0], [value]))
        elif fields and value:
            fields[-1][1].append(value)
    return [(tag, " ".join(parts).strip()) for tag, parts in fields]


def _bibtex_records(text: str, source: str) -> list[Record]:
    from bibtexparser import model, parse_string  # only this format needs them loaded
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # The refusal below says the same.
    converter = LatexNodes2Text(math_mode="verbatim")

    def plain(value: str) -> str:
        if re.search(r"[\\{]", value):  # Databases leave % and & bare, which LaTeX would not print.
            value = converter.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", value))
        return " ".join(value.split())

    # Databases give two papers one key, such as Smith2020, and the parser would set the second aside.
    numbers = itertools.count()
    numbered = re.sub(_BIBTEX_KEY, lambda start: f"{start[0]}{next(numbers)}:", text)
    records = []
    for block in parse_string(numbered).blocks:
        if isinstance(block, model.ParsingFailedBlock):
            raise AsklessError(
                f"The reference in line {(block.start_line or 0) + 1} of {source} is not valid BibTeX. "
                "Check that its braces close and that no field is given twice, or export it as RIS."
            )
        if isinstance(block, model.Entry):
            record = {field.key.lower(): [plain(str(field.value))] for field in block.fields}
            record["author"] = record.get("author", [""])[0].split(" and ")
            records.append(record | {"@": [block.entry_type], "key": [block.key.partition(":")[2]]})
    return records
