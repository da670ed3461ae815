"""The user's function as the labeller."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from askless.errors import AsklessError
from askless.numerics.rows import row_blocks
from askless.study.consulting.consultation import Consultation
from askless.study.consulting.labeller import Labeller
from askless.study.loop.oracle import Oracle, reply_by_id, yielded_by_id
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings
from askless.study.workspace import Workspace
from askless.tables.cells import is_gap
from askless.wording import counted

_ROWS_AT_ONCE = 10  # as in `run`. A kill loses the answers of one call at most.


class FunctionLabeller(Labeller):
    """It may pass its rows to a server, so it is shown neither the ignored columns nor the hints."""

    def __init__(
        self, function: Oracle, workspace: Workspace, settings: Settings, result: Consultation, most: int
    ) -> None:
        super().__init__(workspace, settings, result, most)
        self.columns = settings.used
        self._function = function
        self._has_remarked = False

    def preview(self, pool: Pool, rows: np.ndarray) -> str:
        return f"Up to {counted(self.most, 'row')} would be put to {self.result.source!r}."

    def ask(self, pool: Pool, rows: np.ndarray) -> None:
        hidden = [*self.settings.ignored, *self.settings.hint_names]
        frame = pool.typed(rows).drop(columns=hidden, errors="ignore")
        for block in row_blocks(len(frame), _ROWS_AT_ONCE):
            self._call(frame.iloc[block].copy())

    def _call(self, rows: pd.DataFrame) -> None:
        ids = rows.index.tolist()
        classes = self.settings.classes
        unsaved = list(ids)
        reply = self._function(rows)
        if isinstance(reply, Iterator):
            yielded = []
            for item in reply:
                yielded.append(item)
                self._save_new(yielded_by_id(yielded, rows, ids, classes), unsaved)
            reply = yielded
        answers = reply_by_id(reply, rows, ids, classes)
        if answers and answers.keys().isdisjoint(ids):
            raise AsklessError("The labeller's answers are for none of the rows that it was given. Key them by row id.")
        self._save_new(dict.fromkeys(ids) | answers, unsaved)

    def _save_new(self, answers: Mapping[Any, Any], unsaved: list[Any]) -> None:
        """Save the answers for the ids in `unsaved`, and take those ids out of it."""
        new = {id: answers[id] for id in unsaved if id in answers}
        try:
            self.save(new)
        except KeyboardInterrupt:  # They have been paid for.
            self.save(new)
            raise
        unsaved[:] = [id for id in unsaved if id not in new]
        classes = self.settings.classes
        for id, answer in new.items():
            if not self._has_remarked and not is_gap(answer) and classes.get(answer) is None:
                self._has_remarked = True
                self.result.remarks.append(str(classes.unknown(answer, f", the answer for the row {id!r},")))
