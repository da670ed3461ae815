"""The way toward a stated goal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from matplotlib.ticker import MaxNLocator

from askless.errors import AsklessError
from askless.plots.course_lines import CourseLines
from askless.plots.style import MUTED, axes, colour, percent, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from askless.goals import Outcome


def plot_course(outcome: Outcome, ax: Axes | None = None) -> Axes:
    """What has been shown and what is expected against the labels, with the goal's line and the forecast's end.

    `outcome` is that of `study.outcome()`, under a stated goal.
    """
    if outcome.course is None:
        raise AsklessError("Only a stated goal has a course to plot. Set one, such as Accuracy(0.98).")
    lines = CourseLines.of(outcome)
    ax = axes(ax)
    if lines.target is not None:
        ax.axhline(lines.target, color=colour(2), lw=1.2, label="Goal")
    if lines.expected:
        ax.plot(*zip(*lines.expected, strict=True), "--", color=colour(1), label="Best guess")
    if lines.shown:
        last: dict[str, Any] = {"marker": "o", "ms": 5, "markevery": [-1]}
        ax.plot(*zip(*lines.shown, strict=True), color=colour(0), lw=2, label="Shown", **last)
    if lines.end is not None:
        ax.axvline(lines.end, color=MUTED, ls=":", label="Forecast")
    ax.set(xlabel="Labels", ylabel=plain(lines.measure), xlim=(0, 1.03 * lines.right), ylim=(lines.bottom, lines.top))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(percent)
    ax.grid(axis="y", color=MUTED, alpha=0.2)
    if ax.get_legend_handles_labels()[0]:
        above: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0, "columnspacing": 1}
        ax.legend(frameon=False, ncols=4, fontsize=9, handlelength=1.4, handletextpad=0.4, **above)
    return ax
