"""The command that finds the columns which carry the label."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless import report
from askless.cli.command import command
from askless.cli.findings import deliver, read_examples, result_options, table_options
from askless.cli.options import reading_options, seed_option
from askless.cli.output import progress_bars, say

if TYPE_CHECKING:
    from askless.tables import Reading
    from askless.tables.files.several import Paths


@command("askless columns labelled.csv --label risk", "askless columns loans.study -o columns.html")
@table_options
@click.option("--model", metavar="NAME", help="Judge the columns by this model, not by a logistic one that can bend.")
@result_options
@seed_option
@reading_options
def columns(
    table: Path | Paths,
    label: str | None,
    id_column: str | None,
    ignore: list[str],
    kinds: dict[Hashable, str],
    model: str | None,
    output: Path | None,
    as_json: bool,
    seed: int,
    reading: Reading,
) -> None:
    """Find the columns that carry the label.

    TABLE is a labelled table or a study. A column is chosen only if it pays for the search that found it, and comes
    with its stability and its odds of being luck. Choosing none is a valid answer.
    """
    from askless.selection.columns.select import select_columns

    known = read_examples(table, label, [id_column, *ignore], reading, output)
    say(*known.remarks)
    with progress_bars() as progress:
        found = select_columns(
            known.table,
            known.labels,
            model,
            kinds={**known.kinds, **kinds},
            actively_chosen=known.actively_chosen,
            seed=seed,
            progress=progress,
        )
    figures = found.to_dict() if as_json else None
    deliver(found.details, figures, output, lambda: report.columns_report(found, table.name))
    say(found.summary)
