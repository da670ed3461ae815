"""Finding rows by the words in their cells."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from askless.errors import AsklessError
from askless.limits import SEARCHED_CHARACTERS, SEARCHED_ROWS_ON_DISK
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables.cells import texts

_WORDLESS_KINDS = ("number", "vector")


class Found(NamedTuple):
    """The `ids` of the rows that a search found, and how many rows it `searched`: of a Parquet pool, the first."""

    ids: pd.Index
    searched: int


def rows_with(workspace: Workspace, text: str) -> Found:
    if not isinstance(text, str) or not text.strip() or len(text) > SEARCHED_CHARACTERS:
        raise AsklessError(f"Give the words to search for, as one text of up to {SEARCHED_CHARACTERS} characters.")
    words = list(dict.fromkeys(text.encode(errors="replace").decode().split()))
    pool = workspace.current_pool()
    searched = min(len(pool), SEARCHED_ROWS_ON_DISK) if pool.on_disk else len(pool)
    has_word = np.zeros((len(words), searched), bool)
    for name in _searched_columns(pool, workspace.current_settings()):
        start = 0
        for block in pool.column_blocks(name):
            cells = texts(block.iloc[: searched - start])
            for word, found in zip(words, has_word, strict=True):
                matches = pc.match_substring(cells, word, ignore_case=True).fill_null(False)
                found[start : start + len(cells)] |= matches.to_numpy(zero_copy_only=False)
            start += len(cells)
            if start == searched:
                break
    return Found(pool.ids.index[np.flatnonzero(has_word.all(axis=0))], searched)


def _searched_columns(pool: Pool, settings: Settings) -> list[Hashable]:
    """A match would give away a hidden cell. The pool's names already lack the label column."""
    wordless = [column.name for column in settings.columns if column.kind in _WORDLESS_KINDS]
    left_out = {*settings.hint_names, *wordless}
    return [name for name in pool.names if name not in left_out]
