"""Does select_columns ignore noise, and find real columns?

python benchmarks/columns.py TABLES_DIR [noise] [peers] [sequential] [luck] [shapes]
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import abess
import numpy as np
import pandas as pd
from measure import show
from replays import with_mean
from scipy.special import expit
from sklearn import config_context
from sklearn.feature_selection import SequentialFeatureSelector, mutual_info_classif
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.preprocessing import scale

import askless

Problem = tuple[np.ndarray, np.ndarray]
ROWS, COLUMNS = 100, 200
NOISE = [(30, 10, 200), (30, 500, 60), (30, 5000, 20), (100, 200, 60), (200, 10, 200), (200, 5000, 20)]


def noise() -> None:
    """Labels are fair coins, so chance is 50%."""
    results = []
    for rows, columns, runs in NOISE:
        rng = np.random.default_rng([rows, columns])
        found = [
            askless.select_columns(rng.standard_normal((rows, columns)), rng.integers(2, size=rows))
            for _ in range(runs)
        ]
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


def logistic(rng: np.random.Generator) -> Problem:
    """The real columns are far apart in a chain where each has a correlation of 0.5 with the next."""
    X = rng.standard_normal((ROWS, COLUMNS))
    for column in range(1, COLUMNS):
        X[:, column] = 0.5 * X[:, column - 1] + np.sqrt(0.75) * X[:, column]
    X = X[:, np.argsort(~np.isin(np.arange(COLUMNS), [30, 100, 170]), kind="stable")]
    return X, (rng.random(ROWS) < expit(X[:, :3] @ [2, -1.5, 1])).astype(int)


def shaped(rng: np.random.Generator, log_odds: Callable[..., np.ndarray]) -> Problem:
    X = rng.standard_normal((ROWS, COLUMNS))
    return X, (rng.random(ROWS) < expit(log_odds(*X.T[:2]))).astype(int)


def planted(table: Path) -> Callable[[np.random.Generator], Problem]:
    """The three columns of a real table that say most about its label, among shuffled copies of all of them."""
    frame = pd.read_csv(table).dropna()
    labels, numbers = pd.factorize(frame.pop("label"))[0], frame.select_dtypes("number").to_numpy(dtype=float)
    real = np.argsort(-mutual_info_classif(numbers, labels, random_state=0))[:3]

    def problem(rng: np.random.Generator) -> Problem:
        rows, others = rng.choice(len(frame), ROWS, replace=False), rng.integers(len(frame), size=(ROWS, COLUMNS - 3))
        decoys = numbers[others, np.arange(COLUMNS - 3) % numbers.shape[1]]
        return np.hstack([numbers[rows][:, real], decoys]), labels[rows]

    return problem


def forward(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        selector = SequentialFeatureSelector(LogisticRegression(solver="liblinear"), tol=0.01)
        return selector.fit(scale(X), y).get_support(indices=True)


def lasso(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    model = LogisticRegressionCV(Cs=20, l1_ratios=[1], solver="liblinear", scoring="accuracy", random_state=0)
    return np.flatnonzero(model.fit(scale(X), y).coef_)


def best_subset(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    varied = np.flatnonzero(np.ptp(X, axis=0))  # abess refuses a constant column
    return varied[np.flatnonzero(abess.LogisticRegression().fit(scale(X[:, varied]), y).coef_)]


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


def race(methods: dict[str, Callable[..., np.ndarray]], runs: int) -> None:
    problems = {"shifted means": shifted, "logistic, correlated": logistic}
    problems |= {name: planted(Path(sys.argv[1], f"{name}.csv")) for name in ("magic", "spambase")}
    scores = pd.DataFrame(
        {
            name: {title: f1(method, problem, runs) for title, problem in problems.items()}
            for name, method in methods.items()
        }
    )
    show(with_mean(scores, "problem"))


def peers() -> None:
    race({"abess": best_subset, "L1 logistic": lasso, "askless": ours}, runs=25)


def sequential() -> None:
    """A run of this peer takes over 10 seconds, so it gets few."""
    race({"SequentialFeatureSelector": forward, "askless": ours}, runs=3)


def luck() -> None:
    """Among the chosen columns, are as many decoys as their `luck` says?"""
    found = [
        askless.select_columns(*problem(np.random.default_rng(seed)))
        for problem in (shifted, logistic)
        for seed in range(20)
    ]
    columns = pd.concat(result.details for result in found).assign(decoy=lambda details: details.index >= 3)
    bands = columns.groupby(pd.cut(columns["luck"], [0, 0.05, 1]))
    figures = bands.agg(columns=("luck", "size"), mean_luck=("luck", "mean"), share_of_decoys=("decoy", "mean"))
    show(figures.reset_index().to_dict("records"))


def shapes() -> None:
    problems = {"4ab": (2, lambda a, b: 4 * a * b), "3(a² - 1)": (1, lambda a, b: 3 * (a**2 - 1))}
    problems["4 sin 3a"] = 1, lambda a, b: 4 * np.sin(3 * a)
    methods = {"abess": best_subset, "askless": ours}
    show(
        [
            {"log odds": title}
            | {name: f1(method, partial(shaped, log_odds=odds), 8, real) for name, method in methods.items()}
            for title, (real, odds) in problems.items()
        ]
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    parts = {part.__name__: part for part in (noise, peers, sequential, luck, shapes)}
    for name in sys.argv[2:] or parts:
        parts[name]()
