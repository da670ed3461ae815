"""Does the advice stop at a lower total than other rules?  python benchmarks/stopping.py TABLES_DIR

A rule's total is the price of its labels plus the mistakes on the rest of the pool, where it first stops or else at 600
labels. The kappa rule stops when three successive models agree on 1,000 rows. All rules see the same runs. The target:
the advice is lowest under "all" among the first three lines. The last two use the truth.
"""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd
from measure import show
from race.running import parser, recorded
from sklearn.metrics import cohen_kappa_score

from askless.simulation.replay import replay

PRICES = (0.1, 0.5, 2)  # of a label; a mistake costs 1
BATCH, BUDGET = 20, 600
KAPPA, STOP_SET = 0.99, 1000


def trial(pool: pd.DataFrame, labels: np.ndarray, seed: int) -> list[dict[str, float]]:
    """After each batch and for each price: the total of stopping here, and which rules say to."""
    warnings.filterwarnings("ignore", module="sklearn.metrics")  # kappa is undefined while one class is predicted
    records, decisions, agreed = [], [], []
    for study, error, _ in replay(pool, labels, batch=BATCH, budget=BUDGET, seed=seed):
        count = len(study.labels())
        decisions.append(study.predict(pool[:STOP_SET])["label"].to_numpy(dtype=str))
        agreed.append(len(decisions) > 1 and cohen_kappa_score(*decisions[-2:]) >= KAPPA)
        for price in PRICES:
            advice, mistakes = study.advice(price), error * (len(pool) - count)
            point = {"labels": count, "price": price, "total": price * count + mistakes}
            records.append(point | {"advice": advice.stop, "kappa": all(agreed[-2:])})
    return records


def stopped(runs: pd.DataFrame, stop: pd.Series) -> pd.DataFrame:
    """By table, seed and price: the first point at which a rule stops, or else the last."""
    return runs[stop | (runs["labels"] == BUDGET)].groupby(["table", "seed", "price"]).first()


def line(rule: str, totals: pd.Series) -> dict[str, object]:
    by_price = totals.groupby("price").mean()
    return {"rule": rule, **{f"price {price:g}": total for price, total in by_price.items()}, "all": by_price.mean()}


if __name__ == "__main__":
    runs = recorded(trial, parser(__doc__, seeds=2).parse_args())
    fixed = runs.pivot_table("total", "price", "labels")
    best = fixed.mean().idxmin()
    show(
        [
            line("advice", stopped(runs, runs["advice"])["total"]),
            line(f"kappa {KAPPA}", stopped(runs, runs["kappa"])["total"]),
            line(f"the best of {fixed.shape[1]} fixed budgets: {best} labels", fixed[best]),
            line("in hindsight, the best budget for each price", fixed.min(axis=1)),
            line("in hindsight, the best stop of each run", runs.groupby(["table", "seed", "price"])["total"].min()),
        ]
    )
