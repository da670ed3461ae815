"""What leave-one-out measures, and how the best of many useless columns gets past it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from askless import candidates_for_luck, leave_one_out, luck, mean_loss
from askless.models import NeighborsClassifier, SingleFeatureClassifier
from askless.plots import plot_spread
from askless.plots.style import axes, colour
from askless.selection.luck import shuffle_test
from askless.tables import TwoGaussians

PROBLEM = TwoGaussians()
ROWS = 20
SIGNS = [-1, 1]


def estimates(seed: int) -> dict[str, float]:
    """The error of 7 neighbours on 19 rows, and two estimates of it from 20."""
    X, y = PROBLEM.sample(ROWS, seed)
    model = NeighborsClassifier().fit(X[1:], y[1:])
    return {
        "on 1,000 new rows": 1 - model.score(*PROBLEM.sample(1000, seed=10**6 + seed)),
        "leave-one-out": mean_loss(y, leave_one_out(model, X, y), [0, 1], "0/1"),
        "one held-out row": float(model.predict(X[:1])[0] != y[0]),
    }


def training_error(X: np.ndarray, y: np.ndarray) -> float:
    """Of the best ±1 column, kept or flipped."""
    return (1 - np.abs(y @ X).max() / len(y)) / 2


def lucky_column(rng: np.random.Generator) -> None:
    X = rng.choice(SIGNS, size=(ROWS, 2000))
    y = rng.permutation(np.resize(SIGNS, ROWS))
    model = SingleFeatureClassifier(noise=0)
    column = X[:, [np.abs(model.fit(X, y).coef_).argmax()]]
    error = training_error(column, y)
    held_out = leave_one_out(model, column, y)
    squared = np.mean((held_out @ SIGNS - y) ** 2)
    print(f"\nThe best of 2,000 columns of noise has a training error of {error:.0%}.")
    print(f"Leave-one-out on it: 0/1 loss {mean_loss(y, held_out, SIGNS):.2f}, squared loss in ±1 {squared:.2f}.")
    print(f"Choosing the column again without each row: {mean_loss(y, leave_one_out(model, X, y), SIGNS):.2f}.")
    shuffled = shuffle_test(lambda labels: -training_error(X, labels), y, -error, rng, shuffles=999, enough=999)
    print(f"By luck: {luck(ROWS, error + 0.5 / ROWS, 2000):.2f} in closed form, {shuffled.luck:.2f} by shuffling.")


def main(repeats: int = 2000) -> tuple[pd.DataFrame, pd.DataFrame]:
    errors = pd.DataFrame([estimates(seed) for seed in range(repeats)])
    spread = errors.agg(["mean", "var", "sem"]).T
    print(spread.round(4).to_string())

    rng = np.random.default_rng(0)
    results = []
    lucky_column(rng)
    # Under 10% of 6 rows is a perfect fit, which one column has with probability 2^(1 - n).
    for rows, error, columns in [(6, 0.1, 1), (ROWS, 0.2, 1), (ROWS, 0.2, 30), (ROWS, 0.2, 269), (ROWS, 0.2, 1000)]:
        draws = (rng.choice(SIGNS, size=(rows, 1 + columns)) for _ in range(repeats))
        seen = np.mean([training_error(draw[:, 1:], draw[:, 0]) < error - 1e-9 for draw in draws])
        results.append({"n": rows, "ε": error, "d": columns, "formula": luck(rows, error, columns), "simulated": seen})
    chances = pd.DataFrame(results)
    print(f"\n{chances.round(4).to_string(index=False)}\n")

    figure = Figure(figsize=(9, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot_spread(dict(errors.items()), ax=left)
    counts = np.unique(np.geomspace(1, 1e7, 100).astype(int))
    for index, (rows, error) in enumerate([(20, 0.2), (30, 0.1)]):
        likely = candidates_for_luck(rows, error)
        print(f"With {rows} rows, one of {likely:,} useless columns scores under {error:.0%} more often than not.")
        chance = [luck(rows, error, count) for count in counts]
        axes(right).semilogx(counts, chance, color=colour(index), label=f"{rows} rows, under {error:.0%}")
        right.plot(likely, 0.5, "o", color=colour(index))
    right.set(
        xlabel="Useless columns tried", ylabel="Chance that one scores so well", ylim=(0, 1.18), yticks=[0, 0.5, 1]
    )
    right.legend(frameon=False, fontsize=8, ncols=2, loc="upper left")
    figure.savefig("leave-one-out.png", dpi=90)
    return spread, chances


if __name__ == "__main__":
    main()
