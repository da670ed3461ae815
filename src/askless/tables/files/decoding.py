"""From a file's bytes to its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from askless.errors import AsklessError
from askless.wording import listing

ENCODING_ADVICE = "If those look wrong, give --encoding, such as windows-1252, or save the file as UTF-8."
_SEARCHED_CHARACTERS = 2_000  # For examples. A round figure.
_LOCAL_WORD = re.compile(r"[A-Za-z]{,12}[^\0-\x7f]\w{,12}")

# What spreadsheets and databases save. Given rarer ones to choose from, the detector misreads more short files:
# with Big5 among them, it takes the è of Genève and the letter after it for one Chinese character.
_COMMON_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (874, *range(1250, 1259))),
    *("cp932", "euc-jp", "gb18030", "cp949"),
    *("iso8859-5", "iso8859-7", "koi8-r", "cp850", "cp866", "mac-roman"),
)
# Binary data, PDF, XML or a web page (as some exports named .xls are), whose lines would pass for rows.
_OTHER_FORMAT = re.compile(r"(?is).{,20}\0.?\0|%PDF-|\s*<(html|table|\?xml|!doctype)")


class Decoded(NamedTuple):
    """A file's text, and what the user should be told about its encoding."""

    text: str
    notes: tuple[str, ...]


def decode(data: bytes, source: str, encoding: str | None = None) -> Decoded:
    """The text of a file, without its byte-order mark. With no `encoding`, chardet finds it."""
    chosen = encoding or _detect(data)
    try:
        text = data.decode(chosen).removeprefix("\ufeff") if chosen else None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AsklessError(
            f"Line {line} of {source} is not in the encoding {chosen}. Give the right --encoding, or save it as UTF-8."
        ) from None
    if text is None or _OTHER_FORMAT.match(text):
        raise AsklessError(
            f"{source} is not a table that askless can read. Give a CSV file, a workbook, Parquet, JSON or a file of "
            "references. If it is one of those, name its --encoding."
        )
    if encoding or text.isascii() or str(chosen).lower().startswith(("ascii", "utf")):
        return Decoded(text, ())
    first = next((letter.start() for letter in re.finditer(r"[^\0-\x7f]", text)), 0)
    nearby = text[max(first - 12, 0) : first + _SEARCHED_CHARACTERS]
    words = listing(dict.fromkeys(_LOCAL_WORD.findall(nearby)), 3)
    return Decoded(text, (f"Read {source} as {chosen}, which gives {words}. {ENCODING_ADVICE}",))


def _detect(data: bytes) -> str | None:
    import chardet  # only a text file needs it loaded

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_COMMON_ENCODINGS)["encoding"]
