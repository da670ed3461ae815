"""The peers on texts, pictures and hints: linear models with margin sampling."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from race.protocol import BATCH, COUNTS, Split
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from askless.features.kinds.text import plain_text
from askless.features.pretrained.sentences import DEFAULT_MODEL, sentence_model


def joined_texts(rows: pd.DataFrame) -> list[str]:
    return rows.fillna("").astype(str).agg(". ".join, axis=1).tolist()


def words_and_characters() -> Any:
    """TF-IDF of word 1-2-grams and character 2-5-grams."""
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )


def sentence_vectors(rows: pd.DataFrame) -> np.ndarray:
    """By the same model and network as askless's default."""
    return sentence_model(DEFAULT_MODEL).embed(list(map(plain_text, joined_texts(rows))))


def logistic(strength: float) -> Callable[[], LogisticRegression]:
    return lambda: LogisticRegression(C=strength, max_iter=500)


def margin_sampling(new_model: Callable[[], Any], data: Split, seed: int) -> np.ndarray:
    """The test error after each batch. It asks random rows until two classes are known, then the closest calls."""
    rows, hidden, test_rows, truth = data
    known = np.zeros(len(hidden), bool)
    margins = np.random.default_rng(seed).random(len(hidden))
    errors = []
    for _ in COUNTS:
        known[np.argsort(np.where(known, np.inf, margins))[:BATCH]] = True
        decided = hidden[known][0]
        if len(set(hidden[known])) > 1:
            model = new_model().fit(rows[known], hidden[known])
            margins = _margins(model, rows)
            decided = model.predict(test_rows)
        errors.append(np.mean(decided != truth))
    return np.array(errors)


def _margins(model: Any, rows: Any) -> np.ndarray:
    scores = model.predict_proba(rows) if hasattr(model, "predict_proba") else model.decision_function(rows)
    if scores.ndim == 1:
        return np.abs(scores)
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second
