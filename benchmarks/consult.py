"""How many times fewer calls `consult` needs than rows drawn at random, with a labeller that is wrong 15% of the time.

There are no labels. Both are scored by `predict` on the race's test rows, against their true classes.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.protocol import COUNTS, saving, split
from race.running import averaged, parser, seeds_of, summarised
from scipy.stats import gmean

from askless import Study

WRONG = 0.15
SCORED_AT = (20, 40, 60, 100, 150, 200, 300)  # calls. The curves are interpolated between these, to save fits.


def noisy(labels: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each label, or with the chance WRONG another class at random."""
    shifts = np.where(rng.random(len(labels)) < WRONG, rng.integers(1, len(classes), len(labels)), 0)
    return classes[(np.searchsorted(classes, labels) + shifts) % len(classes)]


def trial(table: Path, seed: int) -> list[np.ndarray]:
    """The test errors over COUNTS: of `consult`, and of random calls."""
    pool, hidden, test, truth = split(table, seed)
    classes = np.unique(np.concatenate([hidden, truth]))
    rng = np.random.default_rng([seed, 1])  # apart from the stream that made the split
    answers = noisy(hidden, classes, rng)
    random_order = rng.permutation(len(pool))
    picked = Study.create(None, pool, classes=classes, seed=seed)
    drawn = Study.create(None, pool, classes=classes, seed=seed)

    errors = []
    for before, calls in zip((0, *SCORED_AT), SCORED_AT, strict=False):
        picked.consult(lambda rows: answers[rows.index], calls - before)
        drawn.hint({row: answers[row] for row in random_order[before:calls].tolist()})
        errors.append([np.mean(study.predict(test, force=True)["label"] != truth) for study in (picked, drawn)])
    return [np.interp(COUNTS, SCORED_AT, curve) for curve in np.transpose(errors)]


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=3).parse_args()
    lines = {}
    for name, (picked, drawn) in averaged(trial, arguments.tables, seeds_of(arguments)).items():
        lines[name] = {"saving": saving(picked, drawn), "error, %": 100 * picked[-1], "at random, %": 100 * drawn[-1]}
    by_table = pd.DataFrame(lines).T.round(2)
    show(summarised(by_table, {"saving": gmean, "error, %": np.mean, "at random, %": np.mean}))
