"""A decision for every row, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from askless.costs import cheapest
from askless.study.learning.dask import run_blocks
from askless.study.learning.fitted import Fitted
from askless.study.learning.training_set import TrainingSet
from askless.study.pool import intake
from askless.study.pool.pool import BLOCK_ROWS, Part, Pool, header_of
from askless.study.store.settings import CUSTOM, Settings, own_name
from askless.study.workspace import Workspace
from askless.tables import Reading, cell_text
from askless.tables.cells import TEXT

_SOURCES = pd.array(["predicted", "told"], dtype=TEXT)


@dataclass(frozen=True, eq=False)
class Decisions:
    """Turns the probabilities of a pool's rows into frames.

    Attributes:
        told: The labelled rows, sorted.
        codes: Their classes.
    """

    settings: Settings
    pool: Pool
    told: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, settings: Settings, pool: Pool, labels: dict[int, int]) -> Decisions:
        rows, codes = (np.fromiter(items, np.intp, len(labels)) for items in (labels, labels.values()))
        return cls(settings, pool, np.sort(rows), codes[np.argsort(rows)])

    def frame(self, positions: np.ndarray, probabilities: np.ndarray, index: pd.Index) -> pd.DataFrame:
        """A told row keeps its label, with a probability of 1."""
        classes, costs = self.settings.classes, self.settings.matrix
        decided, expected = cheapest(probabilities, costs)
        is_told = np.isin(positions, self.told)
        told = self.codes[np.searchsorted(self.told, positions[is_told])]
        decided[is_told], expected[is_told] = told, costs[told, told]
        columns = {"label": classes.labels(decided)}
        for code, name in enumerate(classes.names):
            columns[f"p_{name}"] = column = probabilities[:, code].copy()
            column[is_told] = told == code
        columns |= {"expected_cost": expected, "source": _SOURCES.take(is_told.astype(np.intp))}
        return pd.DataFrame(columns, index=index, copy=False)

    def whole(self, scores: Iterable[np.ndarray]) -> pd.DataFrame:
        return self.frame(np.arange(len(self.pool)), np.concatenate(list(scores)), self.pool.ids.index)

    def with_cells(self, scores: Iterator[np.ndarray]) -> Iterator[pd.DataFrame]:
        """Blocks of the id, the decisions and the user's cells."""
        ids, ready, start = self.pool.ids.index, np.empty((0, len(self.settings.classes))), 0
        if pd.api.types.infer_dtype(ids).startswith("mixed"):  # a file's column has one type
            ids = ids.map(cell_text)
        for cells in self.pool.cell_blocks():
            while len(ready) < len(cells):
                ready = np.concatenate([ready, next(scores)])
            stop, index = start + len(cells), pd.RangeIndex(len(cells))
            ours = self.frame(np.arange(start, stop), ready[: len(cells)], index)
            ours.columns = [own_name(name, [ids.name, *self.pool.names]) for name in ours.columns]
            yield pd.concat([pd.Series(ids[start:stop]), ours, cells.set_axis(index)], axis=1)
            ready, start = ready[len(cells) :], stop


def pool_scores(workspace: Workspace, training: TrainingSet) -> Iterator[np.ndarray]:
    """The probabilities of all rows of the study, in order."""
    fitted, features = workspace.fits.fitted(training), workspace.fits.features(training)
    rows = len(features.pool)
    if workspace.client is not None or features.pool.on_disk or not features.kept:
        return _scores(workspace, fitted, features.parts)
    blocks = (np.arange(start, min(start + BLOCK_ROWS, rows)) for start in range(0, rows, BLOCK_ROWS))
    return _reported((workspace.fits.probabilities(training, block) for block in blocks), rows, workspace)


def other_scores(
    workspace: Workspace, training: TrainingSet, table: Any, reading: Reading | None, remarks: list[str]
) -> tuple[Decisions, Iterator[np.ndarray]]:
    """The same for a table that is not the study's. It goes by the study's id column, if it has that."""
    fitted, settings = workspace.fits.fitted(training), training.settings
    source = intake.read_later(table, reading, settings, workspace.progress)
    header = header_of(source)
    id = None if settings.id is None else header.get(settings.id)
    part, id_name = intake.first_part(table, source, id)
    # Its label column, if it has one, is among the cells to hand back.
    own = replace(settings, names=header.names, id=id, id_name=id_name, label=None)
    remarks[:] = header.notes
    scores = _scores(workspace, fitted, [readable(part, settings, remarks.append)])
    return Decisions.of(settings, Pool([part], own), {}), scores


def readable(part: Part, settings: Settings, note: Callable[[str], None] | None = None) -> Part:
    """A table that is not the study's, ready to be encoded in blocks."""
    if settings.encoder.startswith(CUSTOM):
        return part.as_typed()
    return part.settled(settings.used, note)


def _scores(workspace: Workspace, fitted: Fitted, parts: list[Part]) -> Iterator[np.ndarray]:
    blocks = (block for part in parts for block in (part.blocks() if workspace.client is None else part.jobs()))
    scores = run_blocks(Fitted.score, blocks, shared=[fitted], client=workspace.client)
    return _reported(scores, sum(map(len, parts)), workspace)


def _reported(scores: Iterable[np.ndarray], rows: int, workspace: Workspace) -> Iterator[np.ndarray]:
    done = 0
    workspace.progress("Deciding", done, rows)
    for block in scores:
        workspace.progress("Deciding", done := done + len(block), rows)
        yield block
