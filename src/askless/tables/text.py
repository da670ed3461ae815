"""Free text as features: TF-IDF of words and pairs of words, reduced to its main directions."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa

from askless.tables.cells import UNSPACED

DIMENSIONS = 100
_TERMS = 50_000
_FIT_ROWS = 20_000
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[^\w\s.,]")


class TextFeatures:
    """Latent semantic analysis (Deerwester and others, 1990), at its natural scale: no row is longer than 1."""

    def __init__(self, cells: pa.Array, seed: int) -> None:
        # Imported here because scikit-learn takes a second to load, and most tables have no text.
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.utils.extmath import randomized_svd

        documents = _documents(cells[:: -(-len(cells) // _FIT_ROWS)])
        self.suffixes: list[str] = []
        if not any(map(_TOKEN.search, documents)):
            return
        self.weights = TfidfVectorizer(
            token_pattern=_TOKEN.pattern, ngram_range=(1, 2), sublinear_tf=True, max_features=_TERMS
        )
        terms = self.weights.fit_transform(documents)
        # A term of one row says nothing about any other, unless the table is so small that there is little else.
        shared = terms.getnnz(axis=0) > 1
        if shared.sum() >= DIMENSIONS:
            self.weights.set_params(vocabulary=self.weights.get_feature_names_out()[shared])
            terms = self.weights.fit_transform(documents)
        _, strengths, directions = randomized_svd(terms, min(DIMENSIONS, *terms.shape), n_iter=4, random_state=seed)
        self.directions = np.ascontiguousarray(directions[strengths > 1e-8 * strengths[0]].T)
        self.suffixes = [f" (topic {number + 1})" for number in range(self.directions.shape[1])]

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        if self.suffixes:
            out[:] = (self.weights.transform(_documents(cells)) @ self.directions).T


def _documents(cells: pa.Array) -> list[str]:
    return cells.fill_null("").to_pylist()
