"""The cost race: on each table of two classes, missing the rarer one costs 5 and a false alarm 1.

    python benchmarks/cost_race.py TABLES [--curves FILE]

It is the label race with costs, which askless and the peers are both given. The figures are the mean cost of a decision
at 100, 200 and 300 labels, and its ratio to each peer's. The peers' runs are recorded for each seed.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race.protocol import BATCH, Split, split
from race.recording import Recording
from race.running import parser, peer_curves, race_groups, race_options, seeds_of, summarised
from scipy.stats import gmean

from askless import Costs, Study

MISS = 5
COST_OFFSET = 0.005  # Added to both sides of a ratio, since one cost of 0 would make the geometric mean 0.
LABELS = (100, 200, 300)
PEERS = ("margin+ensemble", "margin+forest", "random+forest", "random+logistic")
RECORDED = Path(__file__).parent / "race/peer-costs.json"
SETTINGS = f"a miss costs {MISS}, at {LABELS} labels"


def common_and_rare(data: Split) -> list[str]:
    _, hidden, _, truth = data
    return pd.Series([*hidden, *truth]).value_counts().index.tolist()


def mean_cost(decided: np.ndarray, truth: np.ndarray, rare: str) -> float:
    return float(np.mean((decided != truth) * np.where(truth == rare, MISS, 1)))


def trial(table: Path, seed: int) -> dict[str, list[float]]:
    data = split(table, seed)
    pool, hidden, test, truth = data
    common, rare = common_and_rare(data)
    study = Study.create(None, pool, classes=[common, rare], costs=Costs.miss({rare: MISS}), seed=seed)
    costs = []
    for labels in LABELS:
        study.run(lambda rows: hidden[rows.index], labels - len(study.labels()), BATCH)
        costs.append(mean_cost(study.predict(test, force=True)["label"].to_numpy(), truth, rare))
    return {"askless": costs}


def peer_trial(table: Path, seed: int) -> dict[str, list[float]]:
    from race.peers import decisions  # needs the dependency group `peers`

    data = split(table, seed)
    *_, truth = data
    _, rare = common_and_rare(data)
    return {
        peer: [mean_cost(decided, truth, rare) for decided in decisions(peer, data, seed, LABELS, {rare: MISS})]
        for peer in PEERS
    }


def ratio(ours: float, theirs: np.ndarray) -> float:
    return (ours + COST_OFFSET) / (theirs.mean() + COST_OFFSET)


if __name__ == "__main__":
    arguments = race_options(parser(__doc__, seeds=2)).parse_args()
    tables = [table for table in arguments.tables if pd.read_csv(table)["label"].nunique() == 2]
    if not tables:
        raise SystemExit("None of these tables has exactly two classes.")
    seeds = seeds_of(arguments)
    peers = peer_curves(Recording(RECORDED, SETTINGS), peer_trial, tables, arguments)
    recording = Recording(arguments.curves, SETTINGS)
    recording.complete(trial, tables, seeds)

    lines = {}
    for table in tables:
        ours = recording.mean(table, seeds)["askless"].mean()
        lines[table.stem] = {f"÷ {peer}": ratio(ours, peers[table.stem][peer]) for peer in PEERS}
    by_table = pd.DataFrame(lines).T
    show(summarised(by_table, dict.fromkeys(by_table, gmean), race_groups(by_table)))
