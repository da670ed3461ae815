"""The letters at the end of each line that askless writes, which say what the line held when it went out.

A line of questions ends in a check: 8 letters from the row's id and cells. A line of decisions or history ends in a
mark: 8 letters from the id, 6 from the label, 4 from the file's column names and 4 that name the table. Either may be
followed by `-n` and 6 letters from the note, and by `-x` and 4 from the class names that have changed their meaning.
The check of a doubtful label is followed by `-l` and 6 letters from that label, and that of a question for one
person by `-p` and their name, in 2 letters for each byte.

The letters depend on nothing that a study learns later, so a file can be judged by itself, line by line.
"""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.tables import cell_key, cell_text, name_key
from askless.tables.cells import distinct_texts, texts

if TYPE_CHECKING:
    from askless.study import Study

# With no digit and no vowel, a spreadsheet cannot take the letters for a number, a date or a word, and respell them.
_ALPHABET = "bcdfghjkmnpqrstx"
_FROM_HEX = str.maketrans("0123456789abcdef", _ALPHABET)
_TO_HEX = str.maketrans(_ALPHABET, "0123456789abcdef")
_PAIRS = np.array([first + second for first in _ALPHABET for second in _ALPHABET], "S2")

ID_PART = slice(0, 8)
LABEL_PART = slice(8, 14)
COLUMNS_PART = slice(14, 18)
TABLE_PART = slice(18, 22)

# In place of a table's own letters. They are outside the alphabet, so that no table has them.
ANOTHER_TABLE = "zzzz"
HISTORY = "wwww"


class Mark(NamedTuple):
    """A check or a mark, taken apart. A part that the line lacks is empty."""

    head: str
    note: str
    naming: str
    label: str
    person: str

    @classmethod
    def parse(cls, cell: object) -> Mark:
        head, *tails = cell_text(cell).strip().casefold().split("-")
        tagged = {tail[:1]: tail[1:] for tail in tails}
        return cls(head, tagged.get("n", ""), tagged.get("x", ""), tagged.get("l", ""), tagged.get("p", ""))


def row_checks(rows: pd.DataFrame) -> list[str]:
    """Eight letters for each row, from its id and its cells. Gaps are left out, as a later table may add columns."""
    checks = []
    for row in rows.astype(object).itertuples(name=None):
        filled = filter(None, map(cell_key, row))
        checks.append(_letters("\0".join(filled), 8))
    return checks


def with_label(check: str, label: object) -> str:
    """The check of a line that goes out with its label filled in."""
    return f"{check}-l{label_letters(label)}"


def with_person(check: str, name: str) -> str:
    """The check of a line that goes out to one person."""
    return f"{check}-p{name.encode().hex().translate(_FROM_HEX)}"


def name_in(letters: str) -> str:
    """The name that `with_person` wrote. Raises ValueError if the letters spell none."""
    return bytes.fromhex(letters.translate(_TO_HEX)).decode()


def export_marks(ids: pd.Series, labels: pd.Series, columns: Iterable[Hashable], table: str) -> pa.Array:
    """The mark of each line of a block. `table` is the study's `table_letters`, ANOTHER_TABLE or HISTORY."""
    ending = columns_letters(columns) + table
    codes, distinct = distinct_texts(texts(labels))
    rests = pa.array([label_letters(label) + ending for label in distinct.to_pylist()], pa.large_string())
    return _joined(id_letters(ids), rests.take(codes))


def with_tails(heads: pa.Array, notes: pd.Series, naming: str) -> pa.Array:
    """Checks or marks, each followed by the letters of its line's note and by `naming`, where there are any."""
    naming_tail = f"-x{naming}" if naming else ""
    if not naming_tail and notes.isna().all():
        return heads
    codes, distinct = distinct_texts(texts(notes))
    note_tails = [f"-n{letters}" if letters else "" for letters in map(note_letters, distinct.to_pylist())]
    tails = pa.array([tail + naming_tail for tail in note_tails], pa.large_string())
    return _joined(heads, tails.take(codes))


def id_letters(ids: pd.Series) -> pa.Array:
    """Eight letters for each id, with no loop in Python. The number 7 and the text "7" get different ones."""
    if ids.dtype.kind in "iu":
        hashes = pd.util.hash_array(ids.to_numpy().astype(np.int64))
    else:
        hashes = pd.util.hash_array(texts(ids).fill_null("").to_numpy(zero_copy_only=False), categorize=False)
    letters = _PAIRS[hashes.astype("<u4").view(np.uint8)]
    return pa.array(letters.view("S8"), pa.large_binary()).cast(pa.large_string())


def label_letters(label: object) -> str:
    """The same in any letter case or spacing, and for `007` and `7`."""
    return _letters(_text_key(label), 6)


def note_letters(note: object) -> str:
    """Empty for no note."""
    key = _text_key(note)
    return _letters(key, 6) if key else ""


def columns_letters(names: Iterable[Hashable]) -> str:
    """The same in any order of the columns."""
    return _letters("\0".join(sorted(name_key(str(name).lstrip("'")) for name in names)), 4)


def table_letters(study: Study) -> str:
    """Four letters from the study's first row, which stays when rows are added."""
    return row_checks(study.rows(study.ids[:1], with_hints=True))[0][:4]


def naming_letters(reused_names: dict[str, Hashable]) -> str:
    """Empty unless a class bears a name that once meant another. `reused_names` says what each meant then."""
    meanings = sorted(f"{name}\0{meaning}" for name, meaning in reused_names.items())
    return _letters("\0".join(meanings), 4) if meanings else ""


def _text_key(cell: object) -> str:
    """A leading apostrophe is set aside, since it keeps a spreadsheet from running the text."""
    return cell_key(cell_text(cell).strip().lstrip("'"))


def _letters(text: str, count: int) -> str:
    digest = hashlib.blake2s(text.encode(errors="replace"), digest_size=4).hexdigest()
    return digest[:count].translate(_FROM_HEX)


def _joined(starts: pa.Array, ends: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(starts, ends, pa.scalar("", pa.large_string()))
