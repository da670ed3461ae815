"""The rows, grouped by the values of one column."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.study.pool.parts import column_index
from askless.study.pool.pool import Pool
from askless.tables import Table
from askless.tables.cells import TEXT, distinct_texts, texts

MOST_GROUPS = 200  # More would each get too few draws to say anything. Chosen by judgement.


class Groups(NamedTuple):
    """The groups of one column.

    Attributes:
        names: The column's values, sorted and under its name. Gaps are the last.
        sizes: How many rows have each.
        of_rows: The group of each row that was asked for.
    """

    names: pd.Index
    sizes: np.ndarray
    of_rows: np.ndarray


def read_groups(pool: Pool, column: Hashable, rows: np.ndarray) -> Groups:
    """In one pass over the column, of which only the groups of the sorted `rows` are kept."""
    name = Table(pd.DataFrame(columns=column_index(pool.names)), pool.parts[0].header.source).find(column)
    numbers: dict[str, int] = {}
    first_rows: list[int] = []
    sizes = np.zeros(MOST_GROUPS, np.intp)
    of_rows = []
    start = 0
    for cells in pool.column_blocks(name):
        places, distinct = distinct_texts(texts(cells))
        block_numbers = []
        for place, text in enumerate(distinct):
            key = text.as_py().strip()
            if key not in numbers:
                numbers[key] = len(numbers)
                first_rows.append(start + int(np.argmax(places == place)))
            if len(numbers) > MOST_GROUPS:
                raise AsklessError(
                    f"The column {name!r} has more than {MOST_GROUPS} different values, which is too many groups to "
                    "give shares for. Group by a column with fewer, such as a region or a year."
                )
            block_numbers.append(numbers[key])
        groups = np.array(block_numbers, np.intp)[places]
        sizes += np.bincount(groups, minlength=MOST_GROUPS)
        of_rows.append(groups[rows[(start <= rows) & (rows < start + len(cells))] - start])
        start += len(cells)

    values = pool.typed(np.array(first_rows))[name]
    if values.dtype.kind == "O":
        values = pd.Series([text or None for text in numbers], dtype=TEXT)
    # Two texts may spell one number.
    merged, names = pd.factorize(values, sort=True, use_na_sentinel=False)
    merged_sizes = np.bincount(merged, sizes[: len(merged)]).astype(np.intp)
    return Groups(names.rename(name), merged_sizes, merged[np.concatenate(of_rows)])
