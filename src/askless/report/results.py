"""The reports of `simulate`, `compare` and `columns`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from askless.plots import plot_columns, plot_comparison, plot_learning_curves
from askless.report.document import drawn, render

if TYPE_CHECKING:
    import pandas as pd

    from askless.selection.columns.select import ColumnSelection
    from askless.simulation.replay import Simulation


def simulation_report(simulation: Simulation, title: str = "Simulation") -> str:
    """The learning curves from `simulate`, and the labels that each strategy saved, as HTML."""
    plots = {
        name: drawn(plot_learning_curves, simulation, name) for name in dict.fromkeys([simulation.measure, "error"])
    }
    return render("simulation.html", title, simulation=simulation, plots=plots)


def comparison_report(comparison: pd.DataFrame, title: str = "Models") -> str:
    """The ranking from `compare_models`, as HTML."""
    plot = drawn(plot_comparison, comparison, height=1.1 + 0.38 * len(comparison))
    return render("comparison.html", title, comparison=comparison, plot=plot)


def columns_report(selection: ColumnSelection, title: str = "Columns") -> str:
    """The columns that `select_columns` chose, as HTML."""
    chosen = len(selection.columns)
    plot = drawn(plot_columns, selection, height=0.8 + 0.38 * chosen) if chosen else None
    return render("columns.html", title, selection=selection, plot=plot)
