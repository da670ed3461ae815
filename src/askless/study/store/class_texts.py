"""A class's name and description as words, for a model that reads text."""

from __future__ import annotations

import re

from askless.study.store.classes import ClassRecord
from askless.tables.cells import UNSPACED

_WORD = re.compile(rf"[^\W\d_]{{2,}}|[{UNSPACED}]")
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")  # as in card_arrival and CardArrival
# Words that would fit a class of any table.
_EMPTY_WORDS = re.compile(
    r"yes|no|not|true|false|class|label|category|group|type|others?|rest|none|(ir)?relevant|(in|ex)cluded?"
)


def class_text(record: ClassRecord) -> str:
    """Empty if neither says anything, as with 0 and 1, A and B, or yes and no."""
    name = _JOINT.sub(" ", str(record.name)).strip()
    parts = [part for part in (name, record.description) if _has_meaning(part)]
    return ": ".join(parts)


def _has_meaning(text: str) -> bool:
    return not all(map(_EMPTY_WORDS.fullmatch, _WORD.findall(text.lower())))
