"""How long a round takes under each goal, against the default.  python benchmarks/goal_rounds.py FOLDER

A round is `ask(10)`, `tell` and `outcome`. The pools are generated, and the large one is written to FOLDER as Parquet.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import seconds, show

from askless import Study
from askless.goals import Accuracy, Count, Find, Goal, LowestCost, Route

GOALS = [LowestCost(), Accuracy(0.97), Route(0.95), Count(0.01), Find("yes")]
SIZES = (5_000, 10_000_000)
STAGES = (150, 450)  # Labels. Teaching is under way at the first, and checking at the second.
ROUNDS = 5


def generated(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(0)
    features = rng.standard_normal((rows, 10), np.float32)
    score = features[:, 0] + features[:, 1] * features[:, 2] / 2 + rng.normal(0, 0.15, rows)
    return pd.DataFrame(features).add_prefix("x"), score > 1.4


def round_times(pool: Path, is_yes: np.ndarray, goal: Goal) -> list[float]:
    """At each stage, the median time of a round."""
    study = Study.create(None, pool, classes=["no", "yes"], goal=goal)

    def one_round(count: int = 10) -> None:
        rows = study.ask(count).index
        study.tell(pd.Series(np.where(is_yes[rows], "yes", "no"), rows))
        study.outcome()

    times = []
    for stage in STAGES:
        while len(study.labels()) < stage:
            one_round(50)
        times.append(seconds(one_round, ROUNDS, warm_up=False))
    return times


if __name__ == "__main__":
    lines = []
    for size in SIZES:
        table, is_yes = generated(size)
        pool = Path(sys.argv[1]) / f"goals-{size}.parquet"
        table.to_parquet(pool)
        times = pd.DataFrame({goal.name: round_times(pool, is_yes, goal) for goal in GOALS}, STAGES)
        for labels, by_goal in times.iterrows():
            default = by_goal.pop(LowestCost.name)
            lines.append(
                {"rows": f"{size:,}", "labels": labels, "default, ms": 1000 * default} | dict(by_goal / default)
            )
    show(lines)
