"""Which spellings are the same level of a category."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import numpy as np
import pyarrow as pa

from askless.tables.cells import GAPS, SURE_GAPS, cell_key, distinct_texts

MOST_LEVELS = 64  # beyond this many, the rarest share one feature
NO_AND_YES = (
    ("no", "yes"),
    ("false", "true"),
    ("0", "1"),
    ("n", "y"),
    ("f", "t"),
    ("nein", "ja"),
    ("falsch", "wahr"),
    ("non", "oui"),
    ("faux", "vrai"),
)
ANSWERS = {word: answer for pair in NO_AND_YES for word, answer in zip(pair, NO_AND_YES[0], strict=True)}


def level_keys(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct texts, and the level that each of those is. A gap's level is ""."""
    codes, words = distinct_texts(cells)
    return codes, [_level(word) if len(word) < 100 else _level.__wrapped__(word) for word in words.to_pylist()]


def count_levels(cells: pa.Array) -> Counter[str]:
    """How often each level occurs, in order of appearance."""
    codes, keys = level_keys(cells)
    counts: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(codes, minlength=len(keys)).tolist(), strict=True):
        counts[key] += count
    return counts


def is_yes_no(levels: Collection[str]) -> bool:
    if {ANSWERS.get(level) for level in levels} != {"no", "yes"}:
        return False
    # Beside other letters, f and t are more likely to be codes of their own.
    return len(levels) == 2 or not ({"f", "t"} & set(levels) and {"n", "y"} & set(levels))


@lru_cache(maxsize=2**16)
def _level(word: str) -> str:
    key = cell_key(word).lstrip("'")  # an export's apostrophe does not make another level
    if key in GAPS:
        return "" if key in SURE_GAPS else key
    return key.removesuffix(".")
