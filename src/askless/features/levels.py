"""Which spellings are the same level of a category."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import numpy as np
import pyarrow as pa

from askless.tables.cells import GAPS, SURE_GAPS, cell_key, distinct_texts

MAX_LEVELS = 64  # Beyond this many, the rarest share one feature. It bounds a table's width, and was not tuned.
YES_WORDS = ("yes", "true", "1", "y", "t", "ja", "wahr", "oui", "vrai")
_NO_WORDS = ("no", "false", "0", "n", "f", "nein", "falsch", "non", "faux")
_ANSWERS = dict.fromkeys(YES_WORDS, "yes") | dict.fromkeys(_NO_WORDS, "no")
_CACHED_LENGTH = 100  # A longer text seldom recurs, and would fill the cache with prose.


def level_keys(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct texts, and each distinct text's level. A gap's level is ""."""
    codes, words = distinct_texts(cells)
    return codes, [_cached_level(word) if len(word) < _CACHED_LENGTH else _level(word) for word in words.to_pylist()]


def count_levels(cells: pa.Array) -> Counter[str]:
    """How often each level occurs, in order of appearance."""
    codes, keys = level_keys(cells)
    counts: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(codes, minlength=len(keys)).tolist(), strict=True):
        counts[key] += count
    return counts


def is_yes_no(levels: Collection[str]) -> bool:
    if {_ANSWERS.get(level) for level in levels} != {"no", "yes"}:
        return False
    # Beside other letters, f and t are more likely to be codes of their own.
    mixes_letters = {"f", "t"} & set(levels) and {"n", "y"} & set(levels)
    return len(levels) == 2 or not mixes_letters


def _level(word: str) -> str:
    key = cell_key(word).lstrip("'")  # An export's apostrophe does not make another level.
    if key in SURE_GAPS:
        return ""
    if key in GAPS:
        return key
    return key.removesuffix(".")


_cached_level = lru_cache(maxsize=2**16)(_level)
