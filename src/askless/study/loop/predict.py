"""A decision for every row of the study or of another table, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from askless.goals import StatedGoal
from askless.hints import Hints
from askless.numerics.rows import row_blocks
from askless.study.learning.dask import run_blocks
from askless.study.learning.predictor import Predictions, Predictor
from askless.study.learning.training_set import TrainingSet, rows_and_codes
from askless.study.learning.weighing import Weighed
from askless.study.pool import intake
from askless.study.pool.features import BLOCK_CELLS
from askless.study.pool.hint_checks import check_hint_cells
from askless.study.pool.mismatch import PoolProfile, check_columns
from askless.study.pool.parts import BLOCK_ROWS, Part, header_of
from askless.study.pool.pool import Pool
from askless.study.store.settings import Settings, own_name
from askless.study.workspace import Workspace
from askless.tables import Reading, Table, cell_text
from askless.tables.cells import TEXT
from askless.wording import listing

Block = TypeVar("Block", Table, pd.DataFrame)

_SOURCES = pd.array(["predicted", "told", "referred", "overruled"], dtype=TEXT)


class OtherTable(NamedTuple):
    """A table to decide that is not the study's.

    Attributes:
        count_from: The id of its first row, if it has no ids of its own.
        force: Whether to decide it even if its columns are unlike the study's.
        remarks: Is filled with notes on how it was read.
    """

    table: Any
    reading: Reading | None
    count_from: int
    force: bool
    remarks: list[str]


def frame(workspace: Workspace, other: OtherTable | None) -> pd.DataFrame:
    """The decisions on all rows of the study, or of the `other` table, by id."""
    decisions, blocks = _decide_pool(workspace) if other is None else _decide_other(workspace, other)
    return decisions.whole(blocks)


def export(workspace: Workspace, other: OtherTable | None) -> Iterator[pd.DataFrame]:
    """The same decisions as `frame`, in blocks, with each row's id and cells."""
    decisions, blocks = _decide_pool(workspace) if other is None else _decide_other(workspace, other)
    return decisions.with_cells(blocks)


def frame_of_rows(workspace: Workspace, positions: np.ndarray) -> pd.DataFrame:
    """The decisions on some rows of the study, by id."""
    training, labels = current_labels(workspace)
    predictions = workspace.fits.predictions(training, positions, labels)
    pool = workspace.pools.pool(training.origins, training.settings)
    decisions = Decisions.of(training.settings, pool, labels, _weighed(workspace, training))
    return decisions.frame(positions, predictions, pool.ids.index[positions])


def current_labels(workspace: Workspace) -> tuple[TrainingSet, dict[int, int]]:
    """What the model learns from, and all labels, at one moment."""
    with workspace.store.reading() as state:
        return workspace.fits.training_set(state), dict(state.labels)


def readable(
    part: Part, settings: Settings, usual: PoolProfile | None, note: Callable[[str], None] | None = None
) -> Part:
    """A table that is not the study's, ready to be encoded in blocks. It is refused if it is unlike `usual`."""
    ready = part.as_typed() if settings.keeps_cells else part.settled(settings.used, note)
    check_hint_cells(settings, part, note or (lambda _: None))
    if usual is not None:
        check_columns(usual, part if settings.keeps_cells else ready)
    return ready


@dataclass(frozen=True, eq=False)
class Decisions:
    """Turns the predictions for a pool's rows into frames.

    Attributes:
        told: The labelled rows, sorted.
        codes: Their classes.
        weighed: Those of them whose votes were weighed with the model, if any were.
    """

    settings: Settings
    pool: Pool
    told: np.ndarray
    codes: np.ndarray
    weighed: Weighed | None

    @classmethod
    def of(cls, settings: Settings, pool: Pool, labels: dict[int, int], weighed: Weighed | None = None) -> Decisions:
        rows, codes = rows_and_codes(labels)
        order = np.argsort(rows)
        return cls(settings, pool, rows[order], codes[order], weighed)

    def frame(self, positions: np.ndarray, predictions: Predictions, index: pd.Index) -> pd.DataFrame:
        """A told row keeps its label, with a probability of 1, unless its votes were weighed.

        A referred row has no label and no expected cost.
        """
        classes = self.settings.classes
        is_told = np.isin(positions, self.told)
        told_codes = self.codes[np.searchsorted(self.told, positions[is_told])]
        decided = predictions.decisions.copy()
        decided[is_told] = told_codes
        is_weighed, beliefs = (self.weighed or Weighed.none(len(classes))).at(positions)
        is_overruled = is_weighed.copy()
        is_overruled[is_weighed] = decided[is_weighed] != beliefs.argmax(axis=1)
        decided[is_weighed] = beliefs.argmax(axis=1)
        is_referred = predictions.referred & ~is_told
        columns = {"label": classes.labels(decided, missing=is_referred if self.settings.goal.refers else None)}
        for code, name in enumerate(classes.names):
            probabilities = predictions.probabilities[:, code].copy()
            probabilities[is_told] = told_codes == code
            probabilities[is_weighed] = beliefs[:, code]
            columns[f"p_{name}"] = probabilities
        columns["expected_cost"] = predictions.expected_costs.copy()
        columns["expected_cost"][is_told] = self.settings.matrix[told_codes, told_codes]
        columns["expected_cost"][is_weighed] = (self.settings.matrix[decided[is_weighed]] * beliefs).sum(axis=1)
        columns["expected_cost"][is_referred] = np.nan
        columns["source"] = _SOURCES.take(is_told + 2 * (is_referred | is_overruled))
        return pd.DataFrame(columns, index=index, copy=False)

    def whole(self, blocks: Iterable[Predictions]) -> pd.DataFrame:
        return self.frame(np.arange(len(self.pool)), self._joined(blocks), self.pool.ids.index)

    def with_cells(self, blocks: Iterator[Predictions]) -> Iterator[pd.DataFrame]:
        """Blocks of the id, the decisions and the user's cells."""
        ids = self.pool.ids.index
        if pd.api.types.infer_dtype(ids).startswith("mixed"):  # a file's column has one type
            ids = ids.map(cell_text)
        ready = self._joined([])
        start = 0
        step = _block_rows(len(self.settings.classes))
        for cells in (block for large in self.pool.cell_blocks() for block in _split(large, step)):
            while len(ready) < len(cells):
                ready = self._joined([ready, next(blocks)])
            stop = start + len(cells)
            index = pd.RangeIndex(len(cells))
            ours = self.frame(np.arange(start, stop), ready[: len(cells)], index)
            ours.columns = [own_name(name, [ids.name, *self.pool.names]) for name in ours.columns]
            yield pd.concat([pd.Series(ids[start:stop]), ours, cells.set_axis(index)], axis=1)
            ready = ready[len(cells) :]
            start = stop

    def _joined(self, blocks: Iterable[Predictions]) -> Predictions:
        return Predictions.joined(blocks, len(self.settings.classes))


