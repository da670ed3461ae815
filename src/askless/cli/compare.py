"""The command that ranks the models."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless import report
from askless.cli.command import command
from askless.cli.findings import deliver, read_examples, required_label, result_options, table_options
from askless.cli.options import PATH, names, reading_options, seed_option
from askless.cli.output import progress_bars, say
from askless.models.registry import MODELS

if TYPE_CHECKING:
    from askless.tables import Reading
    from askless.tables.files.several import Paths


@command(
    "askless compare labelled.csv --label risk",
    "askless compare visits.csv --label outcome --group patient --test later.csv -o models.html",
    "askless compare loans.study",
)
@table_options
@click.option("--group", metavar="COL", help="Leave out together the rows that share this column's value.")
@click.option("--test", type=PATH, metavar="FILE", help="Other labelled rows; adds the training and the test error.")
@click.option("--model", "models", multiple=True, callback=names, metavar="NAME,...", help="Compare only these.")
@result_options
@seed_option
@reading_options
def compare(
    table: Path | Paths,
    label: str | None,
    id_column: str | None,
    ignore: list[str],
    kinds: dict[Hashable, str],
    group: str | None,
    test: Path | None,
    models: list[str],
    output: Path | None,
    as_json: bool,
    seed: int,
    reading: Reading,
) -> None:
    """Rank the models on a labelled table or a study.

    Each gets its leave-one-out score and its evidence, beside always deciding the commonest class. The winner's score
    is corrected for its having been chosen. Labels that a strategy chose give ranks only.
    """
    from askless.selection.compare.models import compare_models
    from askless.simulation.labelled_table import Examples

    known = read_examples(table, label, [id_column, *ignore], reading, output, group)
    say(*known.remarks)
    test_rows = None
    if test:
        others = Examples.read(test, required_label(label, test), reading=reading, spelled_as=known)
        say(*others.remarks)
        test_rows = others.table, others.labels
    with progress_bars() as progress:
        ranking = compare_models(
            known.table,
            known.labels,
            models or list(MODELS),
            test=test_rows,
            groups=known.groups,
            kinds={**known.kinds, **kinds},
            actively_chosen=known.actively_chosen,
            seed=seed,
            progress=progress,
        )
    figures = {**ranking.attrs, "models": ranking.reset_index()} if as_json else None
    deliver(ranking, figures, output, lambda: report.comparison_report(ranking, table.name))
    say(ranking.attrs["summary"])
