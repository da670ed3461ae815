"""Texts as the weights of all their terms, for ranking by rare words. Importing this loads scikit-learn."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from askless.features.words import WORD

# The stem length and the weights were tuned on seven screening sets, on which the loss is flat around them.
_STEM = 5  # Characters. Cutting words short joins their forms in most languages.
_STEMS_WEIGHT = 0.5  # Of a row's squared length. The words of its columns share the rest.
_WORDS = re.compile(WORD)

Words = list[str]


class Terms:
    """TF-IDF of each column's words, and of the stems and pairs of stems of all columns together.

    Each column has the same length, so a word counts for more in a title than in an abstract.
    """

    def __init__(self, weighers: list[TfidfVectorizer]) -> None:
        self._weighers = weighers

    @classmethod
    def learned(cls, columns: Sequence[list[str]]) -> tuple[Terms, sparse.csr_array]:
        """The terms that are in two rows or more of these columns, and what `transform` gives for the rows."""
        blocks = _blocks(columns)
        weighers = [TfidfVectorizer(analyzer=list, sublinear_tf=True, min_df=2, dtype=np.float32) for _ in blocks]
        # Two more rows with an empty term, so that there is a term even where no others share one.
        parts = [one.fit_transform([*block, [""], [""]])[:-2] for one, block in zip(weighers, blocks, strict=True)]
        return cls(weighers), _joined(parts)

    def transform(self, columns: Sequence[list[str]]) -> sparse.csr_array:
        """Rows by terms. A row's length is at most 1."""
        return _joined([one.transform(block) for one, block in zip(self._weighers, _blocks(columns), strict=True)])


def _joined(parts: list[sparse.csr_matrix]) -> sparse.csr_array:
    stems, *columns = parts
    words = sparse.hstack(columns) * ((1 - _STEMS_WEIGHT) / len(columns)) ** 0.5
    return sparse.csr_array(sparse.hstack([stems * _STEMS_WEIGHT**0.5, words]))


def _blocks(columns: Sequence[list[str]]) -> list[list[Words]]:
    """Each row's stems and their pairs; and then for each column, each row's words."""
    words = [[_WORDS.findall(text.lower()) for text in column] for column in columns]
    stems = ([word[:_STEM] for word in chain(*row)] for row in zip(*words, strict=True))
    return [[[*row, *map(" ".join, pairwise(row))] for row in stems], *words]
