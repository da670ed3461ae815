"""The labels that come with a table, in its label column."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from askless.study.pool.pool import Pool
from askless.study.store.classes import Classes, is_blank, may_be_blank
from askless.study.store.records import Answer


def imported(pool: Pool, labels: pd.Series, classes: Classes, remark: Callable[[str], None]) -> list[Answer]:
    """An answer for each filled cell of `labels`, the label column of the pool's last table."""
    value_numbers, values = pd.factorize(labels)
    class_ids: dict[int, int] = {}
    for number, label in enumerate(values):
        code = classes.get(label)
        cells = f"Cells of {labels.name!r} that say {label!r}"
        if code is not None:
            class_ids[number] = classes.ids[code]
            if classes.present_code(label) is None:
                remark(f"{cells} count as {classes.names[code]!r}: {np.sum(value_numbers == number):,}.")
        elif may_be_blank(label):
            remark(f"{cells} count as no label: {np.sum(value_numbers == number):,}.")
        elif not is_blank(label):
            first = int(np.argmax(value_numbers == number))
            raise classes.unknown(label, f" in {pool.parts[-1].place(first)}")
    filled = np.flatnonzero(np.isin(value_numbers, list(class_ids)))
    rows = filled + pool.starts[-2]
    found = zip(rows.tolist(), pool.ids.index.take(rows).tolist(), value_numbers[filled].tolist(), strict=True)
    return [Answer(row, id, "label", class_ids[number], "imported") for row, id, number in found]
