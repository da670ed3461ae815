"""From the ids that a user gives to rows of the pool."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.study.state.state import State
from askless.study.workspace import Workspace
from askless.tables import cell_text
from askless.wording import listing

Located = tuple[int, Hashable]  # a row's position, and its id as the study has it


def find(workspace: Workspace, ids: list[Any]) -> list[Located | None]:
    """None for an id that no row has. Ids that the history knows are found without reading the table."""
    with workspace.store.reading() as state:
        found = [state.known.get(id) if _can_be_id(id) else None for id in ids]
    unknown = [place for place, row in enumerate(found) if row is None]
    if unknown:
        in_table = workspace.current_pool().ids.find([ids[place] for place in unknown])
        for place, row in zip(unknown, in_table, strict=True):
            found[place] = row
    return found


def locate(workspace: Workspace, ids: list[Any]) -> list[Located]:
    """Like `find`, but an unknown id is refused."""
    found = find(workspace, ids)
    missing = [cell_text(id) for id, row in zip(ids, found, strict=True) if row is None]
    if missing:
        column = workspace.current_settings().id_name
        raise AsklessError(f"No row has the id {listing(missing)}. Give ids from the column {column!r}.")
    return [row for row in found if row]


def id_index(state: State, ids: Iterable[Hashable]) -> pd.Index:
    return pd.Index(list(ids), name=state.settings.id_name, tupleize_cols=False)


def _can_be_id(id: Any) -> bool:
    # True equals 1, so a mask given in place of ids would find the rows 0 and 1.
    return isinstance(id, Hashable) and not isinstance(id, bool | np.bool_)
