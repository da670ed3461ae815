"""The half of a study that only looks: at its labels, rows and settings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from askless.costs import Costs
from askless.errors import AsklessError
from askless.features import Column
from askless.study.loop.ask import check_count
from askless.study.pool import intake
from askless.study.pool.features import fixed_sample
from askless.study.pool.pool import Pool
from askless.study.state.state import State
from askless.study.store.records import SKIPPED
from askless.study.store.settings import Settings, own_name
from askless.study.workspace import Workspace
from askless.tables import cell_text
from askless.wording import listing


class Contents:
    """Each answer is up to date with the file, whoever wrote to it last. None needs a model."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def labels(self) -> pd.Series:
        """By id, oldest first."""
        with self._store.reading() as state:
            codes = np.fromiter(state.labels.values(), np.intp, len(state.labels))
            ids = _index(state, [state.standings[row].answer.id for row in state.labels])
            return pd.Series(state.settings.classes.labels(codes), ids, name="label")

    def skipped(self) -> pd.Index:
        with self._store.reading() as state:
            return _index(state, [answer.id for answer in state.skipped()])

    def open_rows(self) -> pd.Index:
        """The ids of the questions and audit rows that wait for an answer, whoever asked."""
        with self._store.reading() as state:
            rows = state.open_rows()
        return self._pool.ids.index.take(rows)

    def notes(self) -> pd.Series:
        with self._store.reading() as state:
            written = {id: text for id, text in state.notes.items() if text}
            return pd.Series(list(written.values()), _index(state, written), name="note", dtype=object)

    def history(self) -> pd.DataFrame:
        """Every label, skip and undo, by id and in order: `step`, `time`, `action`, `label`, `source`, `asker`.

        An undo has the label that its row went back to, if there is one.
        """
        with self._store.reading() as state:
            lines = [(entry, answer) for entry in state.entries for answer in entry.answers]
            names, ids = state.settings.classes.names, _index(state, [answer.id for _, answer in lines])
        actions = ["undo" if entry.undoes else "skip" if answer.code == SKIPPED else "label" for entry, answer in lines]
        columns = {
            "step": np.array([entry.step for entry, _ in lines], np.int64),
            "time": pd.to_datetime([entry.time for entry, _ in lines], utc=True, format="ISO8601"),
            "action": actions,
            "label": pd.Series([names[answer.code] if answer.code >= 0 else None for _, answer in lines], dtype=object),
            "source": [answer.source for _, answer in lines],
            "asker": [entry.asker for entry, _ in lines],
        }
        return pd.DataFrame(columns).set_axis(ids)

    def rows(self, ids: Iterable[Any]) -> pd.DataFrame:
        """The cells exactly as they were given, without the id and the label column."""
        positions = self._positions(ids)
        return self._pool.cells(positions)

    def values(self, ids: Iterable[Any]) -> pd.DataFrame:
        """The columns that are learned from, each read as its kind."""
        positions = self._positions(ids)
        return self._pool.values(positions, self._settings.used)

    def sample(self, size: int = 1500) -> pd.Index:
        """The ids of a uniform sample of up to 20,000 rows, which is the same every time."""
        check_count(size, "rows in the sample")
        pool = self._pool
        return pool.ids.index.take(fixed_sample(len(pool), self._settings.seed)[:size])

    def find(self, ids: Iterable[Any]) -> list[Any]:
        """Each id as the study has it, or None if no row has it."""
        return [found and found[1] for found in self._find(intake.as_list(ids))]

    def match_class(self, label: Any) -> Any:
        """The class that a label means."""
        classes = self._settings.classes
        return classes.names[classes.code(label)]

    def own_name(self, name: str) -> str:
        """What a column of ours is called beside the user's: `label`, or `askless_label` if they have a `label`."""
        return own_name(name, [self.id_name, *self._pool.names])

    @property
    def path(self) -> Path | None:
        return self._store.path

    @property
    def uid(self) -> str:
        """Tells this study from others, wherever its file goes."""
        return self._settings.uid

    @property
    def classes(self) -> list[Any]:
        return list(self._settings.classes.names)

    @property
    def costs(self) -> Costs:
        return self._settings.costs

    @property
    def price(self) -> float | None:
        return self._settings.price

    @property
    def columns(self) -> list[Column]:
        """What each column was taken to be, without the id, the label and the ignored ones."""
        return list(self._settings.columns)

    @property
    def ignored(self) -> list[Hashable]:
        return list(self._settings.ignored)

    @property
    def id_name(self) -> Hashable:
        return self._settings.id_name

    @property
    def label_name(self) -> Hashable | None:
        return self._settings.label

    @property
    def sources(self) -> list[Path]:
        """The files that rows came from."""
        with self._store.reading() as state:
            origins = list(state.origins.values())
        return [place for origin in origins for place in self._workspace.pools.places(origin)]

    @property
    def revision(self) -> int:
        """Rises whenever labels, rows, settings, notes or audits change."""
        with self._store.reading() as state:
            return state.revision

    def __len__(self) -> int:
        with self._store.reading() as state:
            return state.rows

    @property
    def _settings(self) -> Settings:
        with self._store.reading() as state:
            return state.settings

    @property
    def _pool(self) -> Pool:
        with self._store.reading() as state:
            origins, settings = dict(state.origins), state.settings
        return self._workspace.pools.pool(origins, settings)

    def _find(self, ids: list[Any]) -> list[tuple[int, Hashable] | None]:
        """The position and the true id of each. Ids that the history knows are found without reading the table."""
        with self._store.reading() as state:
            # True equals 1, so a mask given in place of ids would find the rows 0 and 1.
            plain = (id if isinstance(id, Hashable) and not isinstance(id, bool | np.bool_) else None for id in ids)
            found = list(map(state.known.get, plain))
        if unknown := [place for place, row in enumerate(found) if row is None]:
            for place, row in zip(unknown, self._pool.ids.find([ids[place] for place in unknown]), strict=True):
                found[place] = row
        return found

    def _rows(self, ids: list[Any]) -> list[tuple[int, Hashable]]:
        found = self._find(ids)
        if missing := [cell_text(id) for id, row in zip(ids, found, strict=True) if row is None]:
            raise AsklessError(f"No row has the id {listing(missing)}. Give ids from the column {self.id_name!r}.")
        return [row for row in found if row]

    def _positions(self, ids: Iterable[Any]) -> np.ndarray:
        return np.array([row for row, _ in self._rows(intake.as_list(ids))], np.intp)


def _index(state: State, ids: Iterable[Hashable]) -> pd.Index:
    return pd.Index(list(ids), name=state.settings.id_name, tupleize_cols=False)
