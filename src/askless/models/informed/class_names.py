"""What the classes' names and descriptions say about a text: it leans to the classes whose words it resembles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askless.features.kinds.text import plain_text
from askless.models.informed.space import Placed, Space, unit
from askless.numerics.gaussian_process import Prior
from askless.numerics.softmax import softmax_in_place

SOURCE = ""  # No source of hints has this name.
# These were chosen on the sets that benchmarks/text.py tunes on. The error is flat around them.
_MEANING_GAIN = 0.7
_SPELLING_GAIN = 0.2  # Beside a sentence model.
_SPELLING_ALONE_GAIN = 0.5
_DEVIATION = 0.3
_USEFULNESS = 0.8
# A standard score times a + b log K is a log probability: the best of many names must stand out further.
_SHARPNESS_INTERCEPT = 0.7
_SHARPNESS_SLOPE = 0.3
_LEANING = 2  # The inverse temperature by which rows are shared out among the names.
_MATCH_WEIGHT = 0.5  # Of sharing n-grams with a name, against being near the rows that do.


class _Scale(NamedTuple):
    """Makes each class's scores comparable, since some names resemble every text more than others do."""

    means: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray) -> _Scale:
        deviations = scores.std(axis=0)
        return cls(scores.mean(axis=0), np.divide(1, deviations, np.zeros_like(deviations), where=deviations > 1e-9))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.means) * self.factors


class ClassNames:
    """The priors of one text column: by what the names mean, if there is a sentence model, and by how they are spelled.

    Args:
        pool: A sample of the pool, in the column's space.
        texts: For each class, its name and description in words. Empty where they say nothing.
    """

    def __init__(self, space: Space, pool: Placed, texts: Sequence[str]) -> None:
        text = space.column.text
        assert text is not None
        documents = list(map(plain_text, texts))
        self._has_topics = bool(text.topics.size)
        self._has_meanings = bool(text.model)
        if self._has_meanings:
            self._meanings = _drawn_to_rows(space.centred(text.meanings(documents), -1), pool.smooth[-1])
            self._meaning_scale = _Scale.of(pool.smooth[-1] @ self._meanings.T)
        if self._has_topics:
            self._grams = text.terms(documents)[:, text.vocabulary.kinds[-1]].T
            matches = self._matches(pool)
            self._match_scale = _Scale.of(matches)
            matching_rows = unit(_leanings(self._match_scale.apply(matches)).T @ pool.smooth[0])
            self._topics = _drawn_to_rows(matching_rows * matches.T.any(axis=1, keepdims=True), pool.smooth[0])
            self._topic_scale = _Scale.of(pool.smooth[0] @ self._topics.T)
            self._spelling_scale = _Scale.of(self._spelling(pool))

    def priors(self, rows: Placed, share: float) -> list[Prior]:
        """`share` is this column's part of the gains that the names are expected to have."""
        is_filled = np.any([embedding.any(axis=1) for embedding in rows.own], axis=0)

        def prior(scores: np.ndarray, gain: float) -> Prior:
            n_classes = scores.shape[1]
            sharpness = _SHARPNESS_INTERCEPT + _SHARPNESS_SLOPE * np.log(n_classes)
            mean = softmax_in_place(sharpness * scores.T).T - 1 / n_classes
            return Prior(mean * is_filled[:, None], SOURCE, share * gain, share**0.5 * _DEVIATION, _USEFULNESS)

        priors = []
        if self._has_meanings:
            priors.append(prior(self._meaning_scale.apply(rows.smooth[-1] @ self._meanings.T), _MEANING_GAIN))
        if self._has_topics:
            gain = _SPELLING_GAIN if self._has_meanings else _SPELLING_ALONE_GAIN
            priors.append(prior(self._spelling_scale.apply(self._spelling(rows)), gain))
        return priors

    def _matches(self, rows: Placed) -> np.ndarray:
        return (rows.terms[-1] @ self._grams).toarray()

    def _spelling(self, rows: Placed) -> np.ndarray:
        nearness = self._topic_scale.apply(rows.smooth[0] @ self._topics.T)
        return nearness + _MATCH_WEIGHT * self._match_scale.apply(self._matches(rows))


def _drawn_to_rows(names: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each name's vector, moved halfway to the mean of the rows that lean to it. A vector of zeros stays."""
    similarities = rows @ names.T
    leanings = _leanings(_Scale.of(similarities).apply(similarities))
    return unit(names + unit(leanings.T @ rows)) * names.any(axis=1, keepdims=True)


def _leanings(scores: np.ndarray) -> np.ndarray:
    return softmax_in_place(_LEANING * scores.T).T
