"""The words that moved a decision. One is taken away by deleting it wherever its cell has it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from askless.features import TableEncoder
from askless.features.kinds.text import MAX_CHARACTERS, plain_text
from askless.features.words import WORD
from askless.models.informed.inputs import Inputs
from askless.study.explaining.effects import largest_effects
from askless.study.pool.inputs import PoolInputs
from askless.tables import Table

_WORDS = re.compile(rf"\w+(?:['’]\w+)+|{WORD}")  # "don't" is one
# These bound the time, and are not tuned.
_NAMED = 5
_NAMED_OF_LONG = 4  # Half as many versions, each of which a sentence model must read.
_LONG_TEXT = 300  # Characters. A sentence model takes no part in screening the words of longer ones.
_SCREENED_CHARACTERS = 100_000  # in one round

Word = tuple[Hashable, str]  # its column, and its spelling in lower case


def word_effects(
    pool: PoolInputs, row: int, texts: Mapping[Hashable, str], probability: Callable[[Inputs], np.ndarray]
) -> dict[Word, float]:
    """The largest first. `texts` are the row's, by column."""
    found = ((name, word.lower()) for name, text in texts.items() for word in _WORDS.findall(text[:MAX_CHARACTERS]))
    words = list(dict.fromkeys(found))
    if not words:
        return {}
    length = sum(min(len(text), MAX_CHARACTERS) for text in texts.values())
    is_slow = length > _LONG_TEXT and any(column.is_slow_to_encode for column in pool.features.columns)
    pieces = {name: _pieces(name, text, words) for name, text in texts.items()}

    def versions(is_away: np.ndarray) -> dict[Hashable, list[str]]:
        stays = np.column_stack([~is_away, np.ones(len(is_away), bool)])
        return {name: ["".join(parts[kept[owners]]) for kept in stays] for name, (parts, owners) in pieces.items()}

    def rough(is_away: np.ndarray) -> np.ndarray:
        return probability(_with_texts(pool, row, versions(is_away), keeps_meanings=is_slow))

    def exact(is_away: np.ndarray) -> np.ndarray:
        return probability(_with_texts(pool, row, versions(is_away), keeps_meanings=False))

    named = _NAMED_OF_LONG if is_slow else _NAMED
    effects = largest_effects(rough, exact, len(words), named, _SCREENED_CHARACTERS // length)
    return {words[part]: effect for part, effect in effects.items()}


def _pieces(name: Hashable, text: str, words: list[Word]) -> tuple[np.ndarray, np.ndarray]:
    """The text cut into words and what lies between, and each piece's place among the `words`, or -1."""
    places = {word: place for place, word in enumerate(words)}
    parts = [*re.split(f"({_WORDS.pattern})", text[:MAX_CHARACTERS]), text[MAX_CHARACTERS:]]
    return np.array(parts, object), np.array([places.get((name, part.lower()), -1) for part in parts])


def _with_texts(pool: PoolInputs, row: int, texts: Mapping[Hashable, list[str]], keeps_meanings: bool) -> Inputs:
    """Versions of the row that have these texts. With `keeps_meanings`, each has the row's own sentence vectors."""
    features = pool.features
    again = np.zeros(len(next(iter(texts.values()))), np.intp)
    inputs = pool.at(np.array([row])).take(again)
    if inputs.cells is not None:
        return replace(inputs, cells=_replaced(inputs.cells, texts))
    if not isinstance(features.encoder, TableEncoder):
        cells = _replaced(features.pool.typed(np.array([row])).take(again), texts)
        return replace(inputs, features=features.encoder.transform(Table(cells)))
    written = inputs.features.copy()
    terms = dict(inputs.terms)
    for column in features.encoder.embedded_:
        text = column.text
        if text is None or column.column.name not in texts:
            continue
        documents = list(map(plain_text, texts[column.column.name]))
        its_terms = text.terms(documents)
        if column.origin in terms:
            terms[column.origin] = its_terms
        if text.topics.size:
            written[:, column.embeddings[0]] = text.topics.transform(its_terms)
        if text.model and not keeps_meanings:
            written[:, column.embeddings[-1]] = text.meanings(documents)
    return Inputs(written, terms, inputs.hints)


def _replaced(cells: pd.DataFrame, texts: Mapping[Hashable, list[str]]) -> pd.DataFrame:
    cells = cells.reset_index(drop=True)
    for name, versions in texts.items():
        cells[name] = versions
    return cells