def _block_rows(n_classes: int) -> int:
    """How many rows are decided at once. Each has a probability for every class."""
    return min(BLOCK_ROWS, BLOCK_CELLS // n_classes)


def _split(block: Block, step: int) -> Iterable[Block]:
    if len(block) <= step:
        return [block]
    return (block.take(np.arange(rows.start, rows.stop)) for rows in row_blocks(len(block), step))


def _weighed(workspace: Workspace, training: TrainingSet) -> Weighed | None:
    """A stated goal takes people's labels as the truth, and nobody's word is overruled while they label alone."""
    if isinstance(training.settings.goal, StatedGoal) or training.ballots is None or training.ballots.people < 2:
        return None
    return workspace.fits.weighed(training)


def _decide_pool(workspace: Workspace) -> tuple[Decisions, Iterator[Predictions]]:
    training, labels = current_labels(workspace)
    predictor = workspace.fits.predictor(training, labels)
    inputs = workspace.fits.inputs(training)
    features = inputs.features
    decisions = Decisions.of(training.settings, features.pool, labels, _weighed(workspace, training))
    if workspace.client is not None or features.pool.on_disk or not features.kept:
        in_cells = {column.source for column in training.settings.hint_columns}
        stored = [hints for hints in inputs.hints if hints.source not in in_cells]
        return decisions, _predict_parts(workspace, predictor, features.parts, stored)
    size = len(features.pool)
    step = min(_block_rows(len(predictor.costs)), features.block_rows)
    blocks = (np.arange(rows.start, rows.stop) for rows in row_blocks(size, step))
    return decisions, _with_progress((predictor.predict_rows(inputs, block) for block in blocks), size, workspace)


def _decide_other(workspace: Workspace, other: OtherTable) -> tuple[Decisions, Iterator[Predictions]]:
    """The table goes by the study's id column, if it has that."""
    training, labels = current_labels(workspace)
    predictor = workspace.fits.predictor(training, labels)
    settings = training.settings
    source = intake.read_later(other.table, other.reading, settings, workspace.progress)
    header = header_of(source)
    id = None if settings.id is None else header.get(settings.id)
    part, id_name = intake.first_part(other.table, source, id, other.count_from)
    # Its label column, if it has one, is among the cells to hand back.
    its_settings = replace(settings, names=header.names, id=id, id_name=id_name, label=None)
    other.remarks[:] = header.notes
    if training.stored_hints:
        other.remarks.append(
            f"The hints of {listing(given.source for given in training.stored_hints)} are about the study's own rows. "
            f"The rows of {header.title} get only what the model has learned from them."
        )
    usual = None if other.force else workspace.fits.profile(training)
    blocks = _predict_parts(workspace, predictor, [readable(part, settings, usual, other.remarks.append)])
    return Decisions.of(settings, Pool([part], its_settings), {}), blocks


def _predict_parts(
    workspace: Workspace, predictor: Predictor, parts: list[Part], stored: Sequence[Hints] = ()
) -> Iterator[Predictions]:
    """`stored` are hints that are not in the cells, by position in the parts."""
    step = _block_rows(len(predictor.costs))

    def pieces() -> Iterator[Any]:
        for part in parts:
            for piece in part.jobs() if workspace.client else part.blocks():
                yield from _split(piece, step) if isinstance(piece, Table) else [piece]

    def jobs() -> Iterator[tuple[Any, list[Hints]]]:
        start = 0
        for block in pieces():
            stop = start + (len(block) if isinstance(block, Table) else block.rows)
            yield block, [hints.between(start, stop) for hints in stored]
            start = stop

    blocks = run_blocks(_predict_job, jobs(), shared=[predictor], client=workspace.client)
    return _with_progress(blocks, sum(map(len, parts)), workspace)


def _predict_job(predictor: Predictor, job: tuple[Any, list[Hints]]) -> Predictions:
    return predictor.predict_cells(*job)


def _with_progress(blocks: Iterable[Predictions], total: int, workspace: Workspace) -> Iterator[Predictions]:
    done = 0
    workspace.progress("Deciding", done, total)
    for block in blocks:
        done += len(block)
        workspace.progress("Deciding", done, total)
        yield block
