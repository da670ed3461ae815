"""Does select_columns ignore noise, and find real columns?  python benchmarks/columns.py TABLES_DIR [noise|peers|shapes]"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from scipy.special import expit
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.preprocessing import scale

import askless

Problem = tuple[np.ndarray, np.ndarray]
ROWS, COLUMNS = 100, 200


def noise() -> None:
    """Labels are fair coins, so chance is 50%."""
    results = []
    for rows, columns, runs in [(30, 10, 200), (30, 500, 100), (30, 5000, 20), (100, 200, 100), (200, 10, 200), (200, 5000, 20)]:
        rng = np.random.default_rng([rows, columns])
        found = [askless.select_columns(rng.standard_normal((rows, columns)), rng.integers(2, size=rows)) for _ in range(runs)]
        results.append(
            {
                "rows": rows,
                "columns": columns,
                "runs": runs,
                "nothing chosen, %": 100 * np.mean([not result.columns for result in found]),
                "error shown, %": 100 * np.mean([result.error for result in found]),
            }
        )
    show(results)


def shifted(rng: np.random.Generator) -> Problem:
    """The classes are one standard deviation apart in each real column."""
    X, y = rng.standard_normal((ROWS, COLUMNS)), rng.integers(2, size=ROWS)
    X[:, :3] += y[:, None]
    return X, y


def logistic(rng: np.random.Generator, weights: tuple[float, ...] = (2, -1.5, 1), correlation: float = 0) -> Problem:
    """The real columns are far apart in a chain of correlated ones."""
    X = rng.standard_normal((ROWS, COLUMNS))
    for column in range(1, COLUMNS):
        X[:, column] = correlation * X[:, column - 1] + np.sqrt(1 - correlation**2) * X[:, column]
    X = X[:, np.argsort(~np.isin(np.arange(COLUMNS), [30, 100, 170]), kind="stable")]
    return X, (rng.random(ROWS) < expit(X[:, :3] @ weights)).astype(int)


def planted(table: Path, real: list[str]) -> Callable[[np.random.Generator], Problem]:
    """Three columns of a real table, among shuffled copies of all its numeric ones."""
    frame = pd.read_csv(table).dropna()
    labels, numbers = pd.factorize(frame.pop("label"))[0], frame.select_dtypes("number").to_numpy(dtype=float)

    def problem(rng: np.random.Generator) -> Problem:
        rows = rng.choice(len(frame), ROWS, replace=False)
        decoys = rng.permuted(numbers[:, np.arange(COLUMNS - 3) % numbers.shape[1]], axis=0)[:ROWS]
        return np.hstack([frame[real].to_numpy(dtype=float)[rows], decoys]), labels[rows]

    return problem


def sequential(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return SequentialFeatureSelector(LogisticRegression(), tol=0.01).fit(scale(X), y).get_support(indices=True)


def lasso(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    model = LogisticRegressionCV(l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", random_state=0)
    return np.flatnonzero(model.fit(scale(X), y).coef_)


def best_subset(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    import abess

    return np.flatnonzero(abess.LogisticRegression().fit(scale(X), y).coef_)


def ours(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.array(askless.select_columns(X, y).columns, dtype=int)


def f1(method: Callable[..., np.ndarray], problem: Callable[..., Problem], runs: int, real: int = 3) -> float:
    """The mean F1 for the first `real` columns, which each method sees in shuffled places."""
    scores = []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        (X, y), order = problem(rng), rng.permutation(COLUMNS)
        chosen = order[method(X[:, order], y)]
        scores.append(2 * np.sum(chosen < real) / (len(chosen) + real))
    return float(np.mean(scores))
