"""Ranking a pool's texts by how likely they are to have one class. Importing this loads scikit-learn."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.linear_model import Ridge

from askless.features.kinds.text import plain_texts
from askless.features.terms import Terms
from askless.numerics.row_memo import RowMemo, SparseRow, sparse_rows, stacked
from askless.study.pool.features import SAMPLE_ROWS, Features

# These four were tuned on seven screening sets, on which the loss is flat around them.
_PENALTY = 1.7
_FINDS_WEIGHT = 2.3  # Of all the finds together, against all the other labels.
_OTHERS_TARGET = (
    -0.25
)  # A find's is 1. A text like no labelled one scores 0, and so comes before those like the others.
_TOPICS_WEIGHT = 0.1  # Of the squared length of the texts' features, against their terms'.
_FIT_ROWS = 5_000  # What the terms are learned from. It bounds the time, and is not tuned.


class WordRanker:
    """Ridge regression on every term of the text columns, and on those columns' features."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self._columns = [column for column in features.columns if column.is_prose]
        encoder = features.encoder
        self._is_of_text = np.array([column.is_prose for column in encoder.columns_])[encoder.origins_]
        # Weighing by the variance favours the broad topics, which single terms are worst at.
        self._topic_weights = features.unlabelled[:, self._is_of_text].var(axis=0)
        sample = np.sort(features.sample[:_FIT_ROWS])
        self._terms, weights = Terms.learned(self._texts(sample))
        self._width = weights.shape[1]
        self._rows: RowMemo[SparseRow] = RowMemo(len(features.pool) if features.kept else SAMPLE_ROWS)
        self._rows.get(sample, lambda places: sparse_rows(weights[places]))

    def scores(self, positions: np.ndarray, features: np.ndarray, is_find: np.ndarray) -> np.ndarray:
        """For the `positions` after the labelled ones, which come first and are as many as `is_find` has."""
        labelled = len(is_find)
        terms = self._weights(positions)
        topics = features[:, self._is_of_text] * self._topic_weights
        topics *= _TOPICS_WEIGHT**0.5 / np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1e-300)
        weights = np.where(is_find, _FINDS_WEIGHT / is_find.sum(), 1 / max(np.sum(~is_find), 1))
        ridge = Ridge(_PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
        rows = sparse.hstack([terms[:labelled], sparse.csr_array(topics[:labelled])], format="csr")
        ridge.fit(rows, np.where(is_find, 1, _OTHERS_TARGET), weights / weights.mean())
        by_term, by_topic = np.split(ridge.coef_, [self._width])
        return (terms @ by_term + topics @ by_topic)[labelled:]

    def _weights(self, positions: np.ndarray) -> sparse.csr_array:
        """Rows by terms."""

        def weighed(places: np.ndarray) -> list[SparseRow]:
            return sparse_rows(self._terms.transform(self._texts(positions[places])))

        return stacked(self._rows.get(positions, weighed), self._width)

    def _texts(self, positions: np.ndarray) -> list[list[str]]:
        values = self.features.pool.values(positions, self.features.columns)
        return [plain_texts(pa.array(values[column.name], pa.large_string())) for column in self._columns]
