"""From a file's bytes to its text."""

from __future__ import annotations

import re
from typing import NamedTuple

import charset_normalizer

from askless.errors import AsklessError

# Binary data, PDF, a web page (as some exports named .xls are) or JSON, whose lines would pass for rows.
_OTHER_FORMAT = re.compile(r'(?is).{,20}\0.?\0|%PDF-|\s*<(html|table|\?xml|!doctype)|[\s\[]*\{\s*"')


class Decoded(NamedTuple):
    """A file's text, and what the user should be told about its encoding."""

    text: str
    notes: tuple[str, ...]


def decode(data: bytes, source: str) -> Decoded:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    # With no chunk to judge by its looks, the first encoding that fits every byte wins, and UTF-8 is tried first.
    # A detector that is free to choose takes short Windows-1252 cells, such as £5 or Malmö, for other alphabets.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None or _OTHER_FORMAT.match(str(match)):
        raise AsklessError(
            f"{source} is not a table that askless can read. Give a CSV file (UTF-8, UTF-16 or Windows-1252), "
            "a workbook or a Parquet file."
        )
    if match.encoding != "cp1252":
        return Decoded(str(match), ())
    return Decoded(str(match), (f"Read {source} as Windows-1252. If its letters look wrong, save it as UTF-8.",))
