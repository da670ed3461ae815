"""How long a round takes under each goal, against the default.  python benchmarks/goal_rounds.py FOLDER

A round is `ask(10)`, `tell` and `outcome`. The pools are generated, and the large one is written to FOLDER as Parquet.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import once, show

from askless import Study
from askless.goals import Accuracy, Count, Find, Goal, LowestCost, Route

GOALS = [LowestCost(), Accuracy(0.97), Route(0.95), Count(0.01), Find("yes")]
SIZES = (5_000, 10_000_000)
LABELS = 500
STAGES = {"at 100 to 200 labels": slice(10, 20), "at 400 to 500": slice(40, 50)}


def generated(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(0)
    features = rng.standard_normal((rows, 10), np.float32)
    score = features[:, 0] + features[:, 1] * features[:, 2] / 2 + rng.normal(0, 0.15, rows)
    return pd.DataFrame(features).add_prefix("x"), score > 1.4


def rounds(pool: Path, is_yes: np.ndarray, goal: Goal) -> list[float]:
    study = Study.create(None, pool, classes=["no", "yes"], goal=goal)

    def one_round() -> None:
        rows = study.ask(10).index
        study.tell(pd.Series(np.where(is_yes[rows], "yes", "no"), rows))
        study.outcome()

    return [once(one_round) for _ in range(LABELS // 10)]


if __name__ == "__main__":
    lines = []
    for size in SIZES:
        table, is_yes = generated(size)
        pool = Path(sys.argv[1]) / f"goals-{size}.parquet"
        table.to_parquet(pool)
        times = {goal.name: rounds(pool, is_yes, goal) for goal in GOALS}
        for stage, part in STAGES.items():
            means = {name: float(np.mean(seconds[part])) for name, seconds in times.items()}
            default = means.pop(LowestCost.name)
            ratios = {name: mean / default for name, mean in means.items()}
            lines.append({"rows": f"{size:,}", "round": stage, "default, ms": 1000 * default} | ratios)
    show(lines)
