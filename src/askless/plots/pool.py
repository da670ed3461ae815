"""The map of a study's rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from askless.plots.projection import project
from askless.plots.style import LOOKS, MUTED, axes, colour, marker, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from askless.study import Study
    from askless.study.results import Overview

LEGEND_LINES = 14  # as many as fit beside a plot 4 inches high


def plot_map(study: Study, ax: Axes | None = None) -> Axes:
    """A sample of the rows, with similar ones together. Labels are large marks, and predictions are faint ones."""
    return plot_overview(study.overview(), study.classes, ax)


def plot_overview(overview: Overview, classes: Sequence[Any], ax: Axes | None = None) -> Axes:
    """The map of `plot_map`, for a caller that has the study's overview already."""
    ax = axes(ax)
    x, y = project(overview.features).T
    ax.set_axis_off()
    if overview.decisions is None:
        ax.scatter(x, y, s=10, color=MUTED, alpha=0.4, lw=0)
        return ax
    codes = pd.Index(classes, tupleize_cols=False).get_indexer(overview.decisions)
    referred = codes < 0
    if referred.any():
        ax.scatter(x[referred], y[referred], s=16, color=MUTED, alpha=0.5, marker="x", lw=0.8, label="Referred")
    # Classes that look alike are drawn together, under the name of the first.
    for index, name in enumerate(classes[:LOOKS]):
        in_class = (codes % LOOKS == index) & ~referred
        look: dict[str, Any] = {"color": colour(index), "marker": marker(index)}
        predicted = in_class & ~overview.told
        told = in_class & overview.told
        size = 24 if marker(index) in "^v" else 16  # A triangle fills less of its box.
        ax.scatter(x[predicted], y[predicted], s=size, alpha=0.4, lw=0, **look)
        ax.scatter(x[told], y[told], s=3 * size, lw=0.5, ec="white", zorder=3, label=plain(name, 24), **look)
    marks, names = ax.get_legend_handles_labels()
    lines = len(classes) + int(referred.any())
    title = f"First {LEGEND_LINES} of {lines}" if lines > LEGEND_LINES else None
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "handletextpad": 0, "borderaxespad": 0}
    ax.legend(marks[:LEGEND_LINES], names[:LEGEND_LINES], title=title, frameon=False, **beside)
    return ax
