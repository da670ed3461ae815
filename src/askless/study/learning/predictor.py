"""From rows to decisions: the one path that `predict`, `export`, the classifier and audits share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.features.embedded import EmbeddedColumn
from askless.goals import Goal
from askless.hints import Hints
from askless.models.informed.inputs import Inputs
from askless.study.learning.fitted import Fitted
from askless.study.learning.model_adapter import ModelAdapter
from askless.study.learning.pictureless import Pictureless
from askless.study.learning.twins import Matches, Twins
from askless.study.pool.features import encoded_blocks
from askless.study.pool.hint_columns import HintColumns
from askless.study.pool.inputs import PoolInputs, table_inputs
from askless.study.pool.raw_cells import RawCells
from askless.tables import Table

if TYPE_CHECKING:
    from askless.tables.files.parquet import Span


@dataclass(frozen=True, eq=False)
class Predictions:
    """What the study makes of some rows. A decision does not always follow from the probabilities.

    Attributes:
        probabilities: n by K.
        decisions: Each row's class.
        expected_costs: Of those decisions.
        copied: Which rows take the label of a labelled twin.
        referred: Which rows are left to people. Their decisions are not handed out.
    """

    probabilities: np.ndarray
    decisions: np.ndarray
    expected_costs: np.ndarray
    copied: np.ndarray
    referred: np.ndarray

    @classmethod
    def joined(cls, blocks: Iterable[Predictions], n_classes: int) -> Predictions:
        none = np.empty(0, bool)
        empty = cls(np.empty((0, n_classes)), np.empty(0, np.intp), np.empty(0), none, none)
        fields = zip(*(vars(block).values() for block in (empty, *blocks)), strict=True)
        return cls(*map(np.concatenate, fields))

    @property
    def confidences(self) -> np.ndarray:
        """The probability of each decision."""
        return self.probabilities[np.arange(len(self)), self.decisions]

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, rows: slice) -> Predictions:
        return Predictions(*(field[rows] for field in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Predictor:
    """All that it takes to decide raw rows without the study. It can be pickled and sent to a worker.

    Attributes:
        width: How many features the encoder gives.
        costs: K by K, the cost of predicting i when the truth is j.
        embedded: The columns that the model reads as embeddings.
        least_confidence: A row whose decision is less probable than this is referred.
        raw: Reads the frame for a model that takes the raw cells.
    """

    encoder: Any
    width: int
    fitted: Fitted
    twins: Twins
    goal: Goal
    costs: np.ndarray
    embedded: Sequence[EmbeddedColumn]
    hint_columns: HintColumns
    least_confidence: float = 0.0
    pictureless: Pictureless | None = None
    raw: RawCells | None = None

    def predict_cells(self, block: Table | Span, stored: Sequence[Hints] = ()) -> Predictions:
        """`stored` are hints that are not in the cells, by position in the block."""
        tables = [block] if isinstance(block, Table) else block
        encoded = (pair for table in tables for pair in encoded_blocks(self.encoder, table, self.width))
        predictions = []
        start = 0
        for table, features in encoded:
            hints = [*self.hint_columns.read(table), *(one.between(start, start + len(table)) for one in stored)]
            inputs = table_inputs(table, features, self.embedded, hints, self.raw)
            predictions.append(self._predict(inputs, self.twins.in_table(table, features)))
            start += len(table)
        return Predictions.joined(predictions, len(self.costs))

    def predict_rows(self, pool: PoolInputs, positions: np.ndarray) -> Predictions:
        inputs = pool.at(positions)
        return self._predict(inputs, self.twins.in_pool(pool.features, positions, inputs.features))

    def _predict(self, inputs: Inputs, matches: Matches) -> Predictions:
        features = inputs.features
        probabilities = matches.blended(self.fitted.probabilities(inputs))
        if self.pictureless:
            probabilities = self.pictureless.tempered(probabilities, features)
        decisions, expected_costs = self.goal.decide(probabilities, self.costs, np.sort(self.fitted.codes))
        by_goal = decisions.copy()
        model = self.fitted.model
        costs = self.goal.costs(self.costs)
        if isinstance(model, ModelAdapter) and model.abilities.has_own_decisions and len(features):
            decisions = model.decisions(model.read(inputs)) if _are_equal(costs) else decisions
        copies, labels = matches.unanimous()
        decisions[copies] = labels
        overruled = np.flatnonzero(decisions != by_goal)
        expected_costs[overruled] = np.sum(probabilities[overruled] * self.costs[decisions[overruled]], axis=1)
        copied = np.zeros(len(features), bool)
        copied[copies] = True
        referred = probabilities[np.arange(len(features)), decisions] < self.least_confidence
        return Predictions(probabilities, decisions, expected_costs, copied, referred)


def _are_equal(costs: np.ndarray) -> bool:
    """Whether every mistake costs the same, so that the costs have nothing to add to a model's own decisions."""
    extra = costs - np.diag(costs)
    return not np.ptp(extra[~np.eye(len(costs), dtype=bool)])
