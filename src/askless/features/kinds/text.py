"""Free text as features: the main directions of its words, and a sentence model's vector if one is named."""

from __future__ import annotations

import unicodedata

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from askless.features.pretrained.sentences import sentence_model
from askless.tables.cells import SURE_GAPS, UNSPACED

DIMENSIONS = 100
CHARACTERS = 10_000  # of a text; the rest is not read
_TERMS = 50_000
_FIT_ROWS, _FIT_CHARACTERS = 20_000, 10_000_000
# A mark such as ! is a word, but a comma or a full stop is none. \w would cut Indian scripts at their vowel signs.
_WORD = rf"[^\s!-/:-@\[-`{{-¿\u2000-\u303f\U0001f000-\U0001faff{UNSPACED}]+|[^\s.,]"
_PLAIN_MARKS = str.maketrans("‘’“”„–—", '\'\'"""--')  # a word processor changes these as one types


class TextFeatures:
    """Two vectors of unit length, side by side.

    A sentence model knows synonyms but blurs words such as `not` and `but`. Together they do better than either.
    """

    def __init__(self, cells: pa.Array, seed: int, model: str | None) -> None:
        documents = plain_texts(cells[:: -(-len(cells) // _FIT_ROWS)])
        documents = documents[:: sum(map(len, documents)) // _FIT_CHARACTERS + 1]
        self.topics = _Topics(documents, seed)
        self.model = model
        self.suffixes = [f" (topic {number + 1})" for number in range(self.topics.size)]
        if model:
            self.suffixes += [f" (meaning {number + 1})" for number in range(sentence_model(model).embed([""]).size)]

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        documents = plain_texts(cells)
        if self.topics.size:
            out[: self.topics.size] = self.topics.of(documents).T
        if self.model:
            vectors = sentence_model(self.model).embed(documents).T
            out[-len(vectors) :] = vectors


class _Topics:
    """Latent semantic analysis (Deerwester and others, 1990) of words and pairs of words, with TF-IDF weights.

    With a few hundred labels, a hundred directions predict better than all the terms, and presence better than counts.
    """

    def __init__(self, documents: list[str], seed: int) -> None:
        # A term of one row says nothing about any other, but a small table has little else.
        least = 2 if len(documents) > DIMENSIONS else 1
        self._terms = TfidfVectorizer(
            token_pattern=_WORD, ngram_range=(1, 2), binary=True, min_df=least, max_features=_TERMS, dtype=np.float32
        )
        try:
            weighted = self._terms.fit_transform(documents)
        except ValueError:  # there is no such term
            self.size = 0
            return
        _, strengths, directions = randomized_svd(weighted, DIMENSIONS, n_iter=4, random_state=seed)
        directions = directions[strengths > 1e-4 * strengths[0]].T
        # Where texts follow a template, one direction can be the same in all of them but for rounding.
        self._directions = np.ascontiguousarray(directions[:, np.ptp(weighted @ directions, axis=0) > 1e-4])
        self.size = self._directions.shape[1]

    def of(self, documents: list[str]) -> np.ndarray:
        return normalize(self._terms.transform(documents) @ self._directions)


def plain_texts(cells: pa.Array) -> list[str]:
    """The texts, rid of the differences that saving a file in another way can bring."""
    plain = (unicodedata.normalize("NFKC", text[:CHARACTERS]) for text in cells.fill_null("").to_pylist())
    spaced = (" ".join(text.translate(_PLAIN_MARKS).split()) for text in plain)
    return ["" if text.lower() in SURE_GAPS else text for text in spaced]
