"""What the parts of the default model and strategy save: the label race without them, alone and together.

Only tables that are open to tuning are run. The change in error is that of paired.py.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from paired import change_in_error, summary
from race.protocol import BATCH, BUDGET, HELD_OUT, KEPT_OUT, ORDINARY, split
from race.running import on_all_cores, parser, seeds_of

from askless.models import AutoClassifier
from askless.models.auto.members import MEMBERS
from askless.querying import Round
from askless.querying.value import Value
from askless.simulation.replay import replay


@dataclass(frozen=True)
class Blinded:
    """The default strategy, with something hidden from it."""

    hide: Callable[[Round], Round]

    def choose(self, round: Round, count: int) -> np.ndarray:
        return Value().choose(self.hide(round), count)


def without_members(*names: str) -> dict[str, AutoClassifier]:
    return {"model": AutoClassifier(members=[name for name in MEMBERS if name not in names])}


WITHOUT = {
    "`clusters` and `graph`": without_members("clusters", "graph"),
    "`relevance` and `additive`": without_members("relevance", "additive"),
    **{f"`{name}`": without_members(name) for name in MEMBERS},
    "the covariance (plain margin)": {"strategy": "margin"},
    "the uncertainty": {"strategy": Blinded(lambda round: replace(round, probabilities=None))},
    "the column weights": {"strategy": Blinded(lambda round: replace(round, column_weights=None))},
    "the search for unseen classes": {"strategy": Blinded(lambda round: replace(round, labels=round.labels[:0]))},
}


def trial(table: Path, seed: int, **options: object) -> list[float]:
    """The test errors from 20 labels on."""
    pool, hidden, test, truth = split(table, seed)
    options = {"model": AutoClassifier(), "batch": BATCH, "budget": BUDGET, "seed": seed} | options
    return [point.error for point in replay(pool, hidden, test=test, truth=truth, **options)][1:]


def errors(tables: list[Path], seeds: range, **options: object) -> np.ndarray:
    """Tables by seeds by sizes."""
    return np.reshape(on_all_cores(partial(trial, **options), tables, seeds), (len(tables), len(seeds), -1))


if __name__ == "__main__":
    options = parser(__doc__, seeds=3)
    options.add_argument("--parts", nargs="+", default=[""], help="only those whose names contain one of these")
    arguments = options.parse_args()
    tables = [table for table in arguments.tables if table.stem not in (*HELD_OUT, *KEPT_OUT)]
    seeds = seeds_of(arguments)
    whole = errors(tables, seeds)
    lines = []
    for part, changes in WITHOUT.items():
        if not any(name in part for name in arguments.parts):
            continue
        names = [table.stem for table in tables]
        by_table = pd.DataFrame(map(change_in_error, errors(tables, seeds, **changes), whole), names)
        line = {"without": part}
        for is_ordinary, group in by_table.groupby(by_table.index.isin(ORDINARY)):
            change, deviation = summary(group).values()
            line["ordinary" if is_ordinary else "classic"] = f"{change:.1f} ± {deviation:.1f}"
        lines.append(line | {"missed most on": by_table["error, % more"].idxmax()})
    show(lines)
