"""A pool's words and parts of words, and their main directions.

The counting and the decomposition are scikit-learn's, written out: each command repeats them, and would also wait
for that library's import.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from askless.numerics.svd import truncated_svd
from askless.numerics.threads import serial_blas
from askless.tables.cells import UNSPACED

DIMENSIONS = 100  # What scikit-learn's TruncatedSVD recommends for this analysis.
_LONGEST_GRAM = 5  # Characters, from 2. The usual range, not tuned.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Odd, and 2⁶⁴ over the golden ratio.
# These bound the time and the memory of a fit. They are round figures, not tuned.
_MAX_TERMS = 50_000  # of each of the two kinds
_MAX_WEIGHTS = 2_000_000  # that the directions are learned from
_NEGLIGIBLE = 1e-4  # Well above the rounding of float32.
# A mark such as ! is a word, but a comma or a full stop is none. \w would cut Indian scripts at their vowel signs.
WORD = rf"[^\s!-/:-@\[-`{{-¿\u2000-\u303f\U0001f000-\U0001faff{UNSPACED}]+|[^\s.,]"
_WORDS = re.compile(WORD)

Places = dict[Any, int]  # Each term's column. A word goes by itself, and an n-gram by its hash.


class Vocabulary:
    """TF-IDF of two kinds of term: words with pairs of words, and the character n-grams within words.

    Attributes:
        kinds: Which terms are of each kind.
    """

    def __init__(self, words: _Weigher, grams: _Weigher) -> None:
        self._words = words
        self._grams = grams
        self.kinds = [slice(0, len(words)), slice(len(words), len(words) + len(grams))]

    def __len__(self) -> int:
        return self.kinds[-1].stop

    @classmethod
    def learned(cls, documents: list[str]) -> tuple[Vocabulary, sparse.csr_array]:
        """The terms of these documents, and what `transform` gives for them."""
        # A term of one row says nothing about any other, but a small table has little else.
        min_rows = 2 if len(documents) > DIMENSIONS else 1
        words, word_counts = _Weigher.learned(*_word_counts(documents), min_rows)
        grams, gram_counts = _Weigher.learned(*_gram_counts(documents), min_rows)
        return cls(words, grams), sparse.hstack([words.weights(word_counts), grams.weights(gram_counts)], "csr")

    def transform(self, documents: list[str]) -> sparse.csr_array:
        """Documents by terms. The terms of each kind have unit length in a row, or are all 0."""
        word_counts, _ = _word_counts(documents, self._words.places)
        gram_counts, _ = _gram_counts(documents, self._grams.places)
        return sparse.hstack([self._words.weights(word_counts), self._grams.weights(gram_counts)], "csr")


class Topics:
    """Latent semantic analysis (Deerwester and others, 1990).

    Attributes:
        size: How many directions were found, which may be none.
    """

    def __init__(self, terms: sparse.csr_array, seed: int) -> None:
        self._directions = np.zeros((terms.shape[1], 0), np.float32)
        if terms.nnz:
            sample = terms[:: terms.nnz // _MAX_WEIGHTS + 1]
            with serial_blas():
                directions = truncated_svd(sample, DIMENSIONS, _NEGLIGIBLE, seed)
            # Where texts follow a template, one direction can be the same in all of them but for rounding.
            varying = np.ptp(sample @ directions, axis=0) > _NEGLIGIBLE
            self._directions = np.ascontiguousarray(directions[:, varying])
        self.size = self._directions.shape[1]

    def transform(self, terms: sparse.csr_array) -> np.ndarray:
        """Rows by directions, each row at unit length."""
        topics = terms @ self._directions
        lengths = np.linalg.norm(topics, axis=1, keepdims=True)
        return np.divide(topics, lengths, out=topics, where=lengths > 0)


class _Weigher:
    """The terms of one kind, each with its inverse document frequency."""

    def __init__(self, places: Places, rarities: np.ndarray) -> None:
        self.places = places
        self._rarities = rarities

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def learned(cls, counts: sparse.csr_array, terms: list[Any], min_rows: int) -> tuple[_Weigher, sparse.csr_array]:
        """Of the commonest terms that are in `min_rows` rows or more, and the counts of those."""
        rows_with = np.bincount(counts.indices, minlength=len(terms))
        commonest = np.argsort(-rows_with, kind="stable")[:_MAX_TERMS]
        kept = np.sort(commonest[rows_with[commonest] >= min_rows])
        rarities = 1 + np.log((1 + counts.shape[0]) / (1 + rows_with[kept]))
        places = {terms[term]: place for place, term in enumerate(kept.tolist())}
        return cls(places, rarities.astype(np.float32)), counts[:, kept]

    def weights(self, counts: sparse.csr_array) -> sparse.csr_array:
        """(1 + log count) · rarity, with each row at unit length."""
        weights = counts.sorted_indices()  # so that a row's sums do not depend on the rows that come with it
        weights.data = (1 + np.log(weights.data)) * self._rarities[weights.indices]
        sizes = np.diff(weights.indptr)
        squares = np.add.reduceat(np.square(weights.data), weights.indptr[:-1][sizes > 0], dtype=np.float64)
        weights.data /= np.repeat(np.sqrt(squares).astype(np.float32), sizes[sizes > 0])
        return weights


def _word_counts(documents: list[str], places: Places | None = None) -> tuple[sparse.csr_array, list[Any]]:
    return _counts(documents, places, _words_and_pairs)


def _words_and_pairs(document: str) -> list[str]:
    """The first and the last word are paired with the text's ends, since a question's first word says much."""
    words = _WORDS.findall(document.lower())
    return [*words, *map(" ".join, pairwise(["", *words, ""]))] if words else []


def _gram_counts(documents: list[str], places: Places | None = None) -> tuple[sparse.csr_array, list[Any]]:
    """What scikit-learn's analyzer `char_wb` counts, many times quicker: each distinct word is cut up once."""
    by_word, words = _counts(documents, None, lambda document: document.lower().split())
    owners, hashes = _hashed_grams(words)
    columns, grams = pd.factorize(hashes)
    if places is not None:
        columns = np.array([places.get(gram, -1) for gram in grams.tolist()], np.intp)[columns]
        owners, columns = owners[columns >= 0], columns[columns >= 0]
    shape = len(words), len(grams if places is None else places)
    entries = owners.astype(np.int32), columns.astype(np.int32)
    return by_word @ sparse.csr_array((np.ones(len(owners), np.float32), entries), shape), grams.tolist()


