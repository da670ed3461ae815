"""The label race with hints.  python benchmarks/hints.py HINTS_DIR

Each CSV file there has `text`, `label`, the hints in `machine_label`, and perhaps `machine_confidence` and other
sources in `machine_label_*`. The peer is logistic regression on sentence vectors, with the hints as columns.
The hints alone are, of several sources, their majority. "Useless hints" are the main source's, shuffled: that column is
the labels needed with them, over those needed with no hints. The peer's curves are flat, so a small lead makes a large
saving.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.curves import Curves, askless_errors, errors_at, mean_curves
from race.linear_peers import logistic, margin_sampling, sentence_vectors
from race.protocol import Split, saving, split
from race.running import parser, seeds_of
from scipy.stats import gmean

HINT, CONFIDENCE = "machine_label", "machine_confidence"
STRENGTHS = (1, 10)  # The peer has whichever C is better.


def race(data: Split, sources: list[str], seed: int) -> Curves:
    pool, hidden, test, truth = data
    confidence = [CONFIDENCE] if CONFIDENCE in pool else []
    both = pd.concat([pool, test])[["text", *sources, *confidence]]
    columns = np.hstack([sentence_vectors(both[["text"]]), pd.get_dummies(both.drop(columns="text"), dtype=float)])
    as_columns = columns[: len(pool)], hidden, columns[len(pool) :], truth
    curves = {f"C = {strength}": margin_sampling(logistic(strength), as_columns, seed) for strength in STRENGTHS}
    options = {"hint": sources} | ({"hint_confidence": CONFIDENCE} if confidence else {})
    hinted = both[: len(pool)], hidden, both[len(pool) :], truth
    curves["no label"], curves["askless"] = askless_errors(hinted, seed, **options)
    return curves | {"alone": np.mean(test[sources].mode(axis=1)[0] != truth)}


def trial(table: Path, seed: int) -> Curves:
    """With the main source; with all, if there are several; and with the main source's hints shuffled, and without."""
    data = split(table, seed)
    pool, hidden, test, truth = data
    sources = [name for name in pool if name.startswith(HINT)]
    races = {"one": [HINT]} | ({"all": sources} if len(sources) > 1 else {})
    curves = {(name, key): curve for name, used in races.items() for key, curve in race(data, used, seed).items()}
    rng = np.random.default_rng(seed)
    useless = [rows[["text"]].assign(hint=rng.permutation(rows[HINT])) for rows in (pool, test)]
    curves["useless"] = askless_errors((useless[0], hidden, useless[1], truth), seed, hint="hint")[1]
    curves["none"] = askless_errors((pool[["text"]], hidden, test[["text"]], truth), seed)[1]
    return curves


def figures(curves: Curves, name: str) -> dict[str, object]:
    ours = curves[name, "askless"]
    savings = {f"C = {strength}": saving(ours, curves[name, f"C = {strength}"]) for strength in STRENGTHS}
    better = min(savings, key=savings.get)
    return {
        "hints alone, %": 100 * curves[name, "alone"],
        "most behind them, points": 100 * (max(*ours, curves[name, "no label"]) - curves[name, "alone"]),
        "error at 10 / 100 / 300": errors_at(ours),
        "peer": f"{better}: {errors_at(curves[name, better])}",
        "saving": savings[better],
    }


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=10).parse_args()
    by_set = mean_curves(trial, arguments.tables, seeds_of(arguments))
    lines = [
        {"set": name, **figures(curves, "one"), "labels, useless hints": saving(curves["none"], curves["useless"])}
        for name, curves in by_set.items()
    ]
    lines.append({"set": "**all**", "saving": gmean([line["saving"] for line in lines])})
    several = {name: curves for name, curves in by_set.items() if ("all", "askless") in curves}
    show(lines + [{"set": f"{name}, every source", **figures(curves, "all")} for name, curves in several.items()])
