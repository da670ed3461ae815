"""Generative against discriminative: a Gaussian per class and quadratic logistic regression meet at the best error."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from askless.models import GaussianClassifier, LogisticClassifier
from askless.plots import plot_boundaries
from askless.tables import TwoGaussians, grid

PROBLEM = TwoGaussians()
MODELS = {
    "Gaussian": GaussianClassifier(priors="equal", shrinkage=0),
    "quadratic logistic": LogisticClassifier(degree=2, penalty=0),
    "Gaussian, default": GaussianClassifier(),
    "quadratic logistic, default": LogisticClassifier(degree=2),
}


def quadratic_size(model: GaussianClassifier | LogisticClassifier) -> float:
    """‖A‖, where the log odds are xᵀAx + w·x + b. The best boundary has A = 0."""
    if isinstance(model, LogisticClassifier):
        return np.linalg.norm(model.quadratic_)
    return np.linalg.norm(np.subtract(*np.linalg.inv(model.covariances_)) / 2)


def main(repeats: int = 200) -> pd.DataFrame:
    results = []
    differences = []
    box = grid([-6, -6], [6, 6], points=60)
    for seed in range(repeats):
        X_test, y_test = PROBLEM.sample(10_000, seed=10**6 + seed)
        for rows in (10, 100, 1000, 10_000):
            X, y = PROBLEM.sample(rows, seed, balanced=True)
            for name, model in MODELS.items():
                model.fit(X, y)
                errors = {"training": np.mean(model.predict(X) != y), "test": np.mean(model.predict(X_test) != y_test)}
                results.append({"model": name, "rows": rows, **errors, "quadratic": quadratic_size(model)})
            if rows == 100:
                one = MODELS["Gaussian"]
                other = MODELS["quadratic logistic"]
                differences.append([np.mean(one.predict(where) != other.predict(where)) for where in (box, X_test)])

    columns = {"training": "mean", "test": "mean", "quadratic": "median"}
    table = pd.DataFrame(results).groupby(["model", "rows"]).agg(columns)
    print(table.to_string(formatters=["{:.2%}".format, "{:.2%}".format, "{:.3f}".format]))
    print(f"\nThe best error is {PROBLEM.best_error:.2%}.")
    area, share = np.mean(differences, axis=0)
    print(f"At 100 rows the two plain fits differ on {area:.1%} of the box ±6, and on {share:.1%} of the test rows.")

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for ax, rows in zip(figure.subplots(1, 3, sharex=True, sharey=True), (10, 100, 1000), strict=True):
        X, y = PROBLEM.sample(rows, balanced=True)
        ax.set(xlim=(-5, 5), ylim=(-5, 5), title=f"{rows:,} rows")
        fits = {name: MODELS[name].fit(X, y) for name in ("Gaussian", "quadratic logistic")}
        plot_boundaries(fits, X, y, PROBLEM.posterior, ax).get_legend().remove()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig("generative.png", dpi=90)
    return table


if __name__ == "__main__":
    main()
