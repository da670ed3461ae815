"""The label race: how many times fewer labels askless needs than its peers, with no options set."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from measure import show
from race.protocol import BATCH, BUDGET, COUNTS, ORDINARY, saving, split
from race.running import averaged, parser, seeds_of, summarised
from scipy.stats import gmean

from askless.plots.style import axes, colour, percent
from askless.simulation.replay import replay

YARDSTICKS = ("random+forest", "margin+forest", "margin+ensemble")
RECORDED = Path(__file__).parent / "race/peer-curves.json"


def trial(table: Path, seed: int) -> list[float]:
    """The test error after each batch."""
    pool, hidden, test, truth = split(table, seed)
    points = replay(pool, hidden, test=test, truth=truth, batch=BATCH, budget=BUDGET, seed=seed)
    return [point.error for point in points]


def run_peers(tables: list[Path], seeds: range) -> dict[str, dict[str, np.ndarray]]:
    from race.peers import PEERS, curve  # needs the dependency group `peers`

    curves = {peer: averaged(partial(curve, peer), tables, seeds) for peer in PEERS}
    return {table.stem: {peer: curves[peer][table.stem] for peer in PEERS} for table in tables}


def plot(ours: dict[str, np.ndarray], peers: dict[str, dict[str, np.ndarray]], path: Path) -> None:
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
    options = parser(__doc__, seeds=10)
    options.add_argument("--run-peers", action="store_true", help="in place of their recorded curves; takes hours")
    options.add_argument("--plot", type=Path, help="where to save the learning curves")
    arguments = options.parse_args()
    tables, seeds = arguments.tables, seeds_of(arguments)
    peers = run_peers(tables, seeds) if arguments.run_peers else json.loads(RECORDED.read_text())
    if unknown := [table.name for table in tables if table.stem not in peers]:
        options.error(f"No curves are recorded for {', '.join(unknown)}. Add --run-peers.")

    ours = averaged(trial, tables, seeds)
    lines = {}
    for name, errors in ours.items():
        best = min(np.mean(theirs[9:]) for theirs in peers[name].values())
        lines[name] = {peer: saving(errors, peers[name][peer]) for peer in YARDSTICKS}
        lines[name]["points behind"] = 100 * (errors[9:].mean() - best)
    by_table = pd.DataFrame(lines).T.round(2)
    is_ordinary = by_table.index.isin(ORDINARY)
    groups = {"ordinary": by_table[is_ordinary], "classic": by_table[~is_ordinary]}
    show(summarised(by_table, dict.fromkeys(YARDSTICKS, gmean) | {"points behind": np.max}, groups))
    if arguments.plot:
        plot(ours, peers, arguments.plot)
