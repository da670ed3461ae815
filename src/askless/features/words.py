"""A pool's words and parts of words, and their main directions. Importing this loads scikit-learn."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from askless.tables.cells import UNSPACED

DIMENSIONS = 100  # What scikit-learn's TruncatedSVD recommends for this analysis.
_GRAM_LENGTHS = (2, 5)  # Characters. The usual range, not tuned.
# These bound the time and the memory of a fit. They are round figures, not tuned.
_MAX_TERMS = 50_000  # of each of the two kinds
_MAX_WEIGHTS = 2_000_000  # that the directions are learned from
_POWER_ITERATIONS = 4  # What randomized_svd takes by itself when many directions are wanted; its other choice is 7.
_NEGLIGIBLE = 1e-4  # Well above the rounding of float32.
# A mark such as ! is a word, but a comma or a full stop is none. \w would cut Indian scripts at their vowel signs.
WORD = rf"[^\s!-/:-@\[-`{{-¿\u2000-\u303f\U0001f000-\U0001faff{UNSPACED}]+|[^\s.,]"
_WORDS = re.compile(WORD)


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
            _, singular_values, components = randomized_svd(
                sample, DIMENSIONS, n_iter=_POWER_ITERATIONS, random_state=seed
            )
            directions = components[singular_values > _NEGLIGIBLE * singular_values[0]].T
            # Where texts follow a template, one direction can be the same in all of them but for rounding.
            varying = np.ptp(sample @ directions, axis=0) > _NEGLIGIBLE
            self._directions = np.ascontiguousarray(directions[:, varying])
        self.size = self._directions.shape[1]

    def transform(self, terms: sparse.csr_array) -> np.ndarray:
        """Rows by directions, each row at unit length."""
        return normalize(terms @ self._directions)


class _Weigher:
    """The terms of one kind, each with its inverse document frequency."""

    def __init__(self, places: dict[str, int], rarities: np.ndarray) -> None:
        self.places = places
        self._rarities = rarities

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def learned(cls, counts: sparse.csr_array, terms: list[str], min_rows: int) -> tuple[_Weigher, sparse.csr_array]:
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
        return normalize(weights, copy=False) if weights.nnz else weights


def _word_counts(documents: list[str], places: dict[str, int] | None = None) -> tuple[sparse.csr_array, list[str]]:
    return _counts(documents, places, analyzer=_words_and_pairs)


def _words_and_pairs(document: str) -> list[str]:
    """The first and the last word are paired with the text's ends, since a question's first word says much."""
    words = _WORDS.findall(document.lower())
    return [*words, *map(" ".join, pairwise(["", *words, ""]))] if words else []


def _gram_counts(documents: list[str], places: dict[str, int] | None = None) -> tuple[sparse.csr_array, list[str]]:
    """What the analyzer `char_wb` counts. Cutting up each distinct word once is several times quicker."""
    by_word, words = _counts(documents, None, token_pattern=r"\S+")
    of_words, grams = _counts(words, places, analyzer="char_wb", ngram_range=_GRAM_LENGTHS)
    return by_word @ of_words, grams


def _counts(
    documents: list[str], places: dict[str, int] | None, **options: object
) -> tuple[sparse.csr_array, list[str]]:
    """Documents by the terms in `places`. Without those, by all terms, which are then returned too."""
    counter = CountVectorizer(vocabulary=places, dtype=np.float32, **options)
    if places == {} or not any(map(counter.build_analyzer(), documents)):
        return sparse.csr_array((len(documents), len(places or {})), dtype=np.float32), []
    counts = sparse.csr_array(counter.fit_transform(documents))
    return counts, [] if places else counter.get_feature_names_out().tolist()
