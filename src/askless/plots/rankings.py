"""Models and columns, the best at the top."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from askless.plots.style import MUTED, axes, colour, marker, percent, plain

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from askless.selection.columns.select import ColumnSelection

ERRORS = {"error": "Leave-one-out", "training_error": "Training", "test_error": "Test"}
RANKS = {"rank": "By leave-one-out", "evidence_rank": "By evidence"}


def plot_comparison(comparison: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each model's errors from `compare_models`, or only its ranks where the labels give no honest error."""
    ax = _named_lines(comparison.index, ax)
    has_errors = "error" in comparison
    names = ERRORS if has_errors else RANKS
    series = {column: name for column, name in names.items() if column in comparison}
    for index, (column, name) in enumerate(series.items()):
        offset = 0.2 * (index - (len(series) - 1) / 2)  # so that equal values stay apart
        heights = np.arange(len(comparison)) + offset
        values = comparison[column].astype(float)
        ax.scatter(values, heights, color=colour(index), marker=marker(index), label=name, clip_on=False, zorder=3)
    if has_errors:
        ax.set(xlabel="Wrong decisions", xlim=(0, None))
        ax.xaxis.set_major_formatter(percent)
    else:
        ax.set(xlabel="Rank (1 is best)")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    for line in range(0, len(comparison), 2):
        ax.axhspan(line - 0.5, line + 0.5, color=MUTED, alpha=0.1, lw=0)
    snug = {"handletextpad": 0, "columnspacing": 0.6}
    ax.legend(frameon=False, ncols=len(series), loc="lower right", bbox_to_anchor=(1, 1), **snug)
    return ax


def plot_columns(selection: ColumnSelection, ax: Axes | None = None) -> Axes:
    """How much each column that `select_columns` chose adds to the evidence."""
    ax = _named_lines(selection.details.index, ax)
    ax.barh(np.arange(len(selection.details)), selection.details["gain"], height=0.55, color=colour(0))
    ax.set(xlabel="Log evidence lost without the column")
    ax.grid(axis="x", color=MUTED, alpha=0.2)
    return ax


def _named_lines(names: pd.Index, ax: Axes | None) -> Axes:
    """Axes with a line for each name, the first at the top."""
    ax = axes(ax)
    ax.set_yticks(range(len(names)), [plain(name, 28) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    return ax
