"""The default sentence model beside sentence-transformers:  python benchmarks/embedding.py FOLDER [TEXTS]

FOLDER holds CSV files with a column `label`. Of each, the column with the longest texts is embedded. Both sides use all
cores and no cache. Needs the text extra. Leave OMP_NUM_THREADS unset, since only PyTorch heeds it.

askless runs the model's 8-bit network, and the library its default, the full one in PyTorch.
The accuracy is that of a classifier on each side's vectors.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from measure import show
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score

from askless.features.kinds.text import plain_texts
from askless.features.pretrained.sentences import DEFAULT_MODEL, sentence_model

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = 600  # of each table. With the next, it keeps a run on seven tables and two cores under two minutes.
CHARACTERS = 200_000  # of each table, counting the first 1,000 of a text


def examples(path: Path, count: int) -> tuple[list[str], np.ndarray]:
    table = pd.read_csv(path, dtype=str).dropna().sample(frac=1, random_state=0).head(count)
    column = max(table.columns.drop("label"), key=lambda name: table[name].str.len().sum())
    table = table[table[column].str.len().clip(upper=1_000).cumsum() <= CHARACTERS]
    return plain_texts(pa.array(table[column].tolist())), table["label"].to_numpy(object)


def timed(embed: Callable[[list[str]], object], texts: list[str]) -> tuple[np.ndarray, float, float]:
    """The vectors, the seconds, and the seconds of CPU."""
    embed(texts[:4])
    start = time.perf_counter()
    cpu_start = time.process_time()
    vectors = embed(texts)
    return np.array(vectors, float), time.perf_counter() - start, time.process_time() - cpu_start


def accuracy(vectors: np.ndarray, labels: np.ndarray) -> float:
    """Of logistic regression, on the same ten random halves for either side."""
    halves = ShuffleSplit(10, test_size=0.5, random_state=0)
    return float(cross_val_score(LogisticRegression(C=10), vectors, labels, cv=halves).mean())


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else TEXTS
    ours = sentence_model(DEFAULT_MODEL)
    library = SentenceTransformer(ORIGINAL, device="cpu")
    results = []
    for path in sorted(Path(sys.argv[1]).glob("*.csv")):
        texts, labels = examples(path, count)
        vectors, seconds, cpu = timed(lambda texts: list(ours.computed(texts)), texts)
        their_vectors, their_seconds, their_cpu = timed(library.encode, texts)
        results.append(
            {
                "table": path.stem,
                "texts": len(texts),
                "mean characters": round(np.mean(list(map(len, texts)))),
                "texts a second": len(texts) / seconds,
                "sentence-transformers": len(texts) / their_seconds,
                "times as fast": their_seconds / seconds,
                "by CPU time": their_cpu / cpu,
                "mean cosine": float(np.sum(vectors * their_vectors, axis=1).mean()),
                "accuracy": f"{accuracy(vectors, labels):.1%}",
                "its accuracy": f"{accuracy(their_vectors, labels):.1%}",
            }
        )
    show(results)
