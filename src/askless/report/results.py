"""The reports of `simulate`, `compare` and `columns`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from askless.plots import plot_columns, plot_comparison, plot_course, plot_learning_curves
from askless.report.document import drawn, render
from askless.simulation.goal_replay import GoalSimulation

if TYPE_CHECKING:
    import pandas as pd

    from askless.selection.columns.select import ColumnSelection
    from askless.simulation.replay import Simulation

LINE_HEIGHT = 0.38  # inches for each model or column in a plot


def simulation_report(simulation: Simulation | GoalSimulation, title: str = "Simulation") -> str:
    """The result of `simulate` as HTML: learning curves and the labels saved, or what a goal took."""
    if isinstance(simulation, GoalSimulation):
        course = drawn(plot_course, simulation.runs[0].outcome, height=3)
        return render("goal_simulation.html", title, simulation=simulation, course=course)
    measures = ["cost", "error"] if simulation.measure == "cost" else ["error"]
    plots = {measure: drawn(plot_learning_curves, simulation, measure, height=3) for measure in measures}
    return render("simulation.html", title, simulation=simulation, plots=plots)


def comparison_report(comparison: pd.DataFrame, title: str = "Models") -> str:
    """The ranking from `compare_models`, as HTML."""
    plot = drawn(plot_comparison, comparison, height=1.1 + LINE_HEIGHT * len(comparison))
    return render("comparison.html", title, comparison=comparison, plot=plot)


def columns_report(selection: ColumnSelection, title: str = "Columns") -> str:
    """The columns that `select_columns` chose, as HTML."""
    chosen = len(selection.columns)
    plot = drawn(plot_columns, selection, height=0.8 + LINE_HEIGHT * chosen) if chosen else None
    return render("columns.html", title, selection=selection, plot=plot)
