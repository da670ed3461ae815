"""Error over repeats, and evidence over sets of columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from askless.plots.style import MUTED, axes, colour, marker, percent, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_spread(errors: Mapping[str, ArrayLike], best: float | None = None, ax: Axes | None = None) -> Axes:
    """For each name, the error of every repeat, their mean, and a bar from the 5th to the 95th percentile.

    `best` is the lowest error possible, where that is known.
    """
    ax = axes(ax, size=(6.4, 1.2 + 0.5 * len(errors)))
    rng = np.random.default_rng(0)
    for place, values in enumerate(errors.values()):
        repeats = np.asarray(values, dtype=np.float64)
        jitter = rng.uniform(-0.3, 0.3, len(repeats))
        ax.plot(repeats, place + jitter, ".", color=colour(0), alpha=0.4, ms=4, mew=0)
        ax.plot(np.quantile(repeats, [0.05, 0.95]), [place, place], color="black", lw=1.2)
        ax.plot(repeats.mean(), place, "o", color="black", ms=5)
    if best is not None:
        ax.axvline(best, color=MUTED, ls="--", lw=1, label="best possible")
        ax.legend(frameon=False, fontsize=8)
    ax.set_yticks(range(len(errors)), [plain(name, most=60) for name in errors])
    ax.set(xlabel="Error", ylim=(len(errors) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(percent)
    return ax


def plot_evidence(evidence: Mapping[str, ArrayLike], ax: Axes | None = None) -> Axes:
    """For each name, the log evidence of sets of 0, 1, 2, ... columns, such as a forward selection's `scores`.

    A dashed line marks the empty set, which a choice has to beat.
    """
    ax = axes(ax)
    curves = {name: np.asarray(values, dtype=np.float64) for name, values in evidence.items()}
    empty_set_scores = {curve[0].round(6) for curve in curves.values()}
    for index, score in enumerate(empty_set_scores):
        label = "no columns" if index == 0 else None  # one entry in the legend serves them all
        ax.axhline(score, color=MUTED, ls="--", lw=1, label=label)
    for index, (name, curve) in enumerate(curves.items()):
        ax.plot(np.arange(1, len(curve)), curve[1:], color=colour(index), marker=marker(index), ms=4, label=plain(name))
    ax.set(xlabel="Columns in the set", ylabel="Log evidence")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False, fontsize=8)
    return ax
