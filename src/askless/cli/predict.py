"""The command that decides every row."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askless.cli.command import command
from askless.cli.options import PATH, one_table, output_option, reading_options, scheduler_option, study_argument
from askless.cli.output import say, tally
from askless.cli.studies import dask_client, opened
from askless.cli.target import check_target
from askless.errors import AsklessError
from askless.wording import counted, quoted

if TYPE_CHECKING:
    from askless.tables import Reading
    from askless.tables.files.several import Paths


@command(
    "askless predict loans.study -o decisions.xlsx",
    "askless predict loans.study april.csv -o april-decisions.csv",
    "askless predict loans.study -o decisions.parquet --scheduler tcp://127.0.0.1:8786",
)
@study_argument
@click.argument("table", metavar="[OTHER_TABLE]...", type=PATH, nargs=-1, callback=one_table)
@output_option()
@click.option("--force", is_flag=True, help="Decide OTHER_TABLE though its columns are unlike the study's.")
@scheduler_option
@reading_options
def predict(
    path: Path,
    table: Path | Paths | None,
    output: Path | None,
    force: bool,
    scheduler: str | None,
    reading: Reading,
) -> None:
    """Decide the rows that have no label.

    Writes the id, the label, each class's probability, the expected cost, whether the row was told, predicted or
    referred, and the row's own cells. A row is overruled where the model and a team's votes together favour another
    class than the votes alone. Only the goal --route refers rows, and leaves their labels empty. Labels that you
    correct or fill in can be given to `askless tell`. With OTHER_TABLE, it decides that table's rows and leaves the
    study as it is.
    """
    from askless.exchange.claims import claim_lines
    from askless.exchange.decisions_file import write_decisions

    if isinstance(table, Path) and not output and not table.exists():
        raise AsklessError(f"There is no table {table} to decide. To write the decisions there, give -o before it.")
    with dask_client(scheduler) as client, opened(path, client) as study:
        check_target(output, study)
        counts = write_decisions(study, output, table, reading=reading, force=force)
        by_class = tally({name: counts[name] for name in study.classes})
        say(*study.remarks)
        outcome = study.outcome()
        rests_on = study.rests_on
        told = len(study.labels()) if table is None else 0
    referred = counts.pop(None, 0)
    kept = f", besides the {told:,} that you labelled" if told else ""
    others = f" and referred {referred:,}" if referred else ""
    written = f" Wrote {counted(counts.total() + referred, 'row')} to {output}." if output else ""
    say(f"Decided {counted(counts.total() - told, 'row')}{others}{kept}.{written}")
    if rests_on:
        say(rests_on)
    estimator = "`askless shares`" if outcome.is_stated else "an audit"
    say(f"Count of {'labels and ' if told else ''}decisions: {by_class}.")
    say(f"These are not the classes' true shares, which {estimator} estimates.")
    if referred:
        say("A referred row has no label: it is for a person to decide.")
    if referred and output and not table:
        say("To record the labels that are filled in:", f"  askless tell {quoted(path)} {quoted(output)}")
    if outcome.is_stated:
        say(*claim_lines(outcome, is_own_table=table is None))
