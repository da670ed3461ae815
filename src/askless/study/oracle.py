"""Making sense of what an oracle returns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.study.pool.intake import as_list


def labels_for(ids: list[Any], reply: Any) -> list[Any]:
    """A label for each id, from a mapping or a Series by id, or from a sequence in the order of the rows."""
    if isinstance(reply, Mapping | pd.Series):
        by_id = dict(reply.items())
        if all(id in by_id for id in ids):
            return [by_id[id] for id in ids]
        if isinstance(reply, Mapping) or not reply.index.equals(pd.RangeIndex(len(ids))):
            missing = next(id for id in ids if id not in by_id)
            raise AsklessError(f"The oracle gave no label for the row {missing!r}. Return one, or None to skip it.")
    labels = reply.ravel().tolist() if isinstance(reply, np.ndarray) else as_list(reply)
    if len(labels) != len(ids) or isinstance(reply, pd.DataFrame):
        gave = "a frame" if isinstance(reply, pd.DataFrame) else f"{len(labels):,} labels"
        raise AsklessError(f"The oracle gave {gave} for {len(ids):,} rows. Return one label for each row.")
    return labels
