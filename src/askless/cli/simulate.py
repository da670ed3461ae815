"""The command that replays a labelled table."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless import report
from askless.cli.command import command
from askless.cli.findings import check_output, deliver, required_label, result_options, table_options
from askless.cli.goal_options import GoalOptions, goal_options
from askless.cli.hint_options import hint_arguments, hint_options
from askless.cli.options import (
    AtLeast,
    cost_options,
    given_costs,
    model_option,
    names,
    picture_model_option,
    reading_options,
    scheduler_option,
    seed_option,
    text_model_option,
)
from askless.cli.output import progress_bars, say
from askless.cli.studies import dask_client

if TYPE_CHECKING:
    import pandas as pd

    from askless.simulation.replay import Simulation
    from askless.tables import Reading
    from askless.tables.files.several import Paths

_LINES_SHOWN = 10


@command(
    "askless simulate labelled.csv --label risk",
    "askless simulate labelled.csv --label risk --miss bad=5 --repeats 10 -o curves.html",
    "askless simulate labelled.csv --label risk --accuracy 95%",
)
@table_options
@hint_options
@goal_options
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    callback=names,
    metavar="NAME,...",
    help="Those to compare with random (default value,margin). A goal takes one (default value).",
)
@model_option
@text_model_option
@picture_model_option
@click.option("--budget", type=AtLeast(1), metavar="N", help="Labels in each replay (default 200; 2000 with a goal).")
@click.option("--batch", type=AtLeast(1), default=10, metavar="N", help="Labels between two fits (default 10).")
@click.option("--repeats", type=AtLeast(1), default=5, metavar="N", help="Replays of each strategy (default 5).")
@cost_options
@result_options
@seed_option
@scheduler_option
@reading_options
def simulate(
    table: Path | Paths,
    label: str | None,
    id_column: str | None,
    ignore: list[str],
    kinds: dict[str, str],
    hints: list[str],
    hint_confidences: list[str],
    goal_options: GoalOptions,
    strategies: list[str],
    model: str,
    text_model: str | None,
    picture_model: str | None,
    budget: int | None,
    batch: int,
    repeats: int,
    miss: dict[str, str],
    costs_file: Path | None,
    output: Path | None,
    as_json: bool,
    seed: int,
    scheduler: str | None,
    reading: Reading,
) -> None:
    """See how many labels askless would have saved.

    It hides the labels of TABLE, answers each strategy's questions from them, and scores the decisions on a third of
    the rows that it sets aside. The yardstick is random labelling with the same model. With a goal, it answers until
    the goal is reached, and says for each seed how many labels that took and whether the claim was true.
    """
    from askless.simulation import replay
    from askless.tables import Reading

    check_output(output)
    with dask_client(scheduler) as client, progress_bars() as progress:
        found = replay.simulate(
            table,
            required_label(label, table),
            goal=goal_options.goal(),
            strategies=strategies or None,
            repeats=repeats,
            budget=budget,
            batch=batch,
            ignore=[id_column, *ignore],
            seed=seed,
            reading=reading,
            client=client,
            progress=progress,
            costs=given_costs(miss, costs_file, Reading(decimal=reading.decimal)),
            model=model,
            picture_model=picture_model,
            kinds=kinds,
            text_model=text_model,
            **hint_arguments(hints, hint_confidences),
        )
    say(*found.remarks)
    figures = found.to_dict() if as_json else None
    if isinstance(found, replay.Simulation):
        results, readable = found.curves(), side_by_side(found)
    else:
        results, readable = found.table(), None
    deliver(results, figures, output, lambda: report.simulation_report(found, table.name), readable)
    say(*found.verdicts())


def side_by_side(found: Simulation) -> pd.DataFrame:
    """Some points of each curve, as `mean ± standard deviation`."""
    measure = found.measure
    curves = found.curves()
    points = curves[measure].map(found.shown) + " ± " + curves[f"{measure}_spread"].map(found.shown)
    cells = points.unstack("strategy")[list(found.error)]  # With sort=False, pandas 2 mixes up the cells.
    step = math.ceil(len(cells) / _LINES_SHOWN)
    first = (len(cells) - 1) % step  # so that the last point is among those shown
    return cells.iloc[first::step].add_prefix(f"{measure} with ")