def _hashed_grams(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each n-gram of these words, with a space at either end: its word's place, and 64 bits that stand for it."""
    padded = "".join(f" {word} " for word in words)
    characters = np.frombuffer(padded.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64) + 1
    word_at = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    owners, hashes = [], []
    running = characters
    for length in range(2, _LONGEST_GRAM + 1):
        running = running[:-1] * _HASH_FACTOR + characters[length - 1 :]
        starts = word_at[: len(running)]
        is_within_word = starts == word_at[length - 1 :]
        owners.append(starts[is_within_word])
        hashes.append(running[is_within_word])
    return np.concatenate(owners), np.concatenate(hashes)


def _counts(
    documents: list[str], places: Places | None, terms_of: Callable[[str], list[str]]
) -> tuple[sparse.csr_array, list[Any]]:
    """Documents by the terms in `places`. Without those, by all terms, which are then returned too, sorted."""
    by_document = list(map(terms_of, documents))
    found = list(chain.from_iterable(by_document))
    terms = []
    if places is None:
        terms = sorted(dict.fromkeys(found))
        places = dict(zip(terms, range(len(terms)), strict=True))
    columns = np.fromiter(map(places.get, found, repeat(-1)), np.int32, len(found))
    rows = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, by_document)))
    entries = rows[columns >= 0], columns[columns >= 0]
    return sparse.csr_array((np.ones(len(entries[0]), np.float32), entries), (len(documents), len(places))), terms
