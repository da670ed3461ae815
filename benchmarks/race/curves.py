"""Error curves of askless in the label race, and tables of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from race.protocol import BATCH, BUDGET, COUNTS, Split
from race.running import on_all_cores

from askless import Study

Curves = Mapping[str, np.ndarray]  # for each contestant, its error after each batch


def askless_errors(data: Split, seed: int, **options: Any) -> tuple[float, np.ndarray]:
    """The test error with no label, which is NaN if nothing can be decided then, and after each batch."""
    pool, hidden, test, truth = data
    study = Study.create(None, pool, classes=sorted({*hidden, *truth}), seed=seed, **options)

    def error() -> float:
        return float(np.mean(study.predict(test, force=True)["label"].to_numpy() != truth))

    at_first = error() if study.can_decide else np.nan
    errors = []
    for _ in range(BUDGET // BATCH):
        rows = study.ask(BATCH).index
        study.tell(pd.Series(hidden[rows], rows))
        errors.append(error())
    return at_first, np.array(errors)


def mean_curves(trial: Callable[[Path, int], Curves], tables: list[Path], seeds: range) -> dict[str, Curves]:
    """For each table's name, the mean of trial(table, seed) over the seeds."""
    runs = iter(on_all_cores(trial, tables, seeds))
    by_table = {table.stem: [next(runs) for _ in seeds] for table in tables}
    return {
        name: {contestant: np.mean([run[contestant] for run in own], axis=0) for contestant in own[0]}
        for name, own in by_table.items()
    }


def errors_at(curve: np.ndarray, counts: tuple[int, ...] = (10, 100, 300)) -> str:
    """In percent."""
    return " / ".join(f"{100 * error:.1f}" for error in curve[np.isin(COUNTS, counts)])
