"""The label race on pictures, against logistic regression on the same vectors.  python benchmarks/pictures.py DIR

Each CSV file there has the columns `image` and `label`. Needs the images extra. The first run embeds every picture.
"""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from measure import show
from race.curves import Curves, askless_errors, errors_at, mean_curves
from race.linear_peers import logistic, margin_sampling
from race.protocol import saving, split
from race.running import parser, seeds_of
from scipy.stats import gmean

from askless.features import TableEncoder

STRENGTHS = (10, 100)  # The peer has whichever C is better. Nothing is tuned on the set `clothing`.


def trial(table: Path, seed: int) -> Curves:
    pool, hidden, test, truth = split(table, seed)
    for rows in (pool, test):
        rows["image"] = [str(table.parent.resolve() / path) for path in rows["image"]]
    encoder = TableEncoder().fit(pool)
    vectors = encoder.transform(pool), hidden, encoder.transform(test), truth
    curves = {f"C = {strength}": margin_sampling(logistic(strength), vectors, seed) for strength in STRENGTHS}
    return curves | {"askless": askless_errors((pool, hidden, test, truth), seed)[1]}


def figures(curves: Curves) -> dict[str, object]:
    savings = {peer: saving(curves["askless"], curve) for peer, curve in curves.items() if peer != "askless"}
    better = min(savings, key=savings.get)
    return {
        "error at 10 / 100 / 300": errors_at(curves["askless"]),
        "peer": f"{better}: {errors_at(curves[better])}",
        "saving": savings[better],
    }


if __name__ == "__main__":
    arguments = parser(__doc__, seeds=10).parse_args()
    curves = mean_curves(trial, arguments.tables, seeds_of(arguments))
    by_set = pd.DataFrame(map(figures, curves.values()), list(curves)).reset_index(names="set")
    show([*by_set.to_dict("records"), {"set": "**all**", "saving": gmean(by_set["saving"])}])
