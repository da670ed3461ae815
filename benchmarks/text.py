"""The label race on a table of `review` and `label`:  python benchmarks/text.py REVIEWS.csv [SEEDS]

Needs the text extra. The first run downloads the sentence model and embeds every text.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from measure import show
from race.protocol import BATCH, BUDGET, COUNTS, SEEDS, TARGETS, saving, split
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from askless.features.kinds.text import plain_texts
from askless.features.pretrained.sentences import sentence_model
from askless.simulation.replay import replay

MODEL = "Xenova/all-MiniLM-L6-v2"
Split = tuple[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray]
Contestant = Callable[[Split, int], list[float]]


def askless(data: Split, seed: int, text_model: str | None = None) -> list[float]:
    pool, hidden, test, truth = data
    points = replay(pool, hidden, test=test, truth=truth, batch=BATCH, budget=BUDGET, text_model=text_model, seed=seed)
    return [point.error for point in points]


def margin_logistic(encoder: Any, strength: float, data: Split, seed: int) -> list[float]:
    """Random rows until two classes are known, and then those with the smallest margin."""
    pool, hidden, test, truth = data
    rows = encoder.fit_transform(pool.squeeze())
    new_rows = encoder.transform(test.squeeze())
    known = np.zeros(len(hidden), bool)
    margins = np.random.default_rng(seed).random(len(hidden))
    errors = []
    for _ in COUNTS:
        known[np.argsort(np.where(known, np.inf, margins))[:BATCH]] = True
        decided = hidden[known][0]
        if len(set(hidden[known])) > 1:
            model = LogisticRegression(C=strength, max_iter=500).fit(rows[known], hidden[known])
            ranked = np.sort(model.predict_proba(rows))
            margins = ranked[:, -1] - ranked[:, -2]
            decided = model.predict(new_rows)
        errors.append(np.mean(decided != truth))
    return errors


def converted(data: Split, convert: Callable[[pd.DataFrame], pd.DataFrame]) -> Split:
    pool, hidden, test, truth = data
    return convert(pool), hidden, convert(test), truth


def in_one_column(data: Split, seed: int) -> list[float]:
    return askless(converted(data, lambda frame: pd.DataFrame({"vector": list(frame.to_numpy())})), seed)


def as_columns(data: Split) -> Split:
    """The texts replaced by their embeddings, as plain columns of numbers."""

    def embedded(frame: pd.DataFrame) -> pd.DataFrame:
        texts = plain_texts(pa.array(frame.squeeze().tolist()))
        return pd.DataFrame(sentence_model(MODEL).embed(texts))

    return converted(data, embedded)


def race(splits: list[Split], contestants: dict[str, Contestant]) -> None:
    """The saving is that of each contestant against the first."""
    results = []
    first = None
    for name, contestant in contestants.items():
        curve = np.mean([contestant(data, seed) for seed, data in enumerate(splits)], axis=0)
        if first is None:
            first = curve
        errors = {f"error at {count}": f"{curve[count == COUNTS][0]:.1%}" for count in TARGETS}
        results.append({"contestant": name, **errors, "labels saved, times": saving(curve, first)})
    show(results)


if __name__ == "__main__":
    seeds = range(int(sys.argv[2])) if sys.argv[2:] else SEEDS
    texts = [split(Path(sys.argv[1]), seed) for seed in seeds]
    tuned = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    race(
        texts,
        {
            "TF-IDF, margin+logistic": partial(margin_logistic, TfidfVectorizer(), 1),
            "the same with pairs of words and C = 10": partial(margin_logistic, tuned, 10),
            "askless": askless,
            "askless with the sentence model": partial(askless, text_model=MODEL),
        },
    )
    race(
        list(map(as_columns, texts)),
        {
            "384 columns, margin+logistic": partial(margin_logistic, FunctionTransformer(np.asarray), 1),
            "the same, standardised": partial(margin_logistic, StandardScaler(), 1),
            "askless, 384 columns": askless,
            "askless, one column of vectors": in_one_column,
        },
    )
