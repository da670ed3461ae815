"""Free text as features: the main directions of its words, and a sentence model's vector if one is named."""

from __future__ import annotations

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from askless.tables.cells import SURE_GAPS, UNSPACED
from askless.tables.sentences import sentence_model

DIMENSIONS = 100
CHARACTERS = 10_000  # of a text; the rest is not read
_TERMS = 50_000
_FIT_ROWS, _FIT_CHARACTERS = 20_000, 10_000_000
_PLAIN_MARKS = str.maketrans("‘’“”„–—", '\'\'"""--')  # a word processor changes these as one types


class TextFeatures:
    """Two vectors of unit length, side by side.

    A sentence model knows synonyms but blurs words such as `not` and `but`. Together they do better than either.
    """

    def __init__(self, cells: pa.Array, seed: int, model: str | None) -> None:
        documents = _documents(cells[:: -(-len(cells) // _FIT_ROWS)])
        documents = documents[:: sum(map(len, documents)) // _FIT_CHARACTERS + 1]
        self.topics = _Topics(documents, seed) if any(text.strip("., ") for text in documents) else None
        self.model = model
        self.suffixes = [f" (topic {number + 1})" for number in range(self.topics.size if self.topics else 0)]
        if model:
            self.suffixes += [f" (meaning {number + 1})" for number in range(sentence_model(model).embed([""]).size)]

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        documents = _documents(cells)
        if self.topics:
            out[: self.topics.size] = self.topics.of(documents).T
        if self.model:
            vectors = sentence_model(self.model).embed(documents).T
            out[-len(vectors) :] = vectors


class Terms:
    """The commonest words and pairs of neighbouring words. In Arrow this takes a quarter of CountVectorizer's time."""

    def __init__(self, documents: list[str]) -> None:
        words, rows = _words(documents)
        self._words = words.unique()
        codes, rows = self._codes(words, rows)
        self._terms = pa.array(codes).unique()
        counts = self._marked(codes, rows, len(documents)).getnnz(axis=0)
        # A term of one row says nothing about any other, unless the table is so small that there is little else.
        kept = np.clip((counts > 1).sum(), DIMENSIONS, _TERMS)
        self._terms = self._terms.take(np.argsort(-counts, kind="stable")[:kept])

    def present(self, documents: list[str]) -> csr_matrix:
        """Documents by terms, 1 where the one has the other."""
        return self._marked(*self._codes(*_words(documents)), len(documents))

    def _codes(self, words: pa.Array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A number for each word and each pair, and its row. An unknown word gets a number that is in no term."""
        known = len(self._words)
        single = pc.index_in(words, self._words).fill_null(known).to_numpy().astype(np.int64)
        pairs, together = (single[:-1] + 1) * (known + 1) + single[1:], rows[:-1] == rows[1:]
        return np.concatenate([single, pairs[together]]), np.concatenate([rows, rows[1:][together]])

    def _marked(self, codes: np.ndarray, rows: np.ndarray, documents: int) -> csr_matrix:
        columns = pc.index_in(codes, self._terms).fill_null(-1).to_numpy()
        found = columns >= 0
        marks = csr_matrix((found[found], (rows[found], columns[found])), (documents, len(self._terms)))
        return marks.astype(np.float32)


class _Topics:
    """Latent semantic analysis (Deerwester and others, 1990), with TF-IDF weights.

    With a few hundred labels, a hundred directions predict better than all the terms, and presence better than counts.
    """

    def __init__(self, documents: list[str], seed: int) -> None:
        self._terms, self._weights = Terms(documents), TfidfTransformer()
        weighted = self._weights.fit_transform(self._terms.present(documents))
        _, strengths, directions = randomized_svd(weighted, DIMENSIONS, n_iter=4, random_state=seed)
        self._directions = np.ascontiguousarray(directions[strengths > 1e-4 * strengths[0]].T)
        self.size = self._directions.shape[1]

    def of(self, documents: list[str]) -> np.ndarray:
        return normalize(self._weights.transform(self._terms.present(documents)) @ self._directions)


def _words(documents: list[str]) -> tuple[pa.Array, np.ndarray]:
    """All words in lower case, and the row of each. A mark such as ! is a word, but a comma or a full stop is none."""
    texts = pa.array([text.lower().replace(",", " ").replace(".", " ") for text in documents], pa.large_string())
    split = pc.ascii_split_whitespace(pc.replace_substring_regex(texts, rf"[{UNSPACED}]|[^\pL\pM\pN ]", r" \0 "))
    words = pc.list_flatten(split)
    filled = pc.not_equal(words, "")
    return words.filter(filled), pc.list_parent_indices(split).filter(filled).to_numpy()


def _documents(cells: pa.Array) -> list[str]:
    """The texts, rid of the differences that saving a file in another way can bring."""
    plain = (unicodedata.normalize("NFKC", text[:CHARACTERS]) for text in cells.fill_null("").to_pylist())
    spaced = (" ".join(text.translate(_PLAIN_MARKS).split()) for text in plain)
    return ["" if text.lower() in SURE_GAPS else text for text in spaced]
