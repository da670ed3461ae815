"""Nearest neighbours on the two-Gaussian problem: random labels, least confidence, and the default strategy."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from askless import Study
from askless.models import NeighborsClassifier
from askless.plots import plot_chosen, plot_spread
from askless.tables import TwoGaussians, grid

PROBLEM = TwoGaussians()
START = 8
WIDE = grid([-4, -4], [4, 4], points=30)
NARROW = grid([-2, -2], [2, 2], points=30)
# Each run's strategy, its pool (None for 900 rows drawn from the problem), and its number of questions.
RUNS = {
    "least confident, 50, grid ±4": ("least-confident", WIDE, 50),
    "least confident, 100, grid ±4": ("least-confident", WIDE, 100),
    "least confident, 50, grid ±2": ("least-confident", NARROW, 50),
    "least confident, 50, real rows": ("least-confident", None, 50),
    "default strategy, 50, grid ±4": ("value", WIDE, 50),
    "default strategy, 50, real rows": ("value", None, 50),
}
PICTURED = ["least confident, 50, grid ±4", "default strategy, 50, grid ±4"]


def ask(strategy: str, pool: np.ndarray | None, questions: int, seed: int) -> tuple[np.ndarray, pd.Series]:
    """The rows, and the labels by position: 4 given for each class, then the oracle's answers, one at a time."""
    rng = np.random.default_rng(seed)
    given, labels = PROBLEM.sample(START, rng, balanced=True)
    rows = np.vstack([given, PROBLEM.sample(900, rng)[0] if pool is None else pool])
    study = Study.create(None, rows, classes=[0, 1], model="neighbors", strategy=strategy, encoder=None, seed=seed)
    study.tell(dict(enumerate(labels)))
    study.run(PROBLEM.oracle(rng), budget=questions, batch=1)
    return rows, study.labels().astype(int)


def score(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    model = NeighborsClassifier(k=7).fit(X, y)
    test = PROBLEM.sample(10_000, seed=10**6 + seed)
    far = np.minimum(np.linalg.norm(X[START:] - 1, axis=1), np.linalg.norm(X[START:] + 1, axis=1)) > 3
    return {"test": 1 - model.score(*test), "training": 1 - model.score(X, y), "far from the data": far.mean()}


def main(repeats: int = 100) -> pd.DataFrame:
    figure = Figure(figsize=(8, 6.8), layout="constrained")
    top, bottom = figure.subfigures(2, 1, height_ratios=[5, 3])
    panels = dict(zip(PICTURED, top.subplots(1, 2), strict=True))
    results = []
    for seed in range(repeats):
        results.append({"run": "100 random labels", **score(*PROBLEM.sample(100, seed), seed)})
        for name, run in RUNS.items():
            rows, labels = ask(*run, seed)
            results.append({"run": name, **score(rows[labels.index], labels.to_numpy(), seed)})
            if seed == 0 and name in panels:
                model = NeighborsClassifier(k=7).fit(rows[labels.index], labels)
                ax = plot_chosen(rows, labels.index, labels, START, model, PROBLEM.posterior, panels[name])
                ax.set_title(name)
                ax.get_legend().remove()

    runs = pd.DataFrame(results).groupby("run", sort=False)
    table = runs.mean().rename_axis(None)
    for place, (name, share) in enumerate([("5th", 0.05), ("95th", 0.95)], start=1):
        table.insert(place, name, runs["test"].quantile(share))
    print(table.to_string(float_format="{:.1%}".format))
    top.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    plot_spread(dict(iter(runs["test"])), PROBLEM.best_error, bottom.subplots())
    figure.savefig("querying.png", dpi=90)
    return table


if __name__ == "__main__":
    main()
