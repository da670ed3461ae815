"""The peers on texts, pictures and hints: linear models with margin sampling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from race.protocol import BATCH, COUNTS
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union


def joined_texts(rows: pd.DataFrame) -> list[str]:
    return rows.fillna("").astype(str).agg(". ".join, axis=1).tolist()


def words_and_characters() -> Any:
    """TF-IDF of word 1-2-grams and character 2-5-grams."""
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )


def margin_sampling(
    new_model: Callable[[], Any], rows: Any, hidden: np.ndarray, scored: Any, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """After each batch, which rows are labelled and the decisions on `scored`.

    It asks random rows until two classes are known, and then those with the smallest margin.
    """
    known = np.zeros(len(hidden), bool)
    margins = np.random.default_rng(seed).random(len(hidden))
    for _ in COUNTS:
        known[np.argsort(np.where(known, np.inf, margins))[:BATCH]] = True
        decided = np.full(scored.shape[0], hidden[known][0], object)
        if len(set(hidden[known])) > 1:
            model = new_model().fit(rows[known], hidden[known])
            margins = _margins(model, rows)
            decided = model.predict(scored)
        yield known, decided


def _margins(model: Any, rows: Any) -> np.ndarray:
    scores = model.predict_proba(rows) if hasattr(model, "predict_proba") else model.decision_function(rows)
    if scores.ndim == 1:
        return np.abs(scores)
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second
