"""What each member of the default model and each part of the default strategy saves: the race, run without it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from measure import show
from race.protocol import BATCH, BUDGET, HELD_OUT, saving, split
from race.running import averaged, parser, seeds_of
from scipy.stats import gmean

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


WITHOUT = {
    **{
        f"member `{name}`": {"model": AutoClassifier(members=[other for other in MEMBERS if other != name])}
        for name in MEMBERS
    },
    "the covariance (plain margin)": {"strategy": "margin"},
    "the doubt": {"strategy": Blinded(lambda round: replace(round, probabilities=None))},
    "the column weights": {"strategy": Blinded(lambda round: replace(round, column_weights=None))},
    "conditioning on the labels": {"strategy": Blinded(lambda round: replace(round, labelled=round.labelled[-1:]))},
    "the search for unseen classes": {"strategy": Blinded(lambda round: replace(round, labels=round.labels[:0]))},
}


def trial(table: Path, seed: int, **options: object) -> list[float]:
    pool, hidden, test, truth = split(table, seed)
    options = {"model": AutoClassifier(), "batch": BATCH, "budget": BUDGET, "seed": seed} | options
    return [point.error for point in replay(pool, hidden, test=test, truth=truth, **options)]


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=3).parse_args()
    tables = [table for table in arguments.tables if table.stem not in HELD_OUT]
    whole = averaged(trial, tables, seeds_of(arguments))
    lines = []
    for part, options in WITHOUT.items():
        curves = averaged(partial(trial, **options), tables, seeds_of(arguments))
        savings = {name: saving(whole[name], curves[name]) for name in whole}
        errors = [curves[name][2:].mean() / whole[name][2:].mean() for name in whole]
        most = max(savings, key=savings.get)
        lines.append(
            {"without": part, "labels needed, times": gmean(list(savings.values()))}
            | {"error, times": gmean(errors), "missed most on": f"{most}, {savings[most]:.2f}"}
        )
    show(lines)
