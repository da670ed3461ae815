"""Does select_columns ignore noise, and find real columns?

python benchmarks/columns.py TABLES_DIR [noise] [peers] [shapes]

noise   The targets: nothing is chosen in 95% of runs, and the error shown is within 5 points of 50%.
peers   F1 for 3 real columns among 200, at 100 rows, beside abess and L1 logistic regression. Then the columns that
        askless chose, by the luck shown for them, which should be the share of decoys among them.
shapes  F1 for a pair that matters only together, and for curves. The peers are linear, and cannot look for these.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import abess
import numpy as np
import pandas as pd
from measure import show
from race.running import with_mean
from scipy.special import expit
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale

import askless

Problem = tuple[np.ndarray, np.ndarray, int]  # X, y, and how many of the first columns are real
Method = Callable[[np.ndarray, np.ndarray], np.ndarray]
ROWS = 100
COLUMNS = 200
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
    X = rng.standard_normal((ROWS, COLUMNS))
    y = rng.integers(2, size=ROWS)
    X[:, :3] += y[:, None]
    return X, y, 3


def logistic(rng: np.random.Generator) -> Problem:
    """The real columns are far apart in a chain where each has a correlation of 0.5 with the next."""
    X = rng.standard_normal((ROWS, COLUMNS))
    for column in range(1, COLUMNS):
        X[:, column] = 0.5 * X[:, column - 1] + np.sqrt(0.75) * X[:, column]
    X = X[:, np.argsort(~np.isin(np.arange(COLUMNS), [30, 100, 170]), kind="stable")]
    return X, (rng.random(ROWS) < expit(X[:, :3] @ [2, -1.5, 1])).astype(int), 3


def shaped(rng: np.random.Generator, log_odds: Callable[..., np.ndarray], real: int) -> Problem:
    X = rng.standard_normal((ROWS, COLUMNS))
    return X, (rng.random(ROWS) < expit(log_odds(*X.T[:real]))).astype(int), real


def planted(table: Path) -> Callable[[np.random.Generator], Problem]:
    """The three columns of a real table that say most about its label, among shuffled copies of all of them."""
    frame = pd.read_csv(table).dropna()
    labels = pd.factorize(frame.pop("label"))[0]
    numbers = frame.select_dtypes("number").to_numpy(dtype=float)
    real = np.argsort(-mutual_info_classif(numbers, labels, random_state=0))[:3]

    def problem(rng: np.random.Generator) -> Problem:
        rows = rng.choice(len(frame), ROWS, replace=False)
        others = rng.integers(len(frame), size=(ROWS, COLUMNS - 3))
        decoys = numbers[others, np.arange(COLUMNS - 3) % numbers.shape[1]]
        return np.hstack([numbers[rows][:, real], decoys]), labels[rows], 3

    return problem


def lasso(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    model = LogisticRegressionCV(Cs=20, l1_ratios=[1], solver="liblinear", scoring="accuracy", random_state=0)
    return np.flatnonzero(model.fit(scale(X), y).coef_)


def best_subset(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    varied = np.flatnonzero(np.ptp(X, axis=0))  # abess refuses a constant column
    return varied[np.flatnonzero(abess.LogisticRegression().fit(scale(X[:, varied]), y).coef_)]


def ours(X: np.ndarray, y: np.ndarray) -> pd.Series:
    return askless.select_columns(X, y).details["luck"]


def race(methods: dict[str, Method], problems: dict[str, Callable[..., Problem]], runs: int) -> pd.DataFrame:
    """Shows each method's mean F1 for the real columns, which it sees in shuffled places. Gives askless's choices."""
    scores = []
    choices = []
    for (title, problem), seed in product(problems.items(), range(runs)):
        rng = np.random.default_rng(seed)
        X, y, real = problem(rng)
        order = rng.permutation(COLUMNS)
        luck = ours(X[:, order], y)
        chosen = {name: order[method(X[:, order], y)] for name, method in methods.items()}
        chosen["askless"] = order[luck.index.to_list()]
        f1 = {name: 2 * np.sum(columns < real) / (len(columns) + real) for name, columns in chosen.items()}
        scores.append({"problem": title} | f1)
        choices += zip(luck, chosen["askless"] >= real, strict=True)
    show(with_mean(pd.DataFrame(scores).groupby("problem", sort=False).mean(), "problem"))
    return pd.DataFrame(choices, columns=["luck", "decoy"])


def three_real() -> dict[str, Callable[..., Problem]]:
    tables = {name: planted(Path(sys.argv[1], f"{name}.csv")) for name in ("magic", "spambase")}
    return {"shifted means": shifted, "logistic, correlated": logistic} | tables


def peers() -> None:
    choices = race({"abess": best_subset, "L1 logistic": lasso}, three_real(), runs=20)
    bands = choices.groupby(np.where(choices["luck"] < 0.05, "under 5%", "5% or more"))
    figures = {"columns": bands.size(), "mean luck": bands["luck"].mean(), "share of decoys": bands["decoy"].mean()}
    show(pd.DataFrame(figures).reset_index(names="luck shown").to_dict("records"))


def shapes() -> None:
    problems = {
        "4ab": partial(shaped, log_odds=lambda a, b: 4 * a * b, real=2),
        "3(a² - 1)": partial(shaped, log_odds=lambda a: 3 * (a**2 - 1), real=1),
        "4 sin 3a": partial(shaped, log_odds=lambda a: 4 * np.sin(3 * a), real=1),
    }
    race({}, problems, runs=5)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    parts = {part.__name__: part for part in (noise, peers, shapes)}
    for name in sys.argv[2:] or parts:
        parts[name]()
