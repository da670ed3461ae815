"""The label race: how many times fewer labels askless needs than its peers, with no options set.

    python benchmarks/labels.py TABLES [--curves FILE] [--plot FILE]

The last three columns are in points of error, and the bold lines have their worst and the savings' geometric means:

behind the best     the error over 100 to 300 labels, less that of the table's best peer of seven;
over margin+forest  the most that it exceeds that peer's, at any number of labels;
over the commonest  the most that it exceeds that of always deciding the pool's commonest class, from 20 labels on.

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
from race.protocol import BATCH, BUDGET, COUNTS, ORDINARY, saving, split
from race.recording import Recording
from race.running import parser, peer_curves, race_groups, race_options, seeds_of, summarised
from scipy.stats import gmean

from askless.plots.style import axes, colour, percent
from askless.simulation.replay import replay

YARDSTICKS = ("random+forest", "margin+forest", "margin+ensemble")
RECORDED = Path(__file__).parent / "race/peer-curves.json"
MANY_CLASSES = 10
Curves = Mapping[str, np.ndarray]


def trial(table: Path, seed: int) -> dict[str, list[float]]:
    """The test error after each batch."""
    pool, hidden, test, truth = split(table, seed)
    points = replay(pool, hidden, test=test, truth=truth, batch=BATCH, budget=BUDGET, seed=seed)
    return {"askless": [point.error for point in points]}


def peer_trial(table: Path, seed: int) -> dict[str, list[float]]:
    from race.peers import PEERS, decisions  # needs the dependency group `peers`

    data = split(table, seed)
    *_, truth = data
    return {peer: [np.mean(decided != truth) for decided in decisions(peer, data, seed, COUNTS)] for peer in PEERS}


def commonest_error(table: Path, seeds: range) -> float:
    """The mean test error of always deciding the pool's commonest class."""
    splits = (split(table, seed) for seed in seeds)
    return np.mean([np.mean(truth != pd.Series(hidden).mode()[0]) for _, hidden, _, truth in splits])


def figures(ours: np.ndarray, peers: Curves, commonest: float) -> dict[str, float]:
    is_late = COUNTS >= 100
    gaps = {
        "behind the best": ours[is_late].mean() - min(theirs[is_late].mean() for theirs in peers.values()),
        "over margin+forest": np.max(ours - peers["margin+forest"]),
        "over the commonest": np.max(ours[COUNTS >= 20]) - commonest,
    }
    savings = {peer: saving(ours, peers[peer]) for peer in YARDSTICKS}
    return savings | {name: round(100 * gap, 2) for name, gap in gaps.items()}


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

    lines = [figures(ours[table.stem], peers[table.stem], commonest_error(table, seeds)) for table in tables]
    by_table = pd.DataFrame(lines, list(ours))
    summaries = dict.fromkeys(by_table, np.max) | dict.fromkeys(YARDSTICKS, gmean)
    has_many = [pd.read_csv(table)["label"].nunique() >= MANY_CLASSES for table in tables]
    groups = race_groups(by_table) | {f"{MANY_CLASSES} classes or more": by_table[has_many]}
    show(summarised(by_table, summaries, groups))
    if arguments.plot:
        plot(ours, peers, arguments.plot)
