"""Where a text file's quotes stand. The parser reads past a quote that is left open, and does not say where it was."""

from __future__ import annotations

import re
from collections.abc import Iterator

from askless.errors import AsklessError
from askless.tables.cells import is_value

_JUDGED_CHARACTERS = 2**20  # A bound on the time. An open quote further down is refused by its line.
_BARE_QUOTE = re.compile(r'"(?<![^\t\r\n]")(?![^"\t\r\n]*+(?:""[^"\t\r\n]*+)*+" *(?:[\t\r\n]|$))')


def quoted_cell(delimiters: str) -> str:
    """The pattern of a cell in quotes. A quote opens one only at the start of a line or after a delimiter."""
    return rf'"(?<![^{re.escape(delimiters)}\r\n]")[^"]*(?:""[^"]*)*"(?!")'


def masked_rows(text: str, delimiters: str) -> Iterator[str]:
    """Each row's text, in which a quoted cell is just `(0)` if it is a number or a date, and `_` if not.

    So every delimiter that is left stands between two cells. Empty lines are passed over.
    """
    quoted = re.compile(quoted_cell(delimiters))
    for row in re.finditer(rf'(?:[^"\r\n]+|{quoted.pattern}|")+', text):
        yield quoted.sub(_mask, row[0])


def _mask(quoted: re.Match[str]) -> str:
    return "(0)" if is_value(quoted[0][1:-1]) else "_"


def check_quotes(text: str, delimiter: str, source: str) -> None:
    """Refuse a quote that swallows the rows below it. A stray one that stays within its line is harmless."""
    cell_end = rf"{re.escape(delimiter)}\r\n"
    harmless = (
        r'[^"]+',
        rf'(?<=[^{cell_end}])"',  # Within a cell, as in 5" nail.
        r'"[^"\r\n]*(?:""[^"\r\n]*)*"(?!")',  # Closed on its own line.
        rf"{quoted_cell(delimiter)}(?![^{cell_end}])",  # Closed on a later line, where a cell ends.
    )
    stretch = re.compile(f"(?:{'|'.join(harmless)}){{1,1000}}")  # A match takes memory for each repeat.
    position = 0
    while match := stretch.match(text, position):
        position = match.end()
    if position < len(text):
        line = count_line_ends(text[:position].encode()) + 1
        raise AsklessError(
            f"A quote opens in line {line} of {source} and is not closed where its cell ends. "
            'Close it, or write a quote that belongs to the text as "" inside a quoted cell.'
        )


def has_bare_quotes(text: str) -> bool:
    """Whether a file of tabs quotes nothing, as databases write it, though some cell starts with a quote."""
    head = text if len(text) <= _JUDGED_CHARACTERS else text[:_JUDGED_CHARACTERS].rpartition("\n")[0]
    if "\t" not in head or not _BARE_QUOTE.search(head):
        return False
    lines = [line for line in re.findall(r"[^\r\n]+", head) if line.strip(" ")]
    header_tabs, *row_tabs = (line.count("\t") for line in lines)
    # The header may lack the rows' last tab.
    return len(set(row_tabs)) == 1 and header_tabs > 0 and row_tabs[0] - header_tabs in (0, 1)


def quote_cells(text: str) -> str:
    """A file with bare quotes, with each cell that starts with one quoted as the parser expects."""
    return re.sub(r'"(?<![^\t\r\n]")[^\t\r\n]*', lambda cell: '"' + cell[0].replace('"', '""') + '"', text)


def count_line_ends(data: bytes) -> int:
    count = data.count(b"\n")
    if b"\r" in data:
        count += data.count(b"\r") - data.count(b"\r\n")
    return count
