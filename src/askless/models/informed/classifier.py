"""The model of a study that has texts, pictures or hints: a Gaussian process, blended with the table's own model."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from askless.models.auto.blend import BLEND_ROWS, fit_weights, rows_to_blend_on
from askless.models.auto.calibration import Calibration
from askless.models.informed.inputs import Inputs
from askless.models.informed.knowledge import Knowledge
from askless.numerics.gaussian_process import GaussianProcess
from askless.numerics.kernel_ridge import centred_one_hot
from askless.numerics.pickling import HeldOutStaysBehind
from askless.numerics.rows import row_blocks, spread_sample

# The process's scores times a + b log K are about log odds. The line was read off the sets that benchmarks/text.py
# tunes on.
_SCALE_INTERCEPT = 1.5
_SCALE_SLOPE = 3.7
# Set by hand.
_WEIGHT_ALONE = 1.0
_WEIGHT_OF_TWO = 0.8  # Each of the two is expected to know some of what the other does.
_WEIGHT_DEVIATION = 0.4
_LEAST_WEIGHT = 0.2  # Of both together.
_EARNING_LABELS = 80  # With this many, the table's model has half of its say beside hints on every row.
_LEAST_ODDS = 1e-3  # Against even ones, that the table's model can give a class.
_FEWEST_LABELS = 3  # Fewer count as this many in the floors, so that with no label no row is much over 80% sure.
_BLOCK_ROWS = 1_500  # A bound on memory.


class TableModel(Protocol):
    """A fitted model of ordinary columns, which knows the classes `codes`."""

    codes: np.ndarray

    def read(self, inputs: Inputs, features: np.ndarray) -> Any: ...

    def own_and_bold(self, rows: Any, /) -> tuple[np.ndarray, np.ndarray]: ...


class TablePart(NamedTuple):
    """The model of the ordinary columns, which features it reads, and its held-out probabilities of the labels."""

    model: TableModel
    features: np.ndarray
    held_out: np.ndarray


class InformedClassifier(HeldOutStaysBehind):
    """Log odds are  a · (the process's scores) + b · log (the table model's probabilities),  with a and b learnt.

    It is fitted as it is made, on any number of labels from none, and has a column for each of the K classes.

    Args:
        table: None where there are no ordinary columns, or no two classes have a label.
        sample: Some rows of the pool that have no label.

    Attributes:
        held_out: n by K, the probabilities of the labelled rows, each as if it had not been seen.
        table_share: The table model's share of the blend.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        table: TablePart | None,
        labelled: Inputs,
        codes: np.ndarray,
        n_classes: int,
        sample: Inputs,
    ) -> None:
        self._knowledge = knowledge
        self._table = table and table._replace(held_out=table.held_out[:0].copy())  # Only the fit reads those.
        self._n_classes = n_classes
        self._process = GaussianProcess(*knowledge.read(labelled), centred_one_hot(codes, n_classes))
        terms = self._terms(self._process.held_out, None if table is None else table.held_out)
        rows = spread_sample(len(codes), BLEND_ROWS) if table is None else rows_to_blend_on(codes)
        self._weights = _blend_weights(terms[:, rows], codes[rows], self._process.authority)
        held_out = np.tensordot(self._weights, terms, 1)
        pool = self._scores_and_doubts(sample)[0] if len(sample) else held_out[:BLEND_ROWS]
        self._calibration = Calibration.fit(held_out[rows], codes[rows], pool, max(len(codes), _FEWEST_LABELS))
        self.held_out = self._calibration.probabilities(held_out)
        spreads = self._weights * terms.std(axis=2).mean(axis=1) if table else np.ones(1)
        self.table_share = float(spreads[1:].sum() / (spreads.sum() or 1))
        self.embedded_shares = knowledge.feature_shares(self._process.weights, labelled)

    def own_and_bold(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """n by K probabilities, with and without the floors that allow for what no label has shown."""
        scores, doubts = self._scores_and_doubts(inputs)
        probabilities = self._calibration.probabilities(scores)
        probabilities += self.table_share * doubts[:, None] * (1 / self._n_classes - probabilities)
        return probabilities, self._calibration.without_floors(scores)

    def covariance(self, inputs: Inputs) -> np.ndarray:
        """Among these rows, before any label, with variances of about 1."""
        views, _ = self._knowledge.read(inputs)
        return self._process.kernel(views, len(inputs)) / self._process.weights.sum()

    def _scores_and_doubts(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """n by K log odds, and how far the table's model draws each row toward even odds.

        That model is blended without its floors and remoteness. They would flatten its order of the rows, and leave
        that to the process, even where the text says nothing.
        """
        blocks = [inputs] if len(inputs) <= _BLOCK_ROWS else map(inputs.take, row_blocks(len(inputs), _BLOCK_ROWS))
        scores = np.concatenate([self._process.scores(*self._knowledge.read(block)) for block in blocks])
        table = self._table
        bold, doubts = None, np.zeros(len(inputs))
        if table is not None:
            own, bold = table.model.own_and_bold(table.model.read(inputs, table.features))
            own_lead, bold_lead = (probabilities.max(axis=1) - 1 / own.shape[1] for probabilities in (own, bold))
            doubts = (1 - own_lead / np.maximum(bold_lead, 1e-9)).clip(0, 1)
        return np.tensordot(self._weights, self._terms(scores, bold), 1), doubts

    def _terms(self, scores: np.ndarray, table_probabilities: np.ndarray | None) -> np.ndarray:
        """One or two sets of n by K log odds. The table's model says nothing of a class that it has not seen."""
        log_odds = scores * (_SCALE_INTERCEPT + _SCALE_SLOPE * np.log(self._n_classes))
        if self._table is None or table_probabilities is None:
            return log_odds[None]
        seen = self._table.model.codes
        by_table = np.zeros_like(log_odds)
        by_table[:, seen] = np.log(table_probabilities * len(seen) + _LEAST_ODDS)
        return np.array([log_odds, by_table])


def _blend_weights(terms: np.ndarray, codes: np.ndarray, authority: float) -> np.ndarray:
    """Beside hints with `authority` the table's model must earn its say: on few labels it is often sure and wrong."""
    count = len(terms)
    says = np.array([1, (len(codes) + 1) / (len(codes) + 1 + _EARNING_LABELS * authority)])[:count]
    expected = says * (_WEIGHT_ALONE if count == 1 else _WEIGHT_OF_TWO)
    by_class = np.ascontiguousarray(terms.transpose(0, 2, 1))
    weights = fit_weights(by_class, codes, expected, np.diag(says * _WEIGHT_DEVIATION) ** 2, positive=count)
    return weights + max(_LEAST_WEIGHT - weights.sum(), 0) / count
