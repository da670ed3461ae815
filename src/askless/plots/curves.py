"""How the decisions improve as labels come in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from askless.errors import AsklessError
from askless.plots.style import MUTED, axes, colour, marker, percent, plain
from askless.wording import suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from askless.simulation.replay import Simulation

MEASURES = {"error": "Wrong decisions", "cost": "Cost of a decision"}


def plot_learning_curves(simulation: Simulation, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """Each strategy's mean error or cost against the labels used, in a band from the 10th to the 90th percentile.

    `measure` is "error" or "cost". By default it is the one on which the simulation judged its savings.
    """
    measure = measure or simulation.measure
    if measure not in MEASURES:
        raise AsklessError(f"There is no measure {measure!r}. {suggestion(measure, MEASURES)}")
    ax = axes(ax)
    for index, (strategy, repeats) in enumerate(getattr(simulation, measure).items()):
        is_baseline = strategy == "random"
        shade = MUTED if is_baseline else colour(index)
        line = "--" if is_baseline else "-"
        low, high = np.quantile(repeats, [0.1, 0.9], axis=0)
        ax.fill_between(simulation.labels, low, high, color=shade, alpha=0.16, lw=0)
        mean = repeats.mean(axis=0)
        ax.plot(simulation.labels, mean, line, color=shade, marker=marker(index), ms=4, label=plain(strategy))
    ax.set(xlabel="Labels", ylabel=MEASURES[measure])
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if measure == "error":
        ax.yaxis.set_major_formatter(percent)
    ax.grid(axis="y", color=MUTED, alpha=0.2)
    ax.legend(frameon=False)
    return ax
