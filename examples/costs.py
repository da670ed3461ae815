"""Decisions under costs: no rule beats the one that minimises each row's expected cost."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from askless import Costs
from askless.plots.style import MUTED, axes, colour
from askless.tables import TwoGaussians

PROBLEM = TwoGaussians()
COSTS = {
    "every mistake costs 1": Costs(),
    "a wrong 1 costs 3": Costs.from_matrix([[0, 1], [3, 0]], [0, 1], rows="predicted"),
    "and deciding 1 costs 0.5 more": Costs.from_matrix([[0, 1], [3.5, 0.5]], [0, 1], rows="predicted"),
}


def main(rows: int = 1_000_000) -> pd.DataFrame:
    for p in (0.74, 0.75, 0.76):
        print(f"A wrong 1 costs 3, and p(1|x) = {p}: decide", *COSTS["a wrong 1 costs 3"].decide([1 - p, p], [0, 1]))
    three = Costs.miss({"c": 20})
    p = [0.6, 0.3, 0.1]
    print(f"Missing c costs 20, and p = {p}: expect", *three.expected(p, "abc"), "and decide", *three.decide(p, "abc"))

    X, y = PROBLEM.sample(rows)
    posterior = PROBLEM.posterior(X)
    thresholds = np.linspace(0.05, 0.975, 38)
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    ax = axes(figure.subplots())
    results = {}
    for index, (name, costs) in enumerate(COSTS.items()):
        matrix = costs.matrix([0, 1])
        paid = np.array([matrix[(posterior >= threshold).astype(int), y].mean() for threshold in thresholds])
        decisions = costs.decide(np.column_stack([1 - posterior, posterior]), [0, 1])
        results[name] = {
            "rule: 1 from": posterior[decisions == 1].min(),
            "best threshold": thresholds[paid.argmin()],
            "rule's cost": matrix[decisions, y].mean(),
            "likelier class's cost": matrix[(posterior >= 0.5).astype(int), y].mean(),
        }
        ax.plot(thresholds, paid, color=colour(index), label=name)
        ax.plot(results[name]["rule: 1 from"], results[name]["rule's cost"], "o", color=colour(index))

    table = pd.DataFrame(results).T
    print(f"\n{table.round(4).to_string()}")
    ax.plot([], [], "o", color=MUTED, label="the cost rule")
    ax.set(xlabel="Decide 1 when p(1|x) is at least", ylabel="Mean cost", ylim=(0, None))
    ax.legend(frameon=False, fontsize=9)
    figure.savefig("costs.png", dpi=90)
    return table


if __name__ == "__main__":
    main()
