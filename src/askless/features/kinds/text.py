"""Columns of free text."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from askless.features.column import Column, LeftOut
from askless.features.levels import MAX_LEVELS
from askless.features.pretrained.sentences import sentence_model, short_name
from askless.features.sample import FEW_LEVELS, ColumnSample
from askless.features.source import Source
from askless.numerics.row_memo import RowMemo, SparseRow, sparse_rows, stacked
from askless.progress import Progress, silent
from askless.tables.cells import SURE_GAPS, TEXT, UNSPACED, matches, texts

if TYPE_CHECKING:
    from scipy import sparse

# These bound the time and the memory of a fit. They are round figures, not tuned.
MAX_CHARACTERS = 10_000  # Of a text; the rest is not read.
_FIT_ROWS = 20_000
_FIT_CHARACTERS = 10_000_000

_WORD = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
_PLAIN_MARKS = str.maketrans("‘’“”„–—", '\'\'"""--')  # A word processor changes these as one types.


@dataclass(frozen=True)
class TextColumn(Column):
    """Running text.

    Attributes:
        text_model: The sentence model that embeds it: its name, revision and network, as `sentences` writes them.
    """

    kind: str = "text"
    text_model: str | None = None

    is_prose: ClassVar[bool] = True
    is_multidimensional: ClassVar[bool] = True

    @classmethod
    def recognise(cls, sample: ColumnSample) -> Column | None:
        """The longer the values, the fewer distinct ones it takes to make them text and not levels."""
        if len(sample.level_counts) <= 1 or sample.has_few_levels:
            return None
        distinct = len(sample.filled_counts)
        mostly_distinct = distinct >= sum(sample.filled_counts) / 2
        mean_words = pc.mean(pc.count_substring_regex(sample.some_texts, _WORD)).as_py()
        many_sentences = mean_words >= 3 and distinct > MAX_LEVELS
        many_phrases = mean_words >= 2 and mostly_distinct and distinct > FEW_LEVELS
        if many_sentences or many_phrases:
            has_letters = matches(sample.some_texts, r"\pL").mean() > 0.5  # Telephone numbers have spaces too.
            return cls(sample.name) if has_letters else LeftOut(sample.name, "identifier")
        return cls(sample.name) if mean_words >= 4 and mostly_distinct else None

    def read(self, name: Hashable, source: Source) -> pa.Array:
        return texts(source.table.cells[name])

    def for_frame(self, values: pa.Array) -> Any:
        return pd.array(values, dtype=TEXT)

    def encoder(self, values: pa.Array, seed: int, progress: Progress) -> TextEncoder:
        return TextEncoder(values, seed, self.text_model, progress)

    def with_text_model(self, model: str | None) -> Column:
        return replace(self, text_model=model)

    @property
    def is_slow_to_encode(self) -> bool:
        return self.text_model is not None

    @property
    def recipe(self) -> tuple[Hashable, ...]:
        return *super().recipe, self.text_model

    @property
    def summary(self) -> str:
        return f"embedded by {short_name(self.text_model)}" if self.text_model else self.note

    def _own_json(self) -> dict[str, Any]:
        return {"text_model": self.text_model}

    @classmethod
    def _own_fields(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return {"text_model": stored["text_model"]}


class TextEncoder:
    """The main directions of a text's terms and, if a sentence model is named, its vector. Each has unit length.

    A sentence model knows synonyms but blurs words such as `not` and `but`. Together they do better than either.

    Attributes:
        vocabulary: The terms. They are too many to be features, and the default model reads them through `terms`.
        model: The sentence model, or None.
    """

    def __init__(self, cells: pa.Array, seed: int, model: str | None, progress: Progress) -> None:
        from askless.features.words import Topics, Vocabulary  # loads SciPy

        documents = plain_texts(cells[:: math.ceil(len(cells) / _FIT_ROWS)])
        characters = sum(map(len, documents))
        documents = documents[:: characters // _FIT_CHARACTERS + 1]
        self.vocabulary, terms = Vocabulary.learned(documents)
        self._known_terms: RowMemo[SparseRow] = RowMemo(_FIT_ROWS)
        self._known_terms.get(_keys(documents), lambda places: sparse_rows(terms[places]))
        self.topics = Topics(terms, seed)
        self.model = model
        self._progress = progress
        dimensions = sentence_model(model).embed([""]).size if model else 0
        self.embedding_sizes = [size for size in (self.topics.size, dimensions) if size]
        self.suffixes = [f" (topic {number + 1})" for number in range(self.topics.size)]
        self.suffixes += [f" (meaning {number + 1})" for number in range(dimensions)]

    def write(self, cells: pa.Array, out: np.ndarray) -> None:
        documents = plain_texts(cells)
        topics = self.topics.size
        if topics:
            out[:topics] = self.topics.transform(self.terms(documents)).T
        if self.model:
            out[topics:] = self.meanings(documents).T

    def terms(self, documents: list[str]) -> sparse.csr_array:
        """Plain texts by the terms of the vocabulary."""

        def weighed(places: np.ndarray) -> list[SparseRow]:
            return sparse_rows(self.vocabulary.transform([documents[place] for place in places]))

        return stacked(self._known_terms.get(_keys(documents), weighed), len(self.vocabulary))

    def meanings(self, documents: list[str]) -> np.ndarray:
        """The sentence model's vectors of plain texts. An empty text has zeros."""
        assert self.model is not None
        is_filled = np.array(list(map(bool, documents)))
        return sentence_model(self.model).embed(documents, self._progress) * is_filled[:, None]

    def __getstate__(self) -> dict[str, Any]:
        """A copy that is saved, or sent to a worker, has nobody to report to."""
        return vars(self) | {"_progress": silent}


def _keys(documents: list[str]) -> np.ndarray:
    return np.array(list(map(hash, documents)), np.int64)


def plain_texts(cells: pa.Array) -> list[str]:
    """The texts, rid of the differences that saving a file in another way can bring."""
    return [plain_text(text) for text in cells.fill_null("").to_pylist()]


def plain_text(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS])
    text = " ".join(text.translate(_PLAIN_MARKS).split())
    return "" if text.lower() in SURE_GAPS else text
