"""The label race: how many times fewer labels askless needs than its peers, with no options set.

    python benchmarks/labels.py TABLES [--curves FILE] [--plot FILE]

"Points behind" is the error over 100 to 300 labels, less that of the table's best peer. The summary has the geometric
mean of the savings, and the worst of those gaps.

One table's saving is noisy. Where labels are noisy too, every good method soon reaches the same floor, and a tenth of a
point moves the saving a long way. The peers' curves are recorded, as means over seeds 0 to 9, for the 42 tables.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from measure import show
from race.protocol import BATCH, BUDGET, COUNTS, HELD_OUT, KEPT_OUT, ORDINARY, saving, split
from race.recording import Recording
from race.running import parser, peer_curves, race_options, seeds_of, summarised
from scipy.stats import gmean

from askless.plots.style import axes, colour, percent
from askless.simulation.replay import replay

YARDSTICKS = ("random+forest", "margin+forest", "margin+ensemble")
RECORDED = Path(__file__).parent / "race/peer-curves.json"
SETTLED = COUNTS >= 100
Curves = Mapping[str, np.ndarray]


def trial(table: Path, seed: int) -> dict[str, list[float]]:
    """The test error after each batch."""
    pool, hidden, test, truth = split(table, seed)
    points = replay(pool, hidden, test=test, truth=truth, batch=BATCH, budget=BUDGET, seed=seed)
    return {"askless": [point.error for point in points]}


def peer_trial(table: Path, seed: int) -> dict[str, list[float]]:
    from race.peers import PEERS, curve  # needs the dependency group `peers`

    return {peer: curve(peer, table, seed) for peer in PEERS}


def figures(ours: np.ndarray, peers: Curves) -> dict[str, float]:
    best = min(theirs[SETTLED].mean() for theirs in peers.values())
    savings = {peer: saving(ours, peers[peer]) for peer in YARDSTICKS}
    return savings | {"points behind": 100 * (ours[SETTLED].mean() - best)}


def groups(by_table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ordinary = by_table[by_table.index.isin(ORDINARY)]
    return {
        "ordinary": ordinary,
        "ordinary, kept out": ordinary[ordinary.index.isin(KEPT_OUT)],
        "classic": by_table.drop(ordinary.index),
        "never tuned on": by_table[by_table.index.isin(HELD_OUT)],
    }


def plot(ours: Curves, peers: Mapping[str, Curves], path: Path) -> None:
    rows = -(-len(ours) // 6)
    figure, grid = pyplot.subplots(rows, 6, figsize=(14, 1.8 * rows + 0.5), sharex=True, layout="constrained")
    for ax, name in zip(grid.flat, sorted(ours, key=lambda name: name not in ORDINARY), strict=False):
        curves = {"askless": ours[name]} | {peer: peers[name][peer] for peer in YARDSTICKS[::-1]}
        for index, (who, errors) in enumerate(curves.items()):
            axes(ax).plot(COUNTS, errors, ("-", "--", "-.", ":")[index], color=colour(index), label=who)
        least, most = min(map(min, curves.values())), max(errors[3] for errors in curves.values())
        ax.set_title(name + " (ordinary)" * (name in ORDINARY), fontsize=10)
        ax.set_ylim(max(0, least - (most - least) / 10), most)
        ax.yaxis.set_major_formatter(percent)
    figure.supxlabel("Labels")
    figure.supylabel("Wrong decisions")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    options = race_options(parser(__doc__, seeds=10))
    options.add_argument("--plot", type=Path, help="where to save the learning curves")
    arguments = options.parse_args()
    tables, seeds = arguments.tables, seeds_of(arguments)
    peers = peer_curves(Recording(RECORDED), peer_trial, tables, arguments)
    recording = Recording(arguments.curves)
    recording.complete(trial, tables, seeds)
    ours = {table.stem: recording.mean(table, seeds)["askless"] for table in tables}

    by_table = pd.DataFrame({name: figures(errors, peers[name]) for name, errors in ours.items()}).T
    summaries = dict.fromkeys(YARDSTICKS, gmean) | {"points behind": np.max}
    show(summarised(by_table, summaries, groups(by_table)))
    if arguments.plot:
        plot(ours, peers, arguments.plot)
